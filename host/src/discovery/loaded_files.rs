//! Reads the instruction files and the plugin that a client would load if a session started now.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;
use sha2::{Digest, Sha256};
use takeback_adapters::Surface;

use crate::discovery::instructions;
use crate::runtime::wit::sessions::{Document, Plugin, Surroundings};
use crate::runtime::wit::types::Project;
use crate::sys::decode;
use crate::sys::environment::{Environment, path_variable};

/// How many bytes of a file are read. No client loads more.
const FILE_LIMIT: u64 = 1 << 20;

/// Reads what `surface` loads for a session in `folder`. The commit is left unset, so that no process is started.
pub fn look(environment: &Environment, project: &Project, surface: Surface, folder: &Path) -> Surroundings {
    let root = Path::new(&project.root);
    // A file is frozen if a running session keeps the text that it loaded at launch.
    let is_frozen = |file: &instructions::File| !file.is_memory && !surface.instructions().reloads_changed_files;
    let loaded = instructions::loaded(environment, project, surface, folder);
    let scripts = surface.script_paths(root, environment.client_folder(surface).as_deref());
    Surroundings {
        folder: folder.display().to_string(),
        commit: None,
        files: loaded.iter().filter_map(|file| document(root, &file.path, is_frozen(file))).collect(),
        plugin: if scripts.is_empty() { calling_plugin() } else { script_plugin(&scripts) },
    }
}

/// Reads the file at `path` for the component. Returns `None` if it is not a readable file.
pub fn document(root: &Path, path: &Path, frozen: bool) -> Option<Document> {
    if !path.is_file() {
        return None;
    }
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(FILE_LIMIT).read_to_end(&mut bytes).ok()?;
    Some(Document { name: instructions::name(path, root), text: decode::text(&bytes).into(), frozen })
}

/// The plugin's folder, if the running hook belongs to a plugin.
pub fn plugin_root() -> Option<PathBuf> {
    Surface::ALL.into_iter().filter_map(Surface::plugin_root_variable).find_map(path_variable)
}

/// The version of the plugin that runs this hook, and all of its installed versions.
///
/// Clients keep the versions of a plugin side by side, each in a folder named after its version.
fn calling_plugin() -> Option<Plugin> {
    let root = plugin_root()?;
    let folders = root.parent()?.read_dir().into_iter().flatten().flatten();
    let versioned =
        folders.filter(|folder| folder.file_name().to_string_lossy().starts_with(|c: char| c.is_ascii_digit()));
    let mut installed: Vec<_> = versioned.filter_map(|folder| plugin_version(&folder.path())).collect();
    installed.sort();
    // If an update has deleted the running version's folder, the folder's name still gives the version.
    let by_name = || root.file_name()?.to_str().filter(|_| !root.exists() && !installed.is_empty()).map(str::to_owned);
    Some(Plugin { version: plugin_version(&root).or_else(by_name)?, installed })
}

fn plugin_version(root: &Path) -> Option<String> {
    let manifest: Value = serde_json::from_slice(&fs::read(root.join(".claude-plugin/plugin.json")).ok()?).ok()?;
    manifest["version"].as_str().filter(|_| manifest["name"] == "takeback").map(str::to_owned)
}

/// Describes the first installed script among `paths`. A script has no version number, so its hash serves as one.
fn script_plugin(paths: &[PathBuf]) -> Option<Plugin> {
    let code = paths.iter().find_map(|path| fs::read(path).ok())?;
    let digits: String = Sha256::digest(code)[..4].iter().map(|byte| format!("{byte:02x}")).collect();
    Some(Plugin { version: format!("sha256:{digits}"), installed: Vec::new() })
}
