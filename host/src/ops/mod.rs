//! One module for each operation. Operations return data and print nothing.

pub mod hook_trace;
pub mod judge;
pub mod scan;
pub mod scratch;
pub mod setup;
pub mod status;
pub mod sync;
