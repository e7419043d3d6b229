//! Implements `wit/upkeep.wit` by calling [`crate::store`], with the rows of both the ledger and the registry.

use super::Component;
use super::checkouts::split;
use super::imported::Imported;
use crate::base::problem::Result;
use crate::base::wit::checkouts::Fact;
use crate::base::wit::upkeep::{Guest, Layout, StrandedReply};
use crate::rules::registry;
use crate::store::checkout::stranded::{self, AbsentRow};
use crate::store::checkout::{Decision, Facts};
use crate::store::layout_change;
use crate::store::project::Project;
use crate::withdrawals::ledger;

impl Guest for Component {
    fn get_layout() -> Result<Layout> {
        Layout::of(&Imported)
    }

    fn set_layout(layout: Layout) -> Result<u32> {
        layout_change::set_layout(&Imported, layout)
    }

    fn find_stranded(project: Project, facts: Vec<Fact>) -> StrandedReply {
        let (questions, rows) = split(stranded_rows(&project, &facts));
        StrandedReply { questions, ids: rows.into_iter().flatten().map(|row| row.id).collect() }
    }

    fn restore_stranded(project: Project, facts: Vec<Fact>) -> Result<StrandedReply> {
        let (questions, rows) = split(stranded_rows(&project, &facts));
        let ids = rows.into_iter().flatten().map(|row| row.restore(&Imported, &project));
        Ok(StrandedReply { questions, ids: ids.collect::<Result<_>>()? })
    }
}

fn stranded_rows(project: &Project, facts: &[Fact]) -> Decision<Vec<AbsentRow>> {
    let mut absent = ledger::absent_rows(&Imported, project);
    absent.extend(registry::absent_rows(&Imported, project));
    stranded::select(Facts(facts), &project.root, absent)
}
