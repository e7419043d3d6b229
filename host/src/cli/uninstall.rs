use super::surfaces::{Changes, Report, Selection};
use super::{Context, Outcome};
use crate::failure::Result;
use crate::setup::health::Mode;
use crate::setup::{self, Action, Installer};

/// Undo `install`; the ledger stays
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
}

pub fn run(Args { selection }: &Args, cx: &Context) -> Result<Outcome> {
    let site = setup::site(&cx.environment)?;
    let mut installer = Installer::new(&site, &cx.environment, selection.dry_run);
    let mut report = Report::new(selection);
    for surface in selection.surfaces(|_| true) {
        let mut mode = Mode::None;
        let files = report.apply(&site.parts(surface, selection.scope()), |part| {
            installer.remove(part).inspect_err(|_| mode = mode.max(Mode::of([part])))
        });
        if files.iter().any(|file| file.action != Action::Unchanged) {
            report.surfaces.push(Changes { surface: surface.name(), mode, files, advice: None });
        }
    }
    let nothing = format!("Nothing is installed in the {}'s files.", selection.scope().name());
    report.print(&site, if report.surfaces.is_empty() { &nothing } else { "The ledger is untouched." }, cx)
}
