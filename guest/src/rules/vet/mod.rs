//! Finds wording that tends to make an instruction useless or costly: one module for each kind of fault.
//!
//! These are heuristics over English. Each asks for several signs together, since a false alarm costs more than a miss.

mod bundled;
mod lists;
mod session;
#[cfg(test)]
mod tests;

use crate::base::problem::Problem;
pub use crate::base::wit::vet::Scope;
use crate::prose::{self, Block, BlockKind, Sentence, Word, WordKind};

pub fn vet(text: &str, scope: Scope) -> Vec<Problem> {
    let blocks = without_ignored(prose::blocks(text));
    let mut problems = lists::faults(&blocks, scope);
    problems.extend(blocks.iter().filter_map(|block| session::fault(block, scope)));
    if scope == Scope::Proposal {
        problems.extend(bundled::fault(&blocks));
    }
    problems.sort_by_key(|problem| problem.line);
    problems
}

fn without_ignored(mut blocks: Vec<Block>) -> Vec<Block> {
    let asks = |block: &Block| block.kind == BlockKind::Comment && block.text.contains("vet-ignore");
    for section in blocks.chunk_by_mut(|_, next| !next.is_heading()).filter(|section| section.iter().any(asks)) {
        section.iter_mut().for_each(|block| block.sentences.clear());
    }
    blocks
}

fn sentences(blocks: &[Block]) -> impl Iterator<Item = &Sentence> + Clone {
    blocks.iter().flat_map(|block| &block.sentences)
}

/// `npm test` is one; `Parser > reads a file` and `Warning: x` are not.
fn is_command(word: &Word) -> bool {
    let is_program = |first: &str| first.chars().all(|c| c.is_ascii_lowercase() || "./-3".contains(c));
    word.kind == WordKind::Code
        && word.text.split_once(' ').is_some_and(|(first, rest)| is_program(first) && !rest.starts_with('>'))
}
