//! What `install` and `uninstall` share: their arguments, and their report.

use std::fmt::{self, Write};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use takeback_adapters::Surface;
use takeback_adapters::setup::{Part, Scope, Site};

use super::{Context, Outcome};
use crate::failure::{Problem, Result};
use crate::ops::setup;
use crate::ops::setup::health::Mode;
use crate::ops::setup::{Action, Effect};

#[derive(clap::Args)]
pub struct Selection {
    /// The clients [default: `install` takes those that it finds, and `uninstall` all]
    #[arg(value_name = "SURFACE", value_parser = surface_names())]
    surfaces: Vec<Surface>,
    /// Use your own settings, which hold for every project, and not this project's
    #[arg(long)]
    user: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

fn surface_names() -> impl TypedValueParser<Value = Surface> {
    PossibleValuesParser::new(Surface::ALL.map(Surface::name)).try_map(|name| name.parse::<Surface>())
}

impl Selection {
    pub fn scope(&self) -> Scope {
        if self.user { Scope::User } else { Scope::Project }
    }

    /// Those named, or else those that pass `by_default`.
    pub fn surfaces(&self, by_default: impl Fn(Surface) -> bool) -> Vec<Surface> {
        let is_meant = |surface: &Surface| match self.surfaces.as_slice() {
            [] => by_default(*surface),
            named => named.contains(surface),
        };
        Surface::ALL.into_iter().filter(is_meant).collect()
    }
}

#[derive(Serialize)]
pub struct Report {
    scope: &'static str,
    dry_run: bool,
    pub surfaces: Vec<Changes>,
    #[serde(skip)]
    pub problems: Vec<Problem>,
}

/// What one surface got, or lost.
#[derive(Serialize)]
pub struct Changes {
    pub surface: &'static str,
    /// What is installed afterwards.
    pub mode: Mode,
    pub files: Vec<FileChange>,
    pub advice: Option<&'static str>,
}

#[derive(Serialize)]
pub struct FileChange {
    path: String,
    role: &'static str,
    action: Action,
    #[serde(skip)]
    kept_edits: bool,
}

impl FileChange {
    pub fn is_news(&self) -> bool {
        self.action != Action::Unchanged || self.kept_edits
    }
}

impl Report {
    pub fn new(selection: &Selection) -> Self {
        Self { scope: selection.scope().name(), dry_run: selection.dry_run, surfaces: Vec::new(), problems: Vec::new() }
    }

    /// Applies `edit` to each part. A file that fails does not stop the others. `remedy` is for one that the user edited.
    pub fn apply(
        &mut self,
        parts: &[Part],
        remedy: &str,
        mut edit: impl FnMut(&Part) -> Result<Effect>,
    ) -> Vec<FileChange> {
        let files = parts.iter().map(|part| {
            let Effect { action, kept_edits } = edit(part).unwrap_or_else(|failure| {
                self.problems.push(*failure.problem);
                Effect { action: Action::Failed, ..Effect::NONE }
            });
            if kept_edits {
                let message = format!("what you edited in takeback's {} is left as it is", part.role.name());
                self.problems.push(Problem::new("edited", message).in_file(part.path.display()).help(remedy));
            }
            FileChange { path: part.path.display().to_string(), role: part.role.name(), action, kept_edits }
        });
        files.collect()
    }

    /// `last_word` closes the text when all went well.
    pub fn print(&self, site: &Site, last_word: &str, cx: &Context) -> Result<Outcome> {
        let failed = self.surfaces.iter().flat_map(|changes| &changes.files).any(|file| file.action == Action::Failed);
        let last_word = match (self.dry_run, failed) {
            (true, _) => "This was a dry run: nothing was changed.",
            (false, true) => "Not every file could be changed.",
            (false, false) => last_word,
        };
        cx.output.report(self, &self.problems, |text| {
            self.surfaces.iter().try_for_each(|changes| changes.write(text, site))?;
            writeln!(text, "{last_word}")
        })?;
        Ok(Outcome::found_if(failed))
    }
}

impl Changes {
    fn write(&self, text: &mut String, site: &Site) -> fmt::Result {
        writeln!(
            text,
            "{}: {}",
            self.surface,
            if self.mode == Mode::None { "not installed" } else { self.mode.name() }
        )?;
        for FileChange { path, role, action, .. } in &self.files {
            writeln!(text, "  {:9} {role:5} {}", <&str>::from(*action), setup::short(site, path.as_ref()).display())?;
        }
        self.advice.iter().try_for_each(|advice| writeln!(text, "  note: {advice}"))
    }
}
