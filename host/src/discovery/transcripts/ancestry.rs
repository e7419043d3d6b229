//! Follows a chain of subagents up to the session that started it.

use std::collections::HashMap;

/// The topmost ancestor of `key`, or `key` itself if it has no parent.
pub fn top_ancestor<'k>(key: &'k str, parents: &'k HashMap<String, String>) -> &'k str {
    /// The limit keeps a circle of parents in damaged data from causing an endless loop.
    const GENERATIONS: usize = 32;
    let mut top = key;
    for _ in 0..GENERATIONS {
        let Some(parent) = parents.get(top) else { break };
        top = parent;
    }
    top
}
