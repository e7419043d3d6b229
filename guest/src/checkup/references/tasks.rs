//! Finds the tasks that the instructions name and the project lacks.

use super::mentions::{Form, Mention};
use super::missing::{self, Missing};
use super::tree::{Tree, is_misspelling};
use crate::activity::shell;
use crate::activity::tasks::{Runner, TaskCall, TaskFile, Tasks};
use crate::base::paths;
use crate::base::wit::checkouts::{Probe, Question};
use crate::checkup::git::{Commit, Git};
use crate::store::checkout::{Decision, all};

/// The most missing tasks whose history is searched, since each takes a run of git.
const SEARCH_LIMIT: usize = 8;
/// The most task files whose history is searched. They must all fit in one command line, on Windows too.
const FILE_LIMIT: usize = 200;

/// A task that a command of the instructions asks for.
struct Named {
    runner: Runner,
    /// False when the name may also be one of the runner's own commands.
    is_explicit: bool,
    missing: Missing,
}

/// `mentions` has those of each instruction file, and `present` has the project's paths.
pub fn find_missing(git: Git, mentions: &[Vec<Mention>], present: &Tree<()>) -> Decision<Vec<Missing>> {
    let mut named = Vec::new();
    for (file, mentions) in mentions.iter().enumerate() {
        for mention in mentions.iter().filter(|mention| mention.form == Form::Command) {
            let commands = mention.text.split(" #").next().unwrap_or_default().split(['&', '|', ';']);
            named.extend(commands.flat_map(|command| named_in(command, (file, mention.line))));
        }
    }
    let is_needed = |path: &&str| {
        let runner = Runner::of_file(path).map(|(runner, _)| runner);
        named.iter().any(|task| Some(task.runner) == runner) && present.get(path).is_some_and(|entry| !entry.is_folder)
    };
    let task_files: Vec<_> = present.paths().filter(is_needed).collect();
    let texts = all(task_files
        .iter()
        .map(|path| git.facts.text(Question::about(Probe::SmallFile, &paths::join(git.root, path)))))?;
    let tasks = Tasks::read(task_files.iter().zip(&texts).filter_map(|(&path, &text)| Some((path, text?))));

    // A file that could not be read may define any task.
    let unread = task_files.iter().zip(&texts).filter(|(_, text)| text.is_none());
    let unsure: Vec<_> = unread.filter_map(|(path, _)| Some(Runner::of_file(path)?.0)).collect();
    named.retain(|task| {
        tasks.knows_all(task.runner) && !unsure.contains(&task.runner) && !tasks.has(task.runner, &task.missing.name)
    });

    let mut searched = Vec::new();
    for task in named.iter().filter(|task| task.is_explicit).chain(&named) {
        let key = (task.runner, task.missing.name.clone());
        if !searched.contains(&key) && searched.len() < SEARCH_LIMIT {
            searched.push(key);
        }
    }
    let removals = all(searched.iter().map(|(runner, name)| removal(git, &tasks, *runner, name)))?;

    let mut found = Vec::new();
    for Named { runner, is_explicit, mut missing } in named {
        let index = searched.iter().position(|(own, name)| *own == runner && *name == missing.name);
        missing.removed_by = index.and_then(|index| removals[index].clone());
        let mut defined = tasks.files_of(runner).flat_map(|file| &file.definitions.tasks);
        missing.meant = defined.find(|task| is_misspelling(&missing.name, &task.name)).map(|task| task.name.clone());
        if is_explicit || missing.removed_by.is_some() {
            missing::merge(&mut found, missing);
        }
    }
    Ok(found)
}

fn named_in(command: &str, place: (usize, u32)) -> Vec<Named> {
    let words = shell::split(command).unwrap_or_default();
    let Some(mut call) = TaskCall::parse(&words) else { return Vec::new() };
    // Only the recipe's definition says whether the next word is another recipe or an argument.
    if call.runner == Runner::Just {
        call.names.truncate(1);
    }
    let prefix: Vec<_> = words.iter().map(String::as_str).take_while(|word| !call.names.contains(word)).collect();
    let is_plain = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c));
    let named = |name: &str| Named {
        runner: call.runner,
        is_explicit: call.is_explicit,
        missing: Missing {
            name: name.to_owned(),
            runner: Some(prefix.join(" ")),
            places: vec![place],
            removed_by: None,
            meant: None,
        },
    };
    call.names.iter().copied().filter(is_plain).map(named).collect()
}

/// The commit that removed the task `name` from one of the runner's files, if there is one.
fn removal(git: Git, tasks: &Tasks, runner: Runner, name: &str) -> Decision<Option<Commit>> {
    let files: Vec<_> = tasks.files_of(runner).map(|file| file.path.as_str()).take(FILE_LIMIT).collect();
    for patch in git.patches_that_mention(name, &files)? {
        for (path, _) in patch.removed.iter().filter(|(_, lines)| lines.iter().any(|line| line.contains(name))) {
            let earlier = git.text_before(&patch.commit, path)?.and_then(|text| TaskFile::read(path, text));
            if earlier.is_some_and(|file| file.task(name).is_some()) {
                return Ok(Some(patch.commit.clone()));
            }
        }
    }
    Ok(None)
}
