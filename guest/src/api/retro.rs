//! Exports the `retro` interface: finding mistakes in transcripts, and drafting rules from instruction files.

use std::cell::RefCell;

use super::Component;
use super::imported::Imported;
use crate::base::problem::Result;
use crate::base::wit::judging::Origin;
use crate::base::wit::retro::{Circumstances, Dig, Finding, Guest, GuestDig, Prompt, Rule};
use crate::rules::{draft, registry, retro};
use crate::store::project::Project;

/// The WIT resource `dig`. Its methods get only `&self`, so the finder is in a `RefCell`.
pub struct MistakeFinderResource(RefCell<retro::MistakeFinder>);

impl GuestDig for MistakeFinderResource {
    fn new(origin: Origin) -> Self {
        Self(RefCell::new(retro::MistakeFinder::new(origin)))
    }

    fn push(&self, chunk: String) {
        self.0.borrow_mut().push(&chunk);
    }

    fn finish(this: Dig) -> Result<String> {
        this.into_inner::<Self>().0.into_inner().finish()
    }
}

impl Guest for Component {
    type Dig = MistakeFinderResource;

    fn conclude(digs: Vec<String>, circumstances: Circumstances) -> Result<Vec<Finding>> {
        retro::conclude(&digs, &circumstances)
    }

    fn prompts(digs: Vec<String>) -> Result<Vec<Prompt>> {
        retro::prompts(&digs)
    }

    fn rules(project: Project, file: String, text: String) -> Vec<Rule> {
        draft::rules(&file, &text, &registry::rules(&Imported, &project).rules).into_iter().map(Rule::from).collect()
    }
}
