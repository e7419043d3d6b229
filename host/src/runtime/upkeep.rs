//! The functions of `wit/upkeep.wit`, as methods of [`Instance`].

use super::checkouts::with_facts;
use super::instance::Instance;
use super::wit::types::Project;
use super::wit::upkeep::Layout;
use crate::failure::Result;

impl Instance {
    pub fn layout(&mut self) -> Result<Layout> {
        self.try_call(|guest, store| guest.takeback_core_upkeep().call_get_layout(store))
    }

    pub fn set_layout(&mut self, layout: Layout) -> Result<u32> {
        self.try_call(|guest, store| guest.takeback_core_upkeep().call_set_layout(store, layout))
    }

    pub fn find_stranded(&mut self, project: &Project) -> Result<Vec<String>> {
        with_facts(|facts| {
            let reply =
                self.call(|guest, store| guest.takeback_core_upkeep().call_find_stranded(store, project, facts))?;
            Ok((reply.questions, reply.ids))
        })
    }

    pub fn restore_stranded(&mut self, project: &Project) -> Result<Vec<String>> {
        with_facts(|facts| {
            let reply = self
                .try_call(|guest, store| guest.takeback_core_upkeep().call_restore_stranded(store, project, facts))?;
            Ok((reply.questions, reply.ids))
        })
    }
}
