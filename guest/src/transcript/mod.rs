//! Turns any client's transcript into the same [`Event`]s.

mod event;

pub use event::*;
