use std::fmt::Write;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

use super::output::one_line;
use super::{Context, Outcome, judgment};
use crate::failure::{Failure, Problem, Result};
use crate::wit::judging::{Ruling, Verdict};
use crate::{judging, transcripts};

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
    /// The session's transcript
    #[arg(long, value_name = "FILE")]
    transcript: PathBuf,
    /// The lines that show it, as `takeback events` numbers them; only `excused` needs none
    #[arg(long = "line", value_name = "N", num_args = 1.., value_delimiter = ',')]
    lines: Vec<u32>,
    /// Why
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    because: String,
}

fn verdicts() -> impl TypedValueParser<Value = Verdict> {
    let named = |name: String| GIVEN.into_iter().find(|verdict| verdict.name() == name).ok_or("no such verdict");
    PossibleValuesParser::new(GIVEN.map(Verdict::name)).try_map(named)
}

pub fn run(args: Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let mut instance = workspace.instance()?;
    let change = instance.call(|guest, store| {
        guest.takeback_core_judging().call_find_change(store, &workspace.project, &args.change)
    })??;
    let found = transcripts::find(std::slice::from_ref(&args.transcript), &cx.environment, &workspace)?;
    let Some((source, origin)) = judging::origins(&found).next().filter(|_| found.sessions.len() == 1) else {
        let problem = Problem::new("not-one-session", "this is not one session's transcript");
        return Err(Failure::input(
            problem.help("name one as `takeback events` does").in_file(args.transcript.display()),
        ));
    };

    let docket = judging::docket(&workspace, vec![change]);
    let digest = judging::scan(&mut instance, &docket, (source, &origin), &args.lines, |_| ())?;
    let ruling = Ruling { verdict: args.verdict, lines: args.lines, because: args.because };
    let mut given =
        instance.call(|guest, store| guest.takeback_core_judging().call_give(store, &docket, &digest, &ruling))??;
    judging::Typed::of(&found).cite(&mut given.evidence);

    cx.output.report(&json!({ "judgments": [given] }), &[], |text| {
        writeln!(text, "Recorded for {}", one_line(&given.change))?;
        judgment::write(text, &given)
    })?;
    Ok(Outcome::Done)
}
