//! The component's `session-guard` resource, as a Rust value. Its contract is in `wit/guards.wit`.

use wasmtime::component::ResourceAny;

use super::instance::{Instance, State};
use super::wit::guards::{CallCues, Decision, GuardList, GuestSessionGuard, ToolCall, ToolResult};
use super::wit::history::FileVersion;
use super::wit::types::Project;
use crate::failure::{Failure, Result};

/// Names a guard in the instance that made it.
#[derive(Clone, Copy)]
pub struct GuardHandle(ResourceAny);

impl Instance {
    pub fn list_guards(&mut self, project: &Project) -> Result<GuardList> {
        self.call(|guest, store| guest.takeback_core_guards().call_list_guards(store, project))
    }

    pub fn create_guard(&mut self, session: &str, folder: &str) -> Result<GuardHandle> {
        self.call(|guest, store| guest.takeback_core_guards().session_guard().call_constructor(store, session, folder))
            .map(GuardHandle)
    }

    pub fn restore_guard(&mut self, saved: &[u8]) -> Result<Option<GuardHandle>> {
        let handle =
            self.call(|guest, store| guest.takeback_core_guards().session_guard().call_restore(store, saved))?;
        Ok(handle.map(GuardHandle))
    }
}

/// A session's guards, with the instance that they live in.
pub struct SessionGuard {
    instance: Instance,
    handle: GuardHandle,
}

impl SessionGuard {
    pub fn new(instance: Instance, handle: GuardHandle) -> Self {
        Self { instance, handle }
    }

    pub fn instance(&mut self) -> &mut Instance {
        &mut self.instance
    }

    pub fn save(&mut self) -> Result<Vec<u8>> {
        self.call(|guard, store, handle| guard.call_save(store, handle))
    }

    pub fn load_guards(&mut self, project: &Project, is_beginning: bool, reports_prompts: bool) -> Result<u32> {
        self.call(|guard, store, handle| guard.call_load_guards(store, handle, project, is_beginning, reports_prompts))?
            .map_err(Failure::from)
    }

    pub fn add_worktrees(&mut self, roots: &[String]) -> Result<()> {
        self.call(|guard, store, handle| guard.call_add_worktrees(store, handle, roots))
    }

    pub fn needs_task_files(&mut self) -> Result<bool> {
        self.call(|guard, store, handle| guard.call_needs_task_files(store, handle))
    }

    pub fn set_task_files(&mut self, files: &[FileVersion]) -> Result<()> {
        self.call(|guard, store, handle| guard.call_set_task_files(store, handle, files))
    }

    pub fn report_prompt(&mut self, text: &str) -> Result<()> {
        self.call(|guard, store, handle| guard.call_report_prompt(store, handle, text))
    }

    pub fn files_to_check(&mut self, call: &ToolCall) -> Result<Vec<String>> {
        self.call(|guard, store, handle| guard.call_files_to_check(store, handle, call))
    }

    pub fn check_call(&mut self, call: &ToolCall, files: &[FileVersion]) -> Result<Decision> {
        self.call(|guard, store, handle| guard.call_check_call(store, handle, call, files))
    }

    pub fn report_result(&mut self, call: &ToolCall, result: &ToolResult) -> Result<()> {
        self.call(|guard, store, handle| guard.call_report_result(store, handle, call, result))
    }

    pub fn check_stop(&mut self, last_message: Option<&str>) -> Result<Decision> {
        self.call(|guard, store, handle| guard.call_check_stop(store, handle, last_message))
    }

    pub fn changed_cues(&mut self) -> Result<Option<CallCues>> {
        self.call(|guard, store, handle| guard.call_changed_cues(store, handle))
    }

    fn call<T>(
        &mut self,
        method: impl FnOnce(GuestSessionGuard<'_>, &mut wasmtime::Store<State>, ResourceAny) -> wasmtime::Result<T>,
    ) -> Result<T> {
        self.instance.call(|guest, store| method(guest.takeback_core_guards().session_guard(), store, self.handle.0))
    }
}
