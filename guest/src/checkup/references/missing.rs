//! A path or a task that the instructions name and the project lacks.

use serde::{Deserialize, Serialize};

use crate::base::paths;
use crate::checkup::git::Commit;

#[derive(Debug, Serialize, Deserialize)]
pub struct Missing {
    /// The path or the task's name, as it is written.
    pub name: String,
    /// For a task, the words that come before its name in a command, such as `npm run`.
    pub runner: Option<String>,
    /// Each line that names it, as the index of its instruction file and the line's number.
    pub places: Vec<(usize, u32)>,
    /// The commit that removed it, if git once had it.
    pub removed_by: Option<Commit>,
    /// What was probably meant: the right spelling, or the place that it moved to.
    pub meant: Option<String>,
}

impl Missing {
    /// `name` as a finding shows it, with the runner if this is a task.
    pub fn spell(&self, name: &str) -> String {
        match &self.runner {
            Some(runner) => format!("`{runner} {name}`"),
            None => format!("`{name}`"),
        }
    }

    /// Whether `command` starts the task's runner. A path has none, so any command will do.
    pub fn has_its_runner_in(&self, command: &str) -> bool {
        self.runner.as_ref().is_none_or(|runner| command.contains(&format!("{runner} ")))
    }

    /// Whether `text`, which is a command, a path or an error, names this. `folder` is where the agent was.
    pub fn is_named_in(&self, text: &str, folder: &str) -> bool {
        let name = self.name.as_str();
        if !text.contains(paths::file_name(name)) {
            return false;
        }
        let is_part_of_name =
            |c: char| c.is_alphanumeric() || "._-/\\".contains(c) || c == ':' && self.runner.is_some();
        let mut words = text.split(|c| !is_part_of_name(c)).map(|word| word.trim_end_matches(['.', ':']));
        if self.runner.is_some() {
            return words.any(|word| word == name);
        }
        words.any(|word| {
            let path = paths::normalize(word);
            if !name.contains('/') {
                // A file of the same name in some other folder is another file.
                let path = paths::below(&path, &paths::normalize(folder)).unwrap_or(&path);
                return path == name || self.removed_by.is_some() && paths::below(path, name).is_some();
            }
            let (path, name) = (format!("/{path}/"), format!("/{name}/"));
            // A missing file in a folder shows that the folder is missing only if git says so too.
            path.ends_with(&name) || self.removed_by.is_some() && path.contains(&name)
        })
    }
}

/// Adds `missing` to `all`, or only its places if `all` already has the same thing.
pub fn merge(all: &mut Vec<Missing>, missing: Missing) {
    let is_same = |other: &&mut Missing| other.name == missing.name && other.runner == missing.runner;
    let Some(known) = all.iter_mut().find(is_same) else { return all.push(missing) };
    for place in missing.places {
        if !known.places.contains(&place) {
            known.places.push(place);
        }
    }
}
