//! Writes the prompts for a model: the brief, and the request to repair an answer.

use std::fmt::Write;

use crate::activity::tasks::{Runner, Tasks};
use crate::base::problem::Problem;
use crate::base::{secrets, text};
use crate::rules::draft::{SourceFile, is_fixture};
use crate::rules::registry::Rule;

/// The task, the pattern language and the form of the answer.
const INSTRUCTIONS: &str = include_str!("brief.md");
/// In a large repository, only the task files nearest to the root are listed.
const TASK_FILE_LIMIT: usize = 100;

/// Those of `paths` that define the project's own tasks.
pub fn task_files(mut paths: Vec<String>) -> Vec<String> {
    paths.retain(|path| Runner::of_file(path).is_some() && !is_fixture(path));
    paths.sort_by_key(|path| path.matches('/').count());
    paths.truncate(TASK_FILE_LIMIT);
    paths
}

/// `recorded` are the rules that the registry already has.
pub fn brief(files: &[SourceFile], task_files: &[SourceFile], recorded: &[Rule]) -> String {
    let mut brief = INSTRUCTIONS.to_owned();
    let mut tasks = Tasks::read(task_files.iter().map(|file| (file.path.as_str(), file.text.as_str())));
    tasks.files.retain(|file| !file.definitions.tasks.is_empty());
    if !tasks.files.is_empty() {
        brief.push_str("\n## The project's tasks\n\nA duty to run a command is also met by a task that runs it.\n\n");
        for file in &tasks.files {
            let names: Vec<_> = file.definitions.tasks.iter().map(|task| text::quote(&task.name)).collect();
            let _ = writeln!(brief, "- In {}: {}", text::quote(&file.path), names.join(", "));
        }
    }
    let judged: Vec<_> = recorded.iter().filter(|rule| !rule.ended && !rule.patterns.is_empty()).collect();
    if !judged.is_empty() {
        brief.push_str("\n## Rules that have patterns already\n\nDo not draft these again.\n\n");
        for rule in judged {
            let _ = writeln!(brief, "- {}", text::quote(&rule.signal));
        }
    }
    for (index, file) in files.iter().enumerate() {
        if is_fixture(&file.path) || files[..index].iter().any(|earlier| earlier.text == file.text) {
            continue;
        }
        let _ = writeln!(brief, "\n## The file {}\n", text::quote(&file.path));
        for (number, line) in (1..).zip(masked_in_place(&file.text).lines()) {
            let _ = writeln!(brief, "{}", format!("{number}| {line}").trim_end());
        }
    }
    brief + "\n## Your answer\n\nThat was the last file. Answer with the JSON object, and nothing else.\n"
}

pub fn repair_brief(brief: &str, answer: &str, problems: &[Problem]) -> String {
    let mut request = format!("{brief}\n{answer}\n\n## Repair your answer\n\nThe answer above had these problems:\n\n");
    for Problem { message, help, line, .. } in problems {
        let place = line.map(|line| format!("Line {line}: ")).unwrap_or_default();
        let hint = help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
        let _ = writeln!(request, "- {place}{message}{hint}");
    }
    request
        + "\nAnswer again in the same form. Leave out the drafts that were read and not refused. Mend the patterns rather \
        than weaken a true example, and leave out a rule that patterns cannot judge.\n"
}

/// Masks each credential, and keeps the line breaks of one that spans lines, so that later lines keep their numbers.
fn masked_in_place(source: &str) -> String {
    let (mut masked, mut copied) = (String::new(), 0);
    for secret in secrets::find(source) {
        masked.extend([&source[copied..secret.range.start], "[masked]"]);
        masked.extend(source[secret.range.clone()].matches('\n'));
        copied = secret.range.end;
    }
    masked + &source[copied..]
}
