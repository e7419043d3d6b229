//! Finds wording that tends to make an instruction useless or costly: one module for each kind of fault.
//!
//! These are heuristics over English. Each asks for several signs together, since a false alarm costs more than a miss.

mod bundled;
mod lists;
mod session;
#[cfg(test)]
mod tests;

use crate::problem::Problem;
use crate::prose::{self, Block, Sentence, Shape};
pub use crate::wit::vet::Scope;

pub fn vet(text: &str, scope: Scope) -> Vec<Problem> {
    let blocks = without_ignored(prose::blocks(text));
    let mut problems = lists::faults(&blocks, scope);
    problems.extend(blocks.iter().filter_map(session::fault));
    if scope == Scope::Proposal {
        problems.extend(bundled::fault(&blocks));
    }
    problems.sort_by_key(|problem| problem.line);
    problems
}

fn without_ignored(mut blocks: Vec<Block>) -> Vec<Block> {
    let asks = |block: &Block| block.shape == Shape::Comment && block.text.contains("vet-ignore");
    for section in blocks.chunk_by_mut(|_, next| !next.is_heading()).filter(|section| section.iter().any(asks)) {
        section.iter_mut().for_each(|block| block.sentences.clear());
    }
    blocks
}

fn sentences(blocks: &[Block]) -> impl Iterator<Item = &Sentence> + Clone {
    blocks.iter().flat_map(|block| &block.sentences)
}
