use super::Component;
use super::imported::Imported;
use crate::base::problem::Result;
use crate::base::wit::findings::{
    Amendment, Application, Change, ChangeList, Grouping, Guest, Noted, Observation, Preview,
};
use crate::rules::registry;
use crate::store::project::Project;

impl Guest for Component {
    fn note(project: Project, observation: Observation) -> Result<Noted> {
        registry::note(&Imported, &project, &observation)
    }

    fn apply(project: Project, application: Application) -> Result<Noted> {
        registry::apply(&Imported, &project, &application)
    }

    fn preview_application(application: Application) -> Result<Preview> {
        registry::preview_application(&Imported, &application)
    }

    fn amend(project: Project, id: String, amendment: Amendment) -> Result<Noted> {
        registry::amend(&Imported, &project, &id, &amendment)
    }

    fn preview_amendment(project: Project, id: String, amendment: Amendment) -> Result<Preview> {
        registry::preview_amendment(&Imported, &project, &id, &amendment)
    }

    fn restore(project: Project) -> Result<Vec<String>> {
        registry::restore(&Imported, &project)
    }

    fn changes(project: Project) -> ChangeList {
        registry::changes(&Imported, &project)
    }

    fn find_change(project: Project, id: String) -> Result<Change> {
        registry::find_change(&Imported, &project, &id)
    }

    fn group(project: Project, by: Vec<String>) -> Result<Grouping> {
        registry::group(&Imported, &project, &by)
    }
}
