//! Exports the `guards` interface.

use std::cell::RefCell;

use super::Component;
use super::imported::Imported;
use crate::base::problem::Result;
use crate::base::wit::guards::{self, CallCues, Decision, GuardList, Guest, GuestSessionGuard, ToolCall, ToolResult};
use crate::base::wit::history::FileVersion;
use crate::rules::guard::{self, SessionGuard};
use crate::store::project::Project;

impl Guest for Component {
    type SessionGuard = OpenGuard;

    fn list_guards(project: Project) -> GuardList {
        guard::list(&Imported, &project)
    }
}

pub struct OpenGuard(RefCell<SessionGuard>);

impl GuestSessionGuard for OpenGuard {
    fn new(session: String, folder: String) -> Self {
        Self(SessionGuard::new(session, folder).into())
    }

    fn restore(saved: Vec<u8>) -> Option<guards::SessionGuard> {
        Some(guards::SessionGuard::new(Self(SessionGuard::restore(&saved)?.into())))
    }

    fn save(&self) -> Vec<u8> {
        self.0.borrow().save()
    }

    fn load_guards(&self, project: Project, is_beginning: bool, reports_prompts: bool) -> Result<u32> {
        self.0.borrow_mut().load_guards(&Imported, &project, is_beginning, reports_prompts)
    }

    fn add_worktrees(&self, roots: Vec<String>) {
        self.0.borrow_mut().add_worktrees(&roots);
    }

    fn needs_task_files(&self) -> bool {
        self.0.borrow().needs_task_files()
    }

    fn set_task_files(&self, files: Vec<FileVersion>) {
        self.0.borrow_mut().set_task_files(files);
    }

    fn report_prompt(&self, text: String) {
        self.0.borrow_mut().report_prompt(&Imported, &text);
    }

    fn files_to_check(&self, call: ToolCall) -> Vec<String> {
        self.0.borrow().files_to_check(&call)
    }

    fn check_call(&self, call: ToolCall, files: Vec<FileVersion>) -> Decision {
        self.0.borrow_mut().check_call(&Imported, &call, &files)
    }

    fn report_result(&self, call: ToolCall, result: ToolResult) {
        self.0.borrow_mut().report_result(&Imported, &call, result);
    }

    fn check_stop(&self, last_message: Option<String>) -> Decision {
        self.0.borrow_mut().check_stop(&Imported, last_message)
    }

    fn changed_cues(&self) -> Option<CallCues> {
        self.0.borrow_mut().changed_cues()
    }
}
