//! Implements `wit/suggestions.wit` by calling [`crate::withdrawals::suggest`].

use std::cell::RefCell;

use super::Component;
use super::imported::Imported;
use crate::base::problem::Result;
use crate::base::wit::checkouts::Fact;
use crate::base::wit::guards::ToolCall;
use crate::base::wit::sessions::{Agent, Caller};
use crate::base::wit::suggestions::{
    self, Admission, AskReply, EditedFile, Guest, GuestAdmissionFinder, GuestInquiry, Revision, SuggestionsReply,
};
use crate::store::checkout::Facts;
use crate::store::project::Project;
use crate::withdrawals::suggest::{AdmissionFinder, Inquiry};

impl Guest for Component {
    type Inquiry = RefCell<Inquiry>;
    type AdmissionFinder = RefCell<AdmissionFinder>;
}

impl GuestInquiry for RefCell<Inquiry> {
    fn new(project: Project) -> Self {
        Self::new(Inquiry::new(project))
    }

    fn add_revision(&self, revision: Revision) {
        self.borrow_mut().add_revision(revision);
    }

    fn add_edit(&self, agent: Agent, call: ToolCall, files: Vec<EditedFile>) {
        self.borrow_mut().add_edit(&Imported, &agent, &call, files);
    }

    fn is_empty(&self) -> bool {
        self.borrow().is_empty()
    }

    fn choose_files(&self, paths: Vec<String>) -> Vec<String> {
        self.borrow().choose_files(paths)
    }

    fn read(&self, path: String, text: String, holds_instructions: bool) {
        self.borrow_mut().read(&path, &text, holds_instructions);
    }

    fn suggest(&self, facts: Vec<Fact>) -> SuggestionsReply {
        match self.borrow().suggest(&Imported, Facts(&facts)) {
            Ok(suggestions) => SuggestionsReply { questions: Vec::new(), suggestions },
            Err(questions) => SuggestionsReply { questions, suggestions: Vec::new() },
        }
    }

    fn ask(&self, caller: Caller, facts: Vec<Fact>) -> Result<AskReply> {
        Ok(match self.borrow().ask(&Imported, &caller, Facts(&facts)) {
            Ok(is_queued) => AskReply { questions: Vec::new(), is_queued: is_queued? },
            Err(questions) => AskReply { questions, is_queued: false },
        })
    }
}

impl GuestAdmissionFinder for RefCell<AdmissionFinder> {
    fn new() -> Self {
        Self::default()
    }

    fn push(&self, chunk: String) {
        self.borrow_mut().push(&chunk);
    }

    fn finish(this: suggestions::AdmissionFinder) -> Result<Vec<Admission>> {
        this.into_inner::<Self>().into_inner().finish()
    }
}
