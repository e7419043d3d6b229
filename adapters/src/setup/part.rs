//! One installed file, or takeback's share of one.

use std::path::PathBuf;

use super::hook_file::HookFile;
use super::table::{Content, File, RULE};
use super::whole::{self, SIGNATURE};
use super::{Scope, Site, block};
use crate::Surface;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// What a part is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Announces withdrawals unasked.
    Hooks,
    /// Tells the agent when to look for itself: the half that works without hooks.
    Rule,
    /// Steps that the agent loads when it is asked for a retro, or has a claim to withdraw.
    Skill,
}

impl Role {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Hooks => "hooks",
            Self::Rule => "rule",
            Self::Skill => "skill",
        }
    }
}

/// How much of a part a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Absent,
    /// Some of it, or another version's.
    Outdated,
    Current,
}

/// Why a file cannot be edited.
#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("it is not valid JSON: {0}")]
    Syntax(#[from] jsonc_parser::errors::ParseError),
    #[error("{0} is not {1}")]
    Shape(String, &'static str),
    #[error("the key `{0}` occurs twice")]
    DuplicateKey(String),
    #[error("its `begin takeback` line has no `end takeback` line after it")]
    Unterminated,
    #[error("takeback did not write it")]
    Foreign,
}

/// One installed file, or takeback's share of one.
#[derive(Clone, Debug)]
pub struct Part {
    pub path: PathBuf,
    pub role: Role,
    edit: Edit,
}

#[derive(Clone, Debug)]
enum Edit {
    Hooks(HookFile),
    Whole(String),
    Block { owner: Surface, hides: Option<&'static str> },
}

impl Part {
    pub(super) fn new(site: &Site, surface: Surface, scope: Scope, path: PathBuf, file: &File) -> Self {
        let (role, edit) = match file.content {
            Content::Hooks(dialect) => (Role::Hooks, Edit::Hooks(HookFile::new(surface, dialect))),
            Content::Plugin(code) => (Role::Hooks, Edit::Whole(format!("// {SIGNATURE}\n{code}"))),
            Content::RuleFile(front) => (Role::Rule, Edit::Whole(format!("{front}<!-- {SIGNATURE} -->\n{RULE}"))),
            Content::RuleBlock => {
                // OpenCode reads Claude's instructions only as long as there is no AGENTS.md.
                let fallback = match scope {
                    Scope::Project if path.ends_with("AGENTS.md") => Some(("CLAUDE.md", site.root.join("CLAUDE.md"))),
                    Scope::User if surface == Surface::OpenCode => {
                        Some(("~/.claude/CLAUDE.md", site.home.join(".claude/CLAUDE.md")))
                    }
                    _ => None,
                };
                let hides = fallback.filter(|(_, path)| path.exists()).map(|(name, _)| name);
                (Role::Rule, Edit::Block { owner: surface, hides })
            }
        };
        Self { path, role, edit }
    }

    /// The signature comes last, since a skill has to begin with its front matter.
    pub(super) fn skill(path: PathBuf, text: &str) -> Self {
        Self { path, role: Role::Skill, edit: Edit::Whole(format!("{text}\n<!-- {SIGNATURE} -->\n")) }
    }

    /// The file's text with this part in it. `text` is none for a file that does not exist.
    pub fn add_to(&self, text: Option<&str>) -> Result<String, EditError> {
        let (mark, text) = split_mark(text.unwrap_or_default());
        let edited = match &self.edit {
            Edit::Hooks(hooks) => hooks.add_to(text)?,
            Edit::Whole(ours) => whole::add_to(text, ours)?,
            Edit::Block { owner, hides } => block::add_to(text, *owner, *hides)?,
        };
        Ok(format!("{mark}{edited}"))
    }

    /// The file's text without this part; none when this part was all there was.
    pub fn remove_from(&self, text: &str) -> Result<Option<String>, EditError> {
        let (mark, text) = split_mark(text);
        let rest = match &self.edit {
            Edit::Hooks(hooks) => hooks.remove_from(text)?,
            Edit::Whole(_) => whole::remove_from(text),
            Edit::Block { owner, .. } => block::remove_from(text, *owner)?,
        };
        Ok(rest.map(|rest| format!("{mark}{rest}")))
    }

    /// Whether the user has changed some of this part. Neither adding nor removing touches that.
    pub fn is_edited_in(&self, text: &str) -> bool {
        let (_, text) = split_mark(text);
        match &self.edit {
            Edit::Hooks(hooks) => hooks.is_edited_in(text),
            Edit::Whole(_) => whole::is_edited(text),
            Edit::Block { owner, .. } => block::is_edited_in(text, *owner),
        }
    }

    /// Whether it is all of its file, which then does not say whom it was installed for.
    pub fn is_whole_file(&self) -> bool {
        matches!(self.edit, Edit::Whole(_))
    }

    pub fn presence_in(&self, text: Option<&str>) -> Result<Presence, EditError> {
        Ok(match text {
            None => Presence::Absent,
            Some(text) if self.remove_from(text)?.as_deref() == Some(text) && !self.is_edited_in(text) => {
                Presence::Absent
            }
            Some(text) if self.add_to(Some(text))? == text => Presence::Current,
            Some(_) => Presence::Outdated,
        })
    }
}

/// A byte-order mark, if there is one, and the text after it.
pub(super) fn split_mark(text: &str) -> (&str, &str) {
    text.strip_prefix(BYTE_ORDER_MARK).map_or(("", text), |rest| (BYTE_ORDER_MARK, rest))
}
