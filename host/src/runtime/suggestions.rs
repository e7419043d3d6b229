//! The component's search for claims to withdraw. Its contract is in `wit/suggestions.wit`.

use wasmtime::component::ResourceAny;

use super::checkouts::with_facts;
use super::instance::Instance;
use super::wit::guards::ToolCall;
use super::wit::sessions::{Agent, Caller};
use super::wit::suggestions::{Admission, EditedFile, Revision, Suggestion};
use super::wit::types::Project;
use crate::failure::Result;

/// Follows the statements that instruction files have dropped to the places where they still stand.
pub struct Inquiry {
    instance: Instance,
    handle: ResourceAny,
}

impl Inquiry {
    pub fn open(mut instance: Instance, project: &Project) -> Result<Self> {
        let handle = instance
            .call(|guest, store| guest.takeback_core_suggestions().inquiry().call_constructor(store, project))?;
        Ok(Self { instance, handle })
    }

    pub fn add_revision(&mut self, revision: &Revision) -> Result<()> {
        self.instance.call(|guest, store| {
            guest.takeback_core_suggestions().inquiry().call_add_revision(store, self.handle, revision)
        })
    }

    pub fn add_edit(&mut self, agent: &Agent, call: &ToolCall, files: &[EditedFile]) -> Result<()> {
        self.instance.call(|guest, store| {
            guest.takeback_core_suggestions().inquiry().call_add_edit(store, self.handle, agent, call, files)
        })
    }

    pub fn is_empty(&mut self) -> Result<bool> {
        self.instance.call(|guest, store| guest.takeback_core_suggestions().inquiry().call_is_empty(store, self.handle))
    }

    pub fn choose_files(&mut self, paths: &[String]) -> Result<Vec<String>> {
        self.instance.call(|guest, store| {
            guest.takeback_core_suggestions().inquiry().call_choose_files(store, self.handle, paths)
        })
    }

    pub fn read(&mut self, path: &str, text: &str, holds_instructions: bool) -> Result<()> {
        self.instance.call(|guest, store| {
            guest.takeback_core_suggestions().inquiry().call_read(store, self.handle, path, text, holds_instructions)
        })
    }

    pub fn suggest(&mut self) -> Result<Vec<Suggestion>> {
        with_facts(|facts| {
            let reply = self.instance.call(|guest, store| {
                guest.takeback_core_suggestions().inquiry().call_suggest(store, self.handle, facts)
            })?;
            Ok((reply.questions, reply.suggestions))
        })
    }

    /// Returns whether the agent is now owed a notice.
    pub fn ask(&mut self, caller: &Caller) -> Result<bool> {
        with_facts(|facts| {
            let reply = self.instance.try_call(|guest, store| {
                guest.takeback_core_suggestions().inquiry().call_ask(store, self.handle, caller, facts)
            })?;
            Ok((reply.questions, reply.is_queued))
        })
    }
}

/// Finds the messages of one transcript in which an agent took back a claim.
pub struct AdmissionFinder<'a> {
    instance: &'a mut Instance,
    handle: ResourceAny,
}

impl<'a> AdmissionFinder<'a> {
    pub fn open(instance: &'a mut Instance) -> Result<Self> {
        let handle = instance
            .call(|guest, store| guest.takeback_core_suggestions().admission_finder().call_constructor(store))?;
        Ok(Self { instance, handle })
    }

    pub fn push(&mut self, piece: &str) -> Result<()> {
        self.instance.call(|guest, store| {
            guest.takeback_core_suggestions().admission_finder().call_push(store, self.handle, piece)
        })
    }

    pub fn finish(self) -> Result<Vec<Admission>> {
        self.instance.try_call(|guest, store| {
            guest.takeback_core_suggestions().admission_finder().call_finish(store, self.handle)
        })
    }
}
