//! Sentences and their words.

/// No code span or quotation is longer, in bytes. It bounds the search for a mark that is never closed.
const SPAN_LIMIT: usize = 500;

#[derive(Debug)]
pub struct Sentence {
    /// Where it begins.
    pub line: u32,
    /// As it is written.
    pub text: String,
    pub words: Vec<Word>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub kind: Kind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// In lower case, with contractions spelled out and compounds taken apart.
    Plain,
    Number,
    /// Between backticks.
    Code,
    /// An identifier, a path or an option that stands bare: `test_login`, `ParserTest`, `src/gen`.
    Name,
    Quoted,
    /// Punctuation that parts clauses.
    Mark,
}

impl Word {
    /// Whether it is the name of something in the project, and not a word of English.
    pub fn is_literal(&self) -> bool {
        matches!(self.kind, Kind::Code | Kind::Name)
    }
}

impl Sentence {
    /// The sentences of `text`, which begins on `line`.
    pub(super) fn all(text: &str, mut line: u32) -> Vec<Self> {
        let (mut sentences, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let mut words = Vec::new();
            let (source, after) = rest.split_at(read_sentence(rest, &mut words));
            let breaks = |text: &str| text.matches('\n').count() as u32;
            let first = line + breaks(source) - breaks(source.trim_start());
            if !words.is_empty() {
                sentences.push(Self { line: first, text: source.trim().to_owned(), words });
            }
            (line, rest) = (line + breaks(source), after);
        }
        sentences
    }
}

/// Returns the length of the first sentence.
fn read_sentence(text: &str, words: &mut Vec<Word>) -> usize {
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let mut push = |kind, text: &str| words.push(Word { kind, text: text.to_owned() });
        let closed = after.trim_start_matches(['*', '_', ')']);
        rest = if let Some((kind, inside, after)) = span(rest) {
            push(kind, inside.replace('\n', " ").trim());
            after
        } else if let Some((_, after)) = rest.strip_prefix("](").and_then(|address| until(address, ")")) {
            after
        } else if matches!(first, '.' | '!' | '?') && closed.chars().next().is_none_or(char::is_whitespace) {
            return text.len() - closed.len();
        } else if let Some(length) = word_length(rest) {
            let (word, after) = rest.split_at(length);
            push_word(word, words);
            let is_abbreviation = matches!(word, "e.g" | "i.e" | "vs");
            after.strip_prefix('.').filter(|_| is_abbreviation).unwrap_or(after)
        } else {
            if ",;:()|=—–→".contains(first) || first == '-' && after.starts_with(' ') {
                push(Kind::Mark, first.encode_utf8(&mut [0; 4]));
            }
            after
        };
    }
    text.len()
}

/// The code span or quotation that `text` starts with, and what follows it.
fn span(text: &str) -> Option<(Kind, &str, &str)> {
    let marks =
        [("``", "``", Kind::Code), ("`", "`", Kind::Code), ("\"", "\"", Kind::Quoted), ("“", "”", Kind::Quoted)];
    let (open, close, kind) = marks.into_iter().find(|(open, ..)| text.starts_with(open))?;
    until(&text[open.len()..], close).map(|(inside, after)| (kind, inside, after))
}

fn until<'t>(text: &'t str, close: &str) -> Option<(&'t str, &'t str)> {
    let end = text[..text.floor_char_boundary(SPAN_LIMIT)].find(close)?;
    Some((&text[..end], &text[end + close.len()..]))
}

fn word_length(text: &str) -> Option<usize> {
    let body = ["./", "--", "~/", ".", "/"].iter().find_map(|lead| text.strip_prefix(lead));
    // `-rf` is an option, and the end of "`git`-based" is not.
    let short_option =
        text.strip_prefix('-').filter(|rest| rest.chars().take(4).any(|c| !c.is_alphabetic()) || rest.len() < 4);
    let body = body.or(short_option).unwrap_or(text);
    body.chars().next().filter(|first| first.is_alphanumeric())?;
    let run = body.split(|c: char| !c.is_alphanumeric() && !"_./:'’-@".contains(c)).next()?;
    Some(text.len() - body.len() + run.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '/').len())
}

fn push_word(word: &str, words: &mut Vec<Word>) {
    let has_hump = word.as_bytes().array_windows().any(|[a, b]| a.is_ascii_lowercase() && b.is_ascii_uppercase());
    let is_name = has_hump || word.contains(['_', '.', '/', ':']) || word.starts_with('-');
    if word.chars().all(|c| c.is_ascii_digit() || "./-:".contains(c)) {
        return words.push(Word { kind: Kind::Number, text: word.to_owned() });
    }
    if is_name && !matches!(word, "e.g" | "i.e" | "and/or") {
        return words.push(Word { kind: Kind::Name, text: word.to_owned() });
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
    words.extend(parts.map(|part| Word { kind: Kind::Plain, text: part.to_owned() }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_outside_code_and_abbreviations() {
        let text = "**Don’t** re-run `a. b`, e.g. in\n[src/x.rs](http://a.b).\nIt's \"done. Yes\" by 10.5!";
        let spelled = |sentence: &Sentence| {
            let words = sentence.words.iter().map(|word| match word.kind {
                Kind::Plain | Kind::Mark => word.text.clone(),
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
