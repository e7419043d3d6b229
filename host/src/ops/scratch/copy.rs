//! Copying files so that they refer to the copy, wherever they referred to the original.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::failure::{Failure, Result};

pub struct Relocation {
    pub from: PathBuf,
    pub to: PathBuf,
}

impl Relocation {
    /// Copies a file, a link or a whole folder, unless it is gone. `is_installed` when a tool may have written it.
    pub fn copy(&self, name: &Path, is_installed: bool) -> Result<()> {
        self.try_copy(name, is_installed).map_err(Failure::io("copy", &self.from.join(name)))
    }

    fn try_copy(&self, name: &Path, is_installed: bool) -> io::Result<()> {
        let (source, target) = (self.from.join(name), self.to.join(name));
        let Ok(metadata) = source.symlink_metadata() else { return Ok(()) };
        if metadata.is_dir() {
            let mut inside = source.read_dir()?.flatten().filter(|entry| entry.file_name() != ".git");
            return inside.try_for_each(|entry| self.try_copy(&name.join(entry.file_name()), is_installed));
        }
        if target.symlink_metadata().is_ok() {
            return Ok(());
        }
        target.parent().map_or(Ok(()), fs::create_dir_all)?;
        #[cfg(unix)]
        if metadata.is_symlink() {
            let destination = source.read_link()?;
            let moved = destination.strip_prefix(&self.from).map(|inside| self.to.join(inside));
            return std::os::unix::fs::symlink(moved.unwrap_or(destination), target);
        }
        if source.is_file() {
            fs::copy(&source, &target)?;
        }
        if is_installed && may_name_root(name) && !metadata.permissions().readonly() {
            fs::read_to_string(&target).map_or(Ok(()), |text| fs::write(&target, self.in_text(&text)))?;
        }
        Ok(())
    }

    /// `text` with the copy's path for the original's.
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

/// Launchers, hooks and editable installs hold absolute paths, by which a check would read the user's code and not the copy.
fn may_name_root(name: &Path) -> bool {
    let file = name.file_name().unwrap_or_default().to_string_lossy();
    let is_launcher =
        name.parent().is_some_and(|folder| ["bin", ".bin", ".git/hooks"].iter().any(|end| folder.ends_with(end)));
    is_launcher || file.starts_with("__editable__") || file.ends_with(".pth") || file.ends_with(".egg-link")
}
