use super::Component;
use super::imported::Imported;
use crate::base::wit::reporting::{Guest, Overview};
use crate::rules::report;
use crate::store::project::Project;

impl Guest for Component {
    fn report(project: Project) -> Overview {
        report::report(&Imported, &project)
    }
}
