//! Finds the paths that the instructions name and the project lacks.

use super::mentions::{self, Form, Mention};
use super::missing::{self, Missing};
use super::tree::Tree;
use crate::base::paths;
use crate::base::wit::checkouts::{Probe, Question};
use crate::base::wit::checkup::InstructionFile;
use crate::checkup::git::{Commit, Git};
use crate::store::checkout::{Decision, both};

/// Folders that tools fill, whether or not git is told to ignore them.
#[rustfmt::skip]
const OUTPUT_FOLDERS: &[&str] = &[
    ".git", "dist", "build", "out", "target", "node_modules", "coverage", "tmp", "logs", ".venv", "venv", ".cache",
];
/// The extensions of source code. A bare name with any other one, such as `config.json`, may be a file of the user's.
#[rustfmt::skip]
const SOURCE_EXTENSIONS: &[&str] = &[
    "c", "cc", "cpp", "cs", "ex", "go", "h", "java", "js", "jsx", "kt", "php", "py", "rb", "rs", "sh", "swift", "ts",
    "tsx", "vue",
];
/// Programs whose first argument is a script.
const INTERPRETERS: [&str; 9] = ["sh", "bash", "zsh", "python", "python3", "node", "bun", "tsx", "ruby"];
/// The most paths that are looked into. They must all fit in one command line, on Windows too.
const PATH_LIMIT: usize = 200;

/// A path that git does not list.
struct Unlisted<'a> {
    written: &'a str,
    place: (usize, u32),
    /// What it may stand for: the path from the instruction file's folder, and the path from the root.
    readings: Vec<String>,
}

/// `mentions` has those of each of `files`, and `present` has the project's paths.
pub fn find_missing(
    git: Git,
    files: &[InstructionFile],
    mentions: &[Vec<Mention>],
    present: &Tree<()>,
) -> Decision<Vec<Missing>> {
    let mut unlisted = Vec::new();
    for (index, (file, mentions)) in files.iter().zip(mentions).enumerate() {
        for mention in mentions {
            unlisted.extend(Unlisted::of(mention, index, file, present));
        }
    }
    unlisted.truncate(PATH_LIMIT);
    if unlisted.is_empty() {
        return Ok(Vec::new());
    }

    let deletions = git.deletions()?;
    let deleted = Tree::new(deletions.iter().flat_map(|(commit, paths)| paths.iter().map(move |&path| (path, commit))));
    for path in &mut unlisted {
        path.complete_from(&deleted);
    }

    let readings: Vec<_> = unlisted.iter().flat_map(|path| &path.readings).map(String::as_str).collect();
    let on_disk = |path: &str| Question::about(Probe::RealPath, &paths::join(git.root, path));
    let (ignored, ()) =
        both(git.ignored(&readings), git.facts.ask_together(readings.iter().map(|path| on_disk(path))))?;

    let mut all = Vec::new();
    for path in &unlisted {
        let mut is_known = false;
        for reading in &path.readings {
            // A folder that git emptied often stays on the disk.
            let exists = git.facts.answer(on_disk(reading))?.succeeded && deleted.get(reading).is_none();
            is_known |= exists || ignored.contains(reading.as_str());
        }
        if !is_known {
            missing::merge(&mut all, path.explain(&files[path.place.0], present, &deleted));
        }
    }
    Ok(all)
}

impl<'a> Unlisted<'a> {
    fn of(mention: &'a Mention, index: usize, file: &InstructionFile, present: &Tree<()>) -> Option<Self> {
        let text = match mention.form {
            Form::Path => &mention.text,
            Form::Command => script_of(&mention.text)?,
        };
        let written = mentions::as_path(text)?;
        let from_root = paths::normalize(written);
        let mut readings = vec![paths::normalize(&paths::join(file.folder(), written)), from_root.clone()];
        readings.dedup();
        // A path that starts with `..` may be meant from the root, and so lie outside the project.
        let is_accounted_for = from_root.starts_with("..")
            || from_root.split('/').any(|part| OUTPUT_FOLDERS.contains(&part))
            || !present.ending_in(&from_root).is_empty()
            || readings.iter().any(|path| present.get(path).is_some() || present.leads_out(path));
        (!is_accounted_for).then_some(Self { written, place: (index, mention.line), readings })
    }

    /// If the writer left out the first folders of a path that git once had, makes that path the only reading.
    fn complete_from(&mut self, deleted: &Tree<&Commit>) {
        let name = self.written.trim_start_matches("./");
        let is_source = name.rsplit_once('.').is_some_and(|(_, extension)| SOURCE_EXTENSIONS.contains(&extension));
        if (name.contains('/') || is_source)
            && self.readings.iter().all(|path| deleted.get(path).is_none())
            && let Some((path, _)) = deleted.ending_in(name).into_iter().max_by_key(|(_, entry)| entry.value.time)
        {
            self.readings = vec![path.to_owned()];
        }
    }

    /// Adds what git and the project's other paths say about this one.
    fn explain(&self, file: &InstructionFile, present: &Tree<()>, deleted: &Tree<&Commit>) -> Missing {
        let name = self.written.trim_start_matches("./");
        let deletion = self.readings.iter().find_map(|path| deleted.get(path));
        let mut meant = self.readings.iter().find_map(|path| present.near_miss(path));
        // A line that gives both spellings is listing alternatives.
        let line = file.cite(self.place.1).text;
        meant.take_if(|meant| line.contains(paths::file_name(meant)) && !name.contains(paths::file_name(meant)));
        if deletion.is_some_and(|entry| !entry.is_folder)
            && let [(moved_to, _)] = present.ending_in(paths::file_name(name))[..]
        {
            meant = meant.or(Some(moved_to));
        }
        Missing {
            name: name.to_owned(),
            runner: None,
            places: vec![self.place],
            removed_by: deletion.map(|entry| entry.value.clone()),
            meant: meant.map(str::to_owned),
        }
    }
}

/// The script that a command starts with, as in `./bin/setup --all` or `bash scripts/setup.sh`.
fn script_of(command: &str) -> Option<&str> {
    let mut words = command.split_whitespace();
    let program = words.next()?;
    if INTERPRETERS.contains(&program) {
        return words.next().filter(|script| script.contains('/'));
    }
    (program.starts_with("./") || program.starts_with("bin/") || program.starts_with("scripts/")).then_some(program)
}
