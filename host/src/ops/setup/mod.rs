//! Installs takeback's hooks, rule and skills into clients' files, removes them, and reports on them.

mod disk;
pub mod health;
mod originals;

use std::path::{Path, PathBuf};

use originals::Originals;
use serde::Serialize;
use takeback_adapters::setup::{EditError, Part, Presence, Site};

use crate::discovery::checkouts::project_from_files;
use crate::failure::{Failure, Problem, Result};
use crate::runtime::workspace::Workspace;
use crate::sys::environment::{self, Environment};
use crate::sys::git::resolved;

/// Describes the current folder's project and this user's folders for the adapters.
pub fn site(environment: &Environment) -> Result<Site> {
    let no_home = || Failure::input(Problem::new("no-home", "there is no home folder").help("set HOME"));
    let folder = environment::current_folder()?;
    let project = match Workspace::open(environment, &folder) {
        Ok(workspace) => workspace.project,
        // `doctor` and `uninstall` have to work on a machine where the component cannot run.
        Err(_) => project_from_files(&folder),
    };
    Ok(Site {
        main_root: project.main_root().unwrap_or(project.root.as_ref()).to_owned(),
        root: project.root.into(),
        home: environment.home.clone().ok_or_else(no_home)?,
        variables: std::env::vars_os().collect(),
    })
}

/// Shortens `path` for display: relative to the project's root if possible, and otherwise starting with `~`.
pub fn short(site: &Site, path: &Path) -> PathBuf {
    let from_home = || Some(Path::new("~").join(path.strip_prefix(&site.home).ok()?));
    path.strip_prefix(&site.root).ok().map(Path::to_owned).or_else(from_home).unwrap_or_else(|| path.to_owned())
}

/// What `install` or `uninstall` did to a file.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(into = "&str")]
pub enum Action {
    Created,
    Updated,
    Removed,
    Unchanged,
    Failed,
}

impl From<Action> for &str {
    fn from(action: Action) -> Self {
        match action {
            Action::Created => "created",
            Action::Updated => "updated",
            Action::Removed => "removed",
            Action::Unchanged => "unchanged",
            Action::Failed => "failed",
        }
    }
}

/// The result of adding or removing one part.
#[derive(Clone, Copy)]
pub struct Effect {
    pub action: Action,
    /// Whether some of the part was left untouched because the user had edited it.
    pub kept_edits: bool,
}

impl Effect {
    pub const NONE: Self = Self { action: Action::Unchanged, kept_edits: false };

    fn of(part: &Part, before: Option<&str>, after: Option<&str>) -> Self {
        let action = match (before, after) {
            _ if before == after => Action::Unchanged,
            (None, _) => Action::Created,
            (_, None) => Action::Removed,
            _ => Action::Updated,
        };
        Self { action, kept_edits: after.is_some_and(|after| part.is_edited_in(after)) }
    }
}

pub struct Installer<'a> {
    /// The project's root and the user's home, which are never deleted even if they become empty.
    tops: [&'a Path; 2],
    originals: Originals,
    dry_run: bool,
}

impl<'a> Installer<'a> {
    pub fn new(site: &'a Site, environment: &Environment, dry_run: bool) -> Self {
        Self { tops: [&site.root, &site.home], originals: Originals::load(environment.own("originals.json")), dry_run }
    }

    pub fn add(&mut self, part: &Part) -> Result<Effect> {
        let file = disk::follow_links(&part.path);
        let before = disk::read(&file)?;
        let after = part.add_to(before.as_deref()).map_err(refusal(part))?;
        if !self.dry_run && before.as_ref() != Some(&after) {
            let bare = |text: &str| part.remove_from(text).map_err(refusal(part));
            if before.as_deref().map_or(Ok(None), bare)? == before {
                self.originals.remember(&file, before.as_deref(), bare(&after)?);
            }
            let nearest = file.ancestors().find(|nearest| nearest.exists());
            if let Some(folder) = nearest.filter(|folder| disk::is_empty_folder(folder) && !self.tops.contains(folder))
            {
                self.originals.hold(folder);
            }
            self.originals.save();
            disk::replace(&file, &after)?;
        }
        Ok(Effect::of(part, before.as_deref(), Some(&after)))
    }

    /// Removes `part` from its file. Folders that `add` created are deleted too, once they are empty.
    pub fn remove(&mut self, part: &Part) -> Result<Effect> {
        let file = disk::follow_links(&part.path);
        let Some(before) = disk::read(&file)? else { return Ok(Effect::NONE) };
        let bare = part.remove_from(&before).map_err(refusal(part))?;
        if bare.as_ref() == Some(&before) {
            return Ok(Effect::of(part, Some(&before), Some(&before)));
        }
        let after = self.originals.restore(&file, bare);
        if !self.dry_run {
            match &after {
                Some(after) => disk::replace(&file, after)?,
                None => disk::delete(&file, |folder| self.tops.contains(&folder) || self.originals.release(folder))?,
            }
            self.originals.save();
        }
        Ok(Effect::of(part, Some(&before), after.as_deref()))
    }
}

/// How much of `part` is on disk.
pub fn presence(part: &Part) -> Result<Presence> {
    part.presence_in(disk::read(&part.path)?.as_deref()).map_err(refusal(part))
}

pub fn is_installed(part: &Part) -> bool {
    presence(part).is_ok_and(|presence| presence != Presence::Absent)
}

/// Whether the two parts are whole files whose paths lead to the same file, as they can through links.
pub fn is_same_file(one: &Part, other: &Part) -> bool {
    one.is_whole_file() && resolved(&one.path) == resolved(&other.path)
}

fn refusal(part: &Part) -> impl FnOnce(EditError) -> Failure {
    |error| {
        let help = match error {
            EditError::Foreign => "move it away, then run the command again",
            _ => "mend it, then run the command again",
        };
        let problem = Problem::new("unusable-file", format!("left untouched, because {error}"));
        Failure::failed(problem.in_file(part.path.display()).help(help))
    }
}
