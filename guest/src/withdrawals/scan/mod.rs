//! Finds *copies*: places where a text still states a withdrawn claim.
//!
//! [`Claims`] holds the claims to look for, and searches a text. [`Stream`] does the same for a text that arrives in
//! pieces. A search has four steps, the cheapest first:
//!
//! 1. [`letters`] strips the text down to its letters and digits.
//! 2. [`index`] finds the letters of all claims in those, in one pass.
//! 3. [`spelling`] keeps the matches whose spaces and symbols agree with the claim too.
//! 4. [`stance`] drops the matches that the words around them retract or deny.
//!
//! [`near`] finds rewordings, in place of the first three steps.

mod claims;
mod fold;
mod index;
mod letters;
mod near;
mod passage;
mod spacing;
mod spelling;
mod stance;
mod stream;
#[cfg(test)]
mod tests;
mod vocabulary;

pub use claims::{Claim, Claims};
pub use spacing::usual as with_usual_spacing;
pub use stream::Stream;
