//! Splits the text of a block into sentences, and each sentence into words.

use std::ops::Range;

/// How many bytes to search for a closing backtick or quote. Without a limit, unclosed ones would take quadratic time.
const SPAN_LIMIT: usize = 500;

#[derive(Debug)]
pub struct Sentence {
    /// The line on which the sentence begins, counted from 1.
    pub line: u32,
    /// The sentence as it is written, with its inline markup and line breaks.
    pub text: String,
    pub words: Vec<Word>,
    /// The offset in `text` at which each word starts.
    starts: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub kind: WordKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WordKind {
    /// A word of English, in lower case. "Don't" becomes "do" and "not", and "re-run" becomes "re" and "run".
    Plain,
    Number,
    /// A whole code span, without its backticks.
    Code,
    /// An identifier, path or option written without backticks: `test_login`, `ParserTest`, `src/gen`.
    Name,
    /// A whole quotation, without its double quotes.
    Quoted,
    /// A character that divides clauses, such as a comma, a colon or a dash.
    Punctuation,
}

impl Word {
    pub fn plain(text: &str) -> Self {
        Self { kind: WordKind::Plain, text: text.to_owned() }
    }

    pub fn is_one_of(&self, texts: &[&str]) -> bool {
        texts.contains(&self.text.as_str())
    }

    /// Whether the word is code or an identifier, as opposed to English.
    pub fn is_literal(&self) -> bool {
        matches!(self.kind, WordKind::Code | WordKind::Name)
    }
}

impl Sentence {
    /// Splits `text` into sentences. `line` is the line on which `text` begins.
    pub(super) fn all(text: &str, mut line: u32) -> Vec<Self> {
        let (mut sentences, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let trimmed = rest.trim_start();
            line += line_breaks(&rest[..rest.len() - trimmed.len()]);
            let (mut words, mut starts) = (Vec::new(), Vec::new());
            let (source, after) = trimmed.split_at(read_sentence(trimmed, &mut words, &mut starts));
            if !words.is_empty() {
                sentences.push(Self { line, text: source.trim_end().to_owned(), words, starts });
            }
            (line, rest) = (line + line_breaks(source), after);
        }
        sentences
    }

    /// The words in `range` as a sentence of their own. `range` must not be empty.
    pub fn part(&self, range: Range<usize>) -> Self {
        let start = self.starts[range.start];
        let end = self.starts.get(range.end).copied().unwrap_or(self.text.len());
        Self {
            line: self.line + line_breaks(&self.text[..start]),
            text: self.text[start..end].trim_end_matches(['*', ' ', '\n']).to_owned(),
            words: self.words[range.clone()].to_vec(),
            starts: self.starts[range].iter().map(|offset| offset - start).collect(),
        }
    }
}

fn line_breaks(text: &str) -> u32 {
    text.matches('\n').count() as u32
}

/// Appends the words of the first sentence of `text` to `words` and their offsets to `starts`. Returns that sentence's
/// length in bytes.
fn read_sentence(text: &str, words: &mut Vec<Word>, starts: &mut Vec<usize>) -> usize {
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let (offset, after) = (text.len() - rest.len(), &rest[first.len_utf8()..]);
        let mut push = |kind, text: &str| words.push(Word { kind, text: text.to_owned() });
        let closed = after.trim_start_matches(['*', '_', ')']);
        rest = if let Some((kind, inside, after)) = code_or_quotation(rest) {
            push(kind, inside.replace('\n', " ").trim());
            after
        } else if let Some((_, after)) = rest.strip_prefix("](").and_then(|address| split_at_closer(address, ")")) {
            after
        } else if matches!(first, '.' | '!' | '?') && closed.chars().next().is_none_or(char::is_whitespace) {
            return text.len() - closed.len();
        } else if let Some(length) = word_length(rest) {
            let (word, after) = rest.split_at(length);
            push_word(word, words);
            let is_abbreviation = matches!(word, "e.g" | "i.e" | "vs");
            if is_abbreviation { after.strip_prefix('.').unwrap_or(after) } else { after }
        } else {
            if ",;:()|=—–→".contains(first) || first == '-' && after.starts_with(' ') {
                push(WordKind::Punctuation, first.encode_utf8(&mut [0; 4]));
            }
            after
        };
        starts.resize(words.len(), offset);
    }
    text.len()
}

/// If `text` starts with a code span or a quotation, returns its kind, its contents and the text after it.
fn code_or_quotation(text: &str) -> Option<(WordKind, &str, &str)> {
    let marks = [
        ("``", "``", WordKind::Code),
        ("`", "`", WordKind::Code),
        ("\"", "\"", WordKind::Quoted),
        ("“", "”", WordKind::Quoted),
    ];
    let (open, close, kind) = marks.into_iter().find(|(open, ..)| text.starts_with(open))?;
    split_at_closer(&text[open.len()..], close).map(|(inside, after)| (kind, inside, after))
}

/// The text before the first `close` and the text after it, if `close` occurs within [`SPAN_LIMIT`] bytes.
fn split_at_closer<'t>(text: &'t str, close: &str) -> Option<(&'t str, &'t str)> {
    let end = text[..text.floor_char_boundary(SPAN_LIMIT)].find(close)?;
    Some((&text[..end], &text[end + close.len()..]))
}

/// The length in bytes of the word, path or option that `text` starts with, if it starts with one.
fn word_length(text: &str) -> Option<usize> {
    let mut body = text;
    if let Some(rest) = ["./", "--", "~/", ".", "/"].iter().find_map(|prefix| text.strip_prefix(prefix)) {
        body = rest;
    } else if let Some(rest) = text.strip_prefix('-') {
        // A hyphen and up to three letters is an option, as in `-rf`. With more letters it ends a compound word,
        // as in "`git`-based".
        if rest.len() < 4 || rest.chars().take(4).any(|c| !c.is_alphabetic()) {
            body = rest;
        }
    }
    if !body.starts_with(char::is_alphanumeric) {
        return None;
    }
    let run = body.split(|c: char| !c.is_alphanumeric() && !"_./:'’-@".contains(c)).next()?;
    Some(text.len() - body.len() + run.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '/').len())
}

/// Classifies `word` and appends it to `words`. A contraction or a hyphenated compound becomes several words.
fn push_word(word: &str, words: &mut Vec<Word>) {
    let is_camel_case = word.as_bytes().array_windows().any(|[a, b]| a.is_ascii_lowercase() && b.is_ascii_uppercase());
    let is_name = is_camel_case || word.contains(['_', '.', '/', ':']) || word.starts_with('-');
    if word.chars().all(|c| c.is_ascii_digit() || "./-:".contains(c)) {
        return words.push(Word { kind: WordKind::Number, text: word.to_owned() });
    }
    if is_name && !matches!(word, "e.g" | "i.e" | "and/or") {
        return words.push(Word { kind: WordKind::Name, text: word.to_owned() });
    }
    let word = word.to_lowercase().replace('’', "'");
    let (stem, ending) = match word.split_once('\'').unwrap_or((&word, "")) {
        ("cannot", "") | ("can", "t") => ("can", "not"),
        ("won", "t") => ("will", "not"),
        (stem, "t") => (stem.strip_suffix('n').unwrap_or(stem), "not"),
        (stem @ ("it" | "that" | "there" | "what"), "s") => (stem, "is"),
        (stem, "re") => (stem, "are"),
        (stem, "ve") => (stem, "have"),
        (stem, "ll") => (stem, "will"),
        (stem, "m") => (stem, "am"),
        (stem, "s") => (stem, "'s"),
        (stem, _) => (stem, ""),
    };
    let parts = stem.split('-').chain([ending]).filter(|part| !part.is_empty());
    words.extend(parts.map(Word::plain));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_outside_code_and_abbreviations() {
        let text = "**Don’t** re-run `a. b`, e.g. in\n[src/x.rs](http://a.b).\nIt's \"done. Yes\" by 10.5!";
        let spelled = |sentence: &Sentence| {
            let words = sentence.words.iter().map(|word| match word.kind {
                WordKind::Plain | WordKind::Punctuation => word.text.clone(),
                kind => format!("{kind:?}({})", word.text),
            });
            format!("{}: {}", sentence.line, words.collect::<Vec<_>>().join(" "))
        };
        assert_eq!(
            Sentence::all(text, 4).iter().map(spelled).collect::<Vec<_>>(),
            ["4: do not re run Code(a. b) , e.g in Name(src/x.rs)", "6: it is Quoted(done. Yes) by Number(10.5)"]
        );
    }
}
