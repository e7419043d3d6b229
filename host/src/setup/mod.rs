//! Puts the adapters' parts into clients' files, takes them out again, and reports on them.

mod disk;
pub mod health;
mod originals;

use std::path::{Path, PathBuf};

use originals::Originals;
use serde::Serialize;
use takeback_adapters::setup::{EditError, Part, Presence, Site};

use crate::environment::{self, Environment};
use crate::failure::{Failure, Problem, Result};
use crate::git::Git;

/// The project of the current folder, and this user's folders.
pub fn site(environment: &Environment) -> Result<Site> {
    let no_home = || Failure::input(Problem::new("no-home", "there is no home folder").help("set HOME"));
    let project = Git(&environment::current_folder()?).project();
    let git_dir = project.git_dir.as_deref().map(Path::new).filter(|git_dir| git_dir.ends_with(".git"));
    Ok(Site {
        main_root: git_dir.and_then(Path::parent).unwrap_or(project.root.as_ref()).to_owned(),
        root: project.root.into(),
        home: environment.home.clone().ok_or_else(no_home)?,
        variables: std::env::vars_os().collect(),
    })
}

/// `path` from the project's root, or else from `~`.
pub fn short(site: &Site, path: &Path) -> PathBuf {
    let from_home = || Some(Path::new("~").join(path.strip_prefix(&site.home).ok()?));
    path.strip_prefix(&site.root).ok().map(Path::to_owned).or_else(from_home).unwrap_or_else(|| path.to_owned())
}

/// What became of a file.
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

pub struct Installer<'a> {
    /// Folders that stay even when they are left empty.
    tops: [&'a Path; 2],
    originals: Originals,
    dry_run: bool,
}

impl<'a> Installer<'a> {
    pub fn new(site: &'a Site, environment: &Environment, dry_run: bool) -> Self {
        Self { tops: [&site.root, &site.home], originals: Originals::load(environment.own("originals.json")), dry_run }
    }

    pub fn add(&mut self, part: &Part) -> Result<Action> {
        let file = disk::follow_links(&part.path);
        let before = disk::read(&file)?;
        let after = part.add_to(before.as_deref()).map_err(refusal(part))?;
        if before.as_ref() == Some(&after) {
            return Ok(Action::Unchanged);
        }
        if !self.dry_run {
            if presence_in(part, before.as_deref())? == Presence::Absent {
                self.originals.remember(&file, before.as_deref(), part.remove_from(&after).map_err(refusal(part))?);
            }
            let nearest = file.ancestors().find(|nearest| nearest.exists());
            if let Some(folder) = nearest.filter(|folder| disk::is_empty_folder(folder) && !self.tops.contains(folder))
            {
                self.originals.hold(folder);
            }
            self.originals.save();
            disk::replace(&file, &after)?;
        }
        Ok(if before.is_some() { Action::Updated } else { Action::Created })
    }

    /// Folders that `add` made go too, once they are empty.
    pub fn remove(&mut self, part: &Part) -> Result<Action> {
        let file = disk::follow_links(&part.path);
        let Some(before) = disk::read(&file)? else { return Ok(Action::Unchanged) };
        let bare = part.remove_from(&before).map_err(refusal(part))?;
        if bare.as_ref() == Some(&before) {
            return Ok(Action::Unchanged);
        }
        let after = self.originals.restore(&file, bare);
        if !self.dry_run {
            match &after {
                Some(after) => disk::replace(&file, after)?,
                None => disk::delete(&file, |folder| self.tops.contains(&folder) || self.originals.release(folder))?,
            }
            self.originals.save();
        }
        Ok(if after.is_some() { Action::Updated } else { Action::Removed })
    }
}

/// How much of `part` is on disk.
pub fn presence(part: &Part) -> Result<Presence> {
    presence_in(part, disk::read(&part.path)?.as_deref())
}

fn presence_in(part: &Part, text: Option<&str>) -> Result<Presence> {
    part.presence_in(text).map_err(refusal(part))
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
