//! Finds two faults in lists of known failures, such as "these tests are flaky: ...".
//!
//! Such a list is never complete, so the reader will meet a failure that is not on it.
//!
//! - `list-without-recogniser`: the text gives no way to tell whether that failure is of the same kind.
//! - `list-blames-unlisted`: the text says that the reader must have caused that failure.

mod blame;
mod observed;
mod recogniser;

use super::Scope;
use crate::base::problem::Problem;
use crate::prose::Block;

const REWRITE: &str = "say what the listed cases have in common, or how to find out: \
    \"for any other failure, run it on a clean checkout first\"";

/// Reports at most one fault for each section of a file. A proposal counts as a single section.
pub fn faults(blocks: &[Block], scope: Scope) -> Vec<Problem> {
    let is_one_section = |_: &Block, next: &Block| scope == Scope::Proposal || !next.is_heading();
    let (mut problems, mut start, mut examined_until) = (Vec::new(), 0, 0);
    for section in blocks.chunk_by(is_one_section) {
        // A heading's list may be in its subsections, so `whole` includes them. `examined_until` keeps those
        // subsections from being reported a second time.
        let whole = &blocks[start..start + section.len().max(1 + observed::introduced(&blocks[start..]).len())];
        if let Some(line) = blame::line(section) {
            let message = "this tells the reader that a failure which is not listed is its own doing";
            let help = format!("such a list is never complete, so drop the claim and {REWRITE}");
            problems.push(Problem::new("list-blames-unlisted", message).help(help).at_line(line));
        } else if start >= examined_until
            && let Some(line) = (0..section.len()).find_map(|at| observed::list(&whole[at..]))
        {
            examined_until = start + whole.len();
            if !recogniser::is_in(whole) && blame::line(whole).is_none() {
                let message = "this lists observed failures, and not how to recognise one that is not listed";
                problems.push(Problem::new("list-without-recogniser", message).help(REWRITE).at_line(line));
            }
        }
        start += section.len();
    }
    problems
}
