//! Reads a model's answer, and checks the form of each draft in it.

use serde::Deserialize;
use serde_json::Value;

use super::examples::{Examples, quote};
use crate::base::problem::{Error, Problem, Result};
use crate::base::text;
use crate::rules::draft::SourceFile;
use crate::rules::pattern;
use crate::rules::registry::{Flag, FlaggedPattern};

const KEY: &str = "\"drafts\"";
const DRAFT_LIMIT: usize = 1000;
/// The most lines that one rule's wording may have.
const LINE_LIMIT: usize = 60;

/// One draft, in the form that the brief asks for.
#[derive(Deserialize)]
#[serde(expecting = "an object")]
pub struct Draft {
    file: String,
    pub line: u32,
    end_line: Option<u32>,
    pub rule: String,
    flags: Vec<String>,
    #[serde(flatten)]
    pub examples: Examples,
}

/// The drafts of an answer, each still unchecked. Models like to put a fence or a sentence around their JSON, so the text
/// around the object is ignored.
pub fn drafts(answer: &str) -> Result<Vec<Value>> {
    #[derive(Deserialize)]
    struct Answer {
        drafts: Vec<Value>,
    }

    let key = answer.find(KEY).ok_or_else(|| match answer.trim() {
        "" => bad_answer("it is empty"),
        text => bad_answer(&format!("it has no {KEY}, and begins {}", quote(text))),
    })?;
    let start = if answer.trim_start().starts_with('{') { 0 } else { answer[..key].rfind('{').unwrap_or(key) };
    // The parser counts lines for its errors, so it is given the line breaks that come before the object.
    let json = "\n".repeat(answer[..start].matches('\n').count()) + &answer[start..];
    let mut values = serde_json::Deserializer::from_str(&json).into_iter::<Answer>();
    let drafts = match values.next() {
        Some(Ok(answer)) => answer.drafts,
        Some(Err(error)) => return Err(bad_answer(&error.to_string())),
        None => return Err(bad_answer("it is empty")),
    };
    if json[values.byte_offset()..].contains(KEY) {
        return Err(bad_answer("it has more than one list of drafts"));
    }
    if drafts.len() > DRAFT_LIMIT {
        return Err(bad_answer(&format!("it has more than {DRAFT_LIMIT} drafts")));
    }
    Ok(drafts)
}

fn bad_answer(cause: &str) -> Error {
    let problem = Problem::new("bad-answer", format!("the answer is not the JSON that the brief asks for: {cause}"));
    problem.help(r#"give one object, {"drafts": [...]}, as `takeback adopt --brief` describes"#).invalid()
}

/// The error for a draft that is refused because of `cause`.
fn bad_draft(cause: impl Into<String>) -> Error {
    Problem::new("bad-draft", cause).invalid()
}

impl Draft {
    pub fn from_json(json: &Value) -> Result<Self> {
        Self::deserialize(json).map_err(|error| bad_draft(text::shorten(&error.to_string(), 300)))
    }

    /// The file that the draft names, and the lines that it names there. Only `files` can be named.
    pub fn find_wording<'f>(&self, files: &'f [SourceFile]) -> Result<(&'f SourceFile, String)> {
        let path = self.file.replace('\\', "/");
        let Some(file) = files.iter().find(|file| file.path == path.trim_start_matches("./")) else {
            return Err(bad_draft("its file is not among the instruction files that were read"));
        };
        let (first, last) = (self.line as usize, self.end_line.unwrap_or(self.line) as usize);
        let lines: Vec<_> = file.text.lines().collect();
        let Some(named) = lines.get(first.wrapping_sub(1)..last).filter(|named| !named.is_empty()) else {
            return Err(bad_draft(format!("the file has no lines {first} to {last}")));
        };
        if named.len() > LINE_LIMIT {
            return Err(bad_draft(format!("it covers more than {LINE_LIMIT} lines")));
        }
        if named[0].trim().is_empty() {
            return Err(bad_draft(format!("line {first} is blank")));
        }
        Ok((file, named.join("\n").trim().to_owned()))
    }

    /// Pairs each flag with the pattern after it. The patterns themselves are checked by the registry.
    pub fn patterns(&self) -> Result<Vec<FlaggedPattern>> {
        let (mut patterns, mut words) = (Vec::new(), self.flags.iter());
        while let Some(word) = words.next() {
            let Some(name) = word.strip_prefix("--") else {
                return Err(bad_draft(format!("{} stands where a flag should", quote(word))));
            };
            let flag = Flag::parse(name)?;
            let pattern = words.next().ok_or_else(|| bad_draft(format!("no pattern follows {word}")))?;
            if let Some(problem) = pattern::misleading(pattern) {
                return Err(problem.invalid());
            }
            patterns.push(flag.with(pattern.trim()));
        }
        Ok(patterns)
    }
}
