//! What only Codex has: hooks that need approval, and a sandbox by default.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::client::{Client, History, Rig};
use crate::model::Step;
use crate::stories::{ASK, CLAIM, HELP, withdrawal};
use crate::support::Sandbox;

/// Trusts the folder and approves every hook, by the requests that Codex's own dialogs make.
pub fn trust(rig: &Rig) {
    let mut server = rig
        .command()
        .arg("app-server")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut requests = server.stdin.take().unwrap();
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut call = |method: &str, params: Value| {
        writeln!(requests, "{}", json!({ "id": method, "method": method, "params": params })).unwrap();
        let mut replies = replies.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        let reply = replies.find(|reply| reply["id"] == method).unwrap();
        reply.get("result").unwrap_or_else(|| panic!("{reply}")).clone()
    };
    let upsert =
        |key, value: Value| json!({ "edits": [{ "keyPath": key, "value": value, "mergeStrategy": "upsert" }] });

    call("initialize", json!({ "clientInfo": { "name": "takeback-tests", "version": "0" } }));
    let folder = rig.app.folder.to_str().unwrap();
    call("config/batchWrite", upsert("projects", json!({ folder: { "trust_level": "trusted" } })));
    let listed = call("hooks/list", json!({ "cwds": [folder] }));
    let hooks = listed["data"][0]["hooks"].as_array().unwrap().iter();
    let state = hooks.map(|hook| (hook["key"].as_str().unwrap(), json!({ "trusted_hash": hook["currentHash"] })));
    call("config/batchWrite", upsert("hooks.state", state.collect()));
    server.kill().unwrap();
    server.wait().unwrap();
}

pub fn newest_session(app: &Sandbox) -> String {
    fn files(path: &Path) -> Vec<PathBuf> {
        path.read_dir()
            .map_or(vec![path.to_owned()], |entries| entries.flat_map(|entry| files(&entry.unwrap().path())).collect())
    }
    // The name is `rollout-TIME-ID`, and the ids sort by time as well.
    let rollout = files(&app.path("~/.codex/sessions")).into_iter().max().unwrap();
    let name = rollout.file_stem().unwrap().to_str().unwrap();
    name[name.len() - 36..].to_owned()
}

#[test]
#[ignore = "needs the real clients"]
fn a_sandboxed_withdrawal_reaches_claude_code_in_another_worktree() {
    let codex = Rig::installed(Client::Codex, &[]);
    let claude = Rig::new(Client::ClaudeCode, codex.app.worktree("other"));
    claude.app.run(&["install", "claude-code"]).ok();

    let withdraw = format!("takeback withdraw '{CLAIM}' --because 'it has none' --json");
    codex.model.script(HELP, [Client::Codex.shell(&withdraw)]);
    let (done, finished) = std::sync::mpsc::channel();
    let run_codex = move || {
        codex.ask(History::None, HELP);
        done.send(codex).unwrap();
    };
    claude.model.script(
        ASK,
        [Step::Meanwhile(Box::new(run_codex)), Client::ClaudeCode.shell("true"), Client::ClaudeCode.shell("true")],
    );
    claude.ask(History::None, ASK);

    // The sandbox really did keep the agent out of the machine tier.
    assert_eq!(finished.recv().unwrap().model.sightings(HELP, r#"queued\\\":true"#), [0, 1]);
    assert_eq!(claude.model.sightings(ASK, CLAIM), [0, 1, 1]);
}

#[test]
#[ignore = "needs the real clients"]
fn doctor_knows_when_codex_skips_the_hooks() {
    let main = Sandbox::new();
    let linked = Rig::new(Client::Codex, main.worktree("linked"));
    linked.app.run(&["install"]).ok();
    let faults = |app: &Sandbox| {
        let report = app.run(&["doctor", "--json"]).json();
        report["problems"].as_array().unwrap().iter().map(|problem| problem["code"].clone()).collect::<Vec<_>>()
    };
    let hears = |prompt, claim| {
        linked.model.script(prompt, [withdrawal(&linked.app, claim), Client::Codex.shell("true")]);
        linked.ask(History::None, prompt);
        linked.model.sightings(prompt, claim) == [0, 1]
    };

    linked.trust();
    assert_eq!(
        (hears("Misplaced.", "earliest claim"), faults(&linked.app)),
        (false, vec!["not-in-main-worktree".into()])
    );
    main.run(&["install"]).ok();
    assert_eq!((hears("Untrusted.", "first claim"), faults(&linked.app)), (false, vec!["hook-not-trusted".into()]));
    linked.trust();
    assert_eq!((hears("Trusted.", "second claim"), faults(&linked.app)), (true, vec![]));
    main.write(".codex/hooks.json", main.read(".codex/hooks.json").replace("hook codex", "hook codex "));
    assert_eq!((hears("Edited.", "third claim"), faults(&linked.app)), (false, vec!["hook-not-trusted".into()]));
}
