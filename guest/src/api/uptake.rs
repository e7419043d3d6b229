//! Implements `wit/uptake.wit` by calling [`crate::withdrawals::uptake`].

use std::cell::RefCell;

use super::Component;
use super::imported::Imported;
use crate::base::problem::Result;
use crate::base::wit::sessions::Presence;
use crate::base::wit::uptake::{self, Guest, GuestReviewer, Review};
use crate::withdrawals::uptake::Reviewer;

impl Guest for Component {
    type Reviewer = RefCell<Reviewer>;
}

impl GuestReviewer for RefCell<Reviewer> {
    fn new(agent: Presence) -> Self {
        Reviewer::new(&Imported, agent).into()
    }

    fn push(&self, piece: String) {
        self.borrow_mut().push(&piece);
    }

    fn finish(this: uptake::Reviewer) -> Result<Review> {
        this.into_inner::<Self>().into_inner().finish(&Imported)
    }
}
