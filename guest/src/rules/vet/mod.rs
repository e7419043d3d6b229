//! Finds wording that tends to make an instruction useless or costly.
//!
//! [`vet`] takes Markdown and returns a [`Problem`] for each fault. Its [`Scope`] says whether the text is one proposed
//! instruction or a whole instruction file. Each kind of fault has a module:
//!
//! | Module | Fault | Example |
//! |---|---|---|
//! | `lists` | lists failures, with no way to recognise a new one | Known flaky: `test_a`, `test_b`. |
//! | `bundled` | adds a second, unrelated instruction | Use `bin/test`. Also update the changelog. |
//! | `session` | states a fact that held in one session | I restarted the server this morning. |
//!
//! These are heuristics over English. A false alarm costs more than a miss, so each needs several signs to agree.

mod bundled;
mod lists;
mod session;
mod subject;
#[cfg(test)]
mod tests;

use crate::base::problem::Problem;
pub use crate::base::wit::vet::Scope;
use crate::prose::{self, Block, BlockKind, Sentence, Word, WordKind};

pub fn vet(text: &str, scope: Scope) -> Vec<Problem> {
    let blocks = without_ignored(prose::blocks(text));
    let mut problems = lists::faults(&blocks, scope);
    // "So far these tests have failed" reads like a note of one session too, and one fault is enough.
    let list_lines: Vec<_> = problems.iter().map(|problem| problem.line).collect();
    let session_faults = blocks.iter().filter_map(|block| session::fault(block, scope));
    problems.extend(session_faults.filter(|problem| !list_lines.contains(&problem.line)));
    if scope == Scope::Proposal {
        if problems.is_empty() {
            problems.extend(session::ticked_checklist(text, &blocks));
        }
        problems.extend(bundled::fault(&blocks));
    }
    problems.sort_by_key(|problem| problem.line);
    problems
}

/// Empties the blocks of each section that contains a `<!-- vet-ignore -->` comment.
fn without_ignored(mut blocks: Vec<Block>) -> Vec<Block> {
    for section in blocks.chunk_by_mut(|_, next| !next.is_heading()) {
        if section.iter().any(|block| block.kind == BlockKind::Comment && block.text.contains("vet-ignore")) {
            for block in section {
                block.sentences.clear();
            }
        }
    }
    blocks
}

fn sentences(blocks: &[Block]) -> impl Iterator<Item = &Sentence> + Clone {
    blocks.iter().flat_map(|block| &block.sentences)
}

/// Whether `word` is a code span that looks like a command with arguments, such as `npm test`. A test's title (`parser
/// > reads a file`) and a message (`Warning: x`) do not.
fn is_command(word: &Word) -> bool {
    let is_program = |first: &str| first.chars().all(|c| c.is_ascii_lowercase() || "./-3".contains(c));
    word.kind == WordKind::Code
        && word.text.split_once(' ').is_some_and(|(first, rest)| is_program(first) && !rest.starts_with('>'))
}
