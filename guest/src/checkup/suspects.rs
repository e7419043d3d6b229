//! The faults that the files and their history show, and the search for their traces in a transcript.

use serde::{Deserialize, Serialize};

use super::cut_off::Move;
use super::references::{self, Missing};
use super::trace::{Failure, Trace};
use crate::activity::event::{Action, Event};
use crate::base::problem::{Problem, Result};
use crate::base::wit::checkup::Plan;

#[derive(Default, Serialize, Deserialize)]
pub struct Suspects {
    pub missing: Vec<Missing>,
    pub moves: Vec<Move>,
}

impl Suspects {
    pub fn of(plan: &Plan) -> Result<Self> {
        let damaged = |_| Problem::new("bad-plan", "the plan is damaged").help("prepare the checkup again").invalid();
        serde_json::from_str(&plan.data).map_err(damaged)
    }

    pub fn encode(&self) -> String {
        serde_json::to_string(self).expect("all keys are strings")
    }

    /// Adds to `trace` what `event` shows about the suspects.
    pub fn follow(&self, event: &Event, trace: &mut Trace) {
        if let Action::Instructions(instructions) = &event.action {
            let texts = instructions.files.iter().filter_map(|file| file.text.as_ref());
            trace.instruction_bytes = trace.instruction_bytes.max(texts.map(String::len).sum());
        }
        for (index, missing) in self.missing.iter().enumerate() {
            if let Some((line, text)) = references::failure_on(missing, event) {
                let key = event.id.as_ref().zip(event.time).map(|(id, time)| format!("{id} {time}"));
                trace.failures.insert(index, Failure { line, text, time: event.time, key });
            } else if references::is_use_of(missing, event) {
                trace.used.insert(index);
            }
        }
        for (index, moved) in self.moves.iter().enumerate() {
            if moved.is_read_in(event) {
                trace.opened.insert(index);
            }
        }
    }
}
