use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::context::{Context, Outcome};
use crate::discovery::{instructions, transcripts};
use crate::failure::{Failure, Problem, Result};
use crate::ops::adopt::Adoption;
use crate::ops::plural::count;
use crate::render::progress::ReadingBar;
use crate::render::{self, terminal};

/// Draft applied changes from the rules that a project already has, and record those that you accept
///
/// It lists each rule with its date. For one that names a command or a path it drafts patterns, and tries them on past
/// sessions. The others take judgment: give their verdicts with `takeback verdict`.
#[derive(clap::Args)]
pub struct Args {
    /// Instruction files [default: this project's]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Record these drafts, such as 1,3-5 or all [default: ask at a terminal, and otherwise record none]
    #[arg(long, value_name = "NUMBERS")]
    accept: Option<String>,
}

pub fn run(args: Args, cx: &Context) -> Result<Outcome> {
    let (workspace, progress) = (cx.workspace()?, ReadingBar::new());
    let files = instructions::named_or_project(args.files, &cx.environment, &workspace);
    let mut adoption = Adoption::read(&workspace, &files)?;
    let mut accepted = parse_numbers(args.accept.as_deref().unwrap_or_default(), adoption.draft_count())?;
    let found = transcripts::find(&[], &cx.environment, &workspace)?;
    adoption.backtest(&workspace, &found, &progress)?;

    let is_at_terminal = !cx.output.json && io::stdin().is_terminal() && io::stdout().is_terminal();
    let asks = args.accept.is_none() && is_at_terminal && adoption.has_unrecorded_draft();
    if asks {
        render::adopt::print_choices(cx.output, &adoption)?;
        accepted = ask(adoption.draft_count())?;
    }
    adoption.record(&cx.environment, &workspace, &found, &accepted, &progress)?;
    render::adopt::print(cx.output, &adoption, asks)?;
    Ok(Outcome::found_if(adoption.is_incomplete))
}

/// Asks which drafts to record, until the answer is valid.
fn ask(drafts: usize) -> Result<BTreeSet<usize>> {
    loop {
        terminal::print("Record which drafts? (such as 1,3-5 or all; Enter for none) ")?;
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).map_err(Failure::io("read", "standard input".as_ref()))?;
        match parse_numbers(&answer, drafts) {
            Ok(numbers) => return Ok(numbers),
            Err(failure) => terminal::warn(&failure.problem),
        }
    }
}

/// Parses a choice such as `1,3-5`, `all` or `none`. The drafts are numbered from 1 to `drafts`.
fn parse_numbers(answer: &str, drafts: usize) -> Result<BTreeSet<usize>> {
    let mut numbers = BTreeSet::new();
    for part in answer.split([',', ' ', '\r', '\n']) {
        match part {
            "" | "none" => {}
            "all" => numbers.extend(1..=drafts),
            _ => numbers.extend(parse_range(part, drafts)?),
        }
    }
    Ok(numbers)
}

fn parse_range(part: &str, drafts: usize) -> Result<RangeInclusive<usize>> {
    let (first, last) = part.split_once('-').unwrap_or((part, part));
    match (first.parse(), last.parse()) {
        (Ok(first), Ok(last)) if 1 <= first && first <= last && last <= drafts => Ok(first..=last),
        _ => {
            let problem =
                Problem::new("unknown-draft", format!("`{part}` names none of the {}", count(drafts, "draft")));
            Err(Failure::input(problem.help("give the numbers that `takeback adopt` shows, as in 1,3-5, or all")))
        }
    }
}
