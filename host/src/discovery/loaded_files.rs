//! Reads the instruction files and the plugin that a client would load if a session started now.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;
use sha2::{Digest, Sha256};
use takeback_adapters::Surface;
use takeback_adapters::transcripts::{entries, file_name};

use crate::discovery::instructions;
use crate::runtime::wit::LoadedFiles;
use crate::runtime::wit::sessions::{Document, Plugin};
use crate::runtime::wit::types::Project;
use crate::sys::decode;
use crate::sys::environment::{Environment, path_variable};

/// How many bytes of a file are read. No client loads more.
const FILE_LIMIT: u64 = 1 << 20;

/// Reads what `surface` loads for a session in `folder`. The commit is left unset, so that no process is started.
pub fn read(environment: &Environment, project: &Project, surface: Surface, folder: &Path) -> LoadedFiles {
    let root = Path::new(&project.root);
    // A file is frozen if a running session keeps the text that it loaded at launch.
    let is_frozen = |file: &instructions::File| !file.is_memory && !surface.instructions().reloads_changed_files;
    let loaded = instructions::loaded(environment, project, surface, folder);
    let scripts = surface.script_paths(root, environment.client_folder(surface).as_deref());
    LoadedFiles {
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
    let mut installed = Vec::new();
    for folder in entries(root.parent()?) {
        if file_name(&folder).starts_with(|first: char| first.is_ascii_digit()) {
            installed.extend(plugin_version(&folder));
        }
    }
    installed.sort();
    // If an update has deleted the running version's folder, the folder's name still gives the version.
    let was_replaced = !root.exists() && !installed.is_empty();
    let version = if was_replaced { root.file_name()?.to_str()?.to_owned() } else { plugin_version(&root)? };
    Some(Plugin { version, installed })
}

/// The version in the manifest of the plugin at `root`. Returns `None` if that plugin is not takeback's.
fn plugin_version(root: &Path) -> Option<String> {
    let manifest: Value = serde_json::from_str(&decode::file(&root.join(".claude-plugin/plugin.json")).ok()?).ok()?;
    if manifest["name"] != "takeback" {
        return None;
    }
    manifest["version"].as_str().map(str::to_owned)
}

/// Describes the first installed script among `paths`. A script has no version number, so its hash serves as one.
fn script_plugin(paths: &[PathBuf]) -> Option<Plugin> {
    let code = paths.iter().find_map(|path| fs::read(path).ok())?;
    let digits: String = Sha256::digest(code)[..4].iter().map(|byte| format!("{byte:02x}")).collect();
    Some(Plugin { version: format!("sha256:{digits}"), installed: Vec::new() })
}
