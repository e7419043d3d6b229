use super::Component;
use super::imported::Imported;
use crate::base::problem::Result;
use crate::base::wit::findings::{Amendment, Application, Change, ChangeList, Grouping, Guest, Preview};
use crate::rules::registry::{self, Observation, Receipt, RuleList};
use crate::store::project::Project;

impl Guest for Component {
    fn note(project: Project, observation: Observation) -> Result<Receipt> {
        registry::note(&Imported, &project, &observation)
    }

    fn apply(project: Project, application: Application) -> Result<Receipt> {
        registry::apply(&Imported, &project, &application.into())
    }

    fn preview_application(application: Application) -> Result<Preview> {
        registry::preview_application(&Imported, &application.into()).map(Into::into)
    }

    fn amend(project: Project, id: String, amendment: Amendment) -> Result<Receipt> {
        registry::amend(&Imported, &project, &id, &amendment.into())
    }

    fn preview_amendment(project: Project, id: String, amendment: Amendment) -> Result<Preview> {
        registry::preview_amendment(&Imported, &project, &id, &amendment.into()).map(Into::into)
    }

    fn restore(project: Project) -> Result<Vec<String>> {
        registry::restore(&Imported, &project)
    }

    fn changes(project: Project) -> ChangeList {
        let RuleList { rules, problems } = registry::rules(&Imported, &project);
        ChangeList { changes: rules.into_iter().map(Into::into).collect(), problems }
    }

    fn find_change(project: Project, id: String) -> Result<Change> {
        registry::find_rule(&Imported, &project, &id).map(Into::into)
    }

    fn group(project: Project, by: Vec<String>) -> Result<Grouping> {
        registry::group(&Imported, &project, &by)
    }
}
