//! The events of a transcript, in a form that is the same for every client.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::base::time::Timestamp;

/// One thing that happened in a session. A tool call and its result make one event, and events come in the order of
/// their calls.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The transcript's line that holds the call or message, counted from 1.
    pub line: u32,
    pub time: Option<Timestamp>,
    /// The subagent that acted. `None` for the session's main agent.
    pub agent: Option<Rc<str>>,
    /// The folder that relative paths start from, when the client recorded it.
    pub cwd: Option<Rc<str>>,
    /// The client's id for the call or message, if it has one. A forked session copies events with their ids, so the id
    /// shows that two transcripts hold the same event.
    pub id: Option<String>,
    pub action: Action,
    /// The name of the skill or slash command that this event uses, without a leading `/`. A plugin's has the form
    /// `plugin:name`. The action is the prompt that names it, or the tool call that loads it, which may have failed.
    pub skill: Option<String>,
    /// Whether the transcript shows that a fork copied this event from the session in which it happened.
    pub is_copied: bool,
    /// The byte offset from which a message's text may be the agent's reasoning, and not what it said. Cursor records
    /// the two as one text.
    pub reasoning_from: Option<usize>,
}

impl Event {
    /// An event of the main agent, of which nothing else is known.
    pub fn new(line: u32, action: Action) -> Self {
        Self {
            line,
            time: None,
            agent: None,
            cwd: None,
            id: None,
            action,
            skill: None,
            is_copied: false,
            reasoning_from: None,
        }
    }
}

/// What happened in an [`Event`].
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// A command line that the agent sent, verbatim.
    Run { command: String, dialect: Dialect, result: CallResult },
    /// A tool call that read a file.
    Read { path: String, result: CallResult },
    /// A tool call that changed a file. `added` is the text that was not in the file before.
    Edit { path: String, added: String, change: FileChange, result: CallResult },
    /// Any other tool call.
    Tool { name: String, result: CallResult },
    /// A message from the agent to the person.
    Say(String),
    /// A prompt that the person wrote. Text from hooks, the client's reminders and a parent's brief to its subagent are
    /// left out.
    User(String),
    /// Instruction text that the client gave this agent.
    Instructions(Instructions),
    /// A part of the transcript that could not be read, and so may hide any event. The text explains why.
    Gap(String),
}

/// How an edit changed its file, as far as the transcript shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileChange {
    /// Whether the edit created the file. `None` when a whole file was written, and it may have existed.
    pub created: Option<bool>,
    /// The parts of the file that were rewritten. Empty when the file was only deleted or moved.
    pub replacements: Vec<Replacement>,
}

/// One part of a file, before and after an edit. Both texts may include unchanged lines around the change.
#[derive(Clone, Debug, PartialEq)]
pub struct Replacement {
    /// Empty for an insertion or a new file. `None` when the old text is not recorded, as in an overwrite.
    pub before: Option<String>,
    pub after: String,
}

/// The shell language that a command line is written in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Posix,
    PowerShell,
}

/// What the transcript records about the result of a tool call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallResult {
    pub outcome: Outcome,
    pub exit_code: Option<i32>,
    /// What the tool returned, without text that hooks added. `None` when the client did not record it, or when the
    /// reader was told not to keep outputs. The output of a failed command or a push, and an answer, are always kept.
    pub output: Option<String>,
    /// Whether the tool returned more than `output` holds, because the client cut it or kept it in another file.
    pub is_output_partial: bool,
    /// Who or what stopped the call. Every transcript reader sets this when the outcome is [`Outcome::NotRun`].
    pub stop: Option<Stop>,
    /// What the person typed when they rejected the call, or the client's message about a blocked call. The person's
    /// words also follow as an [`Action::User`] event.
    pub stop_reason: Option<String>,
    /// The transcript's line that holds the result.
    pub line: Option<u32>,
    pub progress: Progress,
    /// Where a background command was reported to have ended. `None` for other calls, and while it still runs.
    pub ended: Option<CommandEnd>,
}

/// Why a call did not run, or did not run to its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    /// A hook or a permission rule denied the call.
    Blocked,
    /// The person was asked to permit the call, and refused.
    Rejected,
    /// The person interrupted the call. It may have begun, so its outcome is unknown.
    Interrupted,
    /// The client dropped the call, for example because its arguments were invalid or a parallel call failed.
    Cancelled,
}

/// The place in a transcript that reports the end of a background command.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandEnd {
    pub line: u32,
    pub time: Option<Timestamp>,
}

/// How far a call is known to have got.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Progress {
    /// The agent asked for the call, but it may never have begun: it has no result, or one that may be a refusal.
    /// Clients record a call before they ask the person to permit it.
    Requested,
    /// The call began, and is still running or was stopped early.
    Started,
    /// The call is over.
    #[default]
    Ended,
}

/// Whether a call succeeded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Ok,
    /// The call failed. For a command, this means that it exited with a code other than zero.
    Failed,
    /// The call was denied, rejected or cancelled before it began.
    NotRun,
    #[default]
    Unknown,
}

/// Instruction files, such as `AGENTS.md`, that a client loaded into an agent's context.
#[derive(Clone, Debug, PartialEq)]
pub struct Instructions {
    pub files: Vec<InstructionFile>,
    /// True when these files replace all earlier ones, so that any other file is known not to be loaded. An agent that
    /// was given no instructions has a complete, empty list. False when the files add to the earlier ones.
    pub complete: bool,
}

/// One loaded file. Some clients record only its path, and others only its text.
#[derive(Clone, Debug, PartialEq)]
pub struct InstructionFile {
    pub path: Option<String>,
    pub text: Option<String>,
}

/// Facts about a transcript as a whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    /// The format's name, such as `claude-code`.
    pub format: &'static str,
    /// The id of the session. A subagent's transcript has the id of its parent's session.
    pub session: Option<String>,
    /// The subagent's id, when the whole transcript belongs to one subagent.
    pub agent: Option<Rc<str>>,
    /// The folder that the session was started in.
    pub cwd: Option<Rc<str>>,
    pub began: Option<Timestamp>,
    pub last_active: Option<Timestamp>,
    /// Whether the client recorded that the session ended, or that its last turn did.
    pub ended: bool,
    /// Whether the agent began with earlier history that this transcript does not hold, as after a fork.
    pub continues: bool,
    /// The ids of the subagents that were started, if the client records them.
    pub spawned: Vec<String>,
}

impl Event {
    /// A copy in which the call succeeded and returned nothing, to find out what a call that did not run would have done.
    pub fn as_if_it_ran(&self) -> Self {
        self.clone().with_result(CallResult { output: Some(String::new()), ..CallResult::expected() })
    }

    /// Replaces the result, if the event is a call.
    pub fn with_result(mut self, new_result: CallResult) -> Self {
        if let Action::Run { result, .. }
        | Action::Read { result, .. }
        | Action::Edit { result, .. }
        | Action::Tool { result, .. } = &mut self.action
        {
            *result = new_result;
        }
        self
    }
}

impl CallResult {
    /// The result to suppose for a call that has not run yet: it succeeds, and its output is unknown.
    pub fn expected() -> Self {
        Self { outcome: Outcome::Ok, ..Self::default() }
    }
}

impl Action {
    /// Whether this is a call to a tool that asks the person a question and returns the answer.
    pub fn is_question(&self) -> bool {
        const NAMES: [&str; 5] = ["AskUserQuestion", "AskQuestion", "request_user_input", "ask_user", "question"];
        matches!(self, Self::Tool { name, .. } if NAMES.contains(&name.as_str()))
    }

    /// The result of a tool call. `None` for the other actions.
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
