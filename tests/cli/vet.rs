//! `vet`, on a proposal and on a project's files.

use insta::assert_snapshot;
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

    assert_snapshot!(app.run(&["vet", "README.md"]), @r#"
    exit code 1
    --- stdout
    README.md:3: this lists observed failures, and not how to recognise one that is not listed [list-without-recogniser]
      hint: say what the listed cases have in common, or how to find out: "for any other failure, run it on a clean checkout first"
    "#);
}

#[test]
fn nothing_to_read_is_bad_input() {
    let app = Sandbox::new();
    assert_snapshot!(app.run(&["vet", "missing.md"]), @"
    exit code 2
    --- stderr
    error: missing.md: cannot read it: No such file or directory (os error 2)
    hint: name an instruction file in UTF-8, such as AGENTS.md
    ");
    assert_snapshot!(app.run(&["vet", "-"]), @"
    exit code 2
    --- stderr
    error: there is no proposal on standard input
    hint: pipe one in, as in `echo 'Use pnpm.' | takeback vet -`
    ");
}
