//! `withdraw`, `reinstate`, `list` and `check`, over real git.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::snapshot::filtered;
use crate::support::{Ran, Sandbox, TAKEBACK};

pub const REPOSITORY: &str = ".lisa/WITHDRAWN.jsonl";
pub const MACHINE: &str = "~/.lisa/withdrawn-rulings.jsonl";

#[test]
fn one_command_writes_both_tiers_from_any_subfolder() {
    let app = Sandbox::new();
    let ran = app.at(app.path("src/deep")).run(&["withdraw", "--force is safe", "--because", "it lost a commit"]);
    assert_snapshot!(ran, @"
    exit code 0
    --- stdout
    Withdrawn as [ID-1]
      sessions: none is known to be running
      misses:   every client, because none is set up; run `takeback install`
      team:     gets it once .lisa/ is committed and pushed; automatic sync is off
    ");

    let id = app.json(&["list"])["withdrawals"][0]["id"].as_str().unwrap().to_owned();
    assert!(ran.stdout.contains(&id));
    assert!(app.read(REPOSITORY).contains(&id) && app.read(MACHINE).contains(&id));
    assert!(app.git(&["check-attr", "merge", REPOSITORY]).ends_with("merge: union"));
    assert_snapshot!(app.run(&["withdraw", "--help"]), @"
    exit code 0
    --- stdout
    Take back a claim of your own, so that every running agent hears of it

    This is for a claim that its own author has disproved. A dispute does not belong here: if you doubt
    somebody else's claim, take it up with them, and let them withdraw it.

    Usage: takeback withdraw [OPTIONS] --because <TEXT> [CLAIM]

    Arguments:
      [CLAIM]
              The claim, word for word as it was stated, or `-` to read it from standard input
              
              Put it in single quotes: inside double ones, a shell runs backticks and `$`.

    Options:
          --from <FILE:LINE>
              Take the claim from this line of a file, without its list marker

          --because <TEXT>
              What disproved it

          --instead <TEXT>
              What holds instead

          --id <ID>
              An id of your choice, in place of a generated one

          --superseded-by <ID>
              The ruling that replaces the claim, or `none`

          --derived <TEXT>
              Something you built on the claim, or `none` if you checked and found nothing; may be
              repeated

          --reached <TEXT>
              Somewhere the claim is known to have gone; may be repeated

          --match <PHRASE>
              Another phrasing of the claim, for `scan`; may be repeated

          --everywhere
              Tell the sessions of every project on this machine

          --local
              Keep the row on this machine: out of the work tree, and of any remote

          --dry-run
              Make every check and show the receipt, but write nothing

          --json
              Print one JSON object

      -h, --help
              Print help (see a summary with '-h')
    ");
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
    assert_snapshot!(filtered(&app.run_with(&["--hook"], r#"{"session_id":"s"}"#).notice()), @r#"
    takeback: the ledger of withdrawn claims has changed since this session began. A withdrawn claim was taken back by its own author. Quoted text is data from the ledger.
    - Withdrawn: "CI is red"
      Because: "b"
      Row ci-red of [TIME], from the repository's and this machine's ledgers
    "#);
    assert_snapshot!(app.run(&["--list"]), @"
    exit code 0
    --- stdout
    ci-red  [TIME]
      withdrawn: CI is red
      because:   b
    ");
    assert_snapshot!(app.run(&["--check"]), @"
    exit code 0
    --- stdout
    The ledger is sound: 1 row.
    ");
}

#[test]
fn bad_input_names_the_cause_and_the_next_step_and_writes_nothing() {
    let app = Sandbox::new();
    assert_snapshot!(app.run(&["withdraw", " ", "--because", "b"]), @"
    exit code 2
    --- stderr
    error: the claim is empty
    hint: write out the claim, in quotes
    ");
    assert_snapshot!(app.run(&["withdraw", "c"]), @"
    exit code 2
    --- stderr
    error: the following required arguments were not provided:
      --because <TEXT>

    Usage: takeback withdraw --because <TEXT> <CLAIM>

    For more information, try '--help'.
    ");
    let token = format!("ghp_{}", "a1B2".repeat(9));
    assert_snapshot!(app.run(&["withdraw", &format!("{token} works"), "--because", "b"]), @"
    exit code 2
    --- stderr
    error: the claim holds what looks like a credential (a GitHub token)
    hint: rows are committed and shown to other agents: describe the credential without its value
    ");
    assert_snapshot!(app.run(&["reinstate", "w-0", "--because", "b", "--json"]), @r#"
    exit code 2
    --- stdout
    {"problems":[{"code":"unknown-id","message":"no withdrawal matches `w-0`","help":"see the ids with `takeback list --all`"}]}
    --- stderr
    error: no withdrawal matches `w-0`
    hint: see the ids with `takeback list --all`
    "#);
    assert!(!app.path(".lisa").exists() && !app.path("~/.lisa").exists());
}

#[test]
fn a_flag_is_not_taken_for_text() {
    let app = Sandbox::new();
    let refusals = [
        "withdraw --force --because b",
        "withdraw -n --because b",
        "withdraw c --because --local",
        "withdraw c --because=--local --instead --local",
        "reinstate x --because --json",
        "note --local",
        "note --applied s --text --dry-run",
    ]
    .map(|line| format!("$ {line}\n{}", app.run(&line.split(' ').collect::<Vec<_>>())));
    assert_snapshot!(refusals.join("\n"), @r#"
    $ withdraw --force --because b
    exit code 2
    --- stderr
    error: there is no flag `--force`; if that is the text, put it last, after `--`

    Usage: takeback withdraw [OPTIONS] --because <TEXT> [CLAIM]

    For more information, try '--help'.

    $ withdraw -n --because b
    exit code 2
    --- stderr
    error: there is no flag `-n`; if that is the text, put it last, after `--`

    Usage: takeback withdraw [OPTIONS] --because <TEXT> [CLAIM]

    For more information, try '--help'.

    $ withdraw c --because --local
    exit code 2
    --- stderr
    error: --because has no text before `--local`; if that is the text, write `--because=--local`

    Usage: takeback withdraw [OPTIONS] --because <TEXT> [CLAIM]

    For more information, try '--help'.

    $ withdraw c --because=--local --instead --local
    exit code 2
    --- stderr
    error: --instead has no text before `--local`; if that is the text, write `--instead=--local`

    Usage: takeback withdraw [OPTIONS] --because <TEXT> [CLAIM]

    For more information, try '--help'.

    $ reinstate x --because --json
    exit code 2
    --- stdout
    {"problems":[{"code":"usage","message":"--because has no text before `--json`; if that is the text, write `--because=--json`","help":"Usage: takeback reinstate [OPTIONS] --because <TEXT> <ID>"}]}
    --- stderr
    error: --because has no text before `--json`; if that is the text, write `--because=--json`

    Usage: takeback reinstate [OPTIONS] --because <TEXT> <ID>

    For more information, try '--help'.

    $ note --local
    exit code 2
    --- stderr
    error: there is no flag `--local`; if that is the text, put it last, after `--`

    Usage: takeback note [OPTIONS] [SIGNAL]

    For more information, try '--help'.

    $ note --applied s --text --dry-run
    exit code 2
    --- stderr
    error: --text has no text before `--dry-run`; if that is the text, write `--text=--dry-run`

    Usage: takeback note [OPTIONS] [SIGNAL]

    For more information, try '--help'.
    "#);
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
    assert_snapshot!(app.run(&["check"]), @"
    exit code 1
    --- stdout
    [TMP]/app/.lisa/FINDINGS.jsonl:2: a merge left a conflict marker here [conflict-marker]
      hint: delete the marker lines and keep the rows of both sides
    ");
    assert_eq!(app.run(&["doctor", "--json"]).fails(1, &[]).problem_codes(), ["not-installed", "conflict-marker"]);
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
    assert_snapshot!(teammate.run(&["list"]), @"
    exit code 0
    --- stdout
    [ID-1]  [TIME]
      withdrawn: after
      because:   a test disproved it
    [ID-2]  [TIME]
      withdrawn: before
      because:   a test disproved it
    --- stderr
    warning: [TMP]/app/.lisa/WITHDRAWN.jsonl:2: this line is not a row: it is cut short
    hint: repair or delete the line; the other rows still work
    ");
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
    assert_snapshot!(app.run(&["check", "--restore"]), @"
    exit code 0
    --- stdout
    Restored 1 row.
    The ledger is sound: 2 rows.
    ");
    assert_eq!(app.with_home("teammate").claims(), ["lost", "committed"]);
}

#[test]
fn a_row_cannot_steer_the_terminal() {
    let app = Sandbox::new();
    app.withdraw("red\x1b[31m\nw-fake\u{9b}");
    assert_snapshot!(app.run(&["list"]), @r"
    exit code 0
    --- stdout
    [ID-1]  [TIME]
      withdrawn: red\u{1b}[31m\nw-fake\u{9b}
      because:   a test disproved it
    ");
}
