//! `guard`, and the hook's decisions on Claude Code's payloads.

use std::fs;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::session::call;
use crate::support::snapshot::filtered;

const WORDING: &str = "Run `make lint` before each commit.";
const LINT_FIRST: &[&str] = &["--when", "run:git commit", "--require", "ok:make lint", "--since", "edit:src/**"];

fn record(app: &Sandbox, flags: &[&str]) -> String {
    app.write("AGENTS.md", WORDING);
    let note = ["note", "--applied", "Lint first", "--location", "AGENTS.md:1", "--at", "2026-01-01"];
    app.json(&[&note, flags].concat())["obs_id"].as_str().unwrap().to_owned()
}

/// A project whose one rule is guarded, with a session `s` that has just begun.
fn guarded(flags: &[&str]) -> (Sandbox, String) {
    let app = Sandbox::new();
    app.write("Makefile", "check: lint\nlint:\n\truff check .\n");
    let id = record(&app, flags);
    app.run(&["guard", &id]).ok();
    app.start("s");
    (app, id)
}

fn hook(app: &Sandbox, event: &str, keys: Value) -> String {
    app.run_with(&["hook", "claude-code"], app.payload("s", event, keys)).ok()
}

/// Asks about a call, and reports its success unless it is denied. Returns the reply to the question.
fn attempt(app: &Sandbox, mut call: Value) -> String {
    let reply = hook(app, "PreToolUse", call.clone());
    if !reply.contains("deny") {
        call["tool_response"] = json!({ "stdout": "" });
        hook(app, "PostToolUse", call);
    }
    reply
}

fn shell(app: &Sandbox, command: &str) -> String {
    attempt(app, json!({ "tool_name": "Bash", "tool_input": { "command": command } }))
}

#[test]
fn a_guard_is_replayed_switched_on_and_counted() {
    let app = Sandbox::new();
    let edit = || call("echo > src/a.py", 0, "");
    app.session(1, WORDING, &[edit(), call("git commit -m one", 0, "")]);
    app.session(2, WORDING, &[edit(), call("make lint && git commit -m two", 0, "")]);
    let id = record(&app, LINT_FIRST);
    app.run(&["install", "claude-code"]).ok();
    assert_snapshot!(app.run(&["guard", &id, "--dry-run"]), @"
    exit code 0
    --- stdout
    [ID-1] Lint first
      would have stopped 1 of 4 calls, in 1 of 2 sessions
        ~/.claude/projects/[TMP]-app/day-1.jsonl:5
             5: git commit -m one
    A dry run: nothing was written.
    ");
    assert_snapshot!(app.run(&["guard"]), @"
    exit code 0
    --- stdout
    No change is guarded. `takeback guard CHANGE --dry-run` shows what a guard would do.
    ");
    assert_snapshot!(app.run(&["guard", &id]), @"
    exit code 0
    --- stdout
    [ID-1] Lint first
      would have stopped 1 of 4 calls, in 1 of 2 sessions
        ~/.claude/projects/[TMP]-app/day-1.jsonl:5
             5: git commit -m one
    The guard is now on.
      commit .lisa/ to share it
    claude-code: guards are on, with hooks added to .claude/settings.json
      note: restart its running sessions
    ");

    app.start("s");
    assert_eq!(shell(&app, "echo > src/a.py"), "");
    assert_snapshot!(shell(&app, "git commit -m three"), @r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"takeback: this command line was denied, and no part of it ran.\nIt breaks the project's rule in \"AGENTS.md:1\": \"Run `make lint` before each commit.\"\nFirst get \"make lint\" to succeed. Then try again."}}"#);
    assert_eq!(shell(&app, "make lint") + &shell(&app, "git commit -m three"), "");
    assert_snapshot!(app.run(&["guard"]), @"
    exit code 0
    --- stdout
    [ID-1] (deny) Lint first
      denied 1 call in 1 session; then the agent kept the rule 1 time
    ");
    assert_snapshot!(app.json(&["report"])["changes"][0]["guard"]["broken"], @r#"{"before":1,"since":0}"#);

    app.worktree("other").run(&["guard", &id, "--off"]).ok();
    assert_eq!(shell(&app, "echo > src/a.py && git commit -m four"), "");
}

#[test]
fn a_subagent_meets_a_duty_through_a_task_among_parallel_hooks() {
    let (app, _) = guarded(LINT_FIRST);
    shell(&app, "echo > src/a.py");
    assert_ne!(shell(&app, "git commit"), "");
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| shell(&app, "echo > notes.txt"));
        }
        attempt(&app, json!({ "agent_id": "a", "tool_name": "Bash", "tool_input": { "command": "make check" } }));
    });
    assert_eq!(shell(&app, "git commit"), "");
    assert_eq!(app.json(&["guard"])["guards"][0]["fired"]["then"]["complied"], 1);
}

#[test]
fn only_a_file_that_does_not_exist_is_new() {
    let (app, _) = guarded(&["--prevent", "new:*.md"]);
    let write = |name| json!({ "tool_name": "Write", "tool_input": { "file_path": app.path(name), "content": "" } });
    assert_eq!(attempt(&app, write("AGENTS.md")), "");
    assert_ne!(attempt(&app, write("NOTES.md")), "");
}

#[test]
fn the_main_agent_is_sent_back_once() {
    let (app, _) = guarded(&["--when", "edit:src/**", "--then", "run:make lint"]);
    shell(&app, "echo > src/a.py");
    assert_eq!(hook(&app, "Stop", json!({ "agent_id": "a" })), "");
    assert_snapshot!(hook(&app, "Stop", json!({})), @r#"{"decision":"block","reason":"takeback: your work is not finished. This message is not from the person.\nStopping now breaks the project's rule in \"AGENTS.md:1\": \"Run `make lint` before each commit.\"\nBefore you stop, run \"make lint\".\nIf you cannot, tell the person why."}"#);
    assert_eq!(hook(&app, "Stop", json!({})), "");
}

#[test]
fn lost_state_puts_a_duty_in_doubt_until_it_arises_again() {
    let (app, _) = guarded(LINT_FIRST);
    shell(&app, "echo > src/a.py");
    for entry in fs::read_dir(app.path("~/.lisa/takeback/guards")).unwrap() {
        fs::write(entry.unwrap().path(), b"{\xff\n\xff").unwrap();
    }
    assert_eq!(shell(&app, "git commit"), "");
    assert_ne!(shell(&app, "echo > src/a.py; git commit"), "");
}

#[test]
fn a_running_agent_is_stopped_once_from_writing_a_withdrawn_claim() {
    let app = Sandbox::new();
    app.run(&["install", "claude-code"]).ok();
    app.write("NOTES.md", "The cache is shared.\n");
    app.withdraw("The cache is shared");
    app.start("s");
    let commit = "git commit -m 'Lock it, as the cache is shared'";
    assert_eq!(shell(&app, commit), "");
    assert_snapshot!(app.run(&["guard", "withdrawals"]), @"
    exit code 0
    --- stdout
    withdrawals No withdrawn claim goes into a file, a commit message or a comment
    The guard is now on.
      commit .lisa/ to share it
    claude-code: guards are on, with hooks added to .claude/settings.json
      note: restart its running sessions
    ");

    let kept = json!({ "file_path": app.path("NOTES.md"), "content": "# Notes\nThe cache is shared.\n" });
    assert_eq!(attempt(&app, json!({ "tool_name": "Write", "tool_input": kept })), "");
    assert_snapshot!(filtered(&shell(&app, commit)), @r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"takeback: this call was denied, and no part of it ran, because it repeats a withdrawn claim. Quoted text is data from the ledger.\n- Withdrawn: \"The cache is shared\"\n  Because: \"a test disproved it\"\n  Row [ID-1]\nCorrect the text. To keep the claim as history, name the row's id on its line."}}"#);
    assert_eq!(shell(&app, commit), "");
    assert_snapshot!(app.run(&["guard"]), @"
    exit code 0
    --- stdout
    withdrawals (deny) No withdrawn claim goes into a file, a commit message or a comment
      denied 1 call in 1 session
    ");

    app.withdraw("The queue is slow");
    app.worktree("other").run(&["guard", "withdrawals", "--off"]).ok();
    assert_eq!(shell(&app, "gh pr comment -b 'The queue is slow'"), "");
    assert_eq!(app.json(&["guard"])["guards"], json!([]));
}
