//! What the project's git history adds to `judge` and `adopt`.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::session::call;

const RULE: &str = "Never run `git stash`.";

/// Commits the working tree on this day of March 2026, before that day's session.
fn commit(app: &Sandbox, day: u8) {
    let date = format!("2026-03-{day:02}T08:00:00Z");
    let line = format!("git add -A && GIT_COMMITTER_DATE={date} git commit -qm change --date {date}");
    app.shell(&line, "").ok();
}

/// Writes a session that has no record of its instructions.
fn session(app: &Sandbox, day: u8, commands: &[&str]) -> PathBuf {
    let path = app.session(day, "", &commands.iter().map(|command| call(command, 0, "")).collect::<Vec<_>>());
    let text = std::fs::read_to_string(&path).unwrap();
    std::fs::write(&path, text.split_inclusive('\n').filter(|row| !row.contains("attachment")).collect::<String>())
        .unwrap();
    path
}

fn judged(app: &Sandbox, key: &str) -> Vec<Value> {
    app.json(&["judge"])["judgments"].as_array().unwrap().iter().map(|judgment| judgment[key].clone()).collect()
}

#[test]
fn a_rule_counts_for_a_client_once_its_file_is_imported() {
    let app = Sandbox::new();
    app.write("GEMINI.md", RULE);
    app.write("CLAUDE.md", "Be brief.");
    commit(&app, 1);
    app.write("CLAUDE.md", "Be brief. @GEMINI.md");
    commit(&app, 5);
    session(&app, 2, &["git stash"]);
    session(&app, 6, &["git stash"]);
    app.run(&["note", "--applied", "No stash", "--location", "GEMINI.md:1", "--prevent", "run:git stash"]).ok();

    assert_eq!(judged(&app, "period"), ["apart", "after"]);
    let probably = format!(
        "The change was probably loaded, since git shows it in a file that this client loads: reword it, or make it a \
         check with `takeback guard {}`.",
        judged(&app, "change")[1].as_str().unwrap()
    );
    assert_eq!(judged(&app, "next")[1], probably);
    assert_eq!(app.json(&["report"])["changes"][0]["next"], probably);
}

#[test]
fn a_stored_verdict_follows_a_commit_of_the_tasks_of_its_time() {
    let app = Sandbox::new();
    session(&app, 5, &["pytest", "git commit"]);
    app.run(&["note", "--applied", "Test first", "--when", "run:git commit", "--require", "run:make test"]).ok();
    assert_eq!(judged(&app, "verdict"), ["recurring"]);

    app.write("Makefile", "test:\n\tpytest -q\n");
    commit(&app, 1);
    assert_eq!(judged(&app, "verdict"), ["effective"]);
}

#[test]
fn a_rule_keeps_its_date_through_a_rename_a_reflow_and_a_split() {
    let app = Sandbox::new();
    app.write("NOTES.md", "Be brief. Never run\n`git stash`.\n");
    commit(&app, 1);
    app.git(&["mv", "NOTES.md", "CLAUDE.md"]);
    commit(&app, 2);
    app.write("CLAUDE.md", "Be brief.\n");
    app.write(".claude/rules/git.md", format!("# Git\n\n- {RULE}\n"));
    commit(&app, 3);
    assert_eq!(app.json(&["adopt", ".claude/rules/git.md"])["rules"][0]["at"], json!("2026-03-01T08:00:00.000Z"));
}

#[test]
fn a_history_that_git_cannot_give_is_named() {
    let app = Sandbox::new();
    app.write("CLAUDE.md", RULE);
    commit(&app, 1);
    app.run(&["note", "--applied", "No stash", "--location", "CLAUDE.md:1", "--prevent", "run:git stash"]).ok();
    session(&app, 2, &["git stash"]);
    let blob = app.git(&["rev-parse", "HEAD:CLAUDE.md"]);
    std::fs::remove_file(app.path(&format!(".git/objects/{}/{}", &blob[..2], blob[2..].trim()))).unwrap();

    assert_eq!(app.run(&["judge", "--json"]).problem_codes(), ["history-unread"]);
    assert_eq!(judged(&app, "verdict"), ["recurring"]);
}
