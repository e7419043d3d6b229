//! Finds credentials in text by their shape. Commit hashes, ids and placeholders are left alone.
//!
//! | Module | Finds |
//! |---|---|
//! | `tokens` | a token whose prefix shows who issued it, and a private key |
//! | `addresses` | a login in a URL, and a webhook |
//! | `names` | a value that is labelled as secret, as in `API_KEY=…` |
//! | `commands` | a password that is an option of a well-known program |
//!
//! This is a best effort: a secret that looks like an ordinary word, and has no label, is not found.

mod addresses;
mod commands;
mod names;
#[cfg(test)]
mod tests;
mod tokens;
mod values;

use std::borrow::Cow;
use std::ops::Range;

use values::is_word;

pub struct Secret {
    pub kind: &'static str,
    pub range: Range<usize>,
}

/// The credentials in `text`, in order and without overlaps.
pub fn find(text: &str) -> impl Iterator<Item = Secret> {
    let mut found = Vec::new();
    // Where the last credential ends. The words inside it need no search.
    let mut searched = 0;
    for word in words(text) {
        for start in [Some(word.start), after_escape(text, &word)].into_iter().flatten() {
            if start < searched {
                continue;
            }
            let (word, rest) = (&text[start..word.end], &text[start..]);
            let placed = |Secret { kind, range }| Secret { kind, range: start + range.start..start + range.end };
            found.extend(commands::passwords(word, rest).into_iter().map(placed));
            if let Some(secret) = starting_at(&text[..start], word, rest).map(placed) {
                searched = secret.range.end;
                found.push(secret);
            }
        }
    }
    merged(found).into_iter()
}

/// `text` with `[masked]` in place of each credential.
pub fn mask(text: &str) -> Cow<'_, str> {
    let (mut masked, mut copied) = (String::new(), 0);
    for Secret { range, .. } in find(text) {
        masked.extend([&text[copied..range.start], "[masked]"]);
        copied = range.end;
    }
    if copied == 0 { text.into() } else { (masked + &text[copied..]).into() }
}

/// Whether a variable's value might be a credential. This says yes far more readily than [`find`] does, so use it where
/// leaving out a harmless value costs little.
pub fn may_be_secret(name: &str, value: &str) -> bool {
    let has_hint = ["KEY", "TOKEN", "SECRET", "PASS", "AUTH", "CRED"].iter().any(|hint| name.contains(hint));
    has_hint || names::secrecy(name).is_some() || values::is_scrambled(value) || find(value).next().is_some()
}

/// The credential that `word` begins or labels. `rest` starts with `word`, and the range is one of `rest`.
fn starting_at(before: &str, word: &str, rest: &str) -> Option<Secret> {
    tokens::token(word, rest)
        .or_else(|| tokens::private_key(rest))
        .or_else(|| addresses::login(word, rest))
        .or_else(|| addresses::webhook(word, rest))
        .or_else(|| names::labelled_value(before, word, rest))
}

fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    text.as_bytes().split(|&byte| !is_word(byte.into())).filter_map(move |word| {
        let start = next;
        next += word.len() + 1;
        if word.is_empty() { None } else { Some(start..start + word.len()) }
    })
}

/// Where `word` really starts, if its first characters are the tail of an escape: `\n`, `\u0022`, `%3D` or a colour code.
fn after_escape(text: &str, word: &Range<usize>) -> Option<usize> {
    let letters = &text.as_bytes()[word.clone()];
    let length = match (text.as_bytes()[..word.start].last()?, letters[0]) {
        (b'\\', b'n' | b'r' | b't') => 1,
        (b'\\', b'u') => 5,
        (b'%', _) => 2,
        (b'[' | b';', _) => {
            let digits = letters.iter().take_while(|byte| byte.is_ascii_digit()).count();
            if letters.get(digits) != Some(&b'm') {
                return None;
            }
            digits + 1
        }
        _ => return None,
    };
    if length < letters.len() { Some(word.start + length) } else { None }
}

/// Sorts the credentials, and joins those that overlap.
fn merged(mut found: Vec<Secret>) -> Vec<Secret> {
    found.sort_by_key(|secret| secret.range.start);
    let mut merged = Vec::<Secret>::new();
    for secret in found {
        match merged.last_mut() {
            Some(last) if secret.range.start < last.range.end => last.range.end = last.range.end.max(secret.range.end),
            _ => merged.push(secret),
        }
    }
    merged
}
