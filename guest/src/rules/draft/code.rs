//! Drafts patterns for bans of well-known pieces of code, such as `// @ts-ignore` and `console.log`.
//!
//! Only the pieces in [`CONSTRUCTS`] are read, because for those it is known which files the rule is about.

use super::limits;
use super::patterns::{DraftPatterns, distinct};
use super::place::Place;
use crate::prose::{self, Phrases, Word, WordKind};
use crate::rules::pattern::Pattern;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A comment or an attribute that silences a checker.
    Suppression,
    /// A call that is at home in tests and scripts, even where a rule does not say so.
    Call,
}

const JAVASCRIPT: &str = "{js,jsx,ts,tsx}";

/// The extensions of a language's files, and the texts that its pieces of code start with.
const CONSTRUCTS: [(Kind, &str, &[&str]); 7] = [
    (Kind::Suppression, "py", &["noqa", "type: ignore", "pragma: no", "pyright: ignore", "pylint: disable"]),
    (Kind::Suppression, JAVASCRIPT, &["@ts-", "eslint-disable", "biome-ignore"]),
    (Kind::Suppression, "rs", &["#[allow(", "#[expect("]),
    (Kind::Suppression, "go", &["nolint"]),
    (Kind::Suppression, "rb", &["rubocop:disable"]),
    (Kind::Call, JAVASCRIPT, &["console.log", "as any", "debugger"]),
    (Kind::Call, "rs", &[".unwrap(", "unwrap(", "panic!", "unreachable!", "todo!", "unimplemented!", "dbg!"]),
];

static OPENING: Phrases = Phrases::new(&[
    "never|avoid use|using|add|adding|leave|introduce? any? new?",
    "do not use|add|leave|introduce any? new?",
    "no",
]);
static IN_PRODUCTION: Phrases = Phrases::new(&["in production code? $"]);

/// The patterns for a sentence such as "Never add `# noqa` or `# type: ignore`". They cover the pieces that are known,
/// and have a title that names only those.
pub fn of_sentence(words: &[Word], place: &Place) -> Option<DraftPatterns> {
    let start = OPENING.end_from(words, 0)?;
    let banned = prose::first_statement(&words[start..]);
    let banned = &banned[..IN_PRODUCTION.find(banned).map_or(banned.len(), |phrase| phrase.start)];
    if limits::has_condition(banned) || limits::has_exception(words) {
        return None;
    }
    let series = banned.iter().take_while(|word| word.kind == WordKind::Code || word.is_one_of(&[",", "or", "and"]));
    let series_end = series.count();
    if !ends_the_item(&banned[..series_end], &banned[series_end..]) {
        return None;
    }

    let folder = place.code_folder()?;
    let (mut draft, mut names) = (DraftPatterns::default(), Vec::new());
    for word in &banned[..series_end] {
        let Some((kind, extensions)) = construct(&word.text) else { continue };
        let files = format!("{folder}**/*.{extensions}");
        if kind == Kind::Call {
            if !place.is_about_all_code() {
                return None;
            }
            draft
                .allow
                .push(Pattern::edit("**/*{test,spec}*").or(Pattern::edit("**/*{test,script,example,bench}*/**")));
            draft.allow.push(Pattern::adding(&files, r"assert|#\[.*test"));
        }
        draft.prevent.push(Pattern::adding(&files, regex(kind, &word.text)));
        draft.when.push(Pattern::edit(files));
        names.push(format!("`{}`", word.text));
    }
    if names.is_empty() {
        return None;
    }
    let title = Some(format!("Do not add {}", names.join(", ")));
    Some(DraftPatterns { title, when: distinct(draft.when), allow: distinct(draft.allow), ..draft })
}

/// Whether the words `after` a `series` of code spans leave its last item as it is. "To silence errors" does not.
fn ends_the_item(series: &[Word], after: &[Word]) -> bool {
    static NOUN: Phrases = Phrases::new(&["comments|statements|calls|attributes|directives|casts?"]);
    let another_item_follows = series.last().is_some_and(|last| last.kind != WordKind::Code);
    another_item_follows || !limits::narrow_the_rule(&after[NOUN.end_from(after, 0).unwrap_or(0)..])
}

fn construct(code: &str) -> Option<(Kind, &'static str)> {
    let is_known = |start: &&str| without_comment_mark(code).starts_with(start);
    CONSTRUCTS.iter().find(|(.., starts)| starts.iter().any(is_known)).map(|&(kind, extensions, _)| (kind, extensions))
}

fn without_comment_mark(code: &str) -> &str {
    ["# ", "//", "/*"].iter().find_map(|mark| code.strip_prefix(mark)).unwrap_or(code).trim_start()
}

/// The regex for a piece of code as a rule writes it. It ends where the rule leaves something open, as in `#[allow(...)]`.
fn regex(kind: Kind, code: &str) -> String {
    let code =
        without_comment_mark(code).split("...").next().unwrap_or_default().trim_end_matches([')', ']', '*', '/', ' ']);
    let mut regex = String::new();
    // A call counts only on a line where no comment or string starts before it.
    if kind == Kind::Call {
        regex.push_str(r#"^[^/"'`\n]*"#);
        if !code.starts_with('.') {
            regex.push_str(r"\b");
        }
    }
    for character in code.chars() {
        if r"\.+*?()|[]{}^$".contains(character) {
            regex.push('\\');
        }
        regex.push(character);
    }
    if kind == Kind::Call && code.ends_with(char::is_alphabetic) {
        regex.push_str(r"\b");
    }
    regex
}
