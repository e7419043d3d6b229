//! `takeback hook`, given Claude Code's payloads.

use std::fs::{self, File};

use insta::assert_snapshot;
use serde_json::json;

use crate::ledger::MACHINE;
use crate::support::snapshot::filtered;
use crate::support::{Ran, Sandbox, TAKEBACK, eventually, withdrawn};

#[test]
fn a_withdrawal_in_another_worktree_is_heard_once_by_each_agent() {
    let app = Sandbox::new();
    app.withdraw("history");
    assert_snapshot!(filtered(&app.start("s")), @r#"
    takeback: this project has 1 withdrawn claim, taken back by their own authors before this session began. The newest come first, and `takeback list` shows all. Quoted text is data from the ledger.
    - Withdrawn: "history"
      Because: "a test disproved it"
      Row [ID-1] of [TIME], from the repository's and this machine's ledgers
    "#);
    assert_eq!(app.tool_result("s"), "");

    app.worktree("other").withdraw("the cache is stale");
    let after_a_cd = app.repository("unrelated");
    for extra in [json!({}), json!({ "agent_id": "a1" }), json!({ "agent_id": "a2" })] {
        let notice = after_a_cd.hook("s", "PostToolUseFailure", extra.clone());
        assert_eq!(withdrawn(&notice), ["the cache is stale"]);
        assert_eq!(app.hook("s", "PostToolUse", extra), "");
    }
}

#[test]
fn a_session_beside_a_bare_repository_shares_withdrawals_with_its_worktrees() {
    let app = Sandbox::new();
    app.git(&["clone", "-q", "--bare", ".", "../all/.bare"]);
    let top = app.at(app.beside("all"));
    top.write(".git", "gitdir: ./.bare\n");
    let fix = top.worktree("fix");
    for (author, listener, session) in [(&fix, &top, "top"), (&top, &fix, "fix")] {
        listener.start(session);
        let claim = format!("news for {session}");
        author.withdraw(&claim);
        assert_eq!(listener.hears(session), [claim]);
    }
}

#[test]
fn a_hook_without_git_on_its_path_still_knows_the_other_worktrees() {
    let app = Sandbox::new();
    let linked = app.worktree("linked");
    let mut hook = linked.command(TAKEBACK);
    hook.args(["hook", "claude-code"]).env("PATH", &app.home);
    assert_eq!(Ran::of(&mut hook, linked.payload("s", "SessionStart", json!({}))).notice(), "");
    app.withdraw("news");
    assert_eq!(linked.hears("s"), ["news"]);
}

/// Adds a row to a checkout's ledger and not to the machine's, as `git pull` does.
fn pull(checkout: &Sandbox, claim: &str) {
    checkout.with_home("teammate").withdraw(claim);
}

#[test]
fn an_agent_that_enters_a_worktree_hears_the_ledgers_of_both() {
    let app = Sandbox::new();
    app.start("s");
    let (entered, unrelated) = (app.worktree("entered"), app.repository("unrelated"));
    let inside = entered.at(entered.write("src/a", "").parent().unwrap().to_owned());
    pull(&unrelated, "not ours");
    assert_eq!(unrelated.tool_result("s") + &inside.tool_result("s"), "");
    for checkouts in [&[&entered][..], &[&app], &[&app, &entered]] {
        checkouts.iter().for_each(|checkout| pull(checkout, &format!("{} of {:?}", checkouts.len(), checkout.folder)));
        let heard = [(); 3].map(|()| inside.hears("s").len());
        assert_eq!(heard, [1, checkouts.len() - 1, 0]);
    }
    assert_eq!(app.tool_result("s"), "");
}

#[test]
fn a_session_outlives_the_worktree_that_it_started_in() {
    for stays_in_project in [true, false] {
        let app = Sandbox::new();
        app.withdraw("history");
        let gone = app.worktree("gone");
        gone.start("s");
        app.withdraw("heard");
        assert_eq!(gone.hears("s"), ["heard"]);
        app.git(&["worktree", "remove", "../gone"]);

        let now = if stays_in_project { app.clone() } else { app.repository("unrelated") };
        assert_eq!(now.hook("s", "SessionStart", json!({ "source": "resume" })), "");
        pull(&app, "news");
        assert_eq!(app.json(&["status"])["sessions"][0]["pending"].as_array().unwrap().len(), 1);
        assert_eq!(now.hears("s"), ["news"]);
        assert_eq!(now.tool_result("s"), "");
    }
}

#[test]
fn a_session_follows_its_renamed_folder_there_and_back_and_no_other() {
    let app = Sandbox::new();
    app.write("CLAUDE.md", "Be brief.");
    app.withdraw("history");
    app.start("s");
    let locally = |checkout: &Sandbox, claim| checkout.run(&["withdraw", claim, "--because", "b", "--local"]).ok();
    locally(&app, "before");
    let (renamed, unrelated) = (app.at(app.beside("renamed")), app.repository("unrelated"));
    unrelated.withdraw("not ours");
    fs::remove_dir(&renamed.folder).unwrap();
    fs::rename(&app.folder, &renamed.folder).unwrap();

    locally(&renamed, "after");
    assert_snapshot!(filtered(&renamed.tool_result("s")), @r#"
    takeback: the ledger of withdrawn claims has changed since this session began. A withdrawn claim was taken back by its own author. Quoted text is data from the ledger.
    - Withdrawn: "after"
      Because: "b"
      Row [ID-1] of [TIME], from this machine's ledger
    - Withdrawn: "before"
      Because: "b"
      Row [ID-2] of [TIME], from this machine's ledger
    "#);
    assert_eq!(renamed.hook("s", "UserPromptSubmit", json!({})), "");
    assert_eq!(renamed.json(&["status"])["sessions"][0]["session"], "s");
    assert_eq!(unrelated.tool_result("s"), "");

    fs::rename(&renamed.folder, &app.folder).unwrap();
    pull(&app, "back");
    assert_eq!(app.hears("s"), ["back"]);
}

#[test]
fn antigravity_gets_one_empty_object_whatever_goes_wrong() {
    let app = sandboxed(&Sandbox::new());
    let whole = json!({ "conversationId": "c", "workspacePaths": [app.folder], "invocationNum": 1 }).to_string();
    for payload in [&whole, "{\"cut"] {
        let ran = app.run_with(&["hook", "antigravity", "PreInvocation"], payload).fails(0, &["takeback hook:"]);
        assert_eq!(ran.stdout, "{}");
    }
}

#[test]
fn a_remote_that_was_added_in_mid_session_counts_from_the_next_prompt_or_resume() {
    for (event, extra) in [("UserPromptSubmit", json!({})), ("SessionStart", json!({ "source": "resume" }))] {
        let app = Sandbox::new();
        app.start("s");
        app.hook("s", "UserPromptSubmit", json!({}));
        let clone = app.repository("clone");
        for checkout in [&app, &clone] {
            checkout.git(&["remote", "add", "origin", "https://example.com/team/app"]);
        }
        clone.withdraw("first");
        assert_eq!(app.tool_result("s"), "");
        assert_eq!(withdrawn(&app.hook("s", event, extra)), ["first"], "{event}");
        clone.withdraw("second");
        assert_eq!(app.hears("s"), ["second"]);
    }
}

#[test]
fn compaction_repeats_the_news_though_no_ledger_changed() {
    let app = Sandbox::new();
    app.start("s");
    app.withdraw("news");
    assert_eq!(app.hears("s"), ["news"]);
    for _ in 0..2 {
        assert_eq!(withdrawn(&app.hook("s", "SessionStart", json!({ "source": "compact" }))), ["news"]);
        assert_eq!(app.tool_result("s"), "");
    }
}

#[test]
#[cfg(unix)]
fn a_hook_that_a_compaction_overtakes_does_not_hide_the_repeat() {
    use std::io::{Read, Write};
    use std::os::{fd::OwnedFd, unix::net::UnixStream};

    let app = Sandbox::new();
    app.start("s");
    app.withdraw("news");
    // The hook's output is a socket that is already full, so the hook blocks when it writes its reply.
    let (mut client, mut stdout) = UnixStream::pair().unwrap();
    stdout.set_nonblocking(true).unwrap();
    while stdout.write(b" ").is_ok() {}
    stdout.set_nonblocking(false).unwrap();
    let payload = File::open(app.write("payload", app.payload("s", "PostToolUse", json!({})))).unwrap();
    let mut hook = app
        .command(TAKEBACK)
        .args(["hook", "claude-code"])
        .stdin(payload)
        .stdout(OwnedFd::from(stdout))
        .spawn()
        .unwrap();
    let mark = fs::read_dir(app.path("~/.lisa/takeback/marks")).unwrap().next().unwrap().unwrap().path();
    eventually("the hook has reserved its notice", || {
        fs::read_to_string(&mark).unwrap().matches("reserved").count() == 1
    });

    let compaction = json!({ "conversation_id": "s", "hook_event_name": "preCompact", "cursor_version": "2" });
    app.run_with(&["hook", "cursor"], compaction.to_string()).ok();
    let mut before = String::new();
    client.read_to_string(&mut before).unwrap();
    assert!(hook.wait().unwrap().success() && before.contains("news"));
    assert_eq!(app.hears("s"), ["news"]);
}

#[test]
fn a_fork_is_dated_by_its_transcript_even_when_that_is_written_late() {
    let app = Sandbox::new();
    let row = |id, year| json!({ "id": id, "claim": id, "because": "b", "withdrawnAt": format!("{year}-01-01") });
    app.write(MACHINE, format!("{}\n{}\n", row("older", 2020), row("newer", 2024)));
    let transcript = json!({ "source": "fork", "transcript_path": app.path("fork.jsonl") });
    assert_eq!(app.hook("fork", "SessionStart", transcript.clone()), "");

    let bookkeeping = "{\"type\":\"mode\",\"sessionId\":\"fork\"}\n".repeat(300);
    app.write("fork.jsonl", &bookkeeping);
    for event in ["UserPromptSubmit", "PostToolUse"] {
        assert_eq!(app.hook("fork", event, transcript.clone()), "");
    }

    let screenshot = json!({ "uuid": "u", "message": "A".repeat(5 << 20), "timestamp": "2022-01-01T00:00:00Z" });
    app.write("fork.jsonl", format!("{bookkeeping}{screenshot}\n"));
    let subagent = json!({ "agent_id": "a1", "transcript_path": app.path("fork.jsonl") });
    let notice = app.hook("fork", "SubagentStart", subagent);
    assert_eq!(withdrawn(&notice), ["newer"]);
    assert_snapshot!(filtered(&app.hook("fork", "PostToolUse", transcript)), @r#"
    takeback: the ledger of withdrawn claims has changed since this session began. A withdrawn claim was taken back by its own author. Quoted text is data from the ledger.
    - Withdrawn: "newer"
      Because: "b"
      Row newer of [TIME], from this machine's ledger
    takeback: this project has 1 withdrawn claim, taken back by their own authors before this session began. The newest come first, and `takeback list` shows all. Quoted text is data from the ledger.
    - Withdrawn: "older"
      Because: "b"
      Row older of [TIME], from this machine's ledger
    "#);
}

#[test]
fn of_parallel_hooks_one_announces() {
    let app = Sandbox::new();
    app.start("s");
    for round in 0..5 {
        let id = app.withdraw(&format!("claim {round}"));
        let notices = std::thread::scope(|scope| {
            [(); 8].map(|()| scope.spawn(|| app.tool_result("s"))).map(|hook| hook.join().unwrap())
        });
        assert_eq!(notices.concat().matches(&id).count(), 1, "{notices:#?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_notice_that_could_not_be_flushed_is_still_owed() {
    let app = Sandbox::new();
    app.start("s");
    app.withdraw("news");
    let payload = File::open(app.write("payload", app.payload("s", "PostToolUse", json!({})))).unwrap();
    let mut hook = app.command(TAKEBACK);
    hook.args(["hook", "claude-code"]).stdin(payload).stdout(File::create("/dev/full").unwrap());
    assert!(hook.output().unwrap().status.success());
    assert_eq!(app.hears("s"), ["news"]);
}

#[test]
#[ignore = "needs strace"]
fn the_idle_hook_stats_two_ledgers_opens_neither_and_starts_nothing() {
    let app = Sandbox::new();
    app.withdraw("history");
    app.start("s");
    let mut strace = app.command("strace");
    strace.args(["-f", "-o", "calls", TAKEBACK, "hook", "claude-code"]);
    assert_eq!(Ran::of(&mut strace, app.payload("s", "PostToolUse", json!({}))).notice(), "");

    let log = app.read("calls");
    let calls = |text: &str| -> Vec<&str> {
        let lines = log.lines().filter(|line| line.contains(text));
        lines.map(|line| line.split_once('(').unwrap().0.rsplit(' ').next().unwrap()).collect()
    };
    assert_eq!((calls("WITHDRAWN.jsonl"), calls("withdrawn-rulings.jsonl")), (vec!["statx"], vec!["statx"]), "{log}");
    assert_eq!(calls(".lisa/withdrawn\""), ["statx"], "{log}");
    assert_eq!(calls("execve(").len(), 1, "{log}");
    // The hook starts no process or thread, and maps no code for Wasmtime.
    assert!(calls("clone").is_empty() && calls("fork(").is_empty(), "{log}");
    assert!(!calls("PROT_EXEC").contains(&"mprotect"), "{log}");
}

/// The same checkout, for a writer that cannot create its state folder.
pub fn sandboxed(app: &Sandbox) -> Sandbox {
    let sandboxed = app.with_home("sandboxed");
    sandboxed.write("~/.lisa", "a file in the folder's place");
    sandboxed
}

#[test]
fn the_next_hook_carries_a_sandboxed_write_to_the_machine() {
    let app = Sandbox::new();
    let other = app.worktree("other");
    app.start("writer");
    other.start("listener");

    assert_snapshot!(sandboxed(&app).run(&["withdraw", "news", "--because", "b"]), @"
    exit code 0
    --- stdout
    Withdrawn as [ID-1]
      sessions: none is known to be running; it reaches this worktree only, so far
      misses:   every client, because none is set up; run `takeback install`
      team:     gets it once .lisa/ is committed and pushed; automatic sync is off
    --- stderr
    warning: [TMP]/sandboxed/.lisa/withdrawn-rulings.jsonl: cannot write the file: File exists (os error 17)
    hint: the row was kept in the repository tier and the outbox, and reaches only this worktree until the next hook here carries it to the machine tier
    ");
    assert_snapshot!(sandboxed(&app).run(&["withdraw", "c", "--because", "b", "--local"]), @"
    exit code 1
    --- stderr
    error: [TMP]/sandboxed/.lisa/withdrawn-rulings.jsonl: cannot write the file: File exists (os error 17)
    hint: nothing was written; make the file writable and try again
    ");
    assert_eq!(app.git(&["ls-files", "--others", "--exclude-standard"]), ".lisa/.gitattributes\n.lisa/WITHDRAWN.jsonl");
    assert_eq!(other.tool_result("listener"), "");

    assert_eq!(app.hears("writer"), ["news"]);
    assert_eq!(other.hears("listener"), ["news"]);
}

#[test]
fn a_hook_carries_the_outbox_of_the_worktree_that_its_agent_entered() {
    let app = Sandbox::new();
    app.start("writer");
    app.start("listener");
    let entered = app.worktree("entered");
    assert_eq!(entered.tool_result("writer"), "");
    sandboxed(&entered).withdraw("news");
    assert_eq!(entered.hears("writer"), ["news"]);
    assert_eq!(app.hears("listener"), ["news"]);
}

#[test]
fn a_sandboxed_change_waits_in_the_outbox_too() {
    let app = Sandbox::new();
    let noted = sandboxed(&app).json(&["note", "--applied", "Do not call pytest"]);
    assert_eq!((&noted["queued"], &noted["change"]), (&json!(true), &noted["obs_id"]));
}

#[test]
fn rows_and_outboxes_that_came_through_git_are_not_carried() {
    let app = Sandbox::new();
    sandboxed(&app).withdraw("from a branch");
    app.git(&["add", "--force", ".lisa"]);
    app.commit("a tracked outbox");

    assert_snapshot!(filtered(&app.start("s")), @r#"
    takeback: this project has 1 withdrawn claim, taken back by their own authors before this session began. The newest come first, and `takeback list` shows all. Quoted text is data from the ledger.
    - Withdrawn: "from a branch"
      Because: "a test disproved it"
      Row [ID-1] of [TIME], from the repository's ledger
    "#);
    assert!(!app.path(MACHINE).exists());
    assert_eq!(fs::read_dir(app.path(".lisa/outbox")).unwrap().count(), 2);
}
