use takeback_adapters::Surface;
use takeback_adapters::setup::{Part, Scope, Site};

use super::surfaces::{Changes, Report, Selection};
use super::{Context, Outcome};
use crate::failure::Result;
use crate::ops::setup;
use crate::ops::setup::health::Mode;
use crate::ops::setup::{Effect, Installer};

/// Undo `install`; the ledger stays
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
}

pub fn run(Args { selection }: &Args, cx: &Context) -> Result<Outcome> {
    let (site, scope) = (setup::site(&cx.environment)?, selection.scope());
    let leaving = selection.surfaces(|_| true);
    let needed = still_needed(&site, scope, &leaving);
    let mut installer = Installer::new(&site, &cx.environment, selection.dry_run);
    let mut report = Report::new(selection);
    for &surface in &leaving {
        let mut mode = Mode::None;
        let files =
            report.apply(&parts(&site, scope, &[surface]), "delete it by hand if you no longer want it", |part| {
                if needed.iter().any(|other| setup::is_same_file(part, other)) {
                    return Ok(Effect::NONE);
                }
                let effect = installer.remove(part);
                if !effect.as_ref().is_ok_and(|effect| !effect.kept_edits) {
                    mode = mode.max(Mode::of([part]));
                }
                effect
            });
        if files.iter().any(|file| file.is_news()) {
            report.surfaces.push(Changes { surface: surface.name(), mode, files, advice: None });
        }
    }
    let nothing = format!("Nothing is installed in the {}'s files.", scope.name());
    let last_word = if report.surfaces.is_empty() { &nothing } else { "The ledger is untouched." };
    report.print(&site, &[last_word, elsewhere(&site, scope, &leaving)].concat(), cx)
}

/// Every part that `surfaces` may have been given.
fn parts(site: &Site, scope: Scope, surfaces: &[Surface]) -> Vec<Part> {
    surfaces.iter().flat_map(|&one| [site.parts(one, scope), site.overridden_parts(one, scope)].concat()).collect()
}

/// The parts of the other installed surfaces. A file that is shared through a link does not show that one is installed.
fn still_needed(site: &Site, scope: Scope, leaving: &[Surface]) -> Vec<Part> {
    let going = parts(site, scope, leaving);
    let is_own = |part: &Part| !going.iter().any(|other| setup::is_same_file(part, other));
    let staying = Surface::ALL.into_iter().filter(|one| !leaving.contains(one)).map(|one| site.parts(one, scope));
    staying.filter(|parts| parts.iter().any(|part| is_own(part) && setup::is_installed(part))).flatten().collect()
}

/// A sentence on what is installed in the other scope, if anything is.
fn elsewhere(site: &Site, scope: Scope, surfaces: &[Surface]) -> &'static str {
    let (other, sentence) = match scope {
        Scope::Project => (Scope::User, " To remove takeback from your own settings, add `--user`."),
        Scope::User => (Scope::Project, " To remove takeback from this project's files, leave out `--user`."),
    };
    if parts(site, other, surfaces).iter().any(setup::is_installed) { sentence } else { "" }
}
