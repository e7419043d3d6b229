//! What `takeback install` gives each client, as edits to text. The caller reads and writes the files.
//!
//! [`Site::parts`] lists a client's [`Part`]s. Each part can add itself to a file's text and take itself out again.
//! [`Site::obstacle`] finds a setting that would keep the installed hooks from running.

#[cfg(test)]
mod published;

use std::path::{Path, PathBuf};

use toml_edit::Item;

use crate::client::{Content, File};
use crate::clients::Surface;
pub use crate::edit::block::without_own_rule;
pub use crate::edit::error::EditError;
use crate::edit::hook_file::{HookFile, HookFormat};
pub use crate::edit::part::{Part, Presence, Role};
pub use crate::obstacle::Obstacle;
use crate::obstacle::{read_json, read_toml, toml_at};
use crate::plugin;
pub use crate::site::{Scope, Site};

impl Site {
    /// Everything that `surface` gets in `scope`: its hooks, the rule and the skills.
    pub fn parts(&self, surface: Surface, scope: Scope) -> Vec<Part> {
        let setup = &surface.client().setup;
        let mut parts = Vec::new();
        for file in setup.files {
            let Some(path) = self.path_of(surface, scope, file) else { continue };
            parts.push(match overriding_file(file, &path) {
                Some(overriding) => new_part(surface, overriding, file.content, None),
                None => new_part(surface, path, file.content, self.file_hidden_by(scope, file)),
            });
        }
        let skills = match scope {
            Scope::Project => setup.project_skills,
            Scope::User => setup.user_skills,
        };
        let skills = self.base_folder(surface, scope).join(skills);
        for (name, text) in plugin::SKILLS {
            parts.push(Part::skill(skills.join(name).join("SKILL.md"), text));
        }
        parts
    }

    /// The parts in files that the client no longer reads, because an overriding file has appeared beside them.
    /// An earlier `install` may have written these, so `uninstall` must look at them too.
    pub fn overridden_parts(&self, surface: Surface, scope: Scope) -> Vec<Part> {
        let mut parts = Vec::new();
        for file in surface.client().setup.files {
            if let Some(path) = self.path_of(surface, scope, file)
                && overriding_file(file, &path).is_some()
            {
                parts.push(new_part(surface, path, file.content, self.file_hidden_by(scope, file)));
            }
        }
        parts
    }

    /// Whether the client is on this machine. In the project's scope, a file of the client's in the project counts too.
    pub fn has(&self, surface: Surface, scope: Scope) -> bool {
        let signs = &surface.client().signs;
        let own_folder = self.base_folder(surface, Scope::User);
        signs.programs.iter().any(|program| self.which(program).is_some())
            || signs.in_own_folder.iter().any(|sign| own_folder.join(sign).exists())
            || scope == Scope::Project && signs.in_project.iter().any(|sign| self.root.join(sign).exists())
    }

    /// What keeps `surface` from running the hooks in `hook_file`, which was installed in `scope`.
    pub fn obstacle(&self, surface: Surface, scope: Scope, hook_file: &Path) -> Option<Obstacle> {
        let setup = &surface.client().setup;
        (setup.obstacle)(self, scope, hook_file, &setup.events.distinct())
    }

    /// What keeps `surface` from running those hooks in `hook_file` that only guards need.
    pub fn guard_obstacle(&self, surface: Surface, scope: Scope, hook_file: &Path) -> Option<Obstacle> {
        let setup = &surface.client().setup;
        (setup.obstacle)(self, scope, hook_file, &setup.events_for_guards())
    }

    /// Whether takeback's plugin, which brings its own hooks, is enabled in the client's settings.
    pub fn has_plugin(&self, surface: Surface) -> bool {
        let Some(plugins) = &surface.client().plugins else { return false };
        let own_folder = self.base_folder(surface, Scope::User);
        plugins.lists.iter().any(|name| enables_plugin(&own_folder.join(name)))
    }

    /// What keeps `surface` from running the hooks of takeback's plugin.
    pub fn plugin_obstacle(&self, surface: Surface) -> Option<Obstacle> {
        (surface.client().plugins.as_ref()?.obstacle)(self)
    }

    /// The folder that the paths of installed files are relative to.
    fn base_folder(&self, surface: Surface, scope: Scope) -> PathBuf {
        match scope {
            Scope::Project => self.root.clone(),
            Scope::User => self.locate(&surface.client().own_folder),
        }
    }

    fn path_of(&self, surface: Surface, scope: Scope, file: &File) -> Option<PathBuf> {
        let relative_path = match scope {
            Scope::Project => file.project?,
            Scope::User => file.user?,
        };
        Some(self.base_folder(surface, scope).join(relative_path))
    }

    /// The name of an existing instruction file that a client stops reading once `file` exists.
    fn file_hidden_by(&self, scope: Scope, file: &File) -> Option<String> {
        let (folder, prefix, name) = match scope {
            Scope::Project => (&self.root, "", file.hides_in_project?),
            Scope::User => (&self.home, "~/", file.hides_in_home?),
        };
        if folder.join(name).exists() { Some(format!("{prefix}{name}")) } else { None }
    }
}

impl Surface {
    /// What the user must still do, or know, before the hooks that were installed in `scope` will run.
    pub fn advice(self, scope: Scope) -> Option<&'static str> {
        match scope {
            Scope::Project => self.client().setup.project_advice,
            Scope::User => self.client().setup.user_advice,
        }
    }

    /// Where the script that runs the hook may be installed, with the project's copy first. The list is empty for a
    /// client that runs the hook from a hook file.
    pub fn script_paths(self, root: &Path, own_folder: Option<&Path>) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for file in self.client().setup.files {
            if let Content::Script(_) = file.content {
                paths.extend(file.project.map(|path| root.join(path)));
                paths.extend(own_folder.zip(file.user).map(|(folder, path)| folder.join(path)));
            }
        }
        paths
    }
}

fn new_part(surface: Surface, path: PathBuf, content: Content, hidden_file: Option<String>) -> Part {
    let client = surface.client();
    match content {
        Content::Hooks(format) => Part::hooks(path, hook_file(surface, format)),
        Content::Script(code) => Part::script(path, code),
        Content::RuleFile(front_matter) => Part::rule_file(path, front_matter),
        Content::RuleBlock => Part::rule_block(path, client.name, hidden_file),
    }
}

fn hook_file(surface: Surface, format: HookFormat) -> HookFile {
    let setup = &surface.client().setup;
    HookFile {
        client: surface.name(),
        format,
        events: setup.events.distinct(),
        guard_events: setup.events_for_guards(),
    }
}

/// The existing file that the client reads instead of `file`, whose own path is `path`.
fn overriding_file(file: &File, path: &Path) -> Option<PathBuf> {
    let overriding = path.with_file_name(file.overridden_by?);
    if overriding.exists() { Some(overriding) } else { None }
}

/// Whether this settings file, which is either TOML or JSON, enables takeback's plugin.
fn enables_plugin(file: &Path) -> bool {
    toml_at(&read_toml(file), &["plugins", plugin::ID, "enabled"]).and_then(Item::as_bool) == Some(true)
        || read_json(file)["enabledPlugins"][plugin::ID] == true
}
