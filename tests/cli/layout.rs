//! `layout`, and every reader of rows that have a file of their own.

use insta::assert_snapshot;
use serde_json::json;

use crate::ledger::REPOSITORY;
use crate::support::Sandbox;

fn with_files() -> Sandbox {
    let app = Sandbox::new();
    app.json(&["layout", "files"]);
    app.commit("layout");
    app
}

#[test]
fn two_branches_merge_without_the_union_driver_and_fold_back() {
    let app = with_files();
    for name in ["Apples", "Pears"] {
        app.git(&["checkout", "-qb", name, "main"]);
        app.withdraw(&format!("{name} are blue"));
        app.json(&["note", "--applied", name]);
        app.commit("rows");
    }
    app.write(".git/info/attributes", "* merge=text\n");
    app.git(&["merge", "-q", "Apples", "-m", "merge"]);
    assert!(!app.path(REPOSITORY).exists());

    let teammate = app.with_home("teammate");
    let rows = || (teammate.claims(), teammate.json(&["report"])["changes"].as_array().unwrap().len());
    let expected = (vec!["Pears are blue".to_owned(), "Apples are blue".to_owned()], 2);
    assert_eq!(rows(), expected);
    assert_eq!(teammate.json(&["layout"]), json!({ "layout": "files", "folded": 0, "problems": [] }));
    assert_snapshot!(teammate.run(&["layout", "lines"]), @"
    exit code 0
    --- stdout
    The layout is lines: each new row is a line of .lisa/WITHDRAWN.jsonl or .lisa/FINDINGS.jsonl.
      folded 4 row files back
      commit .lisa/ to share it
    ");
    assert_eq!(rows(), expected);
    app.commit("fold");
    assert_eq!(app.git(&["ls-files"]), ".lisa/.gitattributes\n.lisa/FINDINGS.jsonl\n.lisa/WITHDRAWN.jsonl");
}

#[test]
fn asking_for_the_layout_or_choosing_the_default_writes_nothing() {
    let app = Sandbox::new();
    assert_eq!([app.json(&["layout"]), app.json(&["layout", "lines"])].map(|it| it["layout"].clone()), ["lines"; 2]);
    assert!(!app.path(".lisa").exists());
}

#[test]
fn an_idle_session_hears_a_row_file_that_git_brings_once() {
    let app = with_files();
    app.start("s");
    for claim in ["first", "second"] {
        assert_eq!([app.tool_result("s"), app.tool_result("s")], ["", ""]);
        app.with_home("teammate").withdraw(claim);
        assert_eq!(app.hears("s"), [claim]);
    }
    app.json(&["layout", "lines"]);
    assert_eq!(app.tool_result("s"), "");
}

#[test]
fn scan_finds_the_claim_of_a_row_file_and_skips_that_file() {
    let app = with_files();
    app.with_home("teammate").withdraw("The build cache is safe to delete");
    app.json(&["note", "--applied", "The build cache is safe to delete"]);
    app.write("notes.md", "The build cache is safe to delete.\n");
    let copies = app.run(&["scan", "--json"]).json()["copies"].take();
    assert_eq!(copies.as_array().unwrap().iter().map(|copy| &copy["file"]).collect::<Vec<_>>(), ["notes.md"]);
}

#[test]
fn check_cites_a_damaged_row_file_and_restores_a_lost_one() {
    let app = with_files();
    app.withdraw("lost");
    app.git(&["clean", "-qfd"]);
    app.write(".lisa/withdrawn/torn.jsonl", "{\"id\":\"to\n");
    assert_snapshot!(app.run(&["check", "--restore"]), @"
    exit code 1
    --- stdout
    Restored 1 row.
    [TMP]/app/.lisa/withdrawn/torn.jsonl:1: this line is not a row: it is cut short [damaged-line]
      hint: repair or delete the line; the other rows still work
    ");
    assert!(app.with_home("teammate").claims() == ["lost"] && !app.path(REPOSITORY).exists());
}

#[test]
fn doctor_reports_row_files_that_git_ignores() {
    let app = with_files();
    app.withdraw("c");
    let codes = || app.run(&["doctor", "--json"]).problem_codes();
    assert_eq!(codes(), ["not-installed"]);
    app.write(".gitignore", "*.jsonl\n");
    assert_eq!(codes(), ["not-installed", "ledger-ignored"]);
}

#[test]
fn sync_sends_a_row_file_of_this_work_tree_after_its_remote_was_renamed() {
    let app = with_files();
    app.git(&["remote", "add", "origin", "../old.git"]);
    app.withdraw("c");
    app.git(&["init", "-q", "--bare", "../new.git"]);
    app.git(&["remote", "set-url", "origin", "../new.git"]);
    assert_eq!(app.json(&["sync"])["sent"], 1);
}

#[test]
fn a_running_session_is_guarded_by_a_row_file_that_git_brings() {
    let app = with_files();
    let teammate = app.with_home("teammate");
    let rule = teammate.json(&["note", "--applied", "s", "--text", "Never stash.", "--prevent", "run:git stash"]);
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": "git stash" } });
    let reply = || app.run_with(&["hook", "claude-code"], app.payload("s", "PreToolUse", call.clone())).ok();
    app.start("s");
    assert_eq!(reply(), "");
    teammate.json(&["guard", rule["change"].as_str().unwrap()]);
    assert!(reply().contains("deny"));
}
