//! `takeback sync`, between separate homes, through a real `git daemon` on loopback.
#![cfg(unix)]

use std::fs::{self, File};
use std::net::{TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::thread;
use std::time::UNIX_EPOCH;

use insta::assert_snapshot;
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::json;

use crate::support::{Ran, Sandbox, eventually, source};

const REF: &str = "refs/takeback/ledger";

/// A bare repository, and the daemon that serves it.
struct Server {
    bare: Sandbox,
    port: u16,
    daemon: Option<Child>,
}

impl Server {
    fn start() -> Self {
        let app = Sandbox::new();
        app.git(&["clone", "-q", "--bare", ".", "../app.git"]);
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut server = Self { bare: app.at(app.beside("app.git")), port, daemon: None };
        server.restart();
        server
    }

    fn restart(&mut self) {
        let mut daemon = self.bare.command("git");
        daemon.args(["daemon", "--listen=127.0.0.1", "--reuseaddr", "--export-all", "--enable=receive-pack"]);
        daemon.arg(format!("--port={}", self.port)).arg(format!("--base-path={}", self.bare.beside("").display()));
        self.daemon = Some(daemon.stderr(Stdio::null()).process_group(0).spawn().unwrap());
        eventually("the daemon listens", || TcpStream::connect(("127.0.0.1", self.port)).is_ok());
    }

    /// Ends the daemon and every transfer in progress.
    fn kill(&mut self) {
        if let Some(mut daemon) = self.daemon.take() {
            kill_process_group(Pid::from_child(&daemon), Signal::TERM).unwrap();
            daemon.wait().unwrap();
            eventually("the port is closed", || TcpStream::connect(("127.0.0.1", self.port)).is_err());
            // A push that is killed while it holds git's lock leaves the lock file. The server's owner would remove it.
            let _ = fs::remove_file(self.bare.path("refs/takeback/ledger.lock"));
        }
    }

    /// A shallow clone on a machine of its own.
    fn machine(&self, name: &str) -> Sandbox {
        let url = format!("git://127.0.0.1:{}/app.git", self.port);
        self.bare.git(&["clone", "-q", "--depth=1", &url, &format!("../{name}")]);
        self.bare.at(self.bare.beside(name)).with_home(&format!("{name}-home"))
    }

    fn ledger(&self) -> String {
        Ran::of(self.bare.command("git").args(["show", &format!("{REF}:WITHDRAWN.jsonl")]), "").stdout
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Hooks start one sync a minute. This backdates the file that records the last one, and returns that file.
fn let_a_minute_pass(machine: &Sandbox) -> File {
    let pace = fs::read_dir(machine.path("~/.lisa/takeback/sync/pace")).unwrap().next().unwrap().unwrap().path();
    let pace = File::options().write(true).open(pace).unwrap();
    pace.set_modified(UNIX_EPOCH).unwrap();
    pace
}

#[test]
fn in_automatic_mode_a_withdrawal_reaches_a_session_on_another_machine() {
    let server = Server::start();
    let (author, listener) = (server.machine("author"), server.machine("listener"));
    listener.start("s");
    for machine in [&author, &listener] {
        assert_eq!(machine.json(&["sync", "--auto"])["automatic"], true);
    }
    for claim in ["the first claim", "the second claim"] {
        author.withdraw(claim);
        eventually("the write is pushed", || server.ledger().contains(claim));
        eventually("the session hears", || listener.hears("s") == [claim]);
        assert_eq!(listener.tool_result("s"), "");
        let_a_minute_pass(&listener);
    }
    assert_eq!(listener.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_session_whose_worktree_is_gone_takes_no_turn_from_the_others() {
    let server = Server::start();
    let (author, listener) = (server.machine("author"), server.machine("listener"));
    listener.run(&["sync", "--auto"]).ok();
    listener.start("s");
    listener.worktree("gone").start("gone");
    // A manual sync waits for the one that a hook started.
    listener.run(&["sync"]).ok();
    listener.git(&["worktree", "remove", "../gone"]);
    author.withdraw("news");
    author.run(&["sync"]).ok();

    let_a_minute_pass(&listener);
    for session in ["gone", "s"] {
        let payload = listener.payload(session, "PostToolUse", json!({}));
        listener.run_and_wait_for_background(&["hook", "claude-code"], &payload).ok();
    }
    assert_eq!(listener.claims(), ["news"]);
    assert_eq!(listener.run(&["doctor", "--json"]).problem_codes(), ["not-installed"]);
}

#[test]
fn a_remote_that_pushes_to_another_repository_is_named_as_the_cause() {
    let server = Server::start();
    let app = server.machine("author");
    app.git(&["init", "-q", "--bare", "../fork.git"]);
    app.git(&["remote", "set-url", "--push", "origin", "../fork.git"]);
    app.withdraw("first");
    app.run(&["sync"]).ok();
    app.withdraw("second");
    app.run(&["sync"]).fails(1, &["pushes to ../fork.git"]);
}

#[test]
fn hooks_start_one_sync_a_minute_together_and_do_not_wait_for_it() {
    let app = Sandbox::new();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    silent.set_nonblocking(true).unwrap();
    app.git(&["remote", "add", "origin", &format!("git://{}/app.git", silent.local_addr().unwrap())]);
    let checkouts = [app.clone(), app.worktree("other")];
    app.start("off");
    app.withdraw("while automatic mode is off");
    assert!(!app.path("~/.lisa/takeback/sync").exists());

    assert_snapshot!(app.run(&["sync", "--auto", "--timeout=4"]), @"
    exit code 1
    --- stderr
    error: cannot fetch from origin: no answer within 4 seconds
    hint: no row is lost, and automatic sync is on and will try again; `takeback sync --no-auto` turns it off
    ");
    assert_eq!(silent.incoming().map_while(Result::ok).count(), 1);
    thread::scope(|scope| {
        for (n, checkout) in checkouts.iter().cycle().take(6).enumerate() {
            scope.spawn(move || [(); 3].map(|()| checkout.tool_result(&format!("s{n}"))));
        }
    });
    // The hooks have returned, and the sync that one of them started is still waiting for an answer.
    let mut waiting = None;
    eventually("a sync connects", || {
        waiting = silent.accept().ok();
        waiting.is_some()
    });
    drop(waiting);
    // A manual sync waits for the background ones, so any other that a hook had started would be counted here too.
    app.run(&["sync", "--timeout=4"]).fails(1, &["no answer"]);
    assert_eq!(silent.incoming().map_while(Result::ok).count(), 1);

    app.run(&["sync", "--no-auto"]).ok();
    let pace = let_a_minute_pass(&app);
    app.tool_result("s0");
    assert_eq!(pace.metadata().unwrap().modified().unwrap(), UNIX_EPOCH);
}

#[test]
#[cfg(target_os = "linux")]
fn only_a_manual_sync_can_prompt_on_the_terminal() {
    let app = Sandbox::new();
    app.git(&["remote", "add", "origin", "localhost:app.git"]);
    // This stands in for ssh. It notes whether it could ask for a passphrase, and connects to nothing.
    let ssh = "if (: >/dev/tty); then echo terminal; else echo none; fi >>../prompts; false";
    app.git(&["config", "core.sshCommand", ssh]);
    app.git(&["config", "ssh.variant", "simple"]);
    // `script` provides a terminal, and `cat` keeps it open until the background sync has exited.
    let commands = "takeback sync --auto; takeback withdraw claim --because reason 9>&1 | cat";
    Ran::of(app.command("script").args(["--quiet", "--command", commands, "/dev/null"]), "").ok();
    assert_eq!(fs::read_to_string(app.path("../prompts")).unwrap(), "terminal\nnone\n");
}

#[test]
fn twenty_clones_converge_though_the_daemon_is_killed_midway() {
    for kill in [false, true] {
        let mut server = Server::start();
        let machines: Vec<_> = (0..20).map(|n| server.machine(&format!("m{n}"))).collect();
        let failed = thread::scope(|scope| {
            let sync = |(n, machine): (usize, _)| {
                scope.spawn(move || {
                    Sandbox::withdraw(machine, &format!("claim {n}"));
                    machine.run(&["sync"]).code != 0
                })
            };
            let syncs: Vec<_> = machines.iter().enumerate().map(sync).collect();
            if kill {
                eventually("a row is pushed", || !server.ledger().is_empty());
                server.kill();
                eventually("some syncs have failed", || syncs.iter().filter(|sync| sync.is_finished()).count() > 10);
                server.restart();
            }
            syncs.into_iter().map(|sync| sync.join().unwrap()).filter(|&failed| failed).count()
        });
        assert_eq!(failed > 0, kill, "{failed} syncs failed");

        for _ in 0..=usize::from(kill) {
            machines.iter().for_each(|machine| drop(machine.run(&["sync"]).ok()));
        }
        assert_eq!(server.ledger().lines().count(), 20);
        assert!(machines.iter().all(|machine| machine.claims().len() == 20));
    }
}

#[test]
fn a_sync_touches_only_its_ref_which_can_be_a_branch() {
    let server = Server::start();
    let (one, two) = (server.machine("one"), server.machine("two"));
    let id = one.withdraw("c");
    one.write("staged", "");
    one.git(&["add", "staged"]);
    let checkout = || [one.git(&["status", "--porcelain"]), one.git(&["branch", "--verbose"])];
    let before = checkout();

    one.run(&["sync", "--ref=refs/heads/ledger"]).ok();
    two.git(&["config", "takeback.ref", "refs/heads/ledger"]);
    assert_eq!(two.json(&["sync", "origin"])["received"], 1);
    two.run(&["reinstate", &id, "--because", "it was true"]).ok();
    assert_eq!(two.json(&["sync"])["sent"], 1);
    one.run(&["sync", "--ref=refs/heads/ledger"]).ok();

    assert!(one.claims().is_empty() && checkout() == before && !one.path(".git/FETCH_HEAD").exists());
    assert_eq!(server.bare.git(&["for-each-ref", "--format=%(refname)"]), "refs/heads/ledger\nrefs/heads/main");
}

#[test]
fn applied_changes_and_their_amendments_travel_and_plain_notes_do_not() {
    let server = Server::start();
    let (one, two) = (server.machine("one"), server.machine("two"));
    one.run(&["note", "a private remark"]).ok();
    let change = one.json(&["note", "--applied", "Do not call pytest", "--at", "2026-01-01"])["obs_id"].take();
    one.run(&["note", "--amend", change.as_str().unwrap(), "--prevent", "run:pytest"]).ok();
    assert_eq!((one.json(&["sync"])["sent"].take(), two.json(&["sync"])["received"].take()), (json!(2), json!(2)));

    let recording = source("tests/recordings/claude-code/recurring.jsonl");
    let judgment = two.json(&["judge", recording.to_str().unwrap()])["judgments"][0].take();
    assert_eq!((&judgment["change"], &judgment["verdict"]), (&change, &json!("recurring")));
    assert_snapshot!(two.run(&["group"]), @"
    exit code 0
    --- stdout
    1  Do not call pytest  (applied)
       [ID-1]
    ");
}

#[test]
fn a_branch_of_code_is_never_taken_for_the_ledger() {
    let server = Server::start();
    let app = server.machine("one");
    app.write("code", "");
    let commit = app.commit("code");
    app.git(&["push", "-q"]);
    app.withdraw("c");
    assert_snapshot!(app.run(&["sync", "--auto", "--ref=refs/heads/main"]), @"
    exit code 1
    --- stderr
    error: refs/heads/main on origin is not a ledger
    hint: choose a ref that the remote does not use, with `--ref`
    ");
    assert_eq!(app.json(&["sync"])["automatic"], false);
    assert_snapshot!(app.run(&["sync", "--ref=main"]), @"
    exit code 2
    --- stderr
    error: `main` is not a full ref name
    hint: use one such as refs/heads/takeback-ledger
    ");
    assert_snapshot!(app.run(&["sync", "upstream"]), @"
    exit code 2
    --- stderr
    error: there is no remote `upstream`
    hint: name one that `git remote` lists, or add one with `git remote add`
    ");
    assert_eq!(server.bare.git(&["rev-parse", "main"]), commit);
}

#[test]
fn automatic_mode_follows_the_configured_ref() {
    let server = Server::start();
    let app = server.machine("one");
    app.run(&["sync", "--auto"]).ok();
    app.git(&["config", "takeback.ref", "refs/heads/ledger"]);
    assert_eq!(app.json(&["sync"])["ref"], "refs/heads/ledger");
}

#[test]
fn after_an_absent_or_refusing_remote_the_next_sync_catches_up() {
    let mut server = Server::start();
    let app = server.machine("one");
    app.withdraw("c");
    server.kill();
    app.run(&["sync"]).fails(1, &["cannot fetch from origin", "refused"]);
    server.restart();
    server.bare.script("hooks/pre-receive", "echo only branches here; exit 1");
    app.run(&["sync"]).fails(1, &["cannot push to origin", "only branches here"]);
    server.bare.script("hooks/pre-receive", "exit 0");
    assert_eq!(app.json(&["sync"])["sent"], 1);
}

#[test]
fn a_damaged_remote_ledger_is_cited_and_mended_without_losing_a_row_or_a_file() {
    let server = Server::start();
    let (vandal, app) = (server.bare.repository("vandal"), server.machine("one"));
    vandal.write("WITHDRAWN.jsonl", format!("{{cut\n{}\n", json!({ "id": "x", "claim": "theirs", "because": "b" })));
    vandal.write("LATER.jsonl", "from a later version");
    vandal.commit("damage");
    vandal.git(&["push", "-q", "../app.git", &format!("HEAD:{REF}")]);

    app.withdraw("ours");
    assert_snapshot!(app.run(&["sync"]), @"
    exit code 1
    --- stdout
    Synced with origin: 1 row received, 1 row sent.
    --- stderr
    warning: origin refs/takeback/ledger:WITHDRAWN.jsonl:1: this line is not a row: key must be a string
    hint: the other rows were exchanged; a push leaves this line out, and the ref's history keeps it
    ");
    app.run(&["sync"]).ok();
    assert_eq!((app.claims(), server.ledger().lines().count()), (vec!["ours".into(), "theirs".into()], 2));
    assert_eq!(server.bare.git(&["show", &format!("{REF}:LATER.jsonl")]), "from a later version");
}
