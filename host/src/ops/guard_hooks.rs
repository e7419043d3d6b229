//! Adds the hooks that guards need to each client that has takeback's other hooks.

use takeback_adapters::Surface;
use takeback_adapters::setup::{Part, Role, Scope, Site};

use super::install::{FileEdit, IF_EDITED};
use super::setup::guards::{Guards, missing};
use super::setup::{self, Action, Effect, Installer};
use crate::failure::{Problem, Result};
use crate::sys::environment::Environment;

pub struct GuardHooks {
    pub site: Site,
    pub hook_files: Vec<HookFile>,
    pub problems: Vec<Problem>,
}

/// A file with one client's hooks.
pub struct HookFile {
    pub client: Surface,
    pub guards: Guards,
    pub edit: FileEdit,
    /// What the user still has to do in the client.
    pub advice: Option<&'static str>,
}

/// A guard is on even if its hooks cannot be added, so whatever goes wrong is only added to `warnings`.
pub fn add_or_warn(environment: &Environment, warnings: &mut Vec<Problem>) -> Option<GuardHooks> {
    let mut hooks = add(environment).map_err(|failure| warnings.push(*failure.problem)).ok()?;
    warnings.append(&mut hooks.problems);
    Some(hooks)
}

fn add(environment: &Environment) -> Result<GuardHooks> {
    let site = setup::site(environment)?;
    let mut installer = Installer::new(&site, environment, false);
    let (mut hook_files, mut problems) = (Vec::new(), Vec::new());
    for client in Surface::ALL {
        let installed = installed_hooks(&site, client);
        if installed.is_empty() && site.has_plugin(client) {
            problems.push(missing(client, Scope::User));
        }
        for (scope, part) in installed {
            let can_have_guards = client.why_no_guards().is_none();
            let result = if can_have_guards { installer.add(&part) } else { Ok(Effect::NONE) };
            let edit = FileEdit::new(&part, result, IF_EDITED, &mut problems);
            let guards = Guards::after(client, &part, edit.effect);
            let advice = match site.guard_obstacle(client, scope, &part.path) {
                _ if guards != Guards::On => None,
                Some(obstacle) => Some(obstacle.fix),
                None if edit.effect.action == Action::Updated => Some("restart its running sessions"),
                None => None,
            };
            hook_files.push(HookFile { client, guards, edit, advice });
        }
    }
    if problems.is_empty() && hook_files.iter().all(|file| file.guards != Guards::On) {
        let problem = Problem::new("guards-not-installed", "no client here has the hooks that guards need");
        problems.push(problem.help("run `takeback install --guards`"));
    }
    Ok(GuardHooks { site, hook_files, problems })
}

/// The parts that hold hooks of `client`, made to add those for guards.
fn installed_hooks(site: &Site, client: Surface) -> Vec<(Scope, Part)> {
    let mut installed = Vec::new();
    for scope in Scope::ALL {
        for part in site.parts(client, scope) {
            if part.role == Role::Hooks && setup::is_installed(&part) {
                installed.push((scope, part.with_guards()));
            }
        }
    }
    installed
}
