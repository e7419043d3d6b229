//! Implements `wit/ledger.wit` by calling [`crate::withdrawals::ledger`].

use super::Component;
use super::imported::Imported;
use crate::base::problem::Result;
use crate::base::wit::ledger::{AuthoredListing, Draft, Guest, Listing, Receipt};
use crate::store::project::Project;
use crate::store::tiers;
use crate::withdrawals::{ledger, statement};

impl Guest for Component {
    fn withdraw(project: Project, draft: Draft) -> Result<Receipt> {
        ledger::withdraw(&Imported, &project, &draft)
    }

    fn statement_at(text: String, line: u32) -> Result<String> {
        statement::at(&text, line)
    }

    fn reinstate(project: Project, id: String, claim: Option<String>, because: String) -> Result<Vec<Receipt>> {
        ledger::reinstate(&Imported, &project, &id, claim.as_deref(), &because)
    }

    fn withdraw_as(project: Project, author: Option<String>, draft: Draft) -> Result<Receipt> {
        ledger::withdraw_as(&Imported, &project, author.as_deref(), &draft)
    }

    fn reinstate_as(
        project: Project,
        author: Option<String>,
        id: String,
        claim: Option<String>,
        because: String,
    ) -> Result<Vec<Receipt>> {
        ledger::reinstate_as(&Imported, &project, author.as_deref(), &id, claim.as_deref(), &because)
    }

    fn list_authored(project: Project, all: bool) -> AuthoredListing {
        ledger::list_authored(&Imported, &project, all)
    }

    fn restore(project: Project) -> Result<Vec<String>> {
        ledger::restore(&Imported, &project)
    }

    fn list(project: Project, all: bool) -> Listing {
        ledger::list(&Imported, &project, all)
    }

    fn carry_outbox(project: Project) -> Result<u32> {
        tiers::carry_outbox(&Imported, &project)
    }
}
