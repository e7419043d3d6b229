//! A digest beside installed text, which tells the user's edits from another version's wording.

use sha2::{Digest, Sha256};

const PREFIX: &str = "sha256:";

/// Only letters and digits count, since git and formatters change the rest.
pub(super) fn of(text: &str) -> String {
    let digest = Sha256::digest(text.matches(char::is_alphanumeric).collect::<String>());
    digest[..4].iter().fold(PREFIX.to_owned(), |seal, byte| format!("{seal}{byte:02x}"))
}

pub(super) fn is_one(word: &str) -> bool {
    word.starts_with(PREFIX)
}
