//! Fills in the variables of a task's line.

/// Stands in a line for a value that only the runner knew. The shell's parser takes it as unknown text.
pub const UNKNOWN_VALUE: &str = "${UNKNOWN}";

/// Replaces each `{{ name }}` in `line` with its value.
pub fn fill<'v>(line: &str, value_of: impl Fn(&str) -> Option<&'v str>) -> String {
    let mut filled = String::new();
    let mut rest = line;
    while let Some((before, after)) = rest.split_once("{{")
        && let Some((name, after)) = after.split_once("}}")
    {
        filled.extend([before, value_of(name.trim()).unwrap_or(UNKNOWN_VALUE)]);
        rest = after;
    }
    filled + rest
}
