//! Reduces a stream of events to the moments that matter.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::digest::{self, Ending, Kind, Moment, Reduced};
use super::instructions::Contexts;
use super::rules::{self, Rules};
use crate::activity::event::{Action, Event, Header};
use crate::activity::shell::{Script, UNKNOWN_TEXT};
use crate::activity::transcript::{Options, Reader};
use crate::base::problem::Result;
use crate::base::time::Timestamp;
use crate::base::wit::judging::{Digest, Docket, Origin};
use crate::base::{secrets, text};
use crate::rules::pattern::{Hit, Matcher, Places, WHOLE_EVENT};

/// How much of an event is quoted, in bytes; and how much once a file has [`MANY_MOMENTS`].
const EXCERPT: usize = 240;
const BRIEF_EXCERPT: usize = 40;
const MANY_MOMENTS: usize = 5_000;
/// Reading and matching take turns over this many bytes, since each drives the other's code from the processor's caches.
const BATCH: usize = 2 << 20;
/// Bounds the memory. What comes later in the file is a gap.
const MOMENT_LIMIT: usize = 250_000;

/// Reads one transcript.
pub struct Scan {
    reader: Reader,
    reducer: Reducer,
    /// They wait for the header that tells their session's folder, and for a batch to fill.
    events: Vec<Event>,
    /// The bytes that were read for them.
    batch: usize,
    ends_in_line_break: bool,
}

impl Scan {
    pub fn new(docket: &Docket, origin: Origin, cited: Vec<u32>) -> Self {
        let reducer = Reducer::new(docket, origin, cited);
        let reader = Reader::new(Options { outputs: reducer.matcher.needs_outputs() });
        Self { reader, reducer, events: Vec::new(), batch: 0, ends_in_line_break: true }
    }

    pub fn push(&mut self, chunk: &str) {
        if !self.reducer.cited.is_empty() && !chunk.is_empty() {
            self.reducer.file.lines += memchr::memchr_iter(b'\n', chunk.as_bytes()).count() as u32;
            self.ends_in_line_break = chunk.ends_with('\n');
        }
        self.reader.push(chunk, &mut |event| self.events.push(event));
        self.batch += chunk.len();
        if self.batch >= BATCH {
            self.batch = 0;
            self.reducer.take(self.reader.header(), self.events.drain(..));
        }
    }

    pub fn finish(mut self) -> Result<Digest> {
        let header = self.reader.finish(&mut |event| self.events.push(event));
        let header = header.map_err(|problem| problem.in_file(&self.reducer.origin.name).invalid())?;
        self.reducer.take(&header, self.events.drain(..));
        self.reducer.file.lines += u32::from(!self.ends_in_line_break);
        let ending = if header.ended { Ending::Resting } else { Ending::Open };
        Ok(self.reducer.finish(header, ending))
    }
}

pub struct Reducer {
    label: String,
    origin: Origin,
    cited: Vec<u32>,
    matcher: Matcher,
    contexts: Contexts,
    file: Reduced,
    time: Option<Timestamp>,
    /// The subagents that had events.
    agents: BTreeSet<Rc<str>>,
    /// The last event was a prompt to this agent.
    prompted: Option<Option<Rc<str>>>,
}

impl Reducer {
    pub fn new(docket: &Docket, origin: Origin, cited: Vec<u32>) -> Self {
        let places = Places::new(docket.worktrees.iter().chain([&docket.project.root]));
        Self {
            label: digest::label(rules::fingerprint(docket), &origin),
            origin,
            cited,
            matcher: Matcher::new(Rules::of(docket).patterns, places),
            contexts: Contexts::new(rules::current(docket)),
            file: Reduced::default(),
            time: None,
            agents: BTreeSet::new(),
            prompted: None,
        }
    }

    pub fn take(&mut self, header: &Header, events: impl Iterator<Item = Event>) {
        for event in events {
            self.matcher.places.begin_in(header.cwd.as_deref());
            self.event(&event);
        }
    }

    pub fn finish(self, header: Header, ending: Ending) -> Digest {
        let Origin { name, session, created, modified, .. } = self.origin;
        let file = Reduced {
            session: header.session.or(session).unwrap_or_else(|| name.clone()),
            name,
            last_context: self.contexts.of(&header.agent),
            agent: header.agent.as_deref().map(str::to_owned),
            created,
            began: header.began.unwrap_or(created.map_or(modified, |created| created.min(modified))),
            last_active: header.last_active.unwrap_or(modified),
            ending,
            continues: header.continues,
            spawned: header.spawned.into_iter().filter(|agent| !self.agents.contains(&**agent)).collect(),
            contexts: self.contexts.answers,
            ..self.file
        };
        file.encode(self.label)
    }

    fn event(&mut self, event: &Event) {
        self.time = event.time.or(self.time);
        self.agents.extend(event.agent.clone());
        let prompted = self.prompted.take();
        let kind = match &event.action {
            Action::Instructions(instructions) => {
                self.contexts.record(&event.agent, instructions);
                // Clients record the instructions after the prompt that they were sent with.
                if prompted.as_ref() == Some(&event.agent)
                    && let Some(prompt) = self.file.moments.last_mut()
                {
                    prompt.context = self.contexts.of(&event.agent);
                    self.prompted = prompted;
                }
                return;
            }
            Action::Gap(_) => Kind::Gap,
            Action::User(_) => Kind::Prompt,
            _ => Kind::Act,
        };
        self.file.dated |= kind == Kind::Act && event.time.is_some();
        let (hits, script) = self.matcher.hits(event);
        for line in [Some(event.line), event.action.result().and_then(|result| result.line)] {
            if let Some(line) = line.filter(|line| self.cited.contains(line)) {
                self.file.cited.push(Moment { line, ..self.moment(kind, event, Vec::new(), &script) });
            }
        }
        if (kind != Kind::Act || !hits.is_empty()) && self.file.moments.len() <= MOMENT_LIMIT {
            let mut moment = self.moment(kind, event, hits, &script);
            if self.file.moments.len() == MOMENT_LIMIT {
                let text = format!("more than {MOMENT_LIMIT} events match, and the rest were left out");
                moment = Moment { kind: Kind::Gap, text: text.into(), hits: Box::default(), ..moment };
            }
            self.file.moments.push(moment);
            self.prompted = (kind == Kind::Prompt).then(|| event.agent.clone());
        }
    }

    fn moment(&self, kind: Kind, event: &Event, hits: Vec<Hit>, script: &Script) -> Moment {
        let length = if self.file.moments.len() < MANY_MOMENTS { EXCERPT } else { BRIEF_EXCERPT };
        let quote = |hit: &Hit| {
            let result = event.action.result().filter(|_| hit.step == WHOLE_EVENT)?;
            let text = self.matcher.quote(hit.pattern, result.output.as_deref()?)?;
            Some((hit.pattern, result.line.unwrap_or(event.line), excerpt(text, length)))
        };
        Moment {
            kind,
            line: event.line,
            time: self.time,
            ended: event.action.result().and_then(|result| result.ended).map(Box::new),
            id: event.id.as_deref().map(|id| text::hash([id])),
            context: self.contexts.of(&event.agent),
            text: describe(&event.action, &hits, script, length).into(),
            quotes: hits.iter().filter_map(quote).collect(),
            hits: hits.into(),
        }
    }
}

fn describe(action: &Action, hits: &[Hit], script: &Script, length: usize) -> String {
    match action {
        Action::Run { command, .. } if command.len() > length && hits.iter().any(|hit| hit.step != WHOLE_EVENT) => {
            matched_commands(hits, script, length)
        }
        Action::Read { path, .. } => format!("read {}", excerpt(path, length)),
        Action::Edit { path, .. } => format!("edit {}", excerpt(path, length)),
        Action::Run { command: text, .. }
        | Action::Tool { name: text, .. }
        | Action::Say(text)
        | Action::User(text)
        | Action::Gap(text) => excerpt(text, length),
        Action::Instructions(_) => String::new(),
    }
}

/// Stands for a command line that is too long to quote: the start of each simple command that matched.
fn matched_commands(hits: &[Hit], script: &Script, length: usize) -> String {
    const COMMANDS: usize = 12;
    let steps =
        hits.chunk_by(|a, b| a.step == b.step).filter_map(|hits| script.commands.get(usize::from(hits[0].step)));
    let share = (2 * length / steps.clone().count().max(1)).clamp(length / 3, length);
    let commands = steps.take(COMMANDS).map(|simple| {
        let words = simple.calls.first().map(|call| call.words().join(" ").replace(UNKNOWN_TEXT, "…"));
        let written = simple
            .writes
            .iter()
            .map(|write| &write.path)
            .filter(|path| words.as_ref().is_none_or(|words| !words.contains(*path)));
        let parts: Vec<_> = words.iter().cloned().chain(written.take(1).map(|path| format!("> {path}"))).collect();
        excerpt(&parts.join(" "), share)
    });
    commands.collect::<Vec<_>>().join(" … ")
}

/// Masks before it cuts, since the start of a credential does not look like one.
fn excerpt(text: &str, length: usize) -> String {
    text::shorten(&secrets::mask(&text::shorten(text.trim(), length + 256)), length).into_owned()
}
