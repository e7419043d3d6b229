use std::fmt::Write;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

use super::free_text::FreeText;
use super::{Context, Outcome};
use crate::discovery::transcripts;
use crate::discovery::transcripts::{Found, Source};
use crate::failure::{Failure, Problem, Result};
use crate::ops::judge;
use crate::render::judgment;
use crate::render::output::one_line;
use crate::runtime::wit::judging::{Ruling, Verdict};
use crate::runtime::workspace::Workspace;

const GIVEN: [Verdict; 4] = [Verdict::Recurring, Verdict::AddedWork, Verdict::Effective, Verdict::Excused];

/// Give a verdict that patterns cannot reach, or excuse a session
///
/// It stands in place of the computed verdict, and is shown as given. A later one replaces it.
#[derive(clap::Args)]
pub struct Args {
    /// The applied change's id, or a prefix of it
    change: String,
    /// `excused` takes the session out of the counts
    #[arg(value_parser = verdicts())]
    verdict: Verdict,
    /// The session's transcript, or its id as `takeback judge` shows it
    #[arg(long, value_name = "FILE")]
    transcript: PathBuf,
    /// A line that shows it, as `takeback events` numbers them; repeat it, or write 41,57. Only `excused` needs none
    #[arg(long = "line", value_name = "N", value_delimiter = ',')]
    lines: Vec<u32>,
    /// The 57 of `--line 41 57`. Were it the flag's own, the flag would also take a change's id that follows it
    #[arg(hide = true, requires = "lines", value_name = "N")]
    more_lines: Vec<u32>,
    /// Why
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = FreeText)]
    because: String,
}

fn verdicts() -> impl TypedValueParser<Value = Verdict> {
    let named = |name: String| GIVEN.into_iter().find(|verdict| verdict.name() == name).ok_or("no such verdict");
    PossibleValuesParser::new(GIVEN.map(Verdict::name)).try_map(named)
}

pub fn run(args: Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let mut instance = workspace.instance()?;
    let change = instance.find_rule(&workspace.project, &args.change)?;
    let found = find(&args.transcript, cx, &workspace)?;
    let Some((source, origin)) = judge::origins(&found).next().filter(|_| found.sessions.len() == 1) else {
        let problem = Problem::new("not-one-session", "this is not one session's transcript");
        return Err(Failure::input(
            problem.help("name one as `takeback events` does").in_file(args.transcript.display()),
        ));
    };

    let lines = [args.lines, args.more_lines].concat();
    let docket = judge::docket(&workspace, vec![change])?;
    let digest = judge::scan(&mut instance, &docket, (source, &origin), &lines, |_| ())?;
    let ruling = Ruling { verdict: args.verdict, lines, because: args.because };
    let mut given = instance.give_verdict(&docket, &digest, &ruling)?;
    judge::Typed::of(&found).cite(&mut given.evidence);

    cx.output.report(&json!({ "judgments": [given] }), &[], |text| {
        writeln!(text, "Recorded for {}", one_line(&given.change))?;
        judgment::write(text, &given)
    })?;
    Ok(Outcome::Done)
}

/// The transcripts at `name` or, where there is no such path, this project's sessions with that id.
fn find(name: &Path, cx: &Context, workspace: &Workspace) -> Result<Found> {
    transcripts::find(&[name.to_owned()], &cx.environment, workspace).or_else(|failure| {
        let mut found = transcripts::find(&[], &cx.environment, workspace)?;
        found.sessions.retain(|session| session.sources.first().is_some_and(|own| is_named_for(own, name)));
        let help =
            "give a transcript's path as `takeback events` shows it, or the whole id of a session of this project";
        if found.sessions.is_empty() { Err(Failure::input(failure.problem.help(help))) } else { Ok(found) }
    })
}

/// Clients put a session's id at the end of its file's name, or name its folder so.
fn is_named_for(source: &Source, id: &Path) -> bool {
    let (label, id) = (source.label(), id.to_string_lossy());
    let mut names = label.trim_end_matches(".jsonl").rsplit(['/', '\\', '#']);
    names.next().is_some_and(|file| file == id || file.ends_with(&format!("-{id}"))) || names.any(|folder| folder == id)
}
