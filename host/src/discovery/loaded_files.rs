//! What a session's client loads, as it is on disk now.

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

/// How much of a file is read. No client loads more.
const FILE_LIMIT: u64 = 1 << 20;

/// Without the commit, since it starts no process.
pub fn look(environment: &Environment, project: &Project, surface: Surface, folder: &Path) -> Surroundings {
    let root = Path::new(&project.root);
    // OpenCode gives its model a file's new text by itself.
    let is_frozen = |file: &instructions::File| !file.is_memory && surface != Surface::OpenCode;
    let loaded = instructions::loaded(environment, project, surface, folder);
    Surroundings {
        folder: folder.display().to_string(),
        commit: None,
        files: loaded.iter().filter_map(|file| document(root, &file.path, is_frozen(file))).collect(),
        plugin: if surface == Surface::OpenCode { opencode_plugin(environment, root) } else { calling_plugin() },
    }
}

pub fn document(root: &Path, path: &Path, frozen: bool) -> Option<Document> {
    let mut bytes = Vec::new();
    File::open(Some(path).filter(|path| path.is_file())?).ok()?.take(FILE_LIMIT).read_to_end(&mut bytes).ok()?;
    Some(Document { name: instructions::name(path, root), text: decode::text(&bytes).into(), frozen })
}

/// The folder of the plugin whose hook this is.
pub fn plugin_root() -> Option<PathBuf> {
    ["CLAUDE_PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT"].into_iter().find_map(path_variable)
}

/// Clients keep each version of a plugin in a folder of that name, beside the others.
fn calling_plugin() -> Option<Plugin> {
    let root = plugin_root()?;
    let folders = root.parent()?.read_dir().into_iter().flatten().flatten();
    let versioned =
        folders.filter(|folder| folder.file_name().to_string_lossy().starts_with(|c: char| c.is_ascii_digit()));
    let mut installed: Vec<_> = versioned.filter_map(|folder| plugin_version(&folder.path())).collect();
    installed.sort();
    // An update may have deleted the folder.
    let by_name = || root.file_name()?.to_str().filter(|_| !root.exists() && !installed.is_empty()).map(str::to_owned);
    Some(Plugin { version: plugin_version(&root).or_else(by_name)?, installed })
}

fn plugin_version(root: &Path) -> Option<String> {
    let manifest: Value = serde_json::from_slice(&fs::read(root.join(".claude-plugin/plugin.json")).ok()?).ok()?;
    manifest["version"].as_str().filter(|_| manifest["name"] == "takeback").map(str::to_owned)
}

/// OpenCode's plugin is one file, whose digest stands for its version.
fn opencode_plugin(environment: &Environment, root: &Path) -> Option<Plugin> {
    let folders = [root.join(".opencode")].into_iter().chain(environment.client_folder(Surface::OpenCode));
    let code = folders.filter_map(|folder| fs::read(folder.join("plugins/takeback.js")).ok()).next()?;
    let digits: String = Sha256::digest(code)[..4].iter().map(|byte| format!("{byte:02x}")).collect();
    Some(Plugin { version: format!("sha256:{digits}"), installed: Vec::new() })
}
