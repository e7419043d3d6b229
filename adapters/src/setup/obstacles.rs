//! Settings under which a client skips installed hooks without a word. This reads the client's files, and changes none.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use toml_edit::{DocumentMut, Item};

use super::handler::calls_hook;
use super::part::split_mark;
use super::{Scope, Site, hook_file};
use crate::Surface;

/// The plugin's name and its marketplace's.
const PLUGIN: &str = "takeback@takeback";

const PLUGIN_HOOKS: &str = include_str!("../../plugin/hooks/hooks.json");

/// Why installed hooks do not run.
#[derive(Debug)]
pub struct Obstacle {
    /// A stable name, such as `hook-not-trusted`.
    pub code: &'static str,
    pub message: String,
    pub fix: &'static str,
    /// The file that decides it.
    pub file: PathBuf,
}

impl Site {
    /// What keeps `surface` from running the hooks in `hook_file`, which belongs to `scope`.
    pub fn obstacle(&self, surface: Surface, scope: Scope, hook_file: &Path) -> Option<Obstacle> {
        match surface {
            Surface::ClaudeCode => self.claude_disabled(),
            Surface::Codex => not_strict(hook_file).or_else(|| self.codex_distrust(scope, hook_file)),
            Surface::Copilot if scope == Scope::Project => self.copilot_distrust(),
            Surface::Antigravity => not_strict(hook_file),
            _ => None,
        }
    }

    /// Whether the client lists takeback's plugin, which brings hooks of its own.
    pub fn has_plugin(&self, surface: Surface) -> bool {
        let folder = self.folder(surface, Scope::User);
        surface.profile().plugin_lists.iter().map(|name| folder.join(name)).any(|file| {
            let (toml, json) = (read_toml(&file), read_json(&file));
            toml_at(&toml, &["plugins", PLUGIN, "enabled"]).and_then(Item::as_bool) == Some(true)
                || json["enabledPlugins"][PLUGIN] == true
        })
    }

    /// What keeps `surface` from running the plugin's hooks.
    pub fn plugin_obstacle(&self, surface: Surface) -> Option<Obstacle> {
        match surface {
            Surface::ClaudeCode => self.claude_disabled(),
            Surface::Codex => {
                let hooks = serde_json::from_str(PLUGIN_HOOKS).unwrap_or_default();
                self.codex_obstacle(&format!("{PLUGIN}:hooks/hooks.json"), &hooks, Surface::ClaudeCode, Scope::User)
            }
            _ => None,
        }
    }

    fn claude_disabled(&self) -> Option<Obstacle> {
        let by_precedence = [
            self.root.join(".claude/settings.local.json"),
            self.root.join(".claude/settings.json"),
            self.folder(Surface::ClaudeCode, Scope::User).join("settings.json"),
        ];
        let mut settings = by_precedence.into_iter();
        let (disabled, file) =
            settings.find_map(|file| Some((read_json(&file)["disableAllHooks"].as_bool()?, file)))?;
        disabled.then(|| Obstacle {
            code: "hooks-disabled",
            message: "Claude Code's hooks are switched off".into(),
            fix: "remove `disableAllHooks` from that file",
            file,
        })
    }

    fn codex_distrust(&self, scope: Scope, hook_file: &Path) -> Option<Obstacle> {
        // In a linked worktree, Codex goes by the main one's file.
        let in_main = hook_file.strip_prefix(&self.root).map(|below| self.main_root.join(below));
        let source = in_main.ok().filter(|_| scope == Scope::Project).unwrap_or_else(|| hook_file.to_owned());
        let hooks = read_json(&source);
        if source != hook_file && !hooks.to_string().contains("hook codex") {
            return Some(Obstacle {
                code: "not-in-main-worktree",
                message: "Codex takes a linked worktree's hooks from this file, which lacks ours".into(),
                fix: "run `takeback install codex` in the main worktree, or anywhere with `--user`",
                file: source,
            });
        }
        self.codex_obstacle(&source.to_string_lossy(), &hooks, Surface::Codex, scope)
    }

    /// `source` is Codex's name for the file that holds `hooks`, and `installed_for` the surface that they name.
    fn codex_obstacle(&self, source: &str, hooks: &Value, installed_for: Surface, scope: Scope) -> Option<Obstacle> {
        let file = self.folder(Surface::Codex, Scope::User).join("config.toml");
        let config = read_toml(&file);
        let obstacle = |code, message, fix| Some(Obstacle { code, message, fix, file: file.clone() });
        if toml_at(&config, &["features", "hooks"]).and_then(Item::as_bool) == Some(false) {
            let fix = "remove `hooks = false` from `[features]` in that file";
            return obstacle("hooks-disabled", "Codex's hooks are switched off".into(), fix);
        }

        let skipped = codex_skips(&config, source, hooks, installed_for);
        let trusts = |folder: &PathBuf| {
            let level = toml_at(&config, &["projects", &folder.to_string_lossy(), "trust_level"]);
            level.and_then(Item::as_str) == Some("trusted")
        };
        if !skipped.is_empty() {
            let message = format!("Codex has not trusted these hooks as they stand: {}", skipped.join(", "));
            obstacle("hook-not-trusted", message, "start `codex` here, trust the folder, and approve them in /hooks")
        } else if scope == Scope::Project && ![&self.root, &self.main_root].into_iter().any(trusts) {
            let message = "Codex has not trusted this project, so it skips the project's hooks".into();
            obstacle("folder-not-trusted", message, "start `codex` here and trust the folder")
        } else {
            None
        }
    }

    fn copilot_distrust(&self) -> Option<Obstacle> {
        let file = self.folder(Surface::Copilot, Scope::User).join("config.json");
        // Without the CLI, only VS Code or the cloud agent runs these hooks, and neither goes by this list.
        let has_cli = file.exists() || self.which("copilot").is_some();
        let config = read_json(&file);
        let mut trusted = config["trustedFolders"].as_array().into_iter().flatten().filter_map(Value::as_str);
        (has_cli && !trusted.any(|folder| self.root.starts_with(folder))).then(|| Obstacle {
            code: "folder-not-trusted",
            message: "Copilot CLI has not trusted this folder, so it skips the project's hooks".into(),
            fix: "start `copilot` here and trust the folder for good, or run `takeback install copilot --user`",
            file,
        })
    }
}

/// The events whose takeback hook Codex was never told to trust, trusted in another wording, or told to skip.
fn codex_skips(config: &DocumentMut, source: &str, hooks: &Value, installed_for: Surface) -> Vec<&'static str> {
    let mut skipped = Vec::new();
    for event in Surface::Codex.profile().distinct_events() {
        let (label, groups) = (snake_case(event), &hooks["hooks"][event]);
        for (g, group) in groups.as_array().into_iter().flatten().enumerate() {
            for (h, handler) in group["hooks"].as_array().into_iter().flatten().enumerate() {
                let key = format!("{source}:{label}:{g}:{h}");
                let state = |name| toml_at(config, &["hooks", "state", &key, name]);
                let trusted = state("trusted_hash").and_then(Item::as_str) == Some(&codex_hash(&label, group, handler));
                let enabled = state("enabled").and_then(Item::as_bool) != Some(false);
                if calls_hook(handler, installed_for) && !(trusted && enabled) {
                    skipped.push(event);
                }
            }
        }
    }
    skipped
}

/// What Codex records when a hook is approved: the hash of its definition, with defaults filled in and keys sorted.
fn codex_hash(label: &str, group: &Value, handler: &Value) -> String {
    let mut complete = json!({ "async": false, "timeout": 600 });
    for (key, value) in handler.as_object().into_iter().flatten() {
        complete[key] = value.clone();
    }
    let mut identity = json!({ "event_name": label, "hooks": [complete] });
    if let Some(matcher) = group.get("matcher") {
        identity["matcher"] = matcher.clone();
    }
    identity.sort_all_objects();
    let digits = Sha256::digest(identity.to_string()).iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>();
    format!("sha256:{}", digits.concat())
}

fn snake_case(pascal: &str) -> String {
    let spaced = pascal.chars().flat_map(|c| c.is_ascii_uppercase().then_some('_').into_iter().chain([c]));
    spaced.skip(1).collect::<String>().to_ascii_lowercase()
}

fn not_strict(hook_file: &Path) -> Option<Obstacle> {
    let error = serde_json::from_slice::<Value>(&fs::read(hook_file).ok()?).err()?;
    Some(Obstacle {
        code: "not-strict-json",
        message: format!("the client ignores a hook file that is not strict JSON: {error}"),
        fix: "remove its comments, trailing commas and byte-order mark",
        file: hook_file.to_owned(),
    })
}

/// Null for a file that is missing or damaged, as the client would get no setting from it either.
fn read_json(file: &Path) -> Value {
    let text = fs::read_to_string(file).unwrap_or_default();
    hook_file::parse(split_mark(&text).1).ok().and_then(|file| file.to_serde_value()).unwrap_or_default()
}

fn read_toml(file: &Path) -> DocumentMut {
    fs::read_to_string(file).ok().and_then(|text| text.parse().ok()).unwrap_or_default()
}

fn toml_at<'a>(document: &'a DocumentMut, keys: &[&str]) -> Option<&'a Item> {
    keys.iter().try_fold(document.as_item(), |item, key| item.get(key))
}
