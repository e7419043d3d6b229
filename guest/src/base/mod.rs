//! The generated WIT types, and small helpers that every other folder may use. Nothing here imports another folder.
//!
//! - [`wit`] has the types that cross the component's boundary.
//! - A [`Problem`](problem::Problem) is a diagnostic as data, and an [`Error`](problem::Error) is a problem that made a
//!   call fail.
//! - A [`Timestamp`](time::Timestamp) is a number of milliseconds since 1970.
//! - [`input`] checks text before it is stored, [`secrets`] finds credentials in it, and [`text`] makes it safe to
//!   show.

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
