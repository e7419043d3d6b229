use std::collections::BTreeSet;
use std::fmt::{self, Write};
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::{Context, Outcome, vet};
use crate::discovery::rule_source::Location;
use crate::discovery::transcripts::Found;
use crate::discovery::{instructions, rule_source, transcripts};
use crate::failure::{Failure, Problem, Result};
use crate::ops::judge::Case;
use crate::ops::{judge, sync};
use crate::render::output::{count, moment, one_line, timestamp};
use crate::render::{judgment, output};
use crate::runtime::wit::judging::Trial;
use crate::runtime::wit::retro::Rule;
use crate::runtime::workspace::Workspace;
use crate::sys::environment;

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

struct Entry {
    file: String,
    rule: Rule,
    /// When its lines were last changed, in seconds since 1970; none while they are not committed.
    blamed: Option<i64>,
    /// Its place among the drafts, which recording does not change.
    number: Option<usize>,
    trial: Option<Trial>,
}

pub fn run(args: Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let mut entries = read(&workspace, &instructions::named_or_project(args.files, &cx.environment, &workspace))?;
    let drafts = entries.iter().filter(|entry| entry.number.is_some()).count();
    let mut accepted = args.accept.as_deref().map(|numbers| choose(numbers, drafts)).transpose()?;
    let found = transcripts::find(&[], &cx.environment, &workspace)?;
    let mut problems = backtest(&workspace, &found, &mut entries)?;
    let dates = entries.iter().filter_map(|entry| entry.rule.draft.as_ref()?.at.as_ref());
    let mut shallow = rule_source::shallow_warning(workspace.git(), dates);

    let is_open = |entry: &Entry| entry.number.is_some() && entry.rule.change.is_none();
    let is_at_terminal = !cx.output.json && io::stdin().is_terminal() && io::stdout().is_terminal();
    let is_listed = accepted.is_none() && is_at_terminal && entries.iter().any(is_open);
    if is_listed {
        cx.output.report(&(), shallow.take().as_slice(), |text| write_entries(text, &entries))?;
        accepted = Some(ask(drafts)?);
    }
    let is_accepted = |entry: &&mut Entry| accepted.iter().flatten().any(|&number| Some(number) == entry.number);
    let (mut recorded, mut unwritten, mut falls_short) = (Vec::new(), Vec::new(), false);
    let mut instance = workspace.instance()?;
    for entry in entries.iter_mut().filter(is_accepted).filter(|entry| is_open(entry)) {
        let Some(draft) = &entry.rule.draft else { continue };
        let noted = instance.record_rule(&workspace.project, draft)?;
        unwritten.extend(noted.kept().warnings().into_iter().filter(Problem::is_store_failure));
        falls_short |= noted.kept().falls_short();
        entry.rule.change = Some(noted.obs_id.clone());
        recorded.push(noted.obs_id);
    }
    if !recorded.is_empty() {
        sync::background::after_write(&cx.environment);
        // Clients delete old transcripts, so the baselines are kept at once.
        problems = judge::run(&workspace, &found)?.hearing.problems;
    }
    problems.extend(unwritten.into_iter().chain(shallow));

    let body = json!({ "rules": entries.iter().map(Entry::json).collect::<Vec<_>>(), "recorded": recorded });
    cx.output.report(&body, &problems, |text| {
        if !is_listed {
            write_entries(text, &entries)?;
        }
        match recorded.len() {
            0 if entries.iter().any(is_open) => {
                writeln!(
                    text,
                    "Nothing was recorded. Choose drafts with `takeback adopt --accept 1,2` or `--accept all`."
                )
            }
            0 => Ok(()),
            some => writeln!(text, "Recorded {}. See `takeback report`, and commit .lisa/.", count(some, "change")),
        }
    })?;
    Ok(Outcome::found_if(falls_short))
}

fn read(workspace: &Workspace, files: &[PathBuf]) -> Result<Vec<Entry>> {
    let (mut instance, folder) = (workspace.instance()?, environment::current_folder()?);
    let (mut entries, mut numbers) = (Vec::<Entry>::new(), 1..);
    for path in files {
        let (text, file) = (vet::read(path)?, Location::parse(&path.to_string_lossy(), &folder, workspace.root()).file);
        let rules = instance.draft_rules(&workspace.project, &file, &text)?;
        for mut rule in rules {
            // Projects copy their rules from one client's file to another's.
            if entries.iter().any(|entry| entry.rule.text == rule.text) {
                continue;
            }
            let location = Location { file: file.clone(), lines: Some(rule.line as usize..=rule.last_line as usize) };
            let date = location.blame_date(workspace.git());
            let number = rule.draft.as_mut().and_then(|draft| {
                draft.at.clone_from(&date);
                numbers.next()
            });
            entries.push(Entry {
                file: location.file,
                rule,
                blamed: date.and_then(|it| it.parse().ok()),
                number,
                trial: None,
            });
        }
    }
    Ok(entries)
}

/// Gives each draft its trial, and returns what could not be read.
fn backtest(workspace: &Workspace, found: &Found, entries: &mut [Entry]) -> Result<Vec<Problem>> {
    let (mut instance, mut changes) = (workspace.instance()?, Vec::new());
    for draft in entries.iter().filter_map(|entry| entry.rule.draft.as_ref()) {
        let preview = instance.preview_rule(draft)?;
        changes.push(preview.change);
    }
    let mut case = Case::prepare(instance, workspace, changes, found)?;
    let drafted = entries.iter_mut().filter(|entry| entry.number.is_some());
    drafted.zip(case.backtest()?).for_each(|(entry, trial)| entry.trial = Some(trial));
    Ok(found.problems.iter().cloned().chain(case.unread).collect())
}

fn ask(drafts: usize) -> Result<BTreeSet<usize>> {
    loop {
        output::print("Record which drafts? (such as 1,3-5 or all; Enter for none) ")?;
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).map_err(Failure::io("read", "standard input".as_ref()))?;
        match choose(&answer, drafts) {
            Ok(numbers) => return Ok(numbers),
            Err(failure) => output::warn(&failure.problem),
        }
    }
}

fn choose(answer: &str, drafts: usize) -> Result<BTreeSet<usize>> {
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let range = if part == "all" {
            Some(1..=drafts)
        } else {
            first.parse().ok().zip(last.parse().ok()).map(|(a, b)| a..=b)
        };
        range
            .filter(|range| part == "all" || *range.start() > 0 && !range.is_empty() && *range.end() <= drafts)
            .ok_or_else(|| {
                let problem =
                    Problem::new("unknown-draft", format!("`{part}` names none of the {}", count(drafts, "draft")));
                Failure::input(problem.help("give the numbers that `takeback adopt` shows, as in 1,3-5, or all"))
            })
    };
    let parts = answer.split([',', ' ', '\r', '\n']).filter(|part| !matches!(*part, "" | "none"));
    Ok(parts.map(range).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

impl Entry {
    fn json(&self) -> Value {
        let Self { file, rule, blamed, number, trial } = self;
        let lists = rule.draft.as_ref().map(|draft| draft.patterns.lists());
        json!({
            "number": number,
            "file": file,
            "line": rule.line,
            "text": rule.text,
            "at": blamed.map(|seconds| timestamp(seconds * 1000).to_string()),
            "patterns": lists.map(|lists| lists.map(|(flag, list)| (flag.to_owned(), json!(list))).collect::<Map<_, _>>()),
            "backtest": trial,
            "change": rule.change,
        })
    }

    fn heading(&self) -> String {
        let date = self.blamed.map_or_else(|| "not committed".to_owned(), |seconds| moment(seconds * 1000).to_string());
        let wording = self.rule.text.split_whitespace().collect::<Vec<_>>().join(" ");
        one_line(&format!("{}:{} ({date}): {wording}", self.file, self.rule.line)).into_owned()
    }
}

fn write_entries(text: &mut String, entries: &[Entry]) -> fmt::Result {
    let (drafted, others): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| entry.number.is_some());
    if entries.is_empty() {
        return writeln!(text, "No rule was found. Name the instruction files with `takeback adopt FILE...`.");
    }
    if !others.is_empty() {
        writeln!(text, "These need judgment, since no pattern can tell whether they were kept:")?;
        others.iter().try_for_each(|entry| writeln!(text, "  {}", entry.heading()))?;
        writeln!(text)?;
    }
    for (number, entry) in (1..).zip(&drafted) {
        writeln!(text, "{number}. {}", entry.heading())?;
        entry.rule.draft.iter().try_for_each(|draft| writeln!(text, "  {}", draft.patterns.flags()))?;
        entry.trial.iter().try_for_each(|trial| judgment::write_trial(text, trial))?;
        entry.rule.change.iter().try_for_each(|id| writeln!(text, "  recorded as {}", one_line(id)))?;
    }
    writeln!(text, "\n{} of {} got a draft.", drafted.len(), count(entries.len(), "rule"))
}
