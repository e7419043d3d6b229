//! The globs of `read:` and `edit:` patterns.

use std::cell::OnceCell;
use std::rc::Rc;

use super::command_line::CommandLine;
use super::glob_matcher::GlobMatcher;
use crate::activity::shell::UNKNOWN_TEXT;
use crate::base::paths;

/// The braces of one glob may expand to at most this many alternatives.
const ALTERNATIVE_LIMIT: usize = 64;
const WILDCARDS: [char; 4] = ['*', '?', '[', ']'];

/// A path pattern with `*`, `**`, `?`, `[a-z]` and `{a,b}`.
///
/// Braces are expanded first, because each alternative is anchored by itself: `{*.md,docs/a}` matches `*.md` at any
/// depth, and `docs/a` only at the top.
#[derive(Debug)]
pub struct Glob {
    alternatives: Vec<Alternative>,
}

/// A glob without braces.
#[derive(Debug)]
struct Alternative {
    /// The glob as a normalised path.
    text: String,
    /// The length of the text before the first wildcard, and the offset of the text after the last one.
    start_length: usize,
    end_offset: usize,
    /// Compiled when first needed. Most paths are ruled out by the fixed start and end alone.
    matcher: OnceCell<Rc<GlobMatcher>>,
}

impl Glob {
    pub fn parse(source: &str) -> Result<Self, &'static str> {
        if source.is_empty() {
            return Err("it names no file");
        }
        if source.rsplit(']').next().is_some_and(|tail| tail.contains('[')) {
            return Err("a `[` is not closed");
        }
        let (mut unexpanded, mut alternatives) = (vec![source.to_owned()], Vec::new());
        while let Some(glob) = unexpanded.pop() {
            if let Some((head, rest)) = glob.rsplit_once('{') {
                let (choices, tail) = rest.split_once('}').ok_or("a `{` is not closed")?;
                unexpanded.extend(choices.split(',').map(|choice| format!("{head}{choice}{tail}")));
            } else {
                alternatives.push(Alternative::new(anchor(&glob)));
            }
            if unexpanded.len() + alternatives.len() > ALTERNATIVE_LIMIT {
                return Err("its braces allow too many choices");
            }
        }
        Ok(Self { alternatives })
    }

    /// The glob that matches exactly `path`, even if the path contains wildcards.
    pub fn literal(path: &str) -> Self {
        let escaped = paths::normalize(path).replace('[', "[[]").replace('*', "[*]").replace('?', "[?]");
        Self { alternatives: vec![Alternative::new(escaped)] }
    }

    /// Whether the normalised `path` matches. An absolute path matches only an absolute glob.
    pub fn matches(&self, path: &str) -> bool {
        self.alternatives.iter().any(|alternative| alternative.matches(path))
    }

    /// Whether any alternative starts at `~`.
    pub fn is_in_home(&self) -> bool {
        self.alternatives.iter().any(|alternative| alternative.text == "~" || alternative.text.starts_with("~/"))
    }

    /// Whether a path with unknown parts, such as `src/$NAME.rs`, might match. False for a path that is fully known.
    pub fn could_match(&self, path: &str) -> bool {
        let Some((head, rest)) = path.split_once(UNKNOWN_TEXT) else { return false };
        let tail = rest.rsplit(UNKNOWN_TEXT).next().unwrap_or_default();
        self.alternatives.iter().any(|alternative| {
            let (start, end) = (alternative.fixed_start(), alternative.fixed_end());
            (start.starts_with(head) || head.starts_with(start)) && (end.ends_with(tail) || tail.ends_with(end))
        })
    }

    /// A quick test before a command line is parsed. If it is false, no file name written in `line` can match.
    pub fn may_be_named_in(&self, line: &CommandLine) -> bool {
        self.fixed_ends_of_names().any(|end| line.contains(end))
    }

    /// The name of every matching file ends with one of these texts.
    pub fn fixed_ends_of_names(&self) -> impl Iterator<Item = &str> {
        self.alternatives.iter().map(Alternative::fixed_end_of_name)
    }
}

impl Alternative {
    fn new(text: String) -> Self {
        let start_length = text.find(WILDCARDS).unwrap_or(text.len());
        let end_offset = text.rfind(WILDCARDS).map_or(0, |last| last + 1);
        Self { text, start_length, end_offset, matcher: OnceCell::new() }
    }

    fn fixed_start(&self) -> &str {
        &self.text[..self.start_length]
    }

    fn fixed_end(&self) -> &str {
        &self.text[self.end_offset..]
    }

    /// The text that the name of every matching file ends with.
    fn fixed_end_of_name(&self) -> &str {
        paths::file_name(self.fixed_end())
    }

    fn matches(&self, path: &str) -> bool {
        if self.start_length == self.text.len() {
            return path == self.text;
        }
        // The empty path is the project's root. It counts as absolute, so that `**` does not match the root itself.
        let is_absolute = path.is_empty() || path.starts_with('/');
        // `src/**` matches `src` itself, so the slash is not part of what a path must start with.
        is_absolute == self.text.starts_with('/')
            && path.starts_with(self.fixed_start().trim_end_matches('/'))
            && path.ends_with(self.fixed_end_of_name())
            && self.matcher.get_or_init(|| GlobMatcher::shared(&self.text)).is_match(path)
    }
}

/// Applies two conventions of `.gitignore`: `*.md` matches at any depth, and `docs/` matches all that the folder holds.
fn anchor(glob: &str) -> String {
    let any_depth = if !glob.contains('/') && glob.contains('*') { "**/" } else { "" };
    let contents = if glob.ends_with('/') { "/**" } else { "" };
    [any_depth, &paths::normalize(glob), contents].concat()
}
