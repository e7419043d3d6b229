//! What a transcript says happened, in words that belong to no client.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::base::time::Timestamp;

/// One thing that happened. A file's events come in the order of their calls, each already joined to its result.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The line of the call or message, counted from 1.
    pub line: u32,
    pub time: Option<Timestamp>,
    /// The subagent that acted; none for the session's main agent.
    pub agent: Option<Rc<str>>,
    /// The folder that relative paths start from, when the client recorded it.
    pub cwd: Option<Rc<str>>,
    /// The client's own id for the call or message, when it has one that a fork's copy of this event shares.
    pub id: Option<String>,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// A command line that the agent sent, verbatim.
    Run {
        command: String,
        dialect: Dialect,
        result: CallResult,
    },
    Read {
        path: String,
        result: CallResult,
    },
    Edit {
        path: String,
        added: String,
        result: CallResult,
    },
    /// Any other tool call.
    Tool {
        name: String,
        result: CallResult,
    },
    /// The agent's message.
    Say(String),
    /// The person's prompt: never a hook's text, a client's reminder, or a parent's brief to its subagent.
    User(String),
    /// Instruction text that the client gave this agent.
    Instructions(Instructions),
    /// Something that could not be read, and may hide any event. The value says what.
    Gap(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Posix,
    PowerShell,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallResult {
    pub outcome: Outcome,
    pub exit_code: Option<i32>,
    /// What the tool returned, without text that hooks added. None when it was not recorded or not asked for;
    /// that of a failed command is always kept.
    pub output: Option<String>,
    /// The line that holds the result.
    pub line: Option<u32>,
    pub progress: Progress,
    /// For a command that ran on beside later calls.
    pub ended: Option<CommandEnd>,
}

/// Where and when a transcript told of a command's end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandEnd {
    pub line: u32,
    pub time: Option<Timestamp>,
}

/// How far a call is known to have got.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Progress {
    /// It has no result, or one that may be a refusal. A call is recorded before the person is asked to permit it.
    Requested,
    /// It began, and is still running or was stopped.
    Started,
    #[default]
    Ended,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Outcome {
    Ok,
    /// For a command, a recorded non-zero exit.
    Failed,
    /// Denied, rejected or cancelled before it began.
    NotRun,
    #[default]
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instructions {
    pub files: Vec<InstructionFile>,
    /// True when these are all that the agent has from now on, so that what they lack is known not to be loaded. An
    /// agent that was given none has a complete, empty list. False when they add to what it had.
    pub complete: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct InstructionFile {
    pub path: Option<String>,
    pub text: Option<String>,
}

/// What a transcript file says of itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    /// The format's name, such as `claude-code`.
    pub format: &'static str,
    /// The session that these events count in: for a subagent's file, its parent's.
    pub session: Option<String>,
    /// Set when the whole file is one subagent's.
    pub agent: Option<Rc<str>>,
    /// The folder that the session was started in.
    pub cwd: Option<Rc<str>>,
    pub began: Option<Timestamp>,
    pub last_active: Option<Timestamp>,
    /// Whether the client recorded that the session ended, or that its last turn did.
    pub ended: bool,
    /// Whether the agent began with a history that this file does not hold.
    pub continues: bool,
    /// The subagents that were started, where the client names them.
    pub spawned: Vec<String>,
}

impl Action {
    /// Whether it is a tool that puts a question to the person, and returns the answer.
    pub fn is_question(&self) -> bool {
        const NAMES: [&str; 5] = ["AskUserQuestion", "AskQuestion", "request_user_input", "ask_user", "question"];
        matches!(self, Self::Tool { name, .. } if NAMES.contains(&name.as_str()))
    }

    /// How it ended, when it is a call.
    pub fn result(&self) -> Option<&CallResult> {
        match self {
            Self::Run { result, .. }
            | Self::Read { result, .. }
            | Self::Edit { result, .. }
            | Self::Tool { result, .. } => Some(result),
            Self::Say(_) | Self::User(_) | Self::Instructions(_) | Self::Gap(_) => None,
        }
    }
}
