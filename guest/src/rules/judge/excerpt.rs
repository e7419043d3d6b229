//! The short texts that stand for events in evidence.

use crate::activity::event::Action;
use crate::activity::shell::{Script, SimpleCommand, UNKNOWN_TEXT};
use crate::base::{secrets, text};
use crate::rules::pattern::{Hit, ProjectFolders, WHOLE_EVENT};

/// At most this many commands of a long command line are quoted.
const QUOTED_COMMANDS: usize = 12;

/// Describes an action in about `length` bytes.
pub fn describe(action: &Action, hits: &[Hit], script: &Script, folders: &ProjectFolders, length: usize) -> String {
    let has_matching_command = hits.iter().any(|hit| hit.command_index != WHOLE_EVENT);
    match action {
        Action::Run { command, .. } if command.len() > length && has_matching_command => {
            describe_matching_commands(hits, script, length)
        }
        Action::Read { path, .. } => format!("read {}", excerpt(folders.shorten(path), length)),
        Action::Edit { path, .. } => format!("edit {}", excerpt(folders.shorten(path), length)),
        Action::Run { command: text, .. }
        | Action::Tool { name: text, .. }
        | Action::Say(text)
        | Action::User(text)
        | Action::Gap(text) => excerpt(text, length),
        Action::Instructions(_) => String::new(),
    }
}

/// Describes a command line that is too long to quote, by the start of each simple command in it that matched.
fn describe_matching_commands(hits: &[Hit], script: &Script, length: usize) -> String {
    let mut commands = Vec::new();
    for hits in hits.chunk_by(|a, b| a.command_index == b.command_index) {
        commands.extend(script.commands.get(usize::from(hits[0].command_index)));
    }
    let length_each = (2 * length / commands.len().max(1)).clamp(length / 3, length);
    let excerpts = commands.iter().take(QUOTED_COMMANDS).map(|command| excerpt(&spell_out(command), length_each));
    excerpts.collect::<Vec<_>>().join(" … ")
}

/// The command's words, followed by `> FILE` if it writes a file that the words do not name.
fn spell_out(command: &SimpleCommand) -> String {
    let mut parts = Vec::new();
    if let Some(call) = command.calls.first() {
        parts.push(call.words().join(" ").replace(UNKNOWN_TEXT, "…"));
    }
    if let Some(write) = command.writes.iter().find(|write| !parts.iter().any(|words| words.contains(&write.path))) {
        parts.push(format!("> {}", write.path));
    }
    parts.join(" ")
}

/// The first `length` bytes of `text`, with credentials masked. A longer piece is masked before the final cut, because a
/// credential that has been cut in half is no longer recognised.
pub fn excerpt(text: &str, length: usize) -> String {
    text::shorten(&secrets::mask(&text::shorten(text.trim(), length + 256)), length).into_owned()
}
