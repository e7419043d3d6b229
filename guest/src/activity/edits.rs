//! The text that an edit adds. A line that it only keeps, moves or indents is not added.

use rustc_hash::FxHashMap;

/// What stands in `new` and not in `old`.
pub fn added<'t>(old: impl Iterator<Item = &'t str>, new: impl Iterator<Item = &'t str>) -> String {
    let mut unclaimed = FxHashMap::<_, u32>::default();
    old.for_each(|line| *unclaimed.entry(line.trim()).or_default() += 1);
    let mut is_new = |line: &str| {
        let count = unclaimed.get_mut(line.trim()).filter(|count| **count > 0);
        count.map(|count| *count -= 1).is_none()
    };
    let mut lines: Vec<_> = new.map(|line| (line, is_new(line))).skip_while(|(_, is_new)| !is_new).collect();
    while lines.pop_if(|(_, is_new)| !*is_new).is_some() {}
    // An old line between new ones is left in when it has no word, so that added text stays in one piece.
    let kept = lines.into_iter().filter(|&(line, is_new)| is_new || !line.contains(char::is_alphanumeric));
    kept.map(|(line, _)| line).collect::<Vec<_>>().join("\n")
}

/// The same for the lines of one file's diff, which start with `-` and `+`.
pub fn added_in_diff<'t>(lines: impl Iterator<Item = &'t str> + Clone) -> String {
    let signed = |sign| lines.clone().filter_map(move |line| line.strip_prefix(sign));
    added(signed('-'), signed('+'))
}

/// Each file of a unified diff, or of the `*** Begin Patch` form that OpenAI's models write, with what it gains.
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
