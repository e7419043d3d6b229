//! Finds claims that their authors may want to withdraw. It only ever asks: nothing here writes to the ledger.
//!
//! People seldom withdraw a claim. They edit the line, and its copies live on. An [`Inquiry`] follows such edits:
//!
//! 1. [`statement`] splits a file into statements, and [`terms`] reduces each to the words that carry its meaning.
//! 2. [`revision`] finds the statements that a commit dropped, and [`change`] tells a correction from a rewording.
//!    [`edit`] turns a tool's call into a revision.
//! 3. [`copies`] finds where those statements still stand.
//! 4. The result is a list of suggestions, or a [`question`] for the agent that made the edit.
//!
//! An [`AdmissionFinder`] reads a transcript for the messages in which an agent took back a claim in so many words.

mod admissions;
mod change;
mod copies;
mod edit;
mod inquiry;
mod question;
mod revision;
mod statement;
mod terms;
#[cfg(test)]
mod tests;

pub use admissions::AdmissionFinder;
pub use inquiry::Inquiry;
