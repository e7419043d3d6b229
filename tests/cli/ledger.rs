//! `withdraw`, `reinstate`, `list` and `check`, over real git.

use serde_json::json;

use crate::support::{Ran, Sandbox, TAKEBACK};

pub const REPOSITORY: &str = ".lisa/WITHDRAWN.jsonl";
pub const MACHINE: &str = "~/.lisa/withdrawn-rulings.jsonl";

#[test]
fn one_command_writes_both_tiers_from_any_subfolder() {
    let app = Sandbox::new();
    let stdout =
        app.at(app.path("src/deep")).run(&["withdraw", "--force is safe", "--because", "it lost a commit"]).ok();

    let id = app.json(&["list"])["withdrawals"][0]["id"].as_str().unwrap().to_owned();
    assert!(
        stdout.contains(&id) && stdout.contains("running sessions") && stdout.contains("future reader"),
        "{stdout}"
    );
    assert!(app.read(REPOSITORY).contains(&id) && app.read(MACHINE).contains(&id));
    assert!(app.git(&["check-attr", "merge", REPOSITORY]).ends_with("merge: union"));
    assert!(app.run(&["withdraw", "--help"]).ok().contains("A dispute does not belong here"));
}

#[test]
fn worktrees_and_clones_are_one_project_and_a_namesake_is_not() {
    let app = Sandbox::new();
    app.git(&["remote", "add", "origin", "https://dev:s3cret@example.com/team/app.git"]);
    let worktree = app.worktree("feature");
    app.git(&["clone", "-q", "--depth=1", &format!("file://{}", app.folder.display()), "../shallow"]);
    let twin = app.repository("twin");
    twin.git(&["remote", "add", "upstream", "git@example.com:team/app"]);
    let namesake = app.repository("elsewhere/app");

    worktree.withdraw("ours");
    for checkout in [&app, &app.at(app.beside("shallow")), &twin] {
        assert_eq!(checkout.claims(), ["ours"]);
    }
    assert!(namesake.claims().is_empty() && !app.read(MACHINE).contains("s3cret"));

    app.run(&["withdraw", "everybody's", "--because", "b", "--everywhere"]).ok();
    assert_eq!(namesake.claims(), ["everybody's"]);
}

#[test]
fn outside_git_the_folder_is_the_project() {
    let app = Sandbox::new();
    let (notes, other) = (app.at(app.beside("notes")), app.at(app.beside("other")));
    notes.withdraw("c");
    assert!(notes.path(REPOSITORY).exists() && other.claims().is_empty());
}

#[test]
fn a_local_row_and_its_reinstatement_stay_out_of_the_work_tree() {
    let app = Sandbox::new();
    let receipt = app.json(&["withdraw", "c", "--because", "b", "--local"]);
    assert_eq!(receipt["tiers"], json!(["machine"]));
    app.run(&["reinstate", &receipt["id"].as_str().unwrap()[..6], "--because", "it was true"]).ok();

    let all = app.json(&["list", "--all"]);
    assert_eq!((&all["withdrawals"][0]["reinstates"], &all["reinstated"][0]), (&receipt["id"], &receipt["id"]));
    assert!(app.claims().is_empty() && !app.path(".lisa").exists());
}

#[test]
fn the_state_folder_can_be_moved() {
    let app = Sandbox::new();
    let mut command = app.command(TAKEBACK);
    Ran::of(command.args(["withdraw", "c", "--because", "b"]).env("LISA_STATE_HOME", app.beside("state")), "").ok();
    assert!(app.beside("state/withdrawn-rulings.jsonl").exists() && !app.path("~/.lisa").exists());
}

#[test]
fn lisas_spellings_work() {
    let app = Sandbox::new();
    assert_eq!(app.run_with(&["--session-start"], r#"{"session_id":"s"}"#).notice(), "");
    app.run(&["--withdraw", "ci-red", "--claim", "CI is red", "--because", "b", "--superseded-by", "none"]).ok();
    assert!(app.run_with(&["--hook"], r#"{"session_id":"s"}"#).notice().contains("CI is red"));
    assert!(app.run(&["--list"]).ok().starts_with("ci-red"));
    assert!(app.run(&["--check"]).ok().contains("1 row"));
}

#[test]
fn bad_input_names_the_cause_and_the_next_step_and_writes_nothing() {
    let app = Sandbox::new();
    app.run(&["withdraw", " ", "--because", "b"]).fails(2, &["the claim is empty", "hint:"]);
    app.run(&["withdraw", "c"]).fails(2, &["--because"]);
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let refused = app.run(&["withdraw", &format!("{token} works"), "--because", "b"]).fails(2, &["credential"]);
    assert!(!refused.stderr.contains(&token));
    let unknown = app.run(&["reinstate", "w-0", "--because", "b", "--json"]).fails(2, &["`w-0`", "takeback list"]);
    assert_eq!(unknown.json()["problems"][0]["code"], "unknown-id");
    assert!(!app.path(".lisa").exists() && !app.path("~/.lisa").exists());
}

#[test]
fn a_flag_is_not_taken_for_text() {
    let app = Sandbox::new();
    for (words, hint) in [
        ("withdraw --dry-run --because b", "after `--`"),
        ("withdraw -n --because b", "after `--`"),
        ("withdraw c --because --local", "--because=--local"),
        ("withdraw c --because=--local --instead --local", "--instead=--local"),
        ("reinstate x --because --json", "--because=--json"),
        ("note --local", "after `--`"),
        ("note --applied s --text --dry-run", "--text=--dry-run"),
    ] {
        app.run(&words.split(' ').collect::<Vec<_>>()).fails(2, &[hint]);
    }
    assert!(!app.path(".lisa").exists() && !app.path("~/.lisa").exists());

    app.run(&["withdraw", "--because=--local", "--instead", "-1", "--", "--force"]).ok();
    app.run(&["note", "- a bullet"]).ok();
    assert_eq!(app.claims(), ["--force"]);
}

#[test]
fn check_covers_the_findings() {
    let app = Sandbox::new();
    let change = app.json(&["note", "--applied", "Do not call pytest"])["change"].take();
    app.write(".lisa/FINDINGS.jsonl", "");
    assert_eq!(app.json(&["check", "--restore"]), json!({ "rows": 0, "restored": [change], "problems": [] }));

    app.write(".lisa/FINDINGS.jsonl", app.read(".lisa/FINDINGS.jsonl") + "<<<<<<< HEAD\n");
    for command in ["check", "doctor"] {
        assert!(app.run(&[command]).fails(1, &[]).stdout.contains("FINDINGS.jsonl:2:"));
    }
}

#[test]
fn a_change_keeps_its_commit_and_can_be_moved() {
    let app = Sandbox::new();
    let change =
        app.json(&["note", "--applied", "s", "--source-id", "HEAD", "--text", "Use bin/test."])["change"].take();
    let change = change.as_str().unwrap();
    assert!(app.read(".lisa/FINDINGS.jsonl").contains(&app.git(&["rev-parse", "HEAD"])));

    app.write("AGENTS.md", "Always use bin/test.\n");
    let amended = app.json(&["note", "--amend", change, "--location", "AGENTS.md:1", "--at", "2026-01-01"]);
    assert!(amended["change"] == change && amended["problems"][0]["help"].as_str().unwrap().contains(change));
    let report = app.json(&["report"])["changes"][0].take();
    assert_eq!([&report["location"], &report["text"]], ["AGENTS.md:1", "Always use bin/test."]);
}

#[test]
fn a_damaged_line_is_cited_and_costs_nothing_else() {
    let app = Sandbox::new();
    app.withdraw("before");
    app.write(REPOSITORY, app.read(REPOSITORY) + r#"{"id":"w-1","cla"#);
    app.withdraw("after");

    let teammate = app.with_home("teammate");
    assert_eq!(teammate.claims(), ["after", "before"]);
    teammate.run(&["list"]).fails(0, &["WITHDRAWN.jsonl:2:"]);
    let problems = teammate.run(&["check", "--json"]).fails(1, &[]).json()["problems"].take();
    assert_eq!((problems.as_array().unwrap().len(), &problems[0]["line"]), (1, &json!(2)));
}

#[test]
fn rows_lost_to_a_checkout_are_restored() {
    let app = Sandbox::new();
    app.withdraw("committed");
    app.commit("ledger");
    app.withdraw("lost");
    app.git(&["checkout", "."]);
    assert!(app.run(&["check", "--restore"]).ok().contains("Restored 1 row"));
    assert_eq!(app.with_home("teammate").claims(), ["lost", "committed"]);
}

#[test]
fn a_row_cannot_steer_the_terminal() {
    let app = Sandbox::new();
    app.withdraw("red\x1b[31m\nw-fake\u{9b}");
    assert!(app.run(&["list"]).ok().contains(r"red\u{1b}[31m\nw-fake\u{9b}"));
}
