//! Implements `wit/scan.wit` by calling [`crate::withdrawals::scan`].

use std::cell::RefCell;

use super::Component;
use super::imported::Imported;
use crate::base::problem::Problem;
use crate::base::wit::scan::{Guest, GuestScanner, Matches, Occurrence};
use crate::store::project::Project;
use crate::withdrawals::ledger::Ledger;
use crate::withdrawals::scan::{Claims, Stream};

impl Guest for Component {
    type Scanner = Scanner;
}

pub struct Scanner {
    claims: Claims,
    problems: Vec<Problem>,
    stream: RefCell<Stream>,
    stream_with_near: RefCell<Stream>,
}

impl GuestScanner for Scanner {
    fn new(project: Project, ids: Vec<String>) -> Self {
        let ledger = Ledger::load(&Imported, &project);
        Self {
            claims: Claims::new(&ledger, &ids),
            problems: ledger.problems,
            stream: RefCell::default(),
            stream_with_near: Stream::with_near_copies().into(),
        }
    }

    fn size(&self) -> u32 {
        self.claims.size() as u32
    }

    fn problems(&self) -> Vec<Problem> {
        self.problems.clone()
    }

    fn feed(&self, piece: String) {
        self.stream.borrow_mut().feed(&self.claims, &piece);
    }

    fn find(&self, text: String) -> Vec<Occurrence> {
        self.stream.take().finish(&self.claims, &text).copies
    }

    fn feed_with_near(&self, piece: String) {
        self.stream_with_near.borrow_mut().feed(&self.claims, &piece);
    }

    fn find_with_near(&self, text: String) -> Matches {
        self.stream_with_near.replace(Stream::with_near_copies()).finish(&self.claims, &text)
    }
}
