//! The clients that takeback knows, by name.

use std::fmt;
use std::str::FromStr;

/// A coding agent's client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Surface {
    ClaudeCode,
    Codex,
    Cursor,
    /// The CLI, the cloud agent and both of VS Code's harnesses.
    Copilot,
    Antigravity,
    OpenCode,
}

impl Surface {
    pub const ALL: [Self; 6] =
        [Self::ClaudeCode, Self::Codex, Self::Cursor, Self::Copilot, Self::Antigravity, Self::OpenCode];

    /// The name on the command line and in stored files.
    pub const fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Cursor => "cursor",
            Self::Copilot => "copilot",
            Self::Antigravity => "antigravity",
            Self::OpenCode => "opencode",
        }
    }

    /// What a hook with nothing to say prints, even when it could not read its payload.
    pub const fn silence(self) -> &'static str {
        match self {
            Self::Antigravity => "{}",
            _ => "",
        }
    }
}

impl fmt::Display for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is none of [`Surface::ALL`].
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a surface; use one of {names}", names = Surface::ALL.map(Surface::name).join(", "))]
pub struct UnknownSurface(String);

impl FromStr for Surface {
    type Err = UnknownSurface;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|surface| surface.name() == name).ok_or_else(|| UnknownSurface(name.to_owned()))
    }
}
