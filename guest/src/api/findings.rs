use super::Component;
use super::imported::Imported;
use crate::base::problem::Result;
use crate::base::wit::findings::{Grouping, Guest};
use crate::rules::registry::{self, Amendment, NewRule, Observation, Preview, Receipt, Rule, RuleList};
use crate::store::project::Project;

impl Guest for Component {
    fn note(project: Project, observation: Observation) -> Result<Receipt> {
        registry::note(&Imported, &project, &observation)
    }

    fn apply(project: Project, new_rule: NewRule) -> Result<Receipt> {
        registry::apply(&Imported, &project, &new_rule)
    }

    fn preview_application(new_rule: NewRule) -> Result<Preview> {
        registry::preview_application(&Imported, &new_rule)
    }

    fn amend(project: Project, id: String, amendment: Amendment) -> Result<Receipt> {
        registry::amend(&Imported, &project, &id, &amendment)
    }

    fn preview_amendment(project: Project, id: String, amendment: Amendment) -> Result<Preview> {
        registry::preview_amendment(&Imported, &project, &id, &amendment)
    }

    fn restore(project: Project) -> Result<Vec<String>> {
        registry::restore(&Imported, &project)
    }

    fn changes(project: Project) -> RuleList {
        registry::rules(&Imported, &project)
    }

    fn find_change(project: Project, id: String) -> Result<Rule> {
        registry::find_rule(&Imported, &project, &id)
    }

    fn group(project: Project, by: Vec<String>) -> Result<Grouping> {
        registry::group(&Imported, &project, &by)
    }
}
