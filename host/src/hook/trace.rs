//! What hooks leave for `doctor`, since a client shows nobody a hook's errors.
//!
//! A hook that cannot write here has nowhere else to say so, and `doctor` tests the folder itself.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use takeback_adapters::Surface;

use crate::failure::Problem;
use crate::runtime::store::create_private_folder;
use crate::sys::environment::Environment;

pub fn fired(environment: &Environment, surface: Surface) {
    let path = path(environment, Some(surface), "fired");
    // Rewriting a file can wait for the disk, and only its time matters.
    if super::idle::touch(&path).is_err() {
        write(path, "");
    }
}

/// `surface` is none for a hook that was installed under a name that is no surface's.
pub fn failed(environment: &Environment, surface: Option<Surface>, problem: &Problem) {
    let help = problem.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
    write(path(environment, surface, "error"), &format!("{problem}{help}"));
}

/// When a hook last ran for this surface, to within a minute.
pub fn last_fired(environment: &Environment, surface: Surface) -> Option<SystemTime> {
    fs::metadata(path(environment, Some(surface), "fired")).ok()?.modified().ok()
}

pub fn last_error(environment: &Environment, surface: Option<Surface>) -> Option<(SystemTime, String)> {
    let path = path(environment, surface, "error");
    Some((fs::metadata(&path).ok()?.modified().ok()?, fs::read_to_string(path).ok()?))
}

fn path(environment: &Environment, surface: Option<Surface>, extension: &str) -> PathBuf {
    environment.own("hooks").join(surface.map_or("unknown", Surface::name)).with_extension(extension)
}

fn write(path: PathBuf, text: &str) {
    let _ = path.parent().map_or(Ok(()), create_private_folder).and_then(|()| fs::write(path, text));
}
