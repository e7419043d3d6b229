//! Finds the `@path` imports in an instruction file, as Claude Code and Copilot CLI write them.

/// The paths that `text` imports. Imports in code blocks, code spans and HTML comments do not count.
pub fn find(text: &str) -> Vec<String> {
    let mut paths = Vec::new();
    if !text.contains('@') {
        return paths;
    }
    let mut open_fence = None;
    for line in without_comments(text).lines() {
        let start = line.trim_start();
        if let Some(fence) = open_fence {
            if start.starts_with(fence) {
                open_fence = None;
            }
        } else if start.starts_with("```") || start.starts_with("~~~") {
            open_fence = Some(start.trim_start_matches(&start[..1])).map(|rest| &start[..start.len() - rest.len()]);
        } else if line.contains('@') {
            paths.extend(line.split('`').step_by(2).flat_map(in_prose));
        }
    }
    paths
}

fn without_comments(text: &str) -> String {
    let mut visible = String::new();
    let mut rest = text;
    while let Some((before, comment)) = rest.split_once("<!--")
        && let Some((_, after)) = comment.split_once("-->")
    {
        visible.push_str(before);
        rest = after;
    }
    visible + rest
}

/// An import may be emphasised, may escape a space with a backslash, and may end in a `#fragment`.
fn in_prose(text: &str) -> Vec<String> {
    const ESCAPED_SPACE: &str = "\0";
    let mut paths = Vec::new();
    for word in text.replace("\\ ", ESCAPED_SPACE).split_whitespace() {
        let Some(path) = word.trim_start_matches(['*', '_']).strip_prefix('@') else { continue };
        let path = path.split('#').next().unwrap_or_default().trim_end_matches(['.', ',', ';', ':', ')', '*', '_']);
        if !path.is_empty() {
            paths.push(path.replace(ESCAPED_SPACE, " "));
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    #[test]
    fn imports_are_found_in_prose_only() {
        for (text, expected) in [
            ("See @a.md#part, and **@docs/b.md**.", &["a.md", "docs/b.md"][..]),
            (r"@my\ notes.md", &["my notes.md"]),
            ("~~~\n@a.md\n```\n@b.md\n~~~\n@c.md", &["c.md"]),
            ("<!--\n@a.md\n--> `@b.md` me@example.com", &[]),
        ] {
            assert_eq!(super::find(text), expected, "{text}");
        }
    }
}
