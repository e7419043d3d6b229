//! Records when each client's hook last ran and last failed. `doctor` shows this, because clients hide a hook's errors.
//!
//! A failure to write these records is ignored, since the hook has nowhere to report it. `doctor` checks for itself
//! that the folder is writable.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use takeback_adapters::Surface;

use crate::failure::Problem;
use crate::runtime::store::create_private_folder;
use crate::sys::decode;
use crate::sys::environment::Environment;
use crate::sys::files::touch;

/// Records that a hook of `surface` has just run.
pub fn fired(environment: &Environment, surface: Surface) {
    record_time(path(environment, Some(surface), "fired"));
}

/// Records that `surface` has just asked the guards about a call.
pub fn guards_fired(environment: &Environment, surface: Surface) {
    record_time(path(environment, Some(surface), "guarded"));
}

fn record_time(path: PathBuf) {
    // Only the file's time matters. Setting it is quicker than rewriting the file, which may wait for the disk.
    if touch(&path).is_err() {
        write(path, "");
    }
}

/// Records a hook's error. `surface` is `None` if the hook was installed under an unknown client name.
pub fn failed(environment: &Environment, surface: Option<Surface>, problem: &Problem) {
    let help = problem.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
    write(path(environment, surface, "error"), &format!("{problem}{help}"));
}

/// When a hook of this client last ran, to within a minute.
pub fn last_fired(environment: &Environment, surface: Surface) -> Option<SystemTime> {
    fs::metadata(path(environment, Some(surface), "fired")).ok()?.modified().ok()
}

/// When this client last asked the guards about a call.
pub fn guards_last_fired(environment: &Environment, surface: Surface) -> Option<SystemTime> {
    fs::metadata(path(environment, Some(surface), "guarded")).ok()?.modified().ok()
}

/// The time and the message of the last error that [`failed`] recorded.
pub fn last_error(environment: &Environment, surface: Option<Surface>) -> Option<(SystemTime, String)> {
    let path = path(environment, surface, "error");
    Some((fs::metadata(&path).ok()?.modified().ok()?, decode::file(&path).ok()?))
}

fn path(environment: &Environment, surface: Option<Surface>, extension: &str) -> PathBuf {
    environment.private_path("hooks").join(surface.map_or("unknown", Surface::name)).with_extension(extension)
}

fn write(path: PathBuf, text: &str) {
    if let Some(folder) = path.parent() {
        let _ = create_private_folder(folder);
    }
    let _ = fs::write(path, text);
}
