//! Writes a note, a rule or an amendment to the registry. A rule is also tried on past sessions at once.

use std::path::PathBuf;

use super::history;
use super::judge::Digested;
use super::reading::Progress;
use crate::discovery::rule_source::{self, Location};
use crate::discovery::transcripts::{self, Found};
use crate::failure::{Problem, Result};
use crate::runtime::wit::findings::{Noted, Observation};
use crate::runtime::wit::registry::{FlaggedPattern, NewRule, Rule, RuleAmendment, RulePreview};
use crate::runtime::wit::types::Timestamp;
use crate::runtime::wit::verdicts::Backtest;
use crate::runtime::workspace::Workspace;
use crate::sys::environment::{Environment, current_folder};

/// What the user asked for. Each field but `action` holds the `takeback note` argument of the same name.
pub struct Request {
    pub action: Action,
    pub signal: String,
    pub source_id: Option<String>,
    pub location: Option<String>,
    pub text: Option<String>,
    pub at: Option<String>,
    pub patterns: Vec<FlaggedPattern>,
    pub transcripts: Vec<PathBuf>,
    pub dry_run: bool,
}

pub enum Action {
    Note,
    RecordRule,
    /// Changes the rule with this id. With `ended`, the rule is no longer judged.
    Amend {
        id: String,
        ended: bool,
    },
}

pub struct Recorded {
    /// The row that was written. `None` in a dry run.
    pub noted: Option<Noted>,
    /// The id of the rule. `None` for a note, and in a dry run of a new rule.
    pub rule_id: Option<String>,
    /// The time that `--at` was read as, if it was given.
    pub date: Option<Timestamp>,
    pub backtest: Option<Backtest>,
    pub warnings: Vec<Problem>,
}

pub fn run(
    environment: &Environment,
    workspace: &Workspace,
    request: &Request,
    progress: &dyn Progress,
) -> Result<Recorded> {
    let project = &workspace.project;
    let mut instance = workspace.instance()?;
    let folder = current_folder()?;
    let location = request.location.as_deref().map(|spelling| Location::parse(spelling, &folder, workspace.root()));
    if matches!(request.action, Action::Note) {
        let noted =
            instance.note(project, &request.observation(request.source_commit(workspace), location.as_ref()))?;
        return Ok(Recorded {
            warnings: noted.written().warnings(),
            noted: Some(noted),
            rule_id: None,
            date: None,
            backtest: None,
        });
    }

    // Find the transcripts first, so that nothing is written if one of them is misnamed.
    let found = transcripts::find(&request.transcripts, environment, workspace)?;
    let missing_file = location.as_ref().and_then(|location| location.missing(workspace.root()));
    let mut date_warning = None;
    let row = if let Action::Amend { id, ended } = &request.action {
        let amendment = request.amendment(workspace, location.as_ref(), *ended)?;
        if request.dry_run {
            Row::Previewed(instance.preview_amendment(project, id, &amendment)?.into())
        } else {
            Row::Written(instance.amend_rule(project, id, &amendment)?)
        }
    } else {
        let rule;
        (rule, date_warning) = request.rule(workspace, location)?;
        if request.dry_run {
            Row::Previewed(instance.preview_rule(&rule)?.into())
        } else {
            Row::Written(instance.record_rule(project, &rule)?)
        }
    };

    let (id, mut warnings, noted, draft) = match row {
        Row::Written(noted) => (noted.obs_id.clone(), noted.written().warnings(), Some(noted), None),
        Row::Previewed(preview) => (preview.rule.id.clone(), preview.warnings, None, Some(preview.rule)),
    };
    let date = match (&request.at, &draft) {
        (None, _) => None,
        (Some(_), Some(draft)) => Some(draft.at),
        (Some(_), None) => instance.find_rule(project, &id).ok().map(|rule| rule.at),
    };
    warnings.extend(date_warning);
    warnings.extend(missing_file);
    // The row is already stored, so a backtest that fails is only a warning.
    let backtest = backtest(workspace, &found, &id, draft, progress, &mut warnings).unwrap_or_else(|failure| {
        warnings.push(*failure.problem);
        None
    });
    if let Some(backtest) = &backtest {
        warnings.extend_from_slice(&backtest.warnings);
    }
    let is_in_registry = noted.is_some() || matches!(request.action, Action::Amend { .. });
    Ok(Recorded { noted, rule_id: if is_in_registry { Some(id) } else { None }, date, backtest, warnings })
}

/// A rule's new row, which a dry run only previews.
enum Row {
    Written(Noted),
    Previewed(Box<RulePreview>),
}

/// Tries the rule `id` on past sessions. In a dry run that rule is `draft`, and is tried alone.
///
/// Otherwise all the project's rules are judged too. That stores the new rule's baseline, before clients delete the
/// transcripts that it comes from.
fn backtest(
    workspace: &Workspace,
    found: &Found,
    id: &str,
    draft: Option<Rule>,
    progress: &dyn Progress,
    warnings: &mut Vec<Problem>,
) -> Result<Option<Backtest>> {
    let is_recorded = draft.is_none();
    let mut digested = match draft {
        Some(draft) => Digested::prepare(workspace.instance()?, workspace, vec![draft], found, progress)?,
        None => Digested::of_project(workspace, found, progress)?,
    };
    warnings.append(&mut digested.unread);
    if is_recorded {
        warnings.extend(digested.judge.judge_sessions()?.problems.into_iter().filter(Problem::is_store_failure));
    }
    Ok(digested.judge.backtest()?.into_iter().find(|backtest| backtest.rule == id))
}

impl Request {
    /// Describes a new rule. If the user gave no wording or date, they come from the lines at `location`, or else from
    /// the source commit. A date from git may come with a warning.
    fn rule(&self, workspace: &Workspace, mut location: Option<Location>) -> Result<(NewRule, Option<Problem>)> {
        let git = workspace.git();
        let commit = self.source_commit(workspace);
        let mut text = self.wording(workspace, location.as_ref())?;
        if let (None, Some(commit)) = (&text, &commit)
            && let Some((file, wording)) =
                rule_source::commit_wording(git, commit, location.as_ref().map(|known| &*known.file))
        {
            text = Some(wording);
            location.get_or_insert(Location { file, lines: None });
        }
        let (mut at, mut warning) = (self.at.clone(), None);
        if let (None, Some(location), Some(text)) = (&at, &location, &text)
            && (location.lines.is_some() || commit.is_none())
        {
            let dates = history::date_rules(workspace, &[(location.clone(), text.clone())])?;
            (at, warning) = (dates.seconds.into_iter().flatten().next(), dates.warning);
        }
        if let (None, Some(commit)) = (&at, &commit) {
            at = rule_source::commit_date(git, commit);
            warning = warning.or_else(|| rule_source::shallow_warning(git, &at));
        }
        let observation = self.observation(commit, location.as_ref());
        Ok((NewRule { observation, text, at, patterns: self.patterns.clone(), examples: None }, warning))
    }

    fn amendment(&self, workspace: &Workspace, location: Option<&Location>, ended: bool) -> Result<RuleAmendment> {
        Ok(RuleAmendment {
            patterns: self.patterns.clone(),
            text: self.wording(workspace, location)?,
            location: location.map(Location::spelling),
            at: self.at.clone(),
            examples: None,
            guard: None,
            ended,
        })
    }

    /// If the source id names a commit, its full hash is stored instead: `HEAD` moves, and a short hash has many spellings.
    fn observation(&self, commit: Option<String>, location: Option<&Location>) -> Observation {
        Observation {
            signal: self.signal.clone(),
            source_id: commit.or_else(|| self.source_id.clone()),
            location: location.map(Location::spelling),
            producer: None,
        }
    }

    fn wording(&self, workspace: &Workspace, location: Option<&Location>) -> Result<Option<String>> {
        match (&self.text, location) {
            (None, Some(location)) => location.wording(workspace.root()),
            (text, _) => Ok(text.clone()),
        }
    }

    fn source_commit(&self, workspace: &Workspace) -> Option<String> {
        workspace.git().commit(self.source_id.as_deref()?)
    }
}
