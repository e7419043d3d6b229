//! Saves the page to a file, without overwriting a file of another kind.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use super::page;
use crate::failure::{Failure, Problem, Result};
use crate::sys::git::resolved;

/// Writes `page` to `path`. It is easy to type `report --html a.jsonl b.jsonl`, and that must not destroy `a.jsonl`.
pub fn save(path: &Path, page: &str) -> Result<()> {
    if path.is_file() && !may_replace(path) {
        let problem = Problem::new("not-a-page", "--html would overwrite this file, which is no page");
        return Err(Failure::input(
            problem.in_file(path.display()).help("name the page first, as in `--html report.html`"),
        ));
    }
    fs::write(path, page).map_err(Failure::io("write", path))
}

/// Whether the file may be overwritten: it has an HTML extension, is an earlier report, or is empty.
fn may_replace(file: &Path) -> bool {
    let is_named = |extension: &str| resolved(file).extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    let mut start = Vec::new();
    let read = File::open(file).and_then(|file| file.take(1024).read_to_end(&mut start));
    is_named("html") || is_named("htm") || read.is_ok_and(|length| length == 0 || page::is_ours(&start))
}
