//! The component's checkup. Its contract is in `wit/checkup.wit`.

use wasmtime::component::ResourceAny;

use super::checkouts::with_facts;
use super::instance::Instance;
use super::judge::Judge;
use super::wit::checkup::{Conclusion, Plan, Request, StaleCopy};
use super::wit::judging::Origin;
use super::wit::suggestions::Suggestion;
use crate::failure::Result;

impl Instance {
    pub fn prepare_checkup(&mut self, request: &Request) -> Result<Plan> {
        let plan = with_facts(|facts| {
            let reply = self.call(|guest, store| guest.takeback_core_checkup().call_prepare(store, request, facts))?;
            Ok((reply.questions, reply.plan))
        })?;
        Ok(plan.expect("a reply without questions has a plan"))
    }
}

/// The judge must have been opened with the plan's rules.
impl Judge {
    pub fn begin_examination(&mut self, plan: &Plan, origin: &Origin) -> Result<Examination<'_>> {
        let handle = self.instance.try_call(|guest, store| {
            guest.takeback_core_checkup().examination().call_open(store, self.handle, plan, origin)
        })?;
        Ok(Examination { instance: &mut self.instance, handle })
    }

    pub fn conclude_checkup(
        &mut self,
        request: &Request,
        plan: &Plan,
        examined: &[String],
        copies: &[StaleCopy],
        suggestions: &[Suggestion],
    ) -> Result<Conclusion> {
        self.instance.try_call(|guest, store| {
            guest.takeback_core_checkup().call_conclude(
                store,
                self.handle,
                request,
                plan,
                examined,
                copies,
                suggestions,
            )
        })
    }
}

/// Reads one transcript for a checkup.
pub struct Examination<'a> {
    instance: &'a mut Instance,
    handle: ResourceAny,
}

impl Examination<'_> {
    pub fn push(&mut self, piece: &str) -> Result<()> {
        self.instance
            .call(|guest, store| guest.takeback_core_checkup().examination().call_push(store, self.handle, piece))
    }

    /// Returns the result in the component's own format, to be given to [`Judge::conclude_checkup`].
    pub fn finish(self) -> Result<String> {
        self.instance
            .try_call(|guest, store| guest.takeback_core_checkup().examination().call_finish(store, self.handle))
    }
}
