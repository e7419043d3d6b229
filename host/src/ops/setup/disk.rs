//! Changing a file that belongs to the user: whole or not at all, with its links and permissions kept.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Problem, Result};

/// As many as Linux follows.
const LINK_LIMIT: usize = 40;

/// The file that `path` leads to, which need not exist. Replacing that one leaves the links in place.
pub fn follow_links(path: &Path) -> PathBuf {
    let target = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), target).take(LINK_LIMIT).last().unwrap_or_default()
}

/// None when there is no such file.
pub fn read(file: &Path) -> Result<Option<String>> {
    match fs::read_to_string(file) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            let problem = Problem::new("unusable-file", "left untouched, because it is not UTF-8");
            Err(Failure::failed(problem.in_file(file.display()).help("save it as UTF-8, then run the command again")))
        }
        result => result.map(Some).map_err(Failure::io("read", file)),
    }
}

pub fn replace(file: &Path, text: &str) -> Result<()> {
    let replace = || {
        let folder = file.parent().ok_or(ErrorKind::IsADirectory)?;
        let permissions = writable_permissions(file)?;
        fs::create_dir_all(folder)?;
        // Created like any other file, since a temporary one would be private to this user.
        let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        permissions.into_iter().try_for_each(|permissions| draft.as_file().set_permissions(permissions))?;
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(file).map(drop).map_err(io::Error::from)
    };
    replace().map_err(Failure::io("write", file))
}

/// Also deletes each folder above `file` that is then empty, until one that `stays`.
pub fn delete(file: &Path, mut stays: impl FnMut(&Path) -> bool) -> Result<()> {
    writable_permissions(file).and_then(|_| fs::remove_file(file)).map_err(Failure::io("delete", file))?;
    for folder in file.ancestors().skip(1) {
        if !is_empty_folder(folder) || stays(folder) || fs::remove_dir(folder).is_err() {
            break;
        }
    }
    Ok(())
}

pub fn is_empty_folder(path: &Path) -> bool {
    path.read_dir().is_ok_and(|mut entries| entries.next().is_none())
}

/// Renaming over a read-only file would succeed, against its owner's wish.
fn writable_permissions(file: &Path) -> io::Result<Option<fs::Permissions>> {
    match file.metadata().map(|metadata| metadata.permissions()) {
        Ok(permissions) if permissions.readonly() => Err(io::Error::other("it is read-only")),
        found => Ok(found.ok()),
    }
}
