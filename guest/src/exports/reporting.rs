use super::Component;
use crate::judge;
use crate::platform::Imported;
use crate::project::Project;
use crate::wit::reporting::{Guest, Overview};

impl Guest for Component {
    fn report(project: Project) -> Overview {
        judge::report(&Imported, &project)
    }
}
