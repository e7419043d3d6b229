use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::context::{Context, Outcome};
use super::free_text::FreeText;
use crate::failure::Result;
use crate::runtime::wit::GivenVerdict;
use crate::runtime::wit::judging::Verdict;
use crate::{ops, render};

/// The verdicts that a user may give.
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
    // Takes the 57 in `--line 41 57`. If `--line` itself took several values, it would swallow a rule's id that follows it.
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
    let verdict =
        GivenVerdict { verdict: args.verdict, lines: [args.lines, args.more_lines].concat(), because: args.because };
    let judgment = ops::verdict::run(&cx.environment, &cx.workspace()?, &args.change, &args.transcript, &verdict)?;
    render::judge::print_given(cx.output, &judgment)?;
    Ok(Outcome::Done)
}
