use std::cell::RefCell;

use super::Component;
use crate::platform::Imported;
use crate::problem::Result;
use crate::project::Project;
use crate::wit::judging::Origin;
use crate::wit::retro::{Circumstances, Dig, Finding, Guest, GuestDig, Rule};
use crate::{adopt, findings, retro};

pub struct OpenDig(RefCell<retro::Dig>);

impl GuestDig for OpenDig {
    fn new(origin: Origin) -> Self {
        Self(RefCell::new(retro::Dig::new(origin)))
    }

    fn push(&self, chunk: String) {
        self.0.borrow_mut().push(&chunk);
    }

    fn finish(this: Dig) -> Result<String> {
        this.into_inner::<Self>().0.into_inner().finish()
    }
}

impl Guest for Component {
    type Dig = OpenDig;

    fn conclude(digs: Vec<String>, circumstances: Circumstances) -> Result<Vec<Finding>> {
        retro::conclude(&digs, &circumstances)
    }

    fn rules(project: Project, file: String, text: String) -> Vec<Rule> {
        adopt::rules(&file, &text, &findings::changes(&Imported, &project).changes)
    }
}
