use std::cell::RefCell;

use super::Component;
use crate::base::problem::Result;
use crate::base::wit::transcripts::{Batch, Guest, GuestReader, Reader};
use crate::rules::pattern::EventLister;

impl Guest for Component {
    type Reader = RefCell<EventLister>;
}

impl GuestReader for RefCell<EventLister> {
    fn open(patterns: Vec<String>) -> Result<Reader> {
        Ok(Reader::new(Self::new(EventLister::new(&patterns)?)))
    }

    fn push(&self, chunk: String) -> Batch {
        self.borrow_mut().push(&chunk)
    }

    fn finish(this: Reader) -> Result<Batch> {
        this.into_inner::<Self>().into_inner().finish()
    }
}
