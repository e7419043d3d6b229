use super::Component;
use crate::findings;
use crate::platform::Imported;
use crate::problem::Result;
use crate::project::Project;
use crate::wit::findings::{Amendment, Application, Change, ChangeList, Grouping, Guest, Noted, Observation, Preview};

impl Guest for Component {
    fn note(project: Project, observation: Observation) -> Result<Noted> {
        findings::note(&Imported, &project, &observation)
    }

    fn apply(project: Project, application: Application) -> Result<Noted> {
        findings::apply(&Imported, &project, &application)
    }

    fn preview_application(application: Application) -> Result<Preview> {
        findings::preview_application(&Imported, &application)
    }

    fn amend(project: Project, id: String, amendment: Amendment) -> Result<Noted> {
        findings::amend(&Imported, &project, &id, &amendment)
    }

    fn preview_amendment(project: Project, id: String, amendment: Amendment) -> Result<Preview> {
        findings::preview_amendment(&Imported, &project, &id, &amendment)
    }

    fn restore(project: Project) -> Result<Vec<String>> {
        findings::restore(&Imported, &project)
    }

    fn changes(project: Project) -> ChangeList {
        findings::changes(&Imported, &project)
    }

    fn find_change(project: Project, id: String) -> Result<Change> {
        findings::find_change(&Imported, &project, &id)
    }

    fn group(project: Project, by: Vec<String>) -> Result<Grouping> {
        findings::group(&Imported, &project, &by)
    }
}
