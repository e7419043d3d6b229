//! Finds a rule's wording and date from its lines in a file, or from its commit, when the user gives neither.

use std::ops::RangeInclusive;
use std::path::Path;

use crate::failure::{Failure, Problem, Result};
use crate::sys::decode;
use crate::sys::git::{Git, resolved};

/// The most lines of a commit that are taken as a rule's wording.
const WORDING_LINES: usize = 12;
const INSTRUCTION_FILES: [&str; 5] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", "instructions.md", ".mdc"];

/// Where a rule is written. Users spell it as `FILE`, `FILE:LINE` or `FILE:FIRST-LAST`.
#[derive(Clone)]
pub struct Location {
    /// The file's path. It is relative to the project's root if the file is inside the project.
    pub file: String,
    pub lines: Option<RangeInclusive<usize>>,
}

impl Location {
    /// Parses `spelling`. The file is looked up relative to `folder`. If it is not there, its path is assumed to be
    /// relative to `root`.
    pub fn parse(spelling: &str, folder: &Path, root: &Path) -> Self {
        let (mut file, mut lines) = (spelling, None);
        if let Some((before, after)) = spelling.rsplit_once(':')
            && let Some(range) = parse_lines(after)
        {
            (file, lines) = (before, Some(range));
        }
        Self { file: name_in_project(&folder.join(file), root).unwrap_or_else(|| file.to_owned()), lines }
    }

    pub fn spelling(&self) -> String {
        match &self.lines {
            None => self.file.clone(),
            Some(lines) if lines.start() == lines.end() => format!("{}:{}", self.file, lines.start()),
            Some(lines) => format!("{}:{}-{}", self.file, lines.start(), lines.end()),
        }
    }

    /// Returns a warning if the file does not exist.
    pub fn missing(&self, root: &Path) -> Option<Problem> {
        let problem = Problem::new("bad-location", "there is no such file").in_file(&self.file);
        let help = "if the name is wrong, correct it with `takeback note --amend CHANGE --location FILE`";
        if root.join(&self.file).exists() { None } else { Some(problem.help(help)) }
    }

    /// The text of the location's lines. Returns `None` if the location has no line numbers.
    pub fn wording(&self, root: &Path) -> Result<Option<String>> {
        let Some(lines) = &self.lines else { return Ok(None) };
        let refuse = |cause: String| {
            let problem = Problem::new("bad-location", cause).in_file(self.spelling());
            Failure::input(problem.help("name the line that was added, or give its wording with --text"))
        };
        let text = decode::exact_file(&root.join(&self.file))
            .map_err(|error| refuse(format!("cannot read the file: {error}")))?;
        let chosen = (1..).zip(text.lines()).filter(|(number, _)| lines.contains(number));
        match chosen.map(|(_, line)| line).collect::<Vec<_>>() {
            chosen if chosen.is_empty() => Err(refuse("the file has no such line".into())),
            chosen if chosen.concat().trim().is_empty() => Err(refuse("the line is blank".into())),
            chosen => Ok(Some(chosen.join("\n"))),
        }
    }

    /// When the location's lines last changed, in seconds since 1970. Returns `None` if any of them is uncommitted.
    pub fn blame_date(&self, git: Git) -> Option<String> {
        let lines = self.lines.as_ref()?;
        let file = resolved(&git.0.join(&self.file));
        let range = format!("-L{},{}", lines.start(), lines.end());
        let blame = git.output(&["blame", "--porcelain", "-w", &range, "--", file.to_str()?])?;
        let is_committed = !blame.lines().any(|line| line.starts_with("0000000000000000"));
        let dates = blame.lines().filter_map(|line| line.strip_prefix("author-time ")?.parse::<u64>().ok());
        if is_committed { Some(dates.max()?.to_string()) } else { None }
    }
}

/// Parses `LINE` or `FIRST-LAST`.
fn parse_lines(text: &str) -> Option<RangeInclusive<usize>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some(first.parse().ok()?..=last.parse().ok()?)
}

/// Makes `path` relative to `root`, with forward slashes. Returns `None` if it does not exist or is outside `root`.
fn name_in_project(path: &Path, root: &Path) -> Option<String> {
    // Resolve links in the folder only. CLAUDE.md is often a link to AGENTS.md, and should keep its own name.
    let real = resolved(path.parent()?).join(path.file_name()?);
    if !real.exists() {
        return None;
    }
    Some(real.strip_prefix(resolved(root)).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// Returns a warning if one of `blame_dates` is the date of a shallow clone's oldest commit. Git blames that commit for
/// every older line, so such a date may be too late.
pub fn shallow_warning<'a>(git: Git, blame_dates: impl IntoIterator<Item = &'a String>) -> Option<Problem> {
    if git.output(&["rev-parse", "--is-shallow-repository"])? != "true" {
        return None;
    }
    let boundary = git.output(&["log", "--max-parents=0", "--no-show-signature", "--format=%at"])?;
    if !blame_dates.into_iter().any(|date| boundary.lines().any(|end| end == date)) {
        return None;
    }
    Some(
        Problem::new("shallow-clone", "a rule is dated by this shallow clone's oldest commit, and may be older")
            .help("run `git fetch --unshallow` before you record it, or give its date to `takeback note` with --at"),
    )
}

/// The date on which `commit` was authored, in seconds since 1970.
pub fn commit_date(git: Git, commit: &str) -> Option<String> {
    git.output(&["show", "--no-patch", "--no-show-signature", "--format=%at", commit])
}

/// The longest run of lines that `commit` added, as the file's name and the text.
///
/// If `file` is given, only that file counts. Otherwise instruction files are preferred to other files.
pub fn commit_wording(git: Git, commit: &str, file: Option<&str>) -> Option<(String, String)> {
    let show =
        ["-c", "core.quotePath=false", "show", "--format=", "--no-color", "--no-ext-diff", "--first-parent", "-m"];
    let diff = git.output(&[&show[..], &["-U0", "--dst-prefix=b/", commit, "--"], file.as_slice()].concat())?;
    let lines: Vec<_> = diff.lines().collect();
    let is_added = |line: &str| line.starts_with('+') && !line.starts_with("+++ ");
    let (mut runs, mut current) = (Vec::new(), "");
    for run in lines.chunk_by(|a, b| is_added(a) && is_added(b)) {
        if let Some(file) = run[0].strip_prefix("+++ b/") {
            current = file.trim_end();
        } else if is_added(run[0]) && !current.starts_with(".lisa/") {
            let text = run.iter().take(WORDING_LINES).map(|line| &line[1..]).collect::<Vec<_>>().join("\n");
            runs.push((current.to_owned(), text.trim().to_owned()));
        }
    }
    runs.retain(|(_, text)| !text.is_empty());
    runs.into_iter().max_by_key(|(file, text)| (INSTRUCTION_FILES.iter().any(|name| file.ends_with(name)), text.len()))
}
