//! The generated WIT types, and small helpers that every other module may use.

pub(crate) mod input;
pub(crate) mod paths;
pub(crate) mod problem;
pub(crate) mod secrets;
pub(crate) mod simd;
#[cfg(test)]
pub(crate) mod testing;
pub(crate) mod text;
pub(crate) mod time;
pub mod wit;
