//! `vet`, on a proposal and on a project's files.

use serde_json::json;

use crate::support::Sandbox;

const BUNDLED: &str = "Run the tests with `bin/test`.\nAlso keep commit subjects short.\n";

#[test]
fn a_proposal_is_one_change_and_a_file_is_many() {
    let app = Sandbox::new();
    let ran = app.run_with(&["vet", "-", "--json"], BUNDLED).fails(1, &[]);
    assert_eq!(
        (&ran.json()["problems"][0]["code"], &ran.json()["problems"][0]["line"]),
        (&json!("bundled"), &json!(2))
    );

    app.write("AGENTS.md", BUNDLED);
    assert_eq!(app.run(&["vet"]).ok(), "No fault found in 1 file.\n");
}

#[test]
fn the_projects_files_are_the_default_and_the_users_are_not() {
    let app = Sandbox::new();
    let list = "# Notes\n\nKnown flaky tests: `test_a`, `test_b`.\n";
    for name in ["web/CLAUDE.md", ".cursor/rules/tests.mdc", "~/.claude/CLAUDE.md", "README.md"] {
        app.write(name, list);
    }
    let problems = app.at(app.path("web")).run(&["vet", "--json"]).fails(1, &[]).json()["problems"].take();
    let files: Vec<_> = problems.as_array().unwrap().iter().map(|problem| problem["file"].as_str().unwrap()).collect();
    assert_eq!(files, [".cursor/rules/tests.mdc", "web/CLAUDE.md"]);

    let stdout = app.run(&["vet", "README.md"]).fails(1, &[]).stdout;
    assert!(stdout.starts_with("README.md:3: ") && stdout.contains("[list-without-recogniser]\n  hint: "), "{stdout}");
}

#[test]
fn nothing_to_read_is_bad_input() {
    let app = Sandbox::new();
    app.run(&["vet", "missing.md"]).fails(2, &["missing.md: cannot read it", "hint:"]);
    app.run(&["vet", "-"]).fails(2, &["no proposal", "hint:"]);
}
