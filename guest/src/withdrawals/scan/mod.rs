//! Finds *copies*: places where a text still states a withdrawn claim.
//!
//! [`Claims`] holds the claims to look for, and searches a text. [`Stream`] does the same for a text that arrives in
//! pieces. A search has four steps, the cheapest first:
//!
//! 1. [`letters`] strips the text down to its letters and digits.
//! 2. [`index`] finds the letters of all claims in those, in one pass.
//! 3. [`spelling`] keeps the matches whose spaces and symbols agree with the claim too.
//! 4. [`stance`] drops the matches that the words around them retract or deny.

mod claims;
mod fold;
mod index;
mod letters;
mod passage;
mod spelling;
mod stance;
mod stream;
#[cfg(test)]
mod tests;
mod vocabulary;

pub use claims::Claims;
pub use stream::Stream;
