//! Small operations on files.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::SystemTime;

/// Sets the modification time of an existing file to now.
pub fn touch(path: &Path) -> io::Result<()> {
    File::options().append(true).open(path)?.set_modified(SystemTime::now())
}
