use std::path::PathBuf;

use clap::ArgGroup;

use super::context::{Context, Outcome};
use super::free_text::FreeText;
use crate::failure::Result;
use crate::ops::note::{Action, Request};
use crate::render::progress::ReadingBar;
use crate::runtime::wit::registry::FlaggedPattern;
use crate::{ops, render};

const PATTERNS_HELP: &str = "\
Patterns:
  run:git push --force    a command that ran; also ok:... and fail:...
  cmd:REGEX               a command as it was written
  add:GLOB+REGEX          an edit that adds a match
  read:GLOB  edit:GLOB[+TEXT]  new:GLOB[+TEXT]
  output:TEXT  say:TEXT  user:[TEXT]  tool:NAME  skill:NAME  P or Q
Repeat a flag for \"any of\"; every --require and --then must hold.
With --amend, a flag replaces its earlier patterns, and `none` clears them.";

/// Note something that a retro found, or a change that was applied because of it
///
/// A plain note stays on this machine. An applied change is committed with the project, is tried at once on past
/// sessions, and is judged on later ones by `takeback judge`.
#[derive(clap::Args)]
#[command(group = ArgGroup::new("change").args(["applied", "amend"]), after_help = PATTERNS_HELP)]
pub struct Args {
    /// What happened; with --applied, the situation that the change targets and the action it should prevent
    #[arg(required_unless_present = "amend", conflicts_with = "amend", allow_hyphen_values = true, value_parser = FreeText)]
    signal: Option<String>,
    /// The signal describes a change that was applied
    #[arg(long)]
    applied: bool,
    /// Alter the patterns, wording, location or time of this change, and judge it again
    #[arg(long, value_name = "CHANGE", conflicts_with = "source_id")]
    amend: Option<String>,
    /// With --amend: the change is gone, so stop judging it
    #[arg(long, requires = "change", conflicts_with = "applied")]
    ended: bool,
    /// The pull request ('#12') or the commit that it came from
    #[arg(long, value_name = "SOURCE")]
    source_id: Option<String>,
    /// Where it is
    #[arg(long, value_name = "FILE[:LINE]")]
    location: Option<String>,
    /// The wording that was added [default: from --location FILE:LINE, or the commit]
    #[arg(long, value_name = "WORDING", requires = "change", allow_hyphen_values = true, value_parser = FreeText)]
    text: Option<String>,
    /// When it was applied [default: from --location FILE:LINE, or the commit, or now]
    #[arg(long, value_name = "TIME", requires = "change")]
    at: Option<String>,
    /// Try the patterns on past sessions, and write nothing
    #[arg(long, requires = "change")]
    pub dry_run: bool,
    /// Try them on this transcript or folder, in place of the project's own; may be repeated
    #[arg(long = "transcript", value_name = "PATH", requires = "change")]
    transcripts: Vec<PathBuf>,
    #[command(flatten)]
    patterns: PatternArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Pattern flags")]
#[group(requires = "change")]
struct PatternArgs {
    /// The situation arose
    #[arg(long, value_name = "P")]
    when: Vec<String>,
    /// The targeted action
    #[arg(long, value_name = "P")]
    prevent: Vec<String>,
    /// Not that action, when the same command or the person's latest prompt matches this
    #[arg(long, value_name = "P")]
    allow: Vec<String>,
    /// Reaching --when without this before it is the targeted action
    #[arg(long, value_name = "P")]
    require: Vec<String>,
    /// What creates that duty, and renews it
    #[arg(long, value_name = "P")]
    since: Vec<String>,
    /// Ending the session without this after the last --when is the targeted action
    #[arg(long, value_name = "P")]
    then: Vec<String>,
    /// No accusation in a session where this matches anywhere; user:TEXT is any prompt
    #[arg(long, value_name = "P")]
    unless: Vec<String>,
    /// The situation arises only once this has matched
    #[arg(long = "if", value_name = "P")]
    only_if: Vec<String>,
    /// Work that the change may cause, and that its situation does not need
    #[arg(long, value_name = "P")]
    waste: Vec<String>,
    /// The change was used
    #[arg(long, value_name = "P")]
    consult: Vec<String>,
}

impl PatternArgs {
    fn flagged(self) -> Vec<FlaggedPattern> {
        let lists = [
            ("when", self.when),
            ("prevent", self.prevent),
            ("allow", self.allow),
            ("require", self.require),
            ("since", self.since),
            ("then", self.then),
            ("unless", self.unless),
            ("if", self.only_if),
            ("waste", self.waste),
            ("consult", self.consult),
        ];
        let mut patterns = Vec::new();
        for (flag, list) in lists {
            patterns.extend(list.into_iter().map(|pattern| FlaggedPattern { flag: flag.to_owned(), pattern }));
        }
        patterns
    }
}

pub fn run(args: Args, cx: &Context) -> Result<Outcome> {
    let request = Request {
        action: match args.amend {
            Some(id) => Action::Amend { id, ended: args.ended },
            None if args.applied => Action::RecordRule,
            None => Action::Note,
        },
        signal: args.signal.unwrap_or_default(),
        source_id: args.source_id,
        location: args.location,
        text: args.text,
        at: args.at,
        patterns: args.patterns.flagged(),
        transcripts: args.transcripts,
        dry_run: args.dry_run,
    };
    let recorded = ops::note::run(&cx.environment, &cx.workspace()?, &request, &ReadingBar::new())?;
    render::note::print(cx.output, &recorded, &request.action)?;
    Ok(Outcome::found_if(recorded.noted.is_some_and(|noted| noted.written().is_incomplete())))
}
