//! Reads a transcript once, and gives its events to all that need them.

use serde::{Deserialize, Serialize};

use super::suspects::Suspects;
use super::trace::Trace;
use crate::activity::event::{Event, Header};
use crate::activity::transcript::{Options, Reader};
use crate::base::problem::{Problem, Result};
use crate::base::wit::checkup::Plan;
use crate::base::wit::judging::Origin;
use crate::rules::judge::{EncodedDigest, EventCollector, JudgeRequest};
use crate::rules::retro::{MistakeCollector, Mistakes};

pub struct Examiner {
    reader: Reader,
    listeners: Listeners,
}

struct Listeners {
    judge: EventCollector,
    retro: MistakeCollector,
    suspects: Suspects,
    trace: Trace,
}

/// The result of one examination. The embedder holds it as JSON until it calls `conclude`.
#[derive(Serialize, Deserialize)]
struct Examined {
    digest: String,
    mistakes: Mistakes,
    trace: Trace,
}

impl Examiner {
    pub fn new(judging: &JudgeRequest, plan: &Plan, origin: Origin) -> Result<Self> {
        let trace = Trace {
            file: origin.name.clone(),
            session: origin.session.clone().unwrap_or_else(|| origin.name.clone()),
            began: origin.created.unwrap_or(origin.modified).min(origin.modified),
            ..Trace::default()
        };
        let listeners = Listeners {
            judge: EventCollector::new(judging, origin.clone(), Vec::new()),
            retro: MistakeCollector::new(&origin),
            suspects: Suspects::of(plan)?,
            trace,
        };
        Ok(Self { reader: Reader::new(Options { outputs: true }), listeners })
    }

    /// Takes the next piece of the transcript, which may be cut anywhere.
    pub fn push(&mut self, chunk: &str) {
        let mut events = Vec::new();
        self.reader.push(chunk, &mut |event| events.push(event));
        self.listeners.take(self.reader.header(), events);
    }

    /// Fails when the text is in no known transcript format.
    pub fn finish(self) -> Result<String> {
        let Self { reader, mut listeners } = self;
        let mut events = Vec::new();
        let header = reader.finish(&mut |event| events.push(event));
        let header = header.map_err(|problem| problem.in_file(&listeners.trace.file).invalid())?;
        listeners.take(&header, events);

        let Listeners { judge, retro, trace, .. } = listeners;
        let trace = Trace { client: header.format.to_owned(), began: header.began.unwrap_or(trace.began), ..trace };
        let examined = Examined { digest: judge.finish_transcript(header).data, mistakes: retro.finish(), trace };
        Ok(serde_json::to_string(&examined).expect("all keys are strings or numbers"))
    }
}

impl Listeners {
    fn take(&mut self, header: &Header, events: Vec<Event>) {
        for event in &events {
            self.retro.add(event);
            self.suspects.follow(event, &mut self.trace);
        }
        self.judge.add_events(header, events.into_iter());
    }
}

/// The results of all examinations, sorted by who needs them.
#[derive(Default)]
pub struct Results {
    pub digests: Vec<EncodedDigest>,
    pub mistakes: Vec<Mistakes>,
    pub traces: Vec<Trace>,
}

impl Results {
    /// The transcripts are put in the order in which they began, whichever was read first.
    pub fn decode(examined: Vec<String>) -> Result<Self> {
        let all: Result<Vec<Examined>, _> = examined.into_iter().map(|json| serde_json::from_str(&json)).collect();
        let mut all = all.map_err(|_| {
            Problem::new("bad-examination", "an examination's result is damaged")
                .help("read the transcript again")
                .invalid()
        })?;
        all.sort_by(|a, b| (a.trace.began, &a.trace.file).cmp(&(b.trace.began, &b.trace.file)));
        let mut results = Self::default();
        for Examined { digest, mistakes, trace } in all {
            results.digests.push(EncodedDigest { data: digest, fresh: true });
            results.mistakes.push(mistakes);
            results.traces.push(trace);
        }
        Ok(results)
    }
}
