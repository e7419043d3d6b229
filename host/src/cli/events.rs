use std::fmt::{self, Write};
use std::path::PathBuf;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Context, Outcome};
use crate::discovery::transcripts;
use crate::discovery::transcripts::Source;
use crate::failure::{Kind, Problem, Result};
use crate::render::output::{one_line, timestamp};
use crate::runtime::wit::transcripts::{Batch, CallOutcome, Event, EventKind};
use crate::runtime::{EventReader, Instance};

/// How many characters of a message the terminal is shown. Commands and paths are shown whole.
const MESSAGE_WIDTH: usize = 120;

/// Show what the judge sees in transcripts: commands, reads, edits, other tools and messages
#[derive(clap::Args)]
pub struct Args {
    /// Files, folders or an opencode.db [default: this project's sessions, from every client]
    #[arg(value_name = "TRANSCRIPT")]
    transcripts: Vec<PathBuf>,
    /// Only the events that match, as in 'run:git push'; repeat it for any of several
    #[arg(long = "match", value_name = "PATTERN")]
    patterns: Vec<String>,
}

#[derive(serde::Serialize)]
struct Body<'a> {
    events: Vec<Cited<'a>>,
}

struct Cited<'a> {
    file: &'a str,
    event: &'a Event,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let mut instance = workspace.instance()?;
    // A bad pattern is refused even when there is nothing to read.
    EventReader::open(&mut instance, &args.patterns)?;
    let found = transcripts::find(&args.transcripts, &cx.environment, &workspace)?;

    let (mut listed, mut problems) = (Vec::new(), found.problems.clone());
    let mut unread = problems.len();
    for source in found.sources() {
        let file = source.label();
        match read(&mut instance, source, &args.patterns) {
            Ok(batch) => {
                problems.extend(batch.problems.into_iter().map(|problem| problem.in_file(&file)));
                listed.push((file, batch.events));
            }
            Err(failure) => {
                if failure.kind == Kind::Failed {
                    instance = workspace.instance()?;
                }
                problems.push(failure.problem.in_file(file));
                unread += 1;
            }
        }
    }
    if listed.is_empty() && unread == 0 {
        let problem = Problem::new("no-transcripts", "no client has a session of this project on this machine");
        problems.push(problem.help("name a transcript, or a folder of them"));
    }

    let events = listed.iter().flat_map(|(file, events)| events.iter().map(move |event| Cited { file, event }));
    cx.output.report(&Body { events: events.collect() }, &problems, |text| {
        listed
            .iter()
            .filter(|(_, events)| !events.is_empty())
            .try_for_each(|(file, events)| write_file(text, file, events))
    })?;
    Ok(Outcome::found_if(unread > 0))
}

fn read(instance: &mut Instance, source: &Source, patterns: &[String]) -> Result<Batch> {
    let mut all = Batch { events: Vec::new(), problems: Vec::new() };
    let mut keep = |batch: Batch| {
        all.events.extend(batch.events);
        all.problems.extend(batch.problems);
    };
    let mut reader = EventReader::open(instance, patterns)?;
    source.read(|chunk| reader.push(chunk).map(&mut keep))?;
    keep(reader.finish()?);
    Ok(all)
}

fn write_file(text: &mut String, file: &str, events: &[Event]) -> fmt::Result {
    writeln!(text, "{}{}", if text.is_empty() { "" } else { "\n" }, one_line(file))?;
    for event in events {
        let status = match (event.outcome, event.exit_code) {
            (Some(CallOutcome::Failed), Some(code)) => format!("exit {code}"),
            (outcome, _) => outcome.map(outcome_name).unwrap_or_default().to_owned(),
        };
        let end = event.text.char_indices().nth(MESSAGE_WIDTH).filter(|_| event.outcome.is_none()).map(|(end, _)| end);
        let (shown, more) = end.map_or((&*event.text, ""), |end| (&event.text[..end], "…"));
        writeln!(text, "{:>6}  {:<4}  {status:<8}  {}{more}", event.line, names(event.kind).0, one_line(shown))?;
    }
    Ok(())
}

/// The kind's own name, and the key for its text.
fn names(kind: EventKind) -> (&'static str, &'static str) {
    match kind {
        EventKind::Run => ("run", "command"),
        EventKind::Read => ("read", "path"),
        EventKind::Edit => ("edit", "path"),
        EventKind::Tool => ("tool", "name"),
        EventKind::Say => ("say", "text"),
        EventKind::User => ("user", "text"),
    }
}

fn outcome_name(outcome: CallOutcome) -> &'static str {
    match outcome {
        CallOutcome::Ok => "ok",
        CallOutcome::Failed => "failed",
        CallOutcome::NotRun => "not-run",
        CallOutcome::Unknown => "unknown",
    }
}

/// `{kind, file, line, command | path | name | text, outcome?, exit_code?, time?, agent?, folder?}`.
impl Serialize for Cited<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (event, (kind, key)) = (self.event, names(self.event.kind));
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("kind", kind)?;
        map.serialize_entry("file", self.file)?;
        map.serialize_entry("line", &event.line)?;
        map.serialize_entry(key, &event.text)?;
        event.outcome.iter().try_for_each(|&outcome| map.serialize_entry("outcome", outcome_name(outcome)))?;
        event.exit_code.iter().try_for_each(|code| map.serialize_entry("exit_code", code))?;
        event.time.iter().try_for_each(|&time| map.serialize_entry("time", &timestamp(time).to_string()))?;
        event.agent.iter().try_for_each(|agent| map.serialize_entry("agent", agent))?;
        event.folder.iter().try_for_each(|folder| map.serialize_entry("folder", folder))?;
        map.end()
    }
}
