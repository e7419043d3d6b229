use std::fmt::{self, Write};
use std::path::PathBuf;

use clap::ArgGroup;
use serde_json::json;

use super::free_text::FreeText;
use super::{Context, Outcome};
use crate::discovery::rule_source::Location;
use crate::discovery::transcripts::Found;
use crate::discovery::{rule_source, transcripts};
use crate::failure::{Problem, Result};
use crate::ops::judge;
use crate::ops::judge::Case;
use crate::render::judgment;
use crate::render::output::one_line;
use crate::runtime::wit::findings::{Amendment, Application, Change, Noted, Observation, Patterns, Preview};
use crate::runtime::wit::judging::Trial;
use crate::runtime::wit::store::Tier;
use crate::runtime::workspace::Workspace;

const PATTERNS_HELP: &str = "\
Patterns:
  run:git push --force    a command that ran; also ok:... and fail:...
  read:GLOB  edit:GLOB  edit:GLOB+TEXT
  output:TEXT  say:TEXT  user:TEXT  tool:NAME  P or Q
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

#[derive(Clone, clap::Args)]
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
    /// Work that the change may cause, and that its situation does not need
    #[arg(long, value_name = "P")]
    waste: Vec<String>,
    /// The change was used
    #[arg(long, value_name = "P")]
    consult: Vec<String>,
}

impl From<PatternArgs> for Patterns {
    fn from(PatternArgs { when, prevent, allow, require, since, then, waste, consult }: PatternArgs) -> Self {
        Self { when, prevent, allow, require, since, then, waste, consult }
    }
}

/// What the command did.
struct Done {
    /// None in a dry run.
    noted: Option<Noted>,
    /// The id of a change that is recorded, now or from before.
    change: Option<String>,
    trial: Option<Trial>,
    warnings: Vec<Problem>,
}

/// A change that was written or, in a dry run, that would be.
enum Step {
    Written(Noted),
    Previewed(Box<Preview>),
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let Done { noted, change, trial, warnings } =
        if args.applied || args.amend.is_some() { change(args, cx, &workspace)? } else { plain(args, &workspace)? };

    let body = json!({
        "obs_id": noted.as_ref().map(|noted| &noted.obs_id),
        "change": change,
        "tiers": noted.as_ref().map(|noted| noted.kept().tiers()).unwrap_or_default(),
        "queued": noted.as_ref().is_some_and(|noted| noted.queued),
        "backtest": trial,
    });
    cx.output.report(&body, &warnings, |text| {
        write_receipt(text, args, noted.as_ref())?;
        trial.iter().try_for_each(|trial| judgment::write_trial(text, trial))
    })?;
    Ok(Outcome::found_if(noted.is_some_and(|noted| noted.kept().falls_short())))
}

fn plain(args: &Args, workspace: &Workspace) -> Result<Done> {
    let observation = observation(args, commit(args, workspace), location(args, workspace)?.as_ref());
    let noted = workspace.instance()?.note(&workspace.project, &observation)?;
    Ok(Done { warnings: noted.kept().warnings(), noted: Some(noted), change: None, trial: None })
}

fn change(args: &Args, cx: &Context, workspace: &Workspace) -> Result<Done> {
    let found = transcripts::find(&args.transcripts, &cx.environment, workspace)?;
    let location = location(args, workspace)?;
    let missing = location.as_ref().and_then(|location| location.missing(workspace.root()));
    let step = match &args.amend {
        Some(id) => amend(args, id, location.as_ref(), workspace)?,
        None => apply(args, location, workspace)?,
    };
    let (id, mut warnings, noted, draft) = match step {
        Step::Written(noted) => (noted.obs_id.clone(), noted.kept().warnings(), Some(noted), None),
        Step::Previewed(preview) => (preview.change.id.clone(), preview.warnings, None, Some(preview.change)),
    };
    warnings.extend(missing);
    // The row is written by now, so a backtest that fails is only a warning.
    let trial = backtest(workspace, &found, &id, draft, &mut warnings);
    let trial = trial.map_err(|failure| warnings.push(*failure.problem)).unwrap_or_default();
    warnings.extend(trial.iter().flat_map(|trial| trial.warnings.clone()));
    Ok(Done { change: (noted.is_some() || args.amend.is_some()).then_some(id), noted, trial, warnings })
}

fn apply(args: &Args, location: Option<Location>, workspace: &Workspace) -> Result<Step> {
    let (application, project) = (application(args, location, workspace)?, &workspace.project);
    let mut instance = workspace.instance()?;
    let mut step = if args.dry_run {
        Step::Previewed(Box::new(instance.preview_rule(&application)?))
    } else {
        Step::Written(instance.record_rule(project, &application)?)
    };
    let blamed = application.at.as_ref().filter(|_| args.at.is_none());
    let shallow = blamed.and_then(|date| rule_source::shallow_warning(workspace.git(), [date]));
    match &mut step {
        Step::Previewed(preview) => preview.warnings.extend(shallow),
        Step::Written(noted) => noted.warnings.extend(shallow),
    }
    Ok(step)
}

fn amend(args: &Args, id: &str, location: Option<&Location>, workspace: &Workspace) -> Result<Step> {
    let project = &workspace.project;
    let amendment = Amendment {
        patterns: args.patterns.clone().into(),
        text: wording(args, location, workspace)?,
        location: location.map(Location::spelling),
        at: args.at.clone(),
        ended: args.ended,
    };
    let mut instance = workspace.instance()?;
    Ok(if args.dry_run {
        Step::Previewed(Box::new(instance.preview_amendment(project, id, &amendment)?))
    } else {
        Step::Written(instance.amend_rule(project, id, &amendment)?)
    })
}

/// Tries a `draft` alone. A recorded change is judged with the others, so that its baseline is kept from now on.
fn backtest(
    workspace: &Workspace,
    found: &Found,
    id: &str,
    draft: Option<Change>,
    warnings: &mut Vec<Problem>,
) -> Result<Option<Trial>> {
    let is_recorded = draft.is_none();
    let mut instance = workspace.instance()?;
    let changes = if is_recorded { judge::changes(&mut instance, workspace)?.0 } else { draft.into_iter().collect() };
    let mut case = Case::prepare(instance, workspace, changes, found)?;
    warnings.extend(found.problems.iter().chain(&case.unread).cloned());
    if is_recorded {
        warnings.extend(case.judge()?.problems.into_iter().filter(Problem::is_store_failure));
    }
    Ok(case.backtest()?.into_iter().find(|trial| trial.change == id))
}

fn application(args: &Args, mut location: Option<Location>, workspace: &Workspace) -> Result<Application> {
    let git = workspace.git();
    let (commit, mut text) = (commit(args, workspace), wording(args, location.as_ref(), workspace)?);
    if let (None, Some(commit)) = (&text, &commit)
        && let Some((file, wording)) =
            rule_source::commit_wording(git, commit, location.as_ref().map(|known| &*known.file))
    {
        text = Some(wording);
        location.get_or_insert(Location { file, lines: None });
    }
    let blamed = || location.as_ref()?.blame_date(git);
    let at = args.at.clone().or_else(blamed).or_else(|| rule_source::commit_date(git, commit.as_ref()?));
    Ok(Application {
        observation: observation(args, commit, location.as_ref()),
        text,
        at,
        patterns: args.patterns.clone().into(),
    })
}

fn location(args: &Args, workspace: &Workspace) -> Result<Option<Location>> {
    let folder = crate::sys::environment::current_folder()?;
    Ok(args.location.as_deref().map(|spelling| Location::parse(spelling, &folder, workspace.root())))
}

fn wording(args: &Args, location: Option<&Location>, workspace: &Workspace) -> Result<Option<String>> {
    match (&args.text, location) {
        (None, Some(location)) => location.wording(workspace.root()),
        (text, _) => Ok(text.clone()),
    }
}

/// The commit that the source id names. It is stored in that one's place, since `HEAD` moves and a hash has many lengths.
fn commit(args: &Args, workspace: &Workspace) -> Option<String> {
    workspace.git().commit(args.source_id.as_deref()?)
}

fn observation(args: &Args, commit: Option<String>, location: Option<&Location>) -> Observation {
    let (signal, source_id) = (args.signal.clone().unwrap_or_default(), commit.or_else(|| args.source_id.clone()));
    Observation { signal, source_id, location: location.map(Location::spelling), producer: None }
}

fn write_receipt(text: &mut String, args: &Args, noted: Option<&Noted>) -> fmt::Result {
    let Some(Noted { obs_id, tiers, .. }) = noted else { return writeln!(text, "A dry run: nothing was written.") };
    let verb = match args {
        Args { ended: true, .. } => "Ended",
        Args { amend: Some(_), .. } => "Amended",
        Args { applied: true, .. } => "Recorded as",
        _ => "Noted as",
    };
    writeln!(text, "{verb} {}", one_line(obs_id))?;
    if tiers.contains(&Tier::Repository) { writeln!(text, "  commit .lisa/ to share it") } else { Ok(()) }
}
