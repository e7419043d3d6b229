//! Compiles a glob: globset translates it to a regular expression, and a lazy DFA runs that.
//!
//! globset's own matcher works on bytes, so `?` and `[é]` would match half of a character. That is why its regular
//! expression is compiled here, in Unicode mode.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use globset::GlobBuilder;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::{Anchored, Input};

thread_local! {
    /// Patterns are parsed again for each transcript, but each glob is compiled only once in an instance.
    static COMPILED: RefCell<BTreeMap<String, Rc<GlobMatcher>>> = RefCell::default();
}

#[derive(Debug)]
pub struct GlobMatcher {
    dfa: DFA,
    cache: RefCell<Cache>,
}

impl GlobMatcher {
    /// The matcher for a normalised glob whose braces have been expanded.
    pub fn shared(glob: &str) -> Rc<Self> {
        COMPILED.with_borrow_mut(|compiled| {
            compiled.entry(glob.to_owned()).or_insert_with(|| Rc::new(Self::new(glob))).clone()
        })
    }

    /// A glob that cannot be compiled matches nothing.
    fn new(glob: &str) -> Self {
        let dfa = to_unicode_regex(&to_globset_syntax(glob))
            .and_then(|regex| DFA::new(&regex).ok())
            .unwrap_or_else(|| DFA::never_match().expect("the empty DFA is within every limit"));
        Self { cache: RefCell::new(dfa.create_cache()), dfa }
    }

    pub fn is_match(&self, path: &str) -> bool {
        let input = Input::new(path).anchored(Anchored::Yes);
        matches!(self.dfa.try_search_fwd(&mut self.cache.borrow_mut(), &input), Ok(Some(_)))
    }
}

fn to_globset_syntax(glob: &str) -> String {
    let mut names: Vec<_> = glob.split('/').map(name_to_globset_syntax).collect();
    names.dedup_by(|a, b| a == "**" && b == "**");
    let glob = names.join("/");
    match glob.strip_suffix("/**") {
        // `src/**` matches the folder itself too, so that `rm -r src` is an edit of `src/**`.
        Some(folder) => format!("{folder}{{,/**}}"),
        None => glob,
    }
}

/// Translates the part of a glob that is between two slashes.
fn name_to_globset_syntax(name: &str) -> String {
    let escape = |special: &[char]| {
        let mut escaped = String::new();
        for character in name.chars() {
            if special.contains(&character) {
                escaped.push('\\');
            }
            escaped.push(character);
        }
        escaped
    };
    let with_wildcards = escape(&['{', '}', ',']);
    if !name.contains('[') {
        return with_wildcards;
    }
    // Web frameworks have folders named `[id]` or `[user-id]`. So a name with brackets also matches itself, and matches
    // only itself if the brackets are not a valid character class.
    let as_written = escape(&['{', '}', ',', '[', ']', '*', '?']);
    if parse(&with_wildcards).is_ok() { format!("{{{with_wildcards},{as_written}}}") } else { as_written }
}

fn parse(glob: &str) -> Result<globset::Glob, globset::Error> {
    GlobBuilder::new(glob).literal_separator(true).backslash_escape(true).empty_alternates(true).build()
}

/// globset's regular expression for `glob`, with Unicode mode on and its `\xNN` bytes turned back into characters.
fn to_unicode_regex(glob: &str) -> Option<String> {
    let glob = parse(glob).ok()?;
    let mut pieces = glob.regex().trim_start_matches("(?-u)").split("\\x");
    let mut regex = format!("(?s){}", pieces.next()?).into_bytes();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        regex.push(u8::from_str_radix(digits, 16).ok()?);
        regex.extend(rest.bytes());
    }
    String::from_utf8(regex).ok()
}
