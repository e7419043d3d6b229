//! What a user sees of a command, in a form that is the same on every run.
//!
//! Use it as `insta::assert_snapshot!(app.run(&["list"]), @"")`. After a deliberate change of output, run the tests and
//! then `cargo insta review`.

use std::sync::LazyLock;
use std::{env, fmt};

use regex::{Captures, Regex, escape};

use super::Ran;

/// Each pattern that differs between runs, with the text that stands for it.
static FILTERS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let temporary = env::temp_dir().canonicalize().unwrap().display().to_string();
    // Claude Code names a project's folder after its path.
    let slug = temporary.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let filters = [
        (format!(r"{}/\.tmp\w{{6}}", escape(&temporary)), "[TMP]"),
        (format!(r"{slug}--tmp\w{{6}}"), "[TMP]"),
        (escape(env!("CARGO_MANIFEST_DIR")), "[SOURCE]"),
        (r"127\.0\.0\.1:\d+".into(), "[SERVER]"),
        (r"\b([0-9a-f]{40}|[0-9a-f]{10})\b".into(), "[COMMIT]"),
        (r"\d+ (s|min) ago".into(), "[AGE] ago"),
        (r"\d{4}-\d\d-\d\d(T[\d:.]+Z| \d\d:\d\d( UTC)?)".into(), "[TIME]"),
    ];
    filters.into_iter().map(|(pattern, name)| (Regex::new(&pattern).unwrap(), name)).collect()
});

static GENERATED_ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b[a-z]-[0-9a-f]{16}\b").unwrap());

/// `text` without temporary paths, commits, times and generated ids. Ids are numbered, so that equal ones stay equal.
pub fn filtered(text: &str) -> String {
    let mut ids = Vec::new();
    let number_id = |found: &Captures| {
        if !ids.iter().any(|id| *id == found[0]) {
            ids.push(found[0].to_owned());
        }
        format!("[ID-{}]", ids.iter().position(|id| *id == found[0]).unwrap() + 1)
    };
    let mut text = GENERATED_ID.replace_all(text, number_id).into_owned();
    for (pattern, name) in FILTERS.iter() {
        text = pattern.replace_all(&text, *name).into_owned();
    }
    text
}

/// The exit code, and each stream that is not empty.
impl fmt::Display for Ran {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = format!("exit code {}\n", self.code);
        for (name, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !text.is_empty() {
                shown += &format!("--- {name}\n{}\n", text.strip_suffix('\n').unwrap_or(text));
            }
        }
        formatter.write_str(&filtered(&shown))
    }
}
