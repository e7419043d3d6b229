use std::fmt::Write;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Context, Outcome};
use crate::discovery::transcripts;
use crate::failure::{Failure, Problem, Result};
use crate::ops::judge;
use crate::render::report::{json, page, terminal};
use crate::runtime::wit::reporting::Overview;
use crate::sys::git::resolved;

/// Show how often each applied change's mistake recurred, before and after
///
/// New sessions are judged first. The counts also hold earlier verdicts, whose transcripts may be gone.
#[derive(clap::Args)]
pub struct Args {
    /// Transcripts to judge first [default: this project's, from every client and worktree]
    #[arg(value_name = "TRANSCRIPT")]
    transcripts: Vec<PathBuf>,
    /// Also write the report as one self-contained page; with `-`, print only the page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let is_piped = args.html.as_ref().is_some_and(|path| path == "-");
    if is_piped && cx.output.json {
        let problem = Problem::new("usage", "`--html -` and --json cannot both have standard output");
        return Err(Failure::input(problem.help("name a file for the page, as in `--html report.html`")));
    }
    let (found, workspace) = transcripts::find_with_workspace(&args.transcripts, &cx.environment)?;
    let judged = judge::run(&workspace, &found)?;
    let Overview { changes, mut problems } = workspace.instance()?.report(&workspace.project)?;
    problems.retain(|problem| !judged.hearing.problems.contains(problem));
    problems.splice(..0, judged.hearing.problems);

    if let Some(path) = &args.html {
        let project = workspace.root().file_name().unwrap_or_default().to_string_lossy();
        let page = page::render(&project, &changes, jiff::Timestamp::now().as_millisecond());
        if is_piped {
            cx.output.report(&(), &problems, |text| text.write_str(&page))?;
            return Ok(Outcome::found_if(judged.failed));
        }
        save(path, &page)?;
    }
    cx.output.report(&json::body(&changes), &problems, |text| {
        terminal::write(text, &changes)?;
        args.html.iter().try_for_each(|path| writeln!(text, "\nWrote {}", path.display()))
    })?;
    Ok(Outcome::found_if(judged.failed))
}

/// `report --html a.jsonl b.jsonl` is an easy slip, and must not cost a file.
fn save(path: &Path, page: &str) -> Result<()> {
    if path.is_file() && !may_replace(path) {
        let problem = Problem::new("not-a-page", "--html would overwrite this file, which is no page");
        return Err(Failure::input(
            problem.in_file(path.display()).help("name the page first, as in `--html report.html`"),
        ));
    }
    fs::write(path, page).map_err(Failure::io("write", path))
}

/// Whether the file is named as a page, is an earlier report, or is empty.
fn may_replace(file: &Path) -> bool {
    let is_named = |extension: &str| resolved(file).extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    let mut start = Vec::new();
    let read = File::open(file).and_then(|file| file.take(1024).read_to_end(&mut start));
    is_named("html") || is_named("htm") || read.is_ok_and(|length| length == 0 || page::is_ours(&start))
}
