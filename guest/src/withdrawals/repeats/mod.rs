//! Finds the withdrawn claims that one event of an agent states anew: in a file, a commit message, a comment or its own
//! words. Whatever is in doubt is left out, and so is a near copy.

mod files;
mod messages;

use files::Rewrite;
use messages::Message;
pub use messages::POSTING_WORDS;

use super::scan::{Claim, Claims};
use crate::activity::event::{Action, Event, Outcome};
use crate::activity::shell;
use crate::base::paths;
use crate::base::wit::history::FileVersion;

/// All the text that an event puts somewhere.
#[derive(Default)]
pub struct Writing {
    rewrites: Vec<Rewrite>,
    messages: Vec<Message>,
}

impl Writing {
    pub fn of(event: &Event) -> Self {
        let folder = event.cwd.as_deref().unwrap_or_default();
        let mut writing = Self::default();
        match &event.action {
            Action::Say(text) => {
                let said = event.reasoning_from.and_then(|end| text.get(..end)).unwrap_or(text);
                writing.messages.push(Message::Text(said.to_owned()));
            }
            Action::Edit { path, change, result, .. }
                if !matches!(result.outcome, Outcome::Failed | Outcome::NotRun) =>
            {
                writing.rewrites.extend(Rewrite::of_edit(paths::join(folder, path), change));
            }
            Action::Run { command, dialect, result } => {
                let script = shell::parse(command, *dialect, result);
                for simple in script.commands.iter().filter(|simple| simple.ran) {
                    writing.rewrites.extend(simple.writes.iter().filter_map(|write| Rewrite::of_shell(folder, write)));
                    writing.messages.extend(messages::of_command(folder, simple));
                }
                // The present text of a file is not what is sent, if the line itself may change that file.
                let writes = script.commands.iter().flat_map(|simple| &simple.writes);
                let written: Vec<_> = writes.map(|write| paths::normalize(&paths::join(folder, &write.path))).collect();
                writing
                    .messages
                    .retain(|message| message.file().is_none_or(|path| !written.contains(&paths::normalize(path))));
            }
            _ => {}
        }
        writing
    }

    /// What a call to an MCP server's tool posts, such as a comment on an issue. `input` is its arguments as JSON.
    pub fn of_server_tool(name: &str, input: &str) -> Self {
        Self { rewrites: Vec::new(), messages: messages::of_server_tool(name, input) }
    }

    pub fn is_empty(&self) -> bool {
        self.rewrites.is_empty() && self.messages.is_empty()
    }

    /// The files whose present text matters to [`Self::repeats`].
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.rewrites.iter().map(|rewrite| rewrite.path.as_str()).chain(self.messages.iter().filter_map(Message::file))
    }

    /// The claims that it states anew. One may be listed several times. `files` are as they were before the event.
    pub fn repeats<'c>(&self, claims: &'c Claims, files: &[FileVersion]) -> Vec<&'c Claim> {
        let text_of =
            |path: &str| Some(files.iter().find(|file| file.path == path)?.text.as_deref().unwrap_or_default());
        let mut repeated = Vec::new();
        for rewrite in &self.rewrites {
            repeated.extend(rewrite.added_copies(claims, text_of(&rewrite.path)));
        }
        for message in &self.messages {
            repeated.extend(claims.asserted_in(match message {
                Message::Text(text) => text,
                Message::File(path) => text_of(path).unwrap_or_default(),
            }));
        }
        repeated
    }
}
