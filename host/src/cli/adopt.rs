use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use takeback_adapters::Surface;

use super::context::{Context, Outcome};
use crate::discovery::{instructions, transcripts};
use crate::failure::{Failure, Problem, Result};
use crate::ops::adopt::Adoption;
use crate::ops::drafting;
use crate::ops::plural::count;
use crate::render::adopt::{Drafter, View};
use crate::render::progress::ReadingBar;
use crate::render::{self, terminal};

/// Draft patterns for the rules that a project already has, and record those that you accept
///
/// Each draft is tried on past sessions. Without a model, only a few forms of rule get one. A model can draft most of the
/// others: use --with, or give --brief to any model and its answer to --drafts.
#[derive(clap::Args)]
pub struct Args {
    /// Instruction files [default: this project's]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Record these drafts, such as 1,3-5 or all [default: ask at a terminal, and otherwise record none]
    #[arg(long, value_name = "NUMBERS")]
    accept: Option<String>,
    /// Also list the rules that got no draft
    #[arg(long, group = "drafter")]
    all: bool,
    /// Send the instruction files to this client's model, and check its drafts
    #[arg(long, value_name = "CLIENT", group = "drafter", value_parser = clients_that_answer())]
    with: Option<Surface>,
    /// Print the prompt that asks a model for drafts
    #[arg(long, group = "drafter", conflicts_with = "accept")]
    brief: bool,
    /// Check the drafts in a model's answer; - is standard input
    #[arg(long, value_name = "ANSWER", group = "drafter")]
    drafts: Option<PathBuf>,
}

fn clients_that_answer() -> impl TypedValueParser<Value = Surface> {
    let clients = Surface::ALL.into_iter().filter(|surface| surface.one_shot().is_some());
    PossibleValuesParser::new(clients.map(Surface::name)).try_map(|name| name.parse::<Surface>())
}

pub fn run(args: Args, cx: &Context) -> Result<Outcome> {
    let (workspace, progress) = (cx.workspace_with_git()?, ReadingBar::new());
    let paths = instructions::named_or_project(args.files.clone(), &cx.environment, &workspace);
    let files = drafting::read_files(&workspace, &paths)?;
    if args.brief {
        render::adopt::print_brief(cx.output, &drafting::brief(&workspace, &files)?)?;
        return Ok(Outcome::Done);
    }
    let (mut drafts, drafter) = if let Some(surface) = args.with {
        let drafts =
            drafting::ask(&cx.environment, &workspace, &files, surface, |step| render::adopt::announce(surface, step))?;
        let saved = drafts.saved.clone();
        (drafts, Drafter::Client { saved })
    } else if let Some(answer) = args.drafts {
        (drafting::check_file(&workspace, &files, &answer)?, Drafter::Answer(answer))
    } else {
        (drafting::without_model(&workspace, &files)?, Drafter::Takeback { lists_all: args.all })
    };
    drafts.problems.extend(instructions::misnamed(workspace.root()));
    let view = View { output: cx.output, drafter, named_files: args.files };

    let mut adoption = Adoption::new(&workspace, drafts)?;
    let mut accepted = parse_numbers(args.accept.as_deref().unwrap_or_default(), adoption.draft_count())?;
    let found = transcripts::find(&[], &cx.environment, &workspace)?;
    adoption.backtest(&workspace, &found, &progress)?;

    let is_at_terminal = !cx.output.json && io::stdin().is_terminal() && io::stdout().is_terminal();
    let asks = args.accept.is_none() && is_at_terminal && adoption.has_unrecorded_draft();
    if asks {
        view.print_choices(&adoption)?;
        accepted = ask(adoption.draft_count())?;
    }
    adoption.record(&cx.environment, &workspace, &found, &accepted, &progress)?;
    view.print(&adoption, asks)?;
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
