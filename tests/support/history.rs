//! A project with two rules and a month of sessions to report on.

use super::Sandbox;
use super::session::call;

pub const RULE: &str = "Run the tests with `bin/test`, not pytest.";
/// HTML that is part of the command in the last session that broke the rule.
pub const MARKUP: &str = "</samp><script>document.title='run'</script><img src=x>";
pub const TOKEN: &str = concat!("ghp_", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");

/// The rule on pytest is broken in 9 of 10 sessions before its date, in 1 of 12 after it, and in 1 later session that had
/// not loaded it. No session has an occasion for the rule on pushing.
pub fn month() -> Sandbox {
    let app = Sandbox::new();
    let note = |signal: &str, text: &str, patterns: &[&str]| {
        let flags = ["note", "--applied", signal, "--text", text, "--location", "AGENTS.md", "--at", "2026-03-11"];
        app.run(&[&flags, patterns].concat()).ok();
    };
    note(
        "When running tests, do not call pytest directly",
        RULE,
        &["--when", "run:bin/test", "--prevent", "run:pytest"],
    );
    note("Never force a push", "Do not force-push.", &["--when", "run:git push", "--prevent", "run:git push --force"]);

    let hostile = format!("TOKEN={TOKEN} pytest -k \"{MARKUP}\"");
    for day in 1..=23 {
        let instructions = if day <= 10 || day == 14 { "Keep functions small." } else { RULE };
        let command = match day {
            1..=3 | 5..=10 | 14 => "pytest -q",
            17 => &hostile,
            _ => "bin/test",
        };
        app.session(day, instructions, &[call(command, 0, "")]);
    }
    app
}
