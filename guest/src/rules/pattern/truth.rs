//! Three-valued logic: something happened, did not happen, or may have happened for a stated reason.

use serde::{Deserialize, Serialize};

/// How sure it is that something happened. The values are ordered, so `min` means "and" and `max` means "or".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Truth {
    #[default]
    No,
    Perhaps(Doubt),
    Yes,
}

/// The reason why a transcript cannot settle whether something happened. The order is from least to most likely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Doubt {
    /// A part of the transcript could not be read.
    Damage,
    /// The transcript continues an earlier conversation that it does not contain.
    Earlier,
    /// The command could not be parsed.
    Unparsed,
    /// The command stands among the arguments of an unknown program, which may have run it.
    Wrapped,
    /// The program, an argument or a file name comes from a variable or substitution whose value is not known.
    Unresolved,
    /// The transcript does not record what the call returned or wrote.
    Unrecorded,
    /// The order of this event and another agent's events is not known.
    Order,
    /// The text was found in the result of a question to the person, which may quote the question as well as the answer.
    Answered,
    /// The command's exit status is missing, or hidden by a pipe or a later command.
    Status,
    /// The agent read a skill's file, which may or may not have been to use the skill.
    SkillRead,
    /// The command may have run outside the project.
    Folder,
    /// The command may not have run, for example because it follows `||`.
    Branch,
    /// The text may be the agent's reasoning, which its client records together with what it said.
    Reasoning,
    /// The person refused a call that would have met a duty.
    Waived,
    /// The edit took back an earlier one, and so may have made no duty due.
    Undone,
}

impl Truth {
    /// `Yes` if `is_sure`, and otherwise `Perhaps(doubt)`.
    pub fn sure_if(is_sure: bool, doubt: Doubt) -> Self {
        if is_sure { Self::Yes } else { Self::Perhaps(doubt) }
    }

    /// `Perhaps(doubt)` if `is_possible`, and otherwise `No`.
    pub fn possible_if(is_possible: bool, doubt: Doubt) -> Self {
        if is_possible { Self::Perhaps(doubt) } else { Self::No }
    }

    /// The "or" of all the values: the surest of them, or `No` if there are none.
    pub fn any(truths: impl IntoIterator<Item = Self>) -> Self {
        truths.into_iter().max().unwrap_or_default()
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Yes => Self::No,
            doubt => doubt,
        }
    }
}
