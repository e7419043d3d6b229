use std::fmt::{self, Write};
use std::path::PathBuf;

use serde::Serialize;

use super::{Context, Outcome};
use crate::discovery::transcripts;
use crate::failure::Result;
use crate::ops::judge;
use crate::ops::judge::Judged;
use crate::render::judgment;
use crate::render::output::{count, one_line};
use crate::runtime::wit::findings::Change;
use crate::runtime::wit::judging::{Judgment, Period, Verdict};

/// With more sessions than this, only those that went wrong since the change are listed.
const LISTED: usize = 8;

/// Judge each applied change on transcripts, and keep the verdicts
///
/// The exit code is 0 whatever the verdicts, and 1 when a transcript could not be read.
#[derive(clap::Args)]
pub struct Args {
    /// Transcripts, or folders of them [default: this project's, from every client and worktree]
    #[arg(value_name = "TRANSCRIPT")]
    transcripts: Vec<PathBuf>,
    /// List every session, however many there are
    #[arg(long)]
    all: bool,
}

#[derive(Serialize)]
struct Body<'a> {
    judgments: &'a [Judgment],
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let (found, workspace) = transcripts::find_with_workspace(&args.transcripts, &cx.environment)?;
    let Judged { changes, hearing, failed } = judge::run(&workspace, &found)?;

    cx.output.report(&Body { judgments: &hearing.judgments }, &hearing.problems, |text| {
        if changes.is_empty() {
            writeln!(text, "There is no change to judge. Record one with `takeback note --applied`.")
        } else if found.sessions.is_empty() {
            writeln!(text, "No transcript of this project was found. Name some with `takeback judge TRANSCRIPT...`.")
        } else {
            changes.iter().try_for_each(|change| write_change(text, change, &hearing.judgments, args.all))
        }
    })?;
    Ok(Outcome::found_if(failed))
}

fn write_change(text: &mut String, change: &Change, judgments: &[Judgment], all: bool) -> fmt::Result {
    let judgments: Vec<_> = judgments.iter().filter(|judgment| judgment.change == change.id).collect();
    let lists_all = all || judgments.len() <= LISTED;
    let went_wrong = |judgment: &Judgment| {
        matches!(judgment.verdict, Verdict::Recurring | Verdict::AddedWork) && judgment.period != Period::Before
    };
    writeln!(text, "{}  {}", one_line(&change.id), one_line(&change.signal))?;
    judgments.iter().filter(|one| lists_all || went_wrong(one)).try_for_each(|one| judgment::write(text, one))?;
    if lists_all {
        return Ok(());
    }
    let tally = |verdict: Verdict| {
        let number = judgments.iter().filter(|judgment| judgment.verdict == verdict).count();
        (number > 0).then(|| format!("{number} {}", verdict.name()))
    };
    let tallies: Vec<_> = Verdict::ALL.into_iter().filter_map(tally).collect();
    writeln!(
        text,
        "  {}, baselines included: {} (--all lists them)",
        count(judgments.len(), "session"),
        tallies.join(", ")
    )
}
