//! One module for each operation. Operations return data and print nothing.

pub mod judge;
pub mod scan;
pub mod scratch;
pub mod setup;
pub mod status;
pub mod sync;
