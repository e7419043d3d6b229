//! Findings of the kind `repeated-mistake`: what `retro` finds in two sessions or more.

use crate::base::wit::checkup::{Finding, InstructionFile};
use crate::base::wit::judging::Evidence;
use crate::base::wit::retro::Finding as Mistake;
use crate::prose::{self, BlockKind, Phrases, WordKind};
use crate::rules::retro::{self, Correction, Mistakes, RepeatedMistake};

/// The words with which a line warns of a command, and so does not cause it to be run.
static WARNS: Phrases = Phrases::new(&["not|never|no|avoid|instead|rather|fails"]);

/// The words with which a line recommends a program that it names without arguments.
static RECOMMENDS: Phrases = Phrases::new(&["run|use|execute|invoke|with|via .. NAME"]);

/// A mistake is left out if one of the `earlier` findings is about the same line of a file or of a transcript.
pub fn findings(files: &[InstructionFile], mistakes: &[Mistakes], earlier: &[Finding]) -> Vec<Finding> {
    let main_file = main_file(files);
    let mut findings = Vec::new();
    for RepeatedMistake { finding, correction } in retro::repeated(mistakes, main_file) {
        let Mistake { kind, summary, sessions, evidence, proposal: Some(proposal), .. } = finding else { continue };
        // People stop a tool such as a search for reasons that have nothing in common.
        if proposal.application.iter().flat_map(|rule| &rule.patterns.prevent).any(|it| it.starts_with("tool:")) {
            continue;
        }
        let lines = correction.as_ref().map(|correction| causes(files, correction)).unwrap_or_default();
        let next = match (lines.is_empty(), correction) {
            (false, _) if kind == "rejected" => {
                "The instructions ask for this. Say there when it is not wanted.".to_owned()
            }
            (false, Some(Correction { failed, worked: Some(worked) })) => {
                format!("Write `{worked}` where the instructions say `{failed}`.")
            }
            (false, _) => format!("Correct the line, which tells agents to do this. {}", proposal.text),
            (true, _) => format!("Add to {main_file}: {}", proposal.text),
        };
        let finding = Finding { kind: "repeated-mistake".to_owned(), summary, sessions, lines, evidence, next };
        if !earlier.iter().any(|other| cite_one_line(&finding, other)) {
            findings.push(finding);
        }
    }
    findings
}

/// The file that a new instruction belongs in: the one at the root that the most clients load.
fn main_file(files: &[InstructionFile]) -> &str {
    let at_root = files.iter().rev().filter(|file| file.folder().is_empty());
    at_root.max_by_key(|file| file.readers.len()).map_or("AGENTS.md", |file| &file.path)
}

fn cite_one_line(one: &Finding, other: &Finding) -> bool {
    let is_in_other = |cited: &Evidence| {
        other.lines.iter().chain(&other.evidence).any(|own| own.file == cited.file && own.line == cited.line)
    };
    one.lines.iter().chain(&one.evidence).any(is_in_other)
}

/// The lines of the instructions that tell agents to run the command which failed.
fn causes(files: &[InstructionFile], Correction { failed, worked }: &Correction) -> Vec<Evidence> {
    // When the command that worked only adds to the one that failed, a line that has all of it is right.
    let longer = worked.as_ref().filter(|worked| worked.len() > failed.len());
    let is_wrong = |command: &str| is_use_of(failed, command) && !longer.is_some_and(|right| is_use_of(right, command));
    let mut lines = Vec::new();
    for file in files {
        lines.extend(lines_that_run(&file.text, &is_wrong).into_iter().map(|line| file.cite(line)));
    }
    lines
}

/// Whether `command` starts with the program of `short`, and has all its other words too.
fn is_use_of(short: &str, command: &str) -> bool {
    let words: Vec<_> = command.split([' ', '=']).collect();
    let mut wanted = short.split([' ', '=']);
    wanted.next() == words.first().copied() && wanted.all(|word| words.contains(&word))
}

/// The lines of the Markdown `source` that recommend a command for which `is_wrong` holds.
fn lines_that_run(source: &str, is_wrong: &dyn Fn(&str) -> bool) -> Vec<u32> {
    let mut lines = Vec::new();
    for block in prose::blocks(source) {
        if block.kind == BlockKind::Code {
            let numbered = (1..).zip(source.lines()).filter(|(line, _)| (block.line..=block.last_line).contains(line));
            let runs_it = |text: &str| is_wrong(text.trim().trim_start_matches("$ "));
            lines.extend(numbered.filter(|(_, text)| runs_it(text)).map(|(line, _)| line));
        }
        for sentence in block.sentences.iter().filter(|sentence| !WARNS.are_in(&sentence.words)) {
            let mut commands = sentence.words.iter().filter(|word| word.kind == WordKind::Code && is_wrong(&word.text));
            if commands.any(|command| command.text.contains(' ') || RECOMMENDS.are_in(&sentence.words)) {
                lines.push(sentence.line);
            }
        }
    }
    lines
}
