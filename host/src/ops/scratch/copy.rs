//! Copies a project's files to another folder, and rewrites the absolute paths in them that point into the project.

use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

use crate::failure::{Failure, Result};

/// The project's root, and the root of its copy.
pub struct Relocation {
    pub from: PathBuf,
    pub to: PathBuf,
}

impl Relocation {
    /// Copies the file, link or folder `name`, if it exists. `is_installed` says that a tool, such as a package manager,
    /// may have written it, in which case it may hold paths that need rewriting.
    pub fn copy(&self, name: &Path, is_installed: bool) -> Result<()> {
        self.try_copy(name, is_installed).map_err(Failure::io("copy", &self.from.join(name)))
    }

    fn try_copy(&self, name: &Path, is_installed: bool) -> io::Result<()> {
        let source = self.from.join(name);
        if !source.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
            return self.copy_file(name, is_installed);
        }
        for entry in WalkDir::new(&source).min_depth(1).into_iter().filter_entry(|entry| entry.file_name() != ".git") {
            let entry = entry?;
            if !entry.file_type().is_dir() {
                let below = entry.path().strip_prefix(&source).expect("a walk stays below its root");
                self.copy_file(&name.join(below), is_installed)?;
            }
        }
        Ok(())
    }

    /// Copies one file or link, unless the copy has it already.
    fn copy_file(&self, name: &Path, is_installed: bool) -> io::Result<()> {
        let (source, target) = (self.from.join(name), self.to.join(name));
        let Ok(metadata) = source.symlink_metadata() else { return Ok(()) };
        if target.symlink_metadata().is_ok() {
            return Ok(());
        }
        if let Some(folder) = target.parent() {
            fs::create_dir_all(folder)?;
        }
        #[cfg(unix)]
        if metadata.is_symlink() {
            let destination = source.read_link()?;
            let moved = destination.strip_prefix(&self.from).map(|inside| self.to.join(inside));
            return std::os::unix::fs::symlink(moved.unwrap_or(destination), target);
        }
        if source.is_file() {
            fs::copy(&source, &target)?;
        }
        // A file that is not UTF-8, such as a compiled program, is left as it is.
        if is_installed
            && may_name_root(name)
            && !metadata.permissions().readonly()
            && let Ok(text) = fs::read_to_string(&target)
        {
            fs::write(&target, self.in_text(&text))?;
        }
        Ok(())
    }

    /// Replaces the project's path in `text` with the copy's path.
    pub fn in_text(&self, text: &str) -> String {
        let (from, to) = (self.from.to_string_lossy(), self.to.to_string_lossy());
        let continues_name = |character: char| character.is_alphanumeric() || "-_.".contains(character);
        let (mut moved, mut copied) = (String::new(), 0);
        for (at, _) in text.match_indices(&*from) {
            if !text[..at].ends_with(continues_name) && !text[at + from.len()..].starts_with(continues_name) {
                moved.extend([&text[copied..at], &to]);
                copied = at + from.len();
            }
        }
        moved + &text[copied..]
    }
}

/// Whether the file is a launcher, a git hook or part of an editable Python install. These hold the project's absolute
/// path, which would lead a check to the user's own code instead of the copy.
fn may_name_root(name: &Path) -> bool {
    let file = name.file_name().unwrap_or_default().to_string_lossy();
    let is_launcher =
        name.parent().is_some_and(|folder| ["bin", ".bin", ".git/hooks"].iter().any(|end| folder.ends_with(end)));
    is_launcher || file.starts_with("__editable__") || file.ends_with(".pth") || file.ends_with(".egg-link")
}
