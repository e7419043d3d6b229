//! Works out how an edit or a patch changes a file, and which text it adds. A line that is only kept, moved or indented
//! does not count as added.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::activity::event::{FileChange, Replacement};

impl FileChange {
    /// A change that writes `text` as the whole file. `created` says whether the file is new, if that is known.
    pub fn whole_file(text: String, created: Option<bool>) -> Self {
        let before = if created == Some(true) { Some(String::new()) } else { None };
        Self { created, replacements: vec![Replacement { before, after: text }] }
    }

    /// The change that a diff makes to an existing file. Each hunk, which starts with `@@`, is one replacement.
    pub fn from_diff<'t>(lines: impl Iterator<Item = &'t str>) -> Self {
        let mut replacements = Vec::new();
        let (mut before, mut after) = (String::new(), String::new());
        for line in lines.chain(["@@"]) {
            match line.split_at_checked(1) {
                Some(("-", removed)) => before.extend([removed, "\n"]),
                Some(("+", inserted)) => after.extend([inserted, "\n"]),
                Some((" ", kept)) => {
                    before.extend([kept, "\n"]);
                    after.extend([kept, "\n"]);
                }
                Some(("@", _)) if !before.is_empty() || !after.is_empty() => {
                    let before = Some(std::mem::take(&mut before));
                    replacements.push(Replacement { before, after: std::mem::take(&mut after) });
                }
                _ => {}
            }
        }
        Self { created: Some(false), replacements }
    }
}

/// One file that a patch changes.
#[derive(Debug, PartialEq)]
pub struct PatchedFile<'p> {
    pub path: &'p str,
    /// The text that was not in the file before.
    pub added: String,
    pub change: FileChange,
}

/// The lines of `new` that `old` does not have, joined into one text.
pub fn added<'t>(old: impl Iterator<Item = &'t str>, new: impl Iterator<Item = &'t str>) -> String {
    let mut unmatched_old_lines = FxHashMap::<_, u32>::default();
    for line in old {
        *unmatched_old_lines.entry(line.trim()).or_default() += 1;
    }
    let mut is_new = |line: &str| match unmatched_old_lines.get_mut(line.trim()) {
        Some(count) if *count > 0 => {
            *count -= 1;
            false
        }
        _ => true,
    };
    let mut lines: Vec<_> = new.map(|line| (line, is_new(line))).skip_while(|(_, is_new)| !is_new).collect();
    while lines.pop_if(|(_, is_new)| !*is_new).is_some() {}
    // An old line with no letter or digit, such as `}`, is kept between new lines, so that the added text stays whole.
    let kept = lines.into_iter().filter(|&(line, is_new)| is_new || !line.contains(char::is_alphanumeric));
    kept.map(|(line, _)| line).collect::<Vec<_>>().join("\n")
}

/// The text that one file's diff adds. Removed lines start with `-`, and inserted lines with `+`.
pub fn added_in_diff<'t>(lines: impl Iterator<Item = &'t str> + Clone) -> String {
    let signed = |sign| lines.clone().filter_map(move |line| line.strip_prefix(sign));
    added(signed('-'), signed('+'))
}

/// The files that a patch changes. The patch is a unified diff, or has the `*** Begin Patch` form that OpenAI's models
/// write.
pub fn in_patch(patch: &str) -> Vec<PatchedFile<'_>> {
    let lines: Vec<_> = patch.lines().collect();
    if lines.iter().any(|line| openai_heading(line).is_some()) {
        in_openai_patch(&lines)
    } else {
        in_unified_diff(&lines)
    }
}

/// The verb and the path in a line such as `*** Add File: PATH`.
fn openai_heading(line: &str) -> Option<(&str, &str)> {
    let (verb, path) = line.strip_prefix("*** ")?.split_once(": ")?;
    if matches!(verb, "Add File" | "Update File" | "Delete File" | "Move to") {
        Some((verb, path.trim()))
    } else {
        None
    }
}

fn in_openai_patch<'p>(lines: &[&'p str]) -> Vec<PatchedFile<'p>> {
    let (mut files, mut deleted_paths) = (Vec::new(), FxHashSet::default());
    for section in lines.chunk_by(|_, next| openai_heading(next).is_none()) {
        let Some((verb, path)) = openai_heading(section[0]) else { continue };
        let mut file = patched_file(path, &section[1..]);
        match verb {
            "Delete File" => _ = deleted_paths.insert(path),
            // Deleting a file and adding it again is how such a patch overwrites it.
            "Add File" if deleted_paths.contains(path) => {
                for replacement in &mut file.change.replacements {
                    replacement.before = None;
                }
            }
            "Add File" | "Move to" => file.change.created = Some(true),
            _ => {}
        }
        files.push(file);
    }
    files
}

fn in_unified_diff<'p>(lines: &[&'p str]) -> Vec<PatchedFile<'p>> {
    let headings: Vec<_> = (0..lines.len()).filter(|&at| lines[at].starts_with("+++ ")).collect();
    // The line before a `+++` heading names the old file, and so is no part of the previous file's diff.
    let old_name = |heading: usize| lines[..heading].last().and_then(|line| line.strip_prefix("--- "));
    let mut files = Vec::new();
    for (index, &heading) in headings.iter().enumerate() {
        let end = headings.get(index + 1).map_or(lines.len(), |&next| next - usize::from(old_name(next).is_some()));
        let name = lines[heading]["+++ ".len()..].split('\t').next().unwrap_or_default().trim();
        let mut file = patched_file(name.strip_prefix("b/").unwrap_or(name), &lines[heading + 1..end]);
        file.change.created = old_name(heading).map(|name| name.starts_with("/dev/null"));
        files.push(file);
    }
    files
}

fn patched_file<'p>(path: &'p str, diff: &[&str]) -> PatchedFile<'p> {
    PatchedFile {
        path,
        added: added_in_diff(diff.iter().copied()),
        change: FileChange::from_diff(diff.iter().copied()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_not_there_is_added() {
        for (old, new, expected) in [
            ("a\nx", "a\ny", "y"),
            ("log(1)", "try {\n  log(1)\n}", "try {\n}"),
            ("a\nb", "b\na", ""),
            ("log(1)", "log(1)\nlog(1)", "log(1)"),
            ("}\n", "a\n}\nb", "a\n}\nb"),
        ] {
            assert_eq!(added(old.lines(), new.lines()), expected, "{new}");
        }
    }

    /// Describes each file as `PATH CREATED +ADDED`, followed by `BEFORE>AFTER` for each replacement.
    fn describe(patch: &str) -> Vec<String> {
        let describe_file = |PatchedFile { path, added, change }| {
            let mut text = format!("{path} {:?} +{added}", change.created);
            for Replacement { before, after } in change.replacements {
                text += &format!(" {}>{after}", before.as_deref().unwrap_or("?")).replace('\n', ";");
            }
            text
        };
        in_patch(patch).into_iter().map(describe_file).collect()
    }

    #[test]
    fn a_patch_of_either_form_gives_each_file_its_own_lines() {
        let expected = ["a Some(false) +y k;x;>k;x;y; z;>", "b Some(true) +x >x;"];
        let hunks = "@@\n k\n-x\n+x\n+y\n@@\n-z";
        assert_eq!(describe(&format!("*** Begin Patch\n*** Update File: a\n{hunks}\n*** Add File: b\n+x\n")), expected);
        assert_eq!(describe(&format!("--- a/a\n+++ b/a\n{hunks}\n--- /dev/null\n+++ b\tdate\n+x")), expected);
    }

    #[test]
    fn a_file_that_is_deleted_and_added_again_is_overwritten() {
        assert_eq!(describe("*** Delete File: a\n*** Add File: a\n+x"), ["a Some(false) +", "a Some(false) +x ?>x;"]);
    }
}
