//! Gets drafts of rules: from the instruction files' own form, from a model's answer, or by a round trip through a client.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{fs, slice};

use takeback_adapters::Surface;

use super::one_shot::Client;
use super::vet;
use crate::discovery::rule_source::Location;
use crate::failure::{Failure, Kind, Problem, Result};
use crate::runtime::wit::drafting::{FoundRule, SourceFile};
use crate::runtime::workspace::Workspace;
use crate::sys::decode;
use crate::sys::environment::{Environment, current_folder};

/// A step of a round trip that the user is told of at once.
pub enum Step<'a> {
    SendingBrief { files: &'a [SourceFile], bytes: usize },
    AskingForRepair { problems: usize },
    Saved(&'a Path),
}

pub struct Drafts {
    pub rules: Vec<FoundRule>,
    /// The drafts that were refused, and whatever else went wrong without costing the others.
    pub problems: Vec<Problem>,
    /// After a round trip, the file that holds the answer. Its drafts can be accepted without asking the model again.
    pub saved: Option<PathBuf>,
}

pub fn read_files(workspace: &Workspace, paths: &[PathBuf]) -> Result<Vec<SourceFile>> {
    let (folder, mut files) = (current_folder()?, Vec::new());
    for path in paths {
        let text = vet::read_instructions(path)?;
        files.push(SourceFile { path: Location::parse(&path.to_string_lossy(), &folder, workspace.root()).file, text });
    }
    Ok(files)
}

pub fn without_model(workspace: &Workspace, files: &[SourceFile]) -> Result<Drafts> {
    let rules = workspace.instance()?.draft_rules(&workspace.project, files)?;
    Ok(Drafts { rules, problems: Vec::new(), saved: None })
}

pub fn brief(workspace: &Workspace, files: &[SourceFile]) -> Result<String> {
    if files.is_empty() {
        let problem = Problem::new("no-instructions", "this project has no instruction file to draft from");
        return Err(Failure::input(problem.help("name one, as in `takeback adopt --brief CONTRIBUTING.md`")));
    }
    let (mut instance, mut task_files) = (workspace.instance()?, Vec::new());
    let paths = workspace.git().files(&["--cached", "--others"]).unwrap_or_default();
    for path in instance.select_task_files(&paths)? {
        // The names of tasks are only a hint, so a file that is gone or cannot be read is left out.
        if let Ok(text) = decode::file(&workspace.root().join(&path)) {
            task_files.push(SourceFile { path, text });
        }
    }
    instance.write_brief(&workspace.project, files, &task_files)
}

/// Checks the answer in the file at `path`. The name `-` stands for standard input.
pub fn check_file(workspace: &Workspace, files: &[SourceFile], path: &Path) -> Result<Drafts> {
    let mut bytes = Vec::new();
    let read = if path == "-" {
        io::stdin().read_to_end(&mut bytes)
    } else {
        fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes))
    };
    read.map_err(Failure::unreadable("read", path, "name the file that holds the answer to `takeback adopt --brief`"))?;
    let checked = workspace.instance()?.check_answers(&workspace.project, files, &[decode::text(&bytes).into_owned()]);
    let checked =
        checked.map_err(|failure| Failure { problem: failure.problem.in_file(path.display()).into(), ..failure })?;
    Ok(Drafts { rules: checked.rules, problems: checked.refused, saved: None })
}

/// Sends the brief to the model of `surface`, and asks it once to repair what is wrong with its answer. `announce` is
/// told of each step.
pub fn ask(
    environment: &Environment,
    workspace: &Workspace,
    files: &[SourceFile],
    surface: Surface,
    announce: impl Fn(Step),
) -> Result<Drafts> {
    let brief = brief(workspace, files)?;
    let client = Client::find(environment, surface)?;
    let check = |answers: &[String]| workspace.instance()?.check_answers(&workspace.project, files, answers);
    let repair = |answer: &str, problems: &[Problem]| {
        announce(Step::AskingForRepair { problems: problems.len() });
        client.ask(&workspace.instance()?.write_repair_brief(&brief, answer, problems)?)
    };

    announce(Step::SendingBrief { files, bytes: brief.len() });
    let answer = client.ask(&brief)?;
    let mut problems = Vec::new();
    let drafts = match check(slice::from_ref(&answer)) {
        Ok(drafts) if drafts.refused.is_empty() => drafts,
        Ok(drafts) => match repair(&answer, &drafts.refused).and_then(|repaired| check(&[answer, repaired])) {
            Ok(repaired) => repaired,
            Err(failure) => {
                problems.push(Problem::new("repair-failed", format!("the repair failed: {}", failure.problem.message)));
                drafts
            }
        },
        Err(failure) if failure.kind == Kind::Input => {
            let second_try = repair(&answer, slice::from_ref(&failure.problem)).and_then(|repaired| check(&[repaired]));
            second_try.map_err(|failure| keep_answer(environment, &answer, failure))?
        }
        Err(failure) => return Err(keep_answer(environment, &answer, failure)),
    };
    let saved = save(environment, &drafts.answer).map_err(|failure| problems.push(*failure.problem)).ok();
    if let Some(path) = &saved {
        announce(Step::Saved(path));
    }
    Ok(Drafts { rules: drafts.rules, problems: [drafts.refused, problems].concat(), saved })
}

/// Saves an answer that could not be used, since a small fault in it can be mended by hand.
fn keep_answer(environment: &Environment, answer: &str, failure: Failure) -> Failure {
    let Ok(path) = save(environment, answer) else { return Failure::failed(*failure.problem) };
    let help = format!("the model's first answer is in {}; once it is mended, give it to --drafts", path.display());
    Failure::failed(failure.problem.help(help))
}

fn save(environment: &Environment, answer: &str) -> Result<PathBuf> {
    let folder = environment.private_path("drafts");
    let write = || -> io::Result<PathBuf> {
        fs::create_dir_all(&folder)?;
        let (_, path) = tempfile::Builder::new().prefix("answer-").suffix(".json").tempfile_in(&folder)?.keep()?;
        fs::write(&path, answer)?;
        Ok(path)
    };
    write().map_err(Failure::io("save the answer in", &folder))
}
