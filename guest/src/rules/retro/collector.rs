//! Collects the mistakes of one transcript from its events.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::command_line::CommandLine;
use super::experiment::Experiments;
use super::history::AgentHistory;
use super::mistakes::Mistakes;
use super::rejection::Rejections;
use crate::activity::event::{Action, Event, Outcome};
use crate::base::wit::judging::Origin;

/// Events are ignored once a transcript has given this many occurrences, to bound memory.
const OCCURRENCE_LIMIT: usize = 5_000;

/// Takes the events of one transcript in order, and keeps none of them. The events must include the outputs of commands,
/// because a pipe often hides that a command failed. The outputs of other tools are not used.
pub struct MistakeCollector {
    mistakes: Mistakes,
    agents: BTreeMap<Option<Rc<str>>, AgentHistory>,
    experiments: Experiments,
    rejections: Rejections,
}

impl MistakeCollector {
    pub fn new(origin: &Origin) -> Self {
        let session = origin.session.as_ref().unwrap_or(&origin.name).clone();
        Self {
            mistakes: Mistakes { file: origin.name.clone(), session, occurrences: Vec::new() },
            agents: BTreeMap::new(),
            experiments: Experiments::default(),
            rejections: Rejections::default(),
        }
    }

    pub fn add(&mut self, event: &Event) {
        let found = &mut self.mistakes.occurrences;
        if found.len() >= OCCURRENCE_LIMIT {
            return;
        }
        self.rejections.add(event, found);
        match &event.action {
            // All agents of a session share one working tree, so an edit by one affects them all.
            Action::Edit { result, .. } if !matches!(result.outcome, Outcome::Failed | Outcome::NotRun) => {
                for history in self.agents.values_mut() {
                    history.edit();
                }
            }
            Action::Run { command, dialect, result } if result.stop.is_none() => {
                let line = CommandLine::new(event, command, *dialect, result);
                self.experiments.note_builds(&line.attempts);
                self.agents.entry(event.agent.clone()).or_default().run(&line, &self.experiments, found);
            }
            Action::User(text) | Action::Say(text) => self.experiments.note_message(text),
            _ => {}
        }
    }

    pub fn finish(mut self) -> Mistakes {
        self.rejections.finish(&mut self.mistakes.occurrences);
        self.mistakes.occurrences.extend(self.agents.into_values().flat_map(AgentHistory::into_unresolved));
        self.mistakes
    }
}
