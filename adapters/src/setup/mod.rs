//! What `takeback install` gives each client, as edits to text. The caller does the reading and writing.
//!
//! [`table`] declares every surface once. [`Site::parts`] turns a row of it into [`Part`]s, each of which can add
//! itself to a file's text and take itself out again.

mod block;
mod folders;
mod handler;
mod hook_file;
mod obstacles;
mod part;
#[cfg(test)]
mod published;
mod seal;
mod table;
mod whole;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub use block::without_own_rule;
pub use folders::{LONGEST_CLAUDE_SLUG, claude_slug};
pub use obstacles::Obstacle;
pub use part::{EditError, Part, Presence, Role};
use table::Profile;

use crate::Surface;

/// Whose files are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The project's, to be committed.
    Project,
    /// The user's, for every project.
    User,
}

impl Scope {
    pub const ALL: [Self; 2] = [Self::Project, Self::User];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::User => "user",
        }
    }
}

/// Where things are on this machine.
#[derive(Clone, Debug)]
pub struct Site {
    /// The top of the work tree.
    pub root: PathBuf,
    /// The top of the repository's first work tree, which some clients consult on behalf of the linked ones.
    pub main_root: PathBuf,
    pub home: PathBuf,
    /// The environment, for `PATH` and the variables that move a client's folder.
    pub variables: HashMap<OsString, OsString>,
}

impl Site {
    /// Every file that `surface` gets in `scope`.
    pub fn parts(&self, surface: Surface, scope: Scope) -> Vec<Part> {
        let Profile { files, skills: (in_project, in_home), .. } = surface.profile();
        let part = |file| {
            let path = self.locate(surface, scope, file)?;
            Some(Part::new(self, surface, scope, overriding(file, &path).unwrap_or(path), file))
        };
        let folder = self.folder(surface, scope).join(if scope == Scope::Project { in_project } else { in_home });
        let skills = table::SKILLS.map(|(name, text)| Part::skill(folder.join(name).join("SKILL.md"), text));
        files.iter().filter_map(part).chain(skills).collect()
    }

    /// The parts that `surface` may have got before a file that it reads instead appeared.
    pub fn overridden_parts(&self, surface: Surface, scope: Scope) -> Vec<Part> {
        let part = |file| {
            let path = self.locate(surface, scope, file).filter(|path| overriding(file, path).is_some())?;
            Some(Part::new(self, surface, scope, path, file))
        };
        surface.profile().files.iter().filter_map(part).collect()
    }

    /// Whether the client is on this machine or, for the project's scope, has left its mark on the project.
    pub fn has(&self, surface: Surface, scope: Scope) -> bool {
        let Profile { programs, home_signs, project_signs, .. } = surface.profile();
        let folder = self.folder(surface, Scope::User);
        programs.iter().any(|program| self.which(program).is_some())
            || home_signs.iter().any(|sign| folder.join(sign).exists())
            || scope == Scope::Project && project_signs.iter().any(|sign| self.root.join(sign).exists())
    }

    /// Where a shell finds `program`.
    pub fn which(&self, program: &str) -> Option<PathBuf> {
        let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
        std::env::split_paths(self.variable("PATH")?)
            .flat_map(|folder| endings.iter().map(move |ending| folder.join(format!("{program}{ending}"))))
            .find(|path| path.is_file())
    }

    /// The folder that the table's paths start from.
    fn folder(&self, surface: Surface, scope: Scope) -> PathBuf {
        match scope {
            Scope::Project => self.root.clone(),
            Scope::User => surface.own_folder(&self.home, |name| self.variable(name).map(PathBuf::from)),
        }
    }

    fn locate(&self, surface: Surface, scope: Scope, file: &table::File) -> Option<PathBuf> {
        let name = match scope {
            Scope::Project => file.project?,
            Scope::User => file.user?,
        };
        Some(self.folder(surface, scope).join(name))
    }

    fn variable(&self, name: &str) -> Option<&OsString> {
        // Windows spells it `Path`.
        let found =
            self.variables.iter().find(|(key, _)| *key == name || cfg!(windows) && key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value).filter(|value| !value.is_empty())
    }
}

/// The file that the client reads in place of `file`, which is at `path`.
fn overriding(file: &table::File, path: &Path) -> Option<PathBuf> {
    file.overridden_by.map(|name| path.with_file_name(name)).filter(|winner| winner.exists())
}

impl Surface {
    /// What the user still has to do, or to know, before hooks installed in `scope` run.
    pub fn advice(self, scope: Scope) -> Option<&'static str> {
        let Profile { project_advice, user_advice, .. } = self.profile();
        match scope {
            Scope::Project => *project_advice,
            Scope::User => *user_advice,
        }
    }

    /// Whether the test suite runs this client, rather than following its documents.
    pub fn is_tested(self) -> bool {
        self.profile().tested_with.is_some()
    }
}
