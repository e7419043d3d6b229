use std::fmt::{self, Write};
use std::path::PathBuf;

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};

use super::{Context, Outcome};
use crate::discovery::transcripts::{Found, Source};
use crate::discovery::{repository, transcripts};
use crate::failure::{Problem, Result};
use crate::ops::judge;
use crate::ops::judge::Judged;
use crate::render::judgment;
use crate::render::output::{count, one_line};
use crate::runtime::wit::findings::{Application, Patterns};
use crate::runtime::wit::judging::{Judgment, Origin, Verdict};
use crate::runtime::wit::retro::{Circumstances, Finding, Proposal};
use crate::runtime::{Instance, MistakeFinder};

/// Clients give the commands that they run the session's id in one of these.
const SESSION_VARIABLES: [&str; 6] = [
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_THREAD_ID",
    "COPILOT_AGENT_SESSION_ID",
    "OPENCODE_SESSION_ID",
    "CURSOR_CONVERSATION_ID",
    "ANTIGRAVITY_CONVERSATION_ID",
];

/// Find the mistakes in a session, each with one change to make; edits nothing
///
/// It also judges the applied changes on that session. The exit code is 0 whatever it finds, and 1 when a transcript
/// could not be read.
#[derive(clap::Args)]
pub struct Args {
    /// Transcripts, or folders of them [default: the current session, or else this project's newest]
    #[arg(value_name = "TRANSCRIPT")]
    transcripts: Vec<PathBuf>,
    /// Every session of this project, with the findings ranked by how many sessions have them
    #[arg(long, conflicts_with = "transcripts")]
    all: bool,
}

#[derive(Serialize)]
struct Body<'a> {
    transcripts: Vec<String>,
    findings: &'a [Finding],
    judgments: &'a [Judgment],
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let (mut found, workspace) = transcripts::find_with_workspace(&args.transcripts, &cx.environment)?;
    if args.transcripts.is_empty() && !args.all {
        keep_current(&mut found);
    }
    let Judged { changes, hearing, mut failed } = judge::run(&workspace, &found)?;
    let (mut problems, mut digs) = (hearing.problems, Vec::new());
    // Findings are not kept, so they cite a transcript as it was typed.
    let jobs = judge::origins(&found).map(|(source, origin)| (source, Origin { name: source.label(), ..origin }));
    for result in judge::read_all(&workspace, jobs.collect(), dig) {
        failed |= result.is_err();
        match result {
            Ok(dig) => digs.push(dig),
            Err(failure) if !problems.contains(&failure.problem) => problems.push(*failure.problem),
            Err(_) => {}
        }
    }
    // The threads finish in any order.
    digs.sort_unstable();
    if found.sessions.is_empty() && problems.is_empty() {
        let problem = Problem::new("no-transcripts", "no client has a session of this project on this machine");
        problems.push(problem.help("name a transcript, or a folder of them"));
    }

    let mut instance = workspace.instance()?;
    let repository = repository::survey(&workspace, &mut instance, None)?;
    let known = Circumstances { repository, changes, judgments: hearing.judgments };
    let findings = instance.conclude_retro(&digs, &known)?;
    let transcripts = found.sources().map(Source::label).collect();
    let body = Body { transcripts, findings: &findings, judgments: &known.judgments };
    cx.output.report(&body, &problems, |text| {
        match &found.sessions[..] {
            [] => writeln!(text, "{} in the repository, and no session to read", count(findings.len(), "finding"))?,
            [only] => writeln!(text, "{} in {}", count(findings.len(), "finding"), one_line(&only.sources[0].label()))?,
            all => writeln!(text, "{} in {}", count(findings.len(), "finding"), count(all.len(), "session"))?,
        }
        (1..).zip(&findings).try_for_each(|(number, finding)| write_finding(text, number, finding))?;
        write_judgments(text, &known, found.sessions.len())
    })?;
    Ok(Outcome::found_if(failed))
}

fn keep_current(found: &mut Found) {
    let ids: Vec<_> = SESSION_VARIABLES.iter().flat_map(std::env::var).filter(|id| !id.is_empty()).collect();
    let is_current = |source: &Source| ids.iter().any(|id| source.label().contains(id));
    let current = found.sessions.iter().rposition(|session| session.sources.iter().any(is_current));
    found.sessions = current.map(|at| found.sessions.remove(at)).or_else(|| found.sessions.pop()).into_iter().collect();
}

fn dig(instance: &mut Instance, (source, origin): (&Source, &Origin), progress: &dyn Fn(usize)) -> Result<String> {
    let mut finder = MistakeFinder::open(instance, origin)?;
    source.read(|chunk| {
        progress(chunk.len());
        finder.push(chunk)
    })?;
    finder.finish()
}

fn write_finding(text: &mut String, number: usize, finding: &Finding) -> fmt::Result {
    write!(text, "\n{number}. {}", finding.kind)?;
    if finding.occurrences > 1 {
        write!(text, ", {} times in {}", finding.occurrences, count(finding.sessions as usize, "session"))?;
    }
    writeln!(text, "\n  {}", one_line(&finding.summary))?;
    judgment::write_evidence(text, &finding.evidence)?;
    let Some(proposal) = &finding.proposal else { return writeln!(text, "  No change is proposed.") };
    writeln!(text, "  Proposed {}: {}", proposal.kind, one_line(&proposal.text))?;
    let mut commands = proposal.application.iter().map(Application::command);
    commands.try_for_each(|command| writeln!(text, "  Once it is applied, record it:\n    {command}"))
}

fn write_judgments(text: &mut String, known: &Circumstances, sessions: usize) -> fmt::Result {
    if sessions > 1 && !known.changes.is_empty() {
        return writeln!(text, "\nThe applied changes were judged too: see `takeback report`.");
    }
    for judgment in known.judgments.iter().filter(|judgment| judgment.verdict != Verdict::NotEncountered) {
        let change = known.changes.iter().find(|change| change.id == judgment.change);
        writeln!(text, "\n{}  {}", one_line(&judgment.change), one_line(change.map_or("", |change| &change.signal)))?;
        judgment::write(text, judgment)?;
    }
    Ok(())
}

impl Application {
    /// The POSIX command line that records it.
    pub fn command(&self) -> String {
        let mut command = format!("takeback note --applied {}", quoted(&self.observation.signal));
        for (flag, value) in [("location", &self.observation.location), ("text", &self.text)] {
            command.extend(value.iter().map(|value| format!(" --{flag} {}", quoted(value))));
        }
        format!("{command} {}", self.patterns.flags())
    }
}

impl Patterns {
    pub fn lists(&self) -> impl Iterator<Item = (&'static str, &Vec<String>)> {
        let Self { when, prevent, allow, require, since, then, waste, consult } = self;
        let flags = ["when", "prevent", "allow", "require", "since", "then", "waste", "consult"];
        let lists = flags.into_iter().zip([when, prevent, allow, require, since, then, waste, consult]);
        lists.filter(|(_, list)| !list.is_empty())
    }

    /// As `note` takes them, quoted for a POSIX shell.
    pub fn flags(&self) -> String {
        let flags = self.lists().flat_map(|(flag, list)| list.iter().map(move |it| format!("--{flag} {}", quoted(it))));
        flags.collect::<Vec<_>>().join(" ")
    }
}

/// Between single quotes a shell expands nothing, so text from a transcript stays text.
fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", one_line(word).replace('\'', r"'\''")) }
}

/// `{kind, summary, sessions, occurrences, evidence, proposal, change?, loaded?, basis?}`.
impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("kind", &self.kind)?;
        map.serialize_entry("summary", &self.summary)?;
        map.serialize_entry("sessions", &self.sessions)?;
        map.serialize_entry("occurrences", &self.occurrences)?;
        map.serialize_entry("evidence", &self.evidence)?;
        map.serialize_entry("proposal", &self.proposal)?;
        self.change.iter().try_for_each(|change| map.serialize_entry("change", change))?;
        self.loaded.iter().try_for_each(|loaded| map.serialize_entry("loaded", loaded.name()))?;
        self.basis.iter().try_for_each(|basis| map.serialize_entry("basis", basis))?;
        map.end()
    }
}

/// `{kind, text, command?}`.
impl Serialize for Proposal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("kind", &self.kind)?;
        map.serialize_entry("text", &self.text)?;
        self.application.iter().try_for_each(|application| map.serialize_entry("command", &application.command()))?;
        map.end()
    }
}
