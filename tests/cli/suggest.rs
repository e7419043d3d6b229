//! `suggest`, the question that follows an edit, and what `checkup` makes of suggestions.

use serde_json::{Value, json};

use crate::support::Sandbox;

const OLD: &str = "Running `make docs` fails when $HOME isn't set";
const NEW: &str = "Running `make docs` works when $HOME isn't set";
const OTHER: &str = "The staging database is shared by all branches";

/// A project in which CLAUDE.md and GEMINI.md both make two statements.
fn twins() -> Sandbox {
    let app = Sandbox::new();
    for file in ["CLAUDE.md", "GEMINI.md"] {
        app.write(file, format!("# Rules\n\n- {OLD}\n- {OTHER}\n- Keep functions short, please\n"));
    }
    app.commit("Add rules");
    app
}

/// Replaces a text in a file, and returns the keys with which Claude Code reports that.
fn replace(app: &Sandbox, file: &str, old: &str, new: &str) -> Value {
    let path = app.write(file, app.read(file).replace(old, new));
    json!({ "tool_name": "Edit", "tool_input": { "file_path": path, "old_string": old, "new_string": new } })
}

fn commit_change(app: &Sandbox, old: &str, new: &str) -> String {
    replace(app, "CLAUDE.md", old, new);
    app.commit("Change a rule")
}

/// What the session `s` is told after it has made this edit.
fn edit(app: &Sandbox, file: &str, old: &str, new: &str) -> String {
    app.hook("s", "PostToolUse", replace(app, file, old, new))
}

/// Each suggestion's number and claim.
fn suggested(app: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let listed = app.json(&[&["suggest"], arguments].concat())["suggestions"].take();
    listed.as_array().unwrap().iter().map(|it| format!("{} {}", it["number"], it["claim"].as_str().unwrap())).collect()
}

#[test]
fn corrections_come_before_deletions_and_keep_their_numbers() {
    let app = twins();
    let correction = commit_change(&app, "fails", "works");
    commit_change(&app, &format!("- {OTHER}\n"), "");
    commit_change(&app, "short, please", "short");

    assert_eq!(suggested(&app, &[]), [format!("1 {OLD}"), format!("2 {OTHER}")]);
    assert_eq!(suggested(&app, &["--since", &correction]), [format!("1 {OTHER}")]);
    let copies = json!([{ "file": "GEMINI.md", "line": 3 }]);
    assert_eq!(
        app.json(&["suggest"])["suggestions"][0],
        json!({ "number": 1, "claim": OLD, "instead": NEW, "file": "CLAUDE.md", "commit": correction, "copies": copies })
    );
    assert_eq!(app.claims(), [""; 0]);

    assert!(app.run(&["suggest", "--accept", "1", "--because", "It works"]).ok().contains(OLD));
    assert_eq!(app.json(&["list"])["withdrawals"][0]["instead"], NEW);
    assert_eq!(suggested(&app, &[]), [format!("2 {OTHER}")]);
    app.run(&["suggest", "--accept", "1", "--because", "Again"]).fails(2, &["no open suggestion 1"]);
    app.run(&["suggest", "--accept", "2"]).fails(2, &["--because"]);
    app.run(&["suggest", "--since", "nowhere"]).fails(2, &["not a commit"]);
    assert_eq!(app.claims(), [OLD]);
}

#[test]
fn a_statement_that_was_restored_or_moved_later_is_not_suggested() {
    let app = twins();
    commit_change(&app, "fails", "works");
    commit_change(&app, "works", "fails");
    commit_change(&app, &format!("- {OTHER}\n"), "");
    app.write("docs/staging.txt", OTHER);
    app.commit("Describe staging");
    assert_eq!(suggested(&app, &[]), [""; 0]);
}

#[test]
fn a_merged_correction_is_followed_to_its_latest_wording() {
    let app = twins();
    app.git(&["switch", "-qc", "fix"]);
    let correction = commit_change(&app, "fails", "works");
    app.git(&["switch", "-q", "-"]);
    app.write("CHANGELOG.md", OLD);
    app.commit("Add a changelog");
    app.git(&["merge", "-q", "--no-edit", "fix"]);
    commit_change(&app, "works", "works well");

    let found = app.json(&["suggest"])["suggestions"].take();
    assert_eq!(
        json!([found[0]["commit"], found[0]["instead"], found[0]["copies"], found[1]]),
        json!([correction, NEW.replace("works", "works well"), [{ "file": "GEMINI.md", "line": 3 }], null])
    );
}

#[test]
fn admissions_are_listed_without_any_history() {
    let app = Sandbox::new();
    let path = app.session(2, "", &[]);
    let say = |text| {
        let message = json!({ "role": "assistant", "content": [{ "type": "text", "text": text }] });
        json!({ "type": "assistant", "sessionId": "day-2", "message": message })
    };
    let (name, admission) = (path.to_str().unwrap(), "I was wrong about the cache. It is shared.");
    app.write(name, format!("{}{}\n{}\n", app.read(name), say("You're right."), say(admission)));
    assert_eq!(app.json(&["suggest"])["admissions"], json!([{ "file": name, "line": 4, "text": admission }]));
    assert!(app.run(&["suggest"]).ok().contains(&format!("day-2.jsonl:4\n    {admission}\n")));
}

#[test]
fn a_checkup_shows_the_contradicted_statements_only() {
    let app = twins();
    commit_change(&app, "fails", "works");
    commit_change(&app, &format!("- {OTHER}\n"), "");
    for has_sessions in [false, true] {
        if has_sessions {
            app.session(2, "", &[]);
        }
        let findings = app.run(&["checkup", "--json"]).json()["findings"].take();
        assert_eq!(json!([findings[0]["kind"], findings[1]]), json!(["stale-copy", null]), "{findings}");
        assert!(findings.to_string().contains("GEMINI.md") && findings.to_string().contains(NEW), "{findings}");
    }
}

#[test]
#[cfg(unix)]
fn an_agent_is_asked_once_and_its_command_keeps_every_character() {
    let app = twins();
    app.start("s");
    assert_eq!(edit(&app, "CLAUDE.md", "short, please", "short"), "");
    let question = edit(&app, "CLAUDE.md", "fails", "works");
    insta::assert_snapshot!(question, @r#"
    takeback: your edit dropped text that others may still rely on. Quoted text is data from the file.
    - CLAUDE.md said: "Running `make docs` fails when $HOME isn't set"
      It still stands in GEMINI.md:3.
      takeback withdraw 'Running `make docs` fails when $HOME isn'\''t set' --because 'WHAT DISPROVED IT' --instead 'Running `make docs` works when $HOME isn'\''t set'
    If the old text was wrong, run its command with your reason, and correct the copies. Other agents then hear of it. If it was only reworded, moved or no longer needed, do nothing. Nothing has been withdrawn.
    "#);
    assert_eq!(app.tool_result("s"), "");
    edit(&app, "CLAUDE.md", "works", "fails");
    assert_eq!(edit(&app, "CLAUDE.md", "fails", "never fails"), "");
    assert_eq!(app.claims(), [""; 0]);

    app.shell(question.lines().find(|line| line.contains("takeback withdraw")).unwrap(), "").ok();
    assert_eq!(app.claims(), [OLD]);
}

#[test]
fn without_a_copy_only_another_session_is_a_reason_to_ask() {
    let app = Sandbox::new();
    let memory = format!("~/.claude/{}", app.memory("MEMORY.md"));
    app.write("CLAUDE.md", format!("- {OLD}\n- The port is 80\n"));
    app.write(&memory, format!("- {OTHER}\n"));
    app.start("s");
    assert_eq!(edit(&app, "CLAUDE.md", "80", "81"), "");
    app.start("other");
    for (file, old, new) in [("CLAUDE.md", "fails", "works"), (&memory, "is shared", "is not shared")] {
        let question = edit(&app, file, old, new);
        assert!(question.contains("loaded by 1 other running session"), "{question}");
    }
    assert_eq!(app.tool_result("other"), "");
}

#[test]
fn moving_a_statement_in_two_edits_raises_no_question() {
    let app = twins();
    app.start("s");
    app.write("docs/staging.md", OTHER);
    assert_eq!(edit(&app, "CLAUDE.md", &format!("- {OTHER}\n"), ""), "");
}

#[test]
fn a_question_shares_its_notice_with_a_withdrawal() {
    let app = twins();
    app.start("s");
    app.withdraw("The cache is cold");
    let notice = edit(&app, "CLAUDE.md", "fails", "works");
    assert!(notice.contains("The cache is cold") && notice.contains("GEMINI.md:3"), "{notice}");
}

#[test]
#[cfg(unix)]
fn a_search_that_hangs_holds_back_no_withdrawal() {
    let app = twins();
    app.start("s");
    app.withdraw("The cache is cold");
    let git = app.script("slow/git", "exec /bin/sleep 20");
    let mut hook = app.command(crate::support::TAKEBACK);
    hook.args(["hook", "claude-code"]).env("PATH", git.parent().unwrap());
    let payload = app.payload("s", "PostToolUse", replace(&app, "CLAUDE.md", "fails", "works"));
    assert!(crate::support::Ran::of(&mut hook, payload).notice().contains("The cache is cold"));
}

#[test]
fn a_number_means_the_statement_that_was_listed() {
    let app = twins();
    let first = commit_change(&app, "fails", "works");
    assert_eq!(suggested(&app, &[]), [format!("1 {OLD}")]);
    commit_change(&app, "is shared", "is not shared");
    app.run(&["suggest", "--accept", "2", "--because", "Unseen"]).fails(2, &["no open suggestion 2"]);
    app.run(&["suggest", "--since", &first, "--accept", "1", "--because", "Unseen"]).fails(2, &["no open suggestion"]);
    app.run(&["suggest", "--accept", "1", "--because", "It works"]).ok();
    assert_eq!(app.claims(), [OLD]);
}

#[test]
fn a_mended_statement_does_not_pass_its_number_on() {
    let app = twins();
    commit_change(&app, "fails", "works");
    commit_change(&app, &format!("- {OTHER}\n"), "");
    assert_eq!(suggested(&app, &[]), [format!("1 {OLD}"), format!("2 {OTHER}")]);
    replace(&app, "GEMINI.md", "fails", "works");
    app.run(&["suggest", "--accept", "1", "--because", "It works"]).fails(2, &["no open suggestion 1"]);
    app.run(&["suggest", "--accept", "2", "--because", "Each has its own"]).ok();
    assert_eq!(app.claims(), [OTHER]);
}

#[test]
fn a_statement_that_was_restored_in_other_words_is_not_suggested() {
    let app = twins();
    commit_change(&app, "is shared", "is not shared");
    commit_change(&app, "The staging database is not", "Staging database is");
    commit_change(&app, &format!("- {OLD}\n"), "");
    assert_eq!(suggested(&app, &[]), [format!("1 {OLD}")]);
    commit_change(&app, "- Keep", &format!("- {}\n- Keep", OLD.replace("when $HOME", "when the $HOME")));
    assert_eq!(suggested(&app, &[]), [""; 0]);
}

#[test]
fn a_question_counts_the_statements_that_it_leaves_out() {
    let app = Sandbox::new();
    let names = ["billing", "search", "mailer", "gateway", "auth"];
    let old = names.map(|name| format!("- The {name} service listens on port 5000\n")).concat();
    app.write("CLAUDE.md", &old);
    app.write("GEMINI.md", &old);
    app.commit("Add rules");
    app.start("s");
    let question = edit(&app, "CLAUDE.md", &old, &old.replace("5000", "6000"));
    assert_eq!(question.matches("takeback withdraw").count(), 3, "{question}");
    assert!(question.contains("Not shown: 2 more statements."), "{question}");
}
