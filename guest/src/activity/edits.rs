//! Finds the text that an edit adds to a file. A line that is only kept, moved or indented does not count as added.

use rustc_hash::FxHashMap;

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

/// The path of each file that a patch changes, with the text that the patch adds to it. The patch is a unified diff, or
/// has the `*** Begin Patch` form that OpenAI's models write.
pub fn in_patch(patch: &str) -> Vec<(&str, String)> {
    const OPENAI: &[&str] = &["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
    let is_openai = patch.lines().any(|line| OPENAI.iter().any(|heading| line.starts_with(heading)));
    let headings = if is_openai { OPENAI } else { &["+++ b/", "+++ "] };
    let path = |line| headings.iter().find_map(|heading| str::strip_prefix(line, heading)?.split('\t').next());
    let lines: Vec<_> = patch.lines().collect();
    let files = lines.chunk_by(|_, next| path(next).is_none());
    files.filter_map(|file| Some((path(file[0])?.trim(), added_in_diff(file[1..].iter().copied())))).collect()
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

    #[test]
    fn a_patch_of_either_form_gives_each_file_its_own_lines() {
        let expected = [("a", "y".to_owned()), ("b", "x".to_owned())];
        assert_eq!(in_patch("*** Begin Patch\n*** Update File: a\n-x\n+  x\n+y\n*** Add File: b\n+x\n"), expected);
        assert_eq!(in_patch("--- a/a\n+++ b/a\n@@\n-x\n+x\n+y\n--- /dev/null\n+++ b\tdate\n+x"), expected);
    }
}
