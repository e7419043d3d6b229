//! Matches the name in a `skill:` term.

use super::command_line::CommandLine;
use super::truth::{Doubt, Truth};
use super::wildcard::word_matches;

const SKILL_FILE: &str = "SKILL.md";

/// The name of a skill or a slash command, in lower case. It may hold the wildcard `*`.
#[derive(Debug)]
pub struct SkillPattern(String);

impl SkillPattern {
    pub fn parse(source: &str) -> Result<Self, &'static str> {
        let name = source.trim_start_matches('/');
        if name.is_empty() || name.contains(char::is_whitespace) {
            return Err("a skill's name is one word");
        }
        Ok(Self(name.to_lowercase()))
    }

    /// Whether `used` is this skill. A plugin's skill `tools:review` also has the name `review`.
    pub fn matches(&self, used: &str) -> bool {
        let used = used.to_lowercase();
        word_matches(&self.0, &used) || used.rsplit_once(':').is_some_and(|(_, name)| word_matches(&self.0, name))
    }

    /// Whether reading `path` uses the skill. Some clients load a skill in no other way, but an agent also reads the
    /// file in order to edit it.
    pub fn is_used_by_reading(&self, path: &str) -> Truth {
        let mut parts = path.rsplit(['/', '\\']);
        let name = self.0.rsplit(':').next().unwrap_or_default();
        let is_its_file = parts.next() == Some(SKILL_FILE)
            && parts.next().is_some_and(|folder| word_matches(name, &folder.to_lowercase()));
        Truth::possible_if(is_its_file, Doubt::SkillRead)
    }

    /// A quick test before a command line is parsed. If it is false, the line names no skill's file.
    pub fn may_be_read_in(line: &CommandLine) -> bool {
        line.contains(SKILL_FILE)
    }
}
