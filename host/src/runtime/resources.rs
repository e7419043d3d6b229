//! The component's resources, as Rust values. Each takes a long text in pieces, so that no file is held whole.

use wasmtime::component::ResourceAny;

use super::instance::Instance;
use super::wit::judging::Origin;
use super::wit::scan::Matches;
use super::wit::sessions::Presence;
use super::wit::transcripts::Batch;
use super::wit::types::Project;
use super::wit::uptake::Review;
use crate::failure::{Problem, Result};

/// Lists the events of one transcript.
pub struct EventReader<'a> {
    instance: &'a mut Instance,
    handle: ResourceAny,
}

impl<'a> EventReader<'a> {
    /// The reader returns the events that match any of `patterns`, or every event if there is no pattern.
    pub fn open(instance: &'a mut Instance, patterns: &[String]) -> Result<Self> {
        let handle =
            instance.try_call(|guest, store| guest.takeback_core_transcripts().reader().call_open(store, patterns))?;
        Ok(Self { instance, handle })
    }

    pub fn push(&mut self, piece: &str) -> Result<Batch> {
        self.instance
            .call(|guest, store| guest.takeback_core_transcripts().reader().call_push(store, self.handle, piece))
    }

    pub fn finish(self) -> Result<Batch> {
        self.instance
            .try_call(|guest, store| guest.takeback_core_transcripts().reader().call_finish(store, self.handle))
    }
}

/// Finds the mistakes in one transcript.
pub struct MistakeFinder<'a> {
    instance: &'a mut Instance,
    handle: ResourceAny,
}

impl<'a> MistakeFinder<'a> {
    pub fn open(instance: &'a mut Instance, origin: &Origin) -> Result<Self> {
        let handle = instance.call(|guest, store| guest.takeback_core_retro().dig().call_constructor(store, origin))?;
        Ok(Self { instance, handle })
    }

    pub fn push(&mut self, piece: &str) -> Result<()> {
        self.instance.call(|guest, store| guest.takeback_core_retro().dig().call_push(store, self.handle, piece))
    }

    /// Returns the mistakes in the component's own format, to be given to [`Instance::conclude_retro`].
    pub fn finish(self) -> Result<String> {
        self.instance.try_call(|guest, store| guest.takeback_core_retro().dig().call_finish(store, self.handle))
    }
}

/// Finds what became of the notices in one agent's transcript.
pub struct TranscriptReviewer<'a> {
    instance: &'a mut Instance,
    handle: ResourceAny,
}

impl<'a> TranscriptReviewer<'a> {
    pub fn open(instance: &'a mut Instance, agent: &Presence) -> Result<Self> {
        let handle =
            instance.call(|guest, store| guest.takeback_core_uptake().reviewer().call_constructor(store, agent))?;
        Ok(Self { instance, handle })
    }

    pub fn push(&mut self, piece: &str) -> Result<()> {
        self.instance.call(|guest, store| guest.takeback_core_uptake().reviewer().call_push(store, self.handle, piece))
    }

    pub fn finish(self) -> Result<Review> {
        self.instance.try_call(|guest, store| guest.takeback_core_uptake().reviewer().call_finish(store, self.handle))
    }
}

/// Finds copies of withdrawn claims, in one text after another.
pub struct ClaimScanner {
    instance: Instance,
    handle: ResourceAny,
}

impl ClaimScanner {
    /// The scanner looks for the withdrawals with these `ids`, or for all in force if there is no id.
    pub fn open(mut instance: Instance, project: &Project, ids: &[String]) -> Result<Self> {
        let handle =
            instance.call(|guest, store| guest.takeback_core_scan().scanner().call_constructor(store, project, ids))?;
        Ok(Self { instance, handle })
    }

    /// How many withdrawals the scanner looks for.
    pub fn claim_count(&mut self) -> Result<u32> {
        self.instance.call(|guest, store| guest.takeback_core_scan().scanner().call_size(store, self.handle))
    }

    /// The problems that were met while the ledger was read.
    pub fn problems(&mut self) -> Result<Vec<Problem>> {
        self.instance.call(|guest, store| guest.takeback_core_scan().scanner().call_problems(store, self.handle))
    }

    pub fn push(&mut self, piece: &str) -> Result<()> {
        self.instance.call(|guest, store| guest.takeback_core_scan().scanner().call_feed(store, self.handle, piece))
    }

    /// Returns the copies in the text that was pushed. The next push starts a new text.
    pub fn finish_text(&mut self) -> Result<Matches> {
        let copies = self
            .instance
            .call(|guest, store| guest.takeback_core_scan().scanner().call_find(store, self.handle, ""))?;
        Ok(Matches { copies, near: Vec::new() })
    }

    pub fn push_with_near(&mut self, piece: &str) -> Result<()> {
        self.instance
            .call(|guest, store| guest.takeback_core_scan().scanner().call_feed_with_near(store, self.handle, piece))
    }

    /// Returns the copies and the near copies in the text that was given to [`Self::push_with_near`].
    pub fn finish_text_with_near(&mut self) -> Result<Matches> {
        self.instance
            .call(|guest, store| guest.takeback_core_scan().scanner().call_find_with_near(store, self.handle, ""))
    }
}
