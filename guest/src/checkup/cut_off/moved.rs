//! Finds rules that a commit moved out of an instruction file, into a file that no client loads.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::KIND;
use crate::activity::event::{Action, Event};
use crate::base::wit::checkouts::{Probe, Question};
use crate::base::wit::checkup::{Finding, InstructionFile};
use crate::base::wit::judging::Evidence;
use crate::base::{paths, text};
use crate::checkup::git::{Commit, Git, Patch};
use crate::checkup::instructions::excerpt;
use crate::checkup::trace::{self, Trace};
use crate::prose::{self, BlockKind, Phrases, Sentence};
use crate::store::checkout::Decision;

/// The words of a rule that holds at all times. Other orders, such as the steps of a guide, can be looked up.
static BINDING: Phrases =
    Phrases::new(&["never|must", "^ always", "^ do not", "^ VERB ... before|after ... commit*|push*|merg*|pr"]);
/// The words with which an instruction file sends the agent to another file.
static SENDS_TO_READ: Phrases = Phrases::new(&["read|consult|follow|load"]);

/// Clients load the files in folders of these names on demand, and what lies in the others was retired on purpose.
#[rustfmt::skip]
const UNCHECKED_FOLDERS: &[&str] = &[
    "skills", "commands", "prompts", "rules", "instructions", ".claude", ".codex", ".cursor", ".gemini", ".opencode",
    "archive", "archived", "deprecated", "plans",
];
/// The most commits whose other files are read.
const COMMIT_LIMIT: usize = 40;

/// Rules that one commit moved from one file to another, and that stand only there now.
#[derive(Debug, Serialize, Deserialize)]
pub struct Move {
    /// The index of the instruction file that had the rules.
    pub from: usize,
    /// The path of the file that has them now.
    pub to: String,
    pub commit: Commit,
    /// The number and the text of each rule's line in that file. Never empty.
    pub rules: Vec<(u32, String)>,
}

impl Move {
    /// Whether the agent read the rules' new file in this event, or was given it.
    pub fn is_read_in(&self, event: &Event) -> bool {
        let is_it = |path: &str| paths::normalize(path).ends_with(&self.to);
        match &event.action {
            Action::Read { path, .. } => is_it(path),
            Action::Run { command, .. } => command.contains(&self.to),
            Action::Instructions(given) => given.files.iter().filter_map(|file| file.path.as_deref()).any(is_it),
            _ => false,
        }
    }
}

/// One finding for each commit that moved rules out of a file, however many files they went to.
pub fn findings(files: &[InstructionFile], moves: &[Move], traces: &[Trace]) -> Vec<Finding> {
    let numbered: Vec<_> = moves.iter().enumerate().collect();
    let by_commit = numbered.chunk_by(|(_, one), (_, next)| one.commit.id == next.commit.id && one.from == next.from);
    by_commit.filter_map(|moves| finding(files, moves, traces)).collect()
}

/// Each of `moves` comes with its index among the suspects. A file that most sessions read anyway is left out.
fn finding(files: &[InstructionFile], moves: &[(usize, &Move)], traces: &[Trace]) -> Option<Finding> {
    let (_, Move { from, commit, .. }) = moves.first()?;
    let source = files.get(*from)?;
    let later = traces.iter().filter(|trace| trace.began >= commit.time && source.is_loaded_by(&trace.client));
    let sessions = trace::count_sessions(later.clone());
    let opening_any = |moves: &[(usize, &Move)]| {
        trace::count_sessions(later.clone().filter(|trace| moves.iter().any(|(index, _)| trace.opened.contains(index))))
    };
    let unread: Vec<_> = moves.iter().copied().filter(|&moved| opening_any(&[moved]) * 2 <= sessions).collect();
    let (destination, those) = match unread[..] {
        [] => return None,
        [(_, only)] => (only.to.clone(), "it"),
        _ => (text::count(unread.len(), "file"), "them"),
    };

    let mut lines = Vec::new();
    for (_, Move { to, rules, .. }) in &unread {
        lines.extend(rules.iter().map(|(line, text)| Evidence { file: to.clone(), line: *line, text: text.clone() }));
    }
    // A ban that is complete in one line shows best what is lost.
    lines.sort_by_key(|line| !line.text.to_lowercase().contains("never"));
    let (rules, day, opening) = (text::count(lines.len(), "rule"), commit.day(), opening_any(&unread));
    let mut summary =
        format!("On {day}, {rules} moved from {} to {destination}, which its clients do not load", source.path);
    if sessions > 0 {
        summary += &format!("; {opening} of {} opened {those}", text::count(sessions as usize, "later session"));
    }
    let paths: Vec<_> = unread.iter().map(|(_, moved)| moved.to.as_str()).collect();
    Some(Finding {
        kind: KIND.to_owned(),
        summary,
        sessions: sessions - opening,
        lines,
        evidence: Vec::new(),
        next: format!(
            "Move what must always hold back to {}, or say there when to read {}.",
            source.path,
            paths.join(", ")
        ),
    })
}

pub fn find(git: Git, files: &[InstructionFile]) -> Decision<Vec<Move>> {
    let history = git.patches_of_files(&files.iter().map(|file| file.path.as_str()).collect::<Vec<_>>())?;
    let losing = history.iter().filter(|patch| loses_a_rule(patch, files));
    let commits: Vec<_> = losing.map(|patch| patch.commit.id.as_str()).take(COMMIT_LIMIT).collect();
    if commits.is_empty() {
        return Ok(Vec::new());
    }

    let patches = git.markdown_patches(&commits)?;
    let candidates: Vec<_> = patches.iter().flat_map(|patch| candidates(patch, files)).collect();
    let content = |path: &str| Question::about(Probe::SmallFile, &paths::join(git.root, path));
    git.facts.ask_together(candidates.iter().map(|candidate| content(candidate.to)))?;

    let mut moves = Vec::<Move>::new();
    for Candidate { from, to, commit, lines } in candidates {
        let Some(text) = git.facts.text(content(to))? else { continue };
        let rules = rules_among(text, &lines);
        if !rules.is_empty() && !moves.iter().any(|known| known.to == to) {
            moves.push(Move { from, to: to.to_owned(), commit: commit.clone(), rules });
        }
    }
    Ok(moves)
}

/// Whether the commit removed a binding rule from an instruction file that still lacks it.
fn loses_a_rule(patch: &Patch, files: &[InstructionFile]) -> bool {
    files.iter().any(|file| {
        let mut removed = patch.removed.get(file.path.as_str()).into_iter().flatten();
        removed.any(|line| !file.text.contains(wording(line)) && is_binding_line(line))
    })
}

/// Lines that a commit took out of an instruction file, and put into a file that is not loaded with it.
struct Candidate<'a> {
    from: usize,
    to: &'a str,
    commit: &'a Commit,
    lines: BTreeSet<&'a str>,
}

fn candidates<'a>(patch: &'a Patch, files: &[InstructionFile]) -> Vec<Candidate<'a>> {
    let mut candidates = Vec::new();
    for (from, source) in files.iter().enumerate() {
        let Some(removed) = patch.removed.get(source.path.as_str()) else { continue };
        let loaded: Vec<_> = files.iter().filter(|file| is_loaded_with(file, source)).collect();
        let standing: BTreeSet<_> = loaded.iter().flat_map(|file| file.text.lines()).map(wording).collect();
        let lost: BTreeSet<_> =
            removed.iter().map(|line| wording(line)).filter(|line| !standing.contains(line)).collect();
        for (&to, added) in &patch.added {
            let lines: BTreeSet<_> =
                added.iter().map(|line| wording(line)).filter(|line| lost.contains(line)).collect();
            if lines.iter().any(|line| is_binding_line(line))
                && !to.split('/').any(|part| UNCHECKED_FOLDERS.contains(&part))
                && !loaded.iter().any(|file| file.path == to || sends_to(file, to))
            {
                candidates.push(Candidate { from, to, commit: &patch.commit, lines });
            }
        }
    }
    candidates
}

/// Whether some client that loads `source` loads `file` too. If no such client is in use, any file counts.
fn is_loaded_with(file: &InstructionFile, source: &InstructionFile) -> bool {
    source.readers.is_empty() || source.readers.iter().any(|reader| file.is_loaded_by(&reader.client))
}

/// Whether `file` tells the agent to read `path`. A list or a table can do so in its lead-in or its header.
fn sends_to(file: &InstructionFile, path: &str) -> bool {
    let (mut lead_sends, mut previous_kind) = (false, BlockKind::Paragraph);
    for block in prose::blocks(&file.text) {
        let sends = block.sentences.iter().any(|sentence| SENDS_TO_READ.are_in(&sentence.words));
        if (sends || lead_sends) && block.text.contains(paths::file_name(path)) {
            return true;
        }
        match block.kind {
            BlockKind::Heading { .. } => lead_sends = sends,
            BlockKind::Paragraph => lead_sends |= sends,
            BlockKind::TableRow if previous_kind != BlockKind::TableRow => lead_sends |= sends,
            _ => {}
        }
        previous_kind = block.kind;
    }
    false
}

/// The lines of the Markdown `source` that state a binding rule, and whose wording is among `wanted`.
fn rules_among(source: &str, wanted: &BTreeSet<&str>) -> Vec<(u32, String)> {
    let lines: Vec<_> = source.lines().collect();
    let mut rules = Vec::new();
    for sentence in prose::blocks(source).iter().flat_map(|block| &block.sentences) {
        let line = lines.get(sentence.line as usize - 1).copied().unwrap_or_default();
        if is_binding(sentence) && wanted.contains(wording(line)) {
            rules.push((sentence.line, excerpt(line)));
        }
    }
    rules.dedup();
    rules
}

fn is_binding_line(line: &str) -> bool {
    prose::blocks(line.trim()).iter().flat_map(|block| &block.sentences).any(is_binding)
}

fn is_binding(sentence: &Sentence) -> bool {
    sentence.words.len() >= 3 && BINDING.are_in(&sentence.words)
}

/// A line without its indentation and its marker, which often change in a move.
fn wording(line: &str) -> &str {
    let line = text::trim_line(line).trim_start_matches(['#', ' ']);
    prose::list_item(line).map_or(line, |(_, item)| item)
}
