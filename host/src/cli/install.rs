use takeback_adapters::Surface;
use takeback_adapters::setup::Role;

use super::surfaces::{Changes, Report, Selection};
use super::{Context, Outcome};
use crate::failure::{Failure, Problem, Result};
use crate::ops::setup;
use crate::ops::setup::health::Mode;
use crate::ops::setup::{Installer, health};

const REMEDY: &str = "to have this version's instead, delete yours and run the command again";

/// Set up coding agents' clients to hear of withdrawals
///
/// Each client gets hooks, and a short rule that works without them. Existing settings are kept.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Install the rule without hooks, for a client that cannot run them
    #[arg(long)]
    degraded: bool,
}

pub fn run(Args { selection, degraded }: &Args, cx: &Context) -> Result<Outcome> {
    let (site, scope) = (setup::site(&cx.environment)?, selection.scope());
    let surfaces = selection.surfaces(|surface| site.has(surface, scope));
    if surfaces.is_empty() {
        let help = format!("name the ones you use: {}", Surface::ALL.map(Surface::name).join(", "));
        return Err(Failure::failed(Problem::new("no-client", "no client was found on this machine").help(help)));
    }

    let mut installer = Installer::new(&site, &cx.environment, selection.dry_run);
    let mut report = Report::new(selection);
    for surface in surfaces {
        let mut parts = site.parts(surface, scope);
        let mut mode = Mode::of(&parts);
        parts.retain(|part| !(*degraded && part.role == Role::Hooks));
        let files =
            report.apply(&parts, REMEDY, |part| installer.add(part).inspect(|_| mode = mode.max(Mode::given_by(part))));
        let advice = surface.advice(scope).filter(|_| mode != Mode::Degraded);
        report.surfaces.push(Changes { surface: surface.name(), mode, files, advice });
    }
    report.problems.extend(health::not_on_path(&site));
    report.print(&site, "Restart any running session, then see that it works with `takeback doctor`.", cx)
}
