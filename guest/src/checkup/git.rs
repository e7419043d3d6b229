//! The questions that a checkup asks of git, and the parsing of their answers.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::instructions::excerpt;
use crate::base::time::{self, SECOND, Timestamp};
use crate::base::wit::checkouts::Question;
use crate::store::checkout::{Decision, Facts};

/// How many of the latest commits are searched, so that a very long history takes no longer than this one.
const COMMIT_LIMIT: usize = 5_000;
/// Starts each commit in a log with the byte 1, which no name of a file or line of a diff starts with.
const COMMIT_FORMAT: &str = "--format=%x01%h %ct %s";
/// The options that make a diff the same whatever the user's configuration.
const PLAIN_DIFF: [&str; 8] =
    ["-p", "-U0", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv", "--no-prefix", "--no-show-signature"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Commit {
    /// The abbreviated hash.
    pub id: String,
    pub time: Timestamp,
    pub subject: String,
}

impl Commit {
    fn parse(header: &str) -> Option<Self> {
        let mut fields = header.splitn(3, ' ');
        let (id, seconds) = (fields.next()?, fields.next()?.parse::<Timestamp>().ok()?);
        let subject = excerpt(fields.next().unwrap_or_default());
        Some(Self { id: id.to_owned(), time: seconds.saturating_mul(SECOND), subject })
    }

    /// The day of the commit, as in `2026-12-25`.
    pub fn day(&self) -> String {
        time::format_day(self.time)
    }
}

/// The lines that one commit removed from each file, and those that it added.
pub struct Patch<'a> {
    pub commit: Commit,
    pub removed: BTreeMap<&'a str, Vec<&'a str>>,
    pub added: BTreeMap<&'a str, Vec<&'a str>>,
}

/// One checkout's repository. A question about its history has an empty answer if it has no commits.
#[derive(Clone, Copy)]
pub struct Git<'a> {
    pub facts: Facts<'a>,
    pub root: &'a str,
}

impl<'a> Git<'a> {
    /// Every file that git tracks or does not ignore. `None` if git cannot list them, as outside a repository.
    pub fn files(self) -> Decision<Option<impl Iterator<Item = &'a str>>> {
        let listing = self.question(&["ls-files", "-z", "--exclude-standard", "--cached", "--others"]);
        // The other two are needed later in any case.
        self.facts.ask_together([listing.clone(), self.first_commit_too_old(), self.shallowness()])?;
        Ok(self.facts.text(listing)?.map(|names| names.split_terminator('\0')))
    }

    pub fn is_shallow(self) -> Decision<bool> {
        Ok(self.facts.text(self.shallowness())?.is_some_and(|answer| answer.trim() == "true"))
    }

    /// Each commit that deleted or moved files, newest first, with the paths that those files had.
    pub fn deletions(self) -> Decision<Vec<(Commit, Vec<&'a str>)>> {
        let log = self.log(&["-z", "--no-renames", "--no-show-signature", "--diff-filter=D", "--name-only"], &[])?;
        let mut deletions = Vec::new();
        for entry in log.split('\x01') {
            let mut fields = entry.split('\0').map(|field| field.trim_start_matches('\n'));
            if let Some(commit) = fields.next().and_then(Commit::parse) {
                deletions.push((commit, fields.filter(|path| !path.is_empty()).collect()));
            }
        }
        Ok(deletions)
    }

    /// What each commit changed in these files, newest first.
    pub fn patches_of_files(self, paths: &[&str]) -> Decision<Vec<Patch<'a>>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        Ok(parse_patches(self.log(&PLAIN_DIFF, paths)?))
    }

    /// The last few commits that added `text` to these files, or removed it from them, newest first.
    pub fn patches_that_mention(self, text: &str, paths: &[&str]) -> Decision<Vec<Patch<'a>>> {
        let search = format!("-S{text}");
        Ok(parse_patches(self.log(&[&PLAIN_DIFF[..], &[&search, "--max-count=3"]].concat(), paths)?))
    }

    /// The text that a file had just before `commit`.
    pub fn text_before(self, commit: &Commit, path: &str) -> Decision<Option<&'a str>> {
        self.facts.text(self.question(&["cat-file", "blob", &format!("{}^:{path}", commit.id)]))
    }

    /// What these commits changed in Markdown files.
    pub fn markdown_patches(self, commits: &[&str]) -> Decision<Vec<Patch<'a>>> {
        let arguments = [&["show", COMMIT_FORMAT], &PLAIN_DIFF[..], commits, &["--", "*.md", "*.mdx"]].concat();
        Ok(parse_patches(self.facts.text(self.question(&arguments))?.unwrap_or_default()))
    }

    /// Those of `paths` that git is told to ignore, as a file or as a folder.
    pub fn ignored(self, paths: &[&str]) -> Decision<BTreeSet<&'a str>> {
        let spellings: Vec<_> = paths.iter().flat_map(|path| [format!("./{path}"), format!("./{path}/")]).collect();
        let mut arguments = vec!["check-ignore", "--no-index", "--"];
        arguments.extend(spellings.iter().map(String::as_str));
        // Git exits with 1 when no path is ignored.
        let listed = self.facts.answer(self.question(&arguments))?.text.lines();
        Ok(listed.map(|path| path.trim_start_matches("./").trim_end_matches('/')).collect())
    }

    fn log(self, options: &[&str], paths: &[&str]) -> Decision<&'a str> {
        let too_old = self.facts.text(self.first_commit_too_old())?.unwrap_or_default().trim();
        let range = if too_old.is_empty() { "HEAD".to_owned() } else { format!("{too_old}..HEAD") };
        let arguments = [&["--literal-pathspecs", "log", COMMIT_FORMAT], options, &[&range, "--"], paths].concat();
        Ok(self.facts.text(self.question(&arguments))?.unwrap_or_default())
    }

    fn first_commit_too_old(self) -> Question {
        self.question(&["rev-list", &format!("--skip={COMMIT_LIMIT}"), "--max-count=1", "HEAD", "--"])
    }

    fn shallowness(self) -> Question {
        self.question(&["rev-parse", "--is-shallow-repository"])
    }

    fn question(self, arguments: &[&str]) -> Question {
        Question::git(self.root, &[&["-c", "core.quotePath=false"], arguments].concat())
    }
}

fn parse_patches(log: &str) -> Vec<Patch<'_>> {
    let mut patches = Vec::new();
    // A removed line can look like a header, so headers are read only between `diff` and the first `@@`.
    let (mut file, mut is_in_header) = ("", false);
    for line in log.lines() {
        if let Some(commit) = line.strip_prefix('\x01').and_then(Commit::parse) {
            patches.push(Patch { commit, removed: BTreeMap::new(), added: BTreeMap::new() });
        } else if line.starts_with("diff ") || line.starts_with("@@") {
            is_in_header = line.starts_with("diff ");
        } else if is_in_header {
            let name = line.strip_prefix("--- ").or_else(|| line.strip_prefix("+++ "));
            file = name.filter(|&name| name != "/dev/null").map_or(file, str::trim_end);
        } else if let Some(patch) = patches.last_mut() {
            match line.split_at_checked(1) {
                Some(("-", text)) => patch.removed.entry(file).or_default().push(text),
                Some(("+", text)) => patch.added.entry(file).or_default().push(text),
                _ => {}
            }
        }
    }
    patches
}
