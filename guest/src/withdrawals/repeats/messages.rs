//! Finds the commit messages and comments that a command or a tool sends.

use serde_json::Value;

use crate::activity::shell::{Argument, ProgramCall, SimpleCommand};
use crate::base::paths;

/// The name of an MCP tool that posts text has one of these words.
pub const POSTING_WORDS: [&str; 5] = ["comment", "issue", "pull_request", "merge_request", "review"];

pub enum Message {
    Text(String),
    /// The text of the file at this path.
    File(String),
}

impl Message {
    pub fn file(&self) -> Option<&str> {
        match self {
            Self::Text(_) => None,
            Self::File(path) => Some(path),
        }
    }
}

/// The options by which a program takes a message.
struct MessageOptions {
    text: &'static [&'static str],
    file: &'static [&'static str],
}

const GIT: MessageOptions = MessageOptions { text: &["-m", "--message"], file: &["-F", "--file"] };
const GITHUB: MessageOptions = MessageOptions {
    text: &["-b", "--body", "-t", "--title", "--subject", "-c", "--comment", "-n", "--notes"],
    file: &["-F", "--body-file", "--notes-file"],
};
const GITLAB: MessageOptions =
    MessageOptions { text: &["-m", "--message", "-t", "--title", "-d", "--description"], file: &[] };

/// `folder` is the one in which the command line began.
pub fn of_command(folder: &str, simple: &SimpleCommand) -> Vec<Message> {
    let Some(call) = simple.calls.last() else { return Vec::new() };
    let plain = call.parsed_arguments().iter().filter_map(|argument| match argument {
        Argument::Plain(word) => Some(word.as_str()),
        Argument::Option(_) => None,
    });
    let words: Vec<_> = plain.collect();
    let posts = || {
        words.array_windows().any(|pair| {
            matches!(
                pair,
                [
                    "pr" | "mr" | "issue" | "release",
                    "comment" | "note" | "create" | "edit" | "update" | "review" | "merge" | "close" | "reopen"
                ]
            )
        })
    };
    let options = match (call.name(), &words[..]) {
        _ if call.arguments().iter().any(|word| word == "--dry-run") => return Vec::new(),
        ("git", ["commit" | "tag" | "merge" | "notes", ..]) => GIT,
        ("gh" | "glab", ["api", ..]) => {
            let fields = values(call, &["-f", "--raw-field", "-F", "--field"]);
            return fields
                .filter_map(|field| field.strip_prefix("body="))
                .map(|body| Message::Text(body.into()))
                .collect();
        }
        ("gh", _) if posts() => GITHUB,
        ("glab", _) if posts() => GITLAB,
        _ => return Vec::new(),
    };
    // Git makes a paragraph of each `-m`, and one may be the heading of the next.
    let mut messages = vec![Message::Text(values(call, options.text).collect::<Vec<_>>().join("\n\n"))];
    messages.extend(values(call, options.file).filter_map(|path| match path {
        "-" | "/dev/stdin" => simple.input.clone().map(Message::Text),
        _ => Some(Message::File(paths::join(folder, &paths::join(&simple.folder, path)))),
    }));
    messages
}

/// The values that the call gives to any of `options`, as in `-m TEXT`, `-mTEXT`, `-am TEXT` and `--message=TEXT`.
fn values<'c>(call: &'c ProgramCall, options: &'static [&str]) -> impl Iterator<Item = &'c str> {
    call.words().array_windows().filter_map(move |[previous, word]| {
        options.iter().find_map(|option| match option.strip_prefix('-').filter(|letter| letter.len() == 1) {
            Some(letter) if is_cluster(previous) && previous.ends_with(letter) => Some(word.as_str()),
            Some(_) => word.strip_prefix(option).filter(|attached| !attached.is_empty()),
            None if previous == option => Some(word.as_str()),
            None => word.strip_prefix(option)?.strip_prefix('='),
        })
    })
}

fn is_cluster(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|letters| letters.bytes().all(|letter| letter.is_ascii_alphabetic()))
}

pub fn of_server_tool(name: &str, input: &str) -> Vec<Message> {
    let name = name.to_ascii_lowercase();
    let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
    if !has_any(&POSTING_WORDS) || !has_any(&["add", "create", "update", "post", "write", "submit", "reply"]) {
        return Vec::new();
    }
    let arguments: Value = serde_json::from_str(input).unwrap_or_default();
    let texts = ["title", "body", "description"].into_iter().filter_map(|key| arguments[key].as_str());
    texts.map(|text| Message::Text(text.to_owned())).collect()
}
