use super::Component;
use super::imported::Imported;
use crate::base::problem::Result;
use crate::base::wit::registry::Guest;
use crate::rules::registry::{self, Amendment, NewRule, Preview, Receipt, Rule, RuleList};
use crate::store::project::Project;

impl Guest for Component {
    fn record_rule(project: Project, rule: NewRule) -> Result<Receipt> {
        registry::apply(&Imported, &project, &rule)
    }

    fn preview_rule(rule: NewRule) -> Result<Preview> {
        registry::preview_application(&Imported, &rule)
    }

    fn amend_rule(project: Project, id: String, amendment: Amendment) -> Result<Receipt> {
        registry::amend(&Imported, &project, &id, &amendment)
    }

    fn preview_amended_rule(project: Project, id: String, amendment: Amendment) -> Result<Preview> {
        registry::preview_amendment(&Imported, &project, &id, &amendment)
    }

    fn list_rules(project: Project) -> RuleList {
        registry::rules(&Imported, &project)
    }

    fn find_rule(project: Project, id: String) -> Result<Rule> {
        registry::find_rule(&Imported, &project, &id)
    }
}
