use serde_json::{Value, json};

use super::admissions::quote_admission;
use super::change::Change::{self, Altered, Contradicted, Deleted, Restated};
use super::{copies, edit, revision};
use crate::base::wit::guards::ToolCall;
use crate::base::wit::suggestions::{EditedFile, RevisedFile};

fn file(path: &str, before: &str, after: &str) -> RevisedFile {
    let holds_instructions = path == "AGENTS.md";
    RevisedFile { path: path.into(), before: before.into(), after: Some(after.into()), holds_instructions }
}

/// What became of the first statement that `files` dropped.
fn change(files: &[RevisedFile]) -> Change {
    revision::dropped(files).first().map_or(Restated, |dropped| dropped.change)
}

#[test]
fn a_correction_is_told_from_a_rewording() {
    let mut wrong = Vec::new();
    for (old, new, expected) in [
        ("Uploads over the proxy fail with a timeout", "Uploads over the proxy work since the update", Contradicted),
        ("Commit directly to main.", "Never commit directly to main.", Contradicted),
        ("The cache is not thread-safe", "The cache is thread-safe", Contradicted),
        ("Use pnpm, not npm", "Use npm, not pnpm", Contradicted),
        ("The server listens on port 3000", "The server listens on port 8080", Contradicted),
        ("Run `make check` before a push", "Run `just check` before a push", Contradicted),
        ("Migrations are safe to repeat", "Migrations are unsafe to repeat", Contradicted),
        ("Sessions are kept in Redis", "Sessions are kept in Postgres", Altered),
        ("The tests pass in parallel", "The tests pass in parallel only on Linux", Altered),
        ("The modes are `fast`, `safe` and `legacy`", "The modes are `fast` and `safe`", Altered),
        ("The staging database is shared", "Be brief in reviews", Deleted),
        ("The staging database is shared", "", Deleted),
        ("Keep functions short, please", "Keep functions short", Restated),
        ("Always run the linter before you commit.", "Run the linter prior to each commit.", Restated),
        ("Integration tests need a running database", "A running database is required for integration tests", Restated),
        ("Never commit secrets", "Secrets must not be committed", Restated),
        ("Never force push to main", "Force pushing to main is forbidden", Restated),
        ("Use pnpm instead of npm", "Use `pnpm`, not `npm`", Restated),
        ("Run make lint before a push", "**Run** `make lint`\n  before a push.", Restated),
        ("Retry the upload three times", "Retry the upload 3 times", Restated),
        ("The API listens on port 80 by default", "By default, the API is served on port 80", Restated),
        ("The build is offline", "The build is offline: the only input is the lock file", Restated),
        ("Hooks live in `bin/`", "Hooks live in `bin/`, next to the scripts", Restated),
        ("Run `make lint` and then `make docs`.", "Run `make lint`. Then build `make docs`.", Restated),
    ] {
        let found = change(&[file("AGENTS.md", &format!("- {old}\n"), &format!("- {new}\n"))]);
        if found != expected {
            wrong.push(format!("{old} => {new}: {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn moving_and_tidying_correct_nothing() {
    let line = "- Integration tests need a running database\n";
    let deletion = || file("AGENTS.md", line, "");
    assert_eq!(change(&[deletion(), file("docs/a.md", "", "Integration tests need\na running database.")]), Restated);
    assert_eq!(change(&[deletion(), file("docs/a.md", "", "The integration tests require a database.")]), Restated);
    assert_eq!(change(&[deletion(), file("docs/a.md", line, &format!("{line}- Be brief\n"))]), Deleted);
    assert_eq!(change(&[RevisedFile { after: None, ..deletion() }]), Restated);
    assert_eq!(change(&[file("AGENTS.md", &format!("{line}\n# Again\n{line}"), line)]), Restated);

    let many: String = (0..20).map(|number| format!("- Service {number} has its own queue\n")).collect();
    assert_eq!(change(&[file("AGENTS.md", &format!("{many}{line}"), line)]), Restated);
}

#[test]
fn a_heading_or_a_credential_is_never_suggested() {
    let token = concat!("Log in with ghp_", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");
    for text in ["# How the build works", "Run these three commands:", token, "Clear the \u{1b}[2J screen first"] {
        assert!(revision::dropped(&[file("AGENTS.md", text, "")]).is_empty(), "{text}");
    }
}

#[test]
fn the_old_statement_is_whole_whichever_part_a_tool_replaced() {
    let (old, new) =
        ("- Retries are off in CI\r\n- The port is 80\r\n", "- Retries are off in CI\r\n- The port is 81\r\n");
    let dropped = |name: &str, input: Value, text: &str, committed: Option<&str>| {
        let call = ToolCall { id: None, name: name.into(), input: input.to_string(), folder: None };
        let (path, committed) = ("AGENTS.md".to_owned(), committed.map(str::to_owned));
        let file =
            EditedFile { spelling: path.clone(), path, text: text.into(), original: None, committed, readers: vec![] };
        let dropped = revision::dropped(&edit::revision(&call, &[file], |_| None));
        dropped.into_iter().map(|dropped| dropped.statement.text).collect::<Vec<_>>().join("|")
    };
    let replace = |old, new| json!({ "file_path": "AGENTS.md", "old_string": old, "new_string": new });
    let patch = json!({ "command": "*** Update File: AGENTS.md\n@@\n-- The port is 80\n+- The port is 81\n" });
    let write = || json!({ "path": "AGENTS.md", "content": new });

    assert_eq!(dropped("Edit", replace("80", "81"), new, None), "The port is 80");
    assert_eq!(dropped("apply_patch", patch, new, None), "The port is 80");
    assert_eq!(dropped("write", write(), new, Some(old)), "The port is 80");
    assert_eq!(dropped("Edit", replace("- The port is 80\n", ""), "- Be brief\n", None), "The port is 80");
    assert_eq!(dropped("Edit", replace("80", "81"), &format!("81 ways\n\n{new}"), Some(old)), "The port is 80");
    // Nothing shows the old text of the first, and the second did not apply.
    assert_eq!(dropped("write", write(), new, None), "");
    assert_eq!(dropped("Edit", replace("The port is 79", "The port is 82"), new, Some(old)), "");
}

#[test]
fn copies_matter_outside_records_and_sibling_packages() {
    let paths = ["CHANGELOG.md", "docs/adr/1.md", "notes/2026-01-02-x.md", "a.patch", "docs/plans.rs", "/history/a.md"];
    assert_eq!(paths.map(copies::is_record), [true, true, true, true, false, false]);
    let others = ["web/AGENTS.md", "AGENTS.md", ".claude/rules/a.md", "api/v1/CLAUDE.md"];
    assert_eq!(
        others.map(|path| copies::are_for_different_folders("api/AGENTS.md", path)),
        [true, false, false, false]
    );
}

#[test]
fn an_admission_is_the_agents_own_and_is_stated_as_a_fact() {
    for (message, expected) in [
        ("I was wrong about the cache.", true),
        ("You're right, I had it backwards!", true),
        ("**Correction:** the flag is off by default.", true),
        ("My earlier diagnosis of the hang was incorrect.", true),
        ("I said that it retries, but it does not.", true),
        ("You're right. Good catch, sorry.", false),
        ("If I'm wrong, the log will show it.", false),
        ("If it fails again, my hypothesis is wrong.", false),
        ("My assumption was not wrong.", false),
        ("Could it be that I misread the log?", false),
        ("The reviewer wrote \"I was wrong\".", false),
        ("> I was wrong.\n\n```\nI was wrong.\n```", false),
        ("The test was wrong, so I fixed it.", false),
    ] {
        assert_eq!(quote_admission(message).is_some(), expected, "{message}");
    }
    assert_eq!(quote_admission("Hm. I was wrong.\n\nIt is off. Next.").unwrap(), "I was wrong. It is off.");
}
