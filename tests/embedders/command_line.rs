//! The conformance suite's driver for the Rust host.

use std::fs::File;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use serde_json::{Map, Value, json};

use crate::host::Request;
use crate::support::{Sandbox, TAKEBACK};

pub fn answer(sandbox: &Sandbox, Request { call, with, .. }: &Request) -> Value {
    let mut options = with.clone();
    let mut take = |key: &str| options.remove(key).unwrap().as_str().unwrap().to_owned();
    let (words, stdin) = match call.as_str() {
        "start" | "resume" | "compacted" | "announce" => return visit(sandbox, call, with),
        "guard" => return guard(sandbox, with),
        "amend" if with.contains_key("guard") => return switch_guard(sandbox, with),
        "withdraw" => (vec![call.clone(), take("claim")], None),
        "reinstate" => (vec![call.clone(), take("id")], None),
        "note" => (vec![call.clone(), take("signal")], None),
        "apply" => (vec!["note".into(), "--applied".into(), take("signal")], None),
        "amend" => (vec!["note".into(), "--amend".into(), take("id")], None),
        "judge" => (vec![call.clone(), take("transcript")], None),
        "scan" | "vet" => (vec![call.clone(), "-".into()], Some(take("text"))),
        _ => (vec![call.clone()], None),
    };
    let flags = options.iter().flat_map(|(key, value)| flags(key, value));
    let arguments: Vec<_> = words.into_iter().chain(flags).chain(["--json".into()]).collect();
    let ran = sandbox.run_with(&arguments.iter().map(String::as_str).collect::<Vec<_>>(), stdin.unwrap_or_default());

    let mut reply = ran.json();
    if ran.stderr.starts_with("error:") {
        reply["error"] = json!(if ran.code == 2 { "invalid-input" } else { "store-failed" });
    }
    if let Some(id) = reply.get("obs_id") {
        reply["id"] = id.clone();
    }
    reply
}

fn flags(key: &str, value: &Value) -> Vec<String> {
    match (key, value) {
        // The command line takes no log. The request also names a transcript of the same session, which it reads.
        ("log", _) => Vec::new(),
        ("phrasings", _) => flags("match", value),
        ("scope", Value::String(scope)) => scope.split('-').map(|word| format!("--{word}")).collect(),
        (_, Value::Object(nested)) => nested.iter().flat_map(|(key, value)| flags(key, value)).collect(),
        (_, Value::Array(items)) => items.iter().flat_map(|item| flags(key, item)).collect(),
        (_, Value::String(text)) => vec![format!("--{}={text}", key.replace('_', "-"))],
        _ => vec![format!("--{key}")],
    }
}

/// Runs the hook as Claude Code would, and returns the lines of its notice.
fn visit(sandbox: &Sandbox, call: &str, with: &Map<String, Value>) -> Value {
    let (event, mut extra) = match call {
        "start" => ("SessionStart", json!({ "source": "startup" })),
        "resume" => ("SessionStart", json!({ "source": "resume" })),
        "compacted" => ("SessionStart", json!({ "source": "compact" })),
        _ => ("PostToolUse", json!({ "tool_name": "Bash" })),
    };
    if let Some(subagent) = with.get("subagent") {
        extra["agent_id"] = subagent.clone();
    }
    let session = with["session"].as_str().unwrap();
    if with.contains_key("undelivered") {
        hook_without_reader(sandbox, &sandbox.payload(session, event, extra));
        return json!({ "notice": null });
    }
    let notice = sandbox.hook(session, event, extra);
    json!({ "notice": (!notice.is_empty()).then(|| notice.lines().collect::<Vec<_>>()) })
}

fn switch_guard(sandbox: &Sandbox, with: &Map<String, Value>) -> Value {
    let mut arguments = vec!["guard", with["id"].as_str().unwrap()];
    match with["guard"].as_str().unwrap() {
        "warn" => arguments.push("--warn"),
        "off" => arguments.push("--off"),
        _ => {}
    }
    json!({ "id": sandbox.json(&arguments)["change"] })
}

/// Takes a session's steps as Claude Code would, and returns each decision. A call that is not refused succeeds.
fn guard(sandbox: &Sandbox, with: &Map<String, Value>) -> Value {
    let session = with["session"].as_str().unwrap();
    let hook = |event: &str, extra: Value| {
        let reply = sandbox.run_with(&["hook", "claude-code"], sandbox.payload(session, event, extra)).ok();
        serde_json::from_str::<Value>(&reply).unwrap_or_default()
    };
    sandbox.start(session);
    let mut decisions = Vec::new();
    for step in with["steps"].as_array().unwrap() {
        if let Some(prompt) = step.get("prompt") {
            hook("UserPromptSubmit", json!({ "prompt": prompt }));
        } else if let Some(message) = step.get("stop") {
            decisions.push(decision(&hook("Stop", json!({ "last_assistant_message": message }))));
        } else {
            let mut call = json!({ "tool_name": step["tool"], "tool_input": step["input"] });
            let decided = decision(&hook("PreToolUse", call.clone()));
            if decided["action"] != "refuse" {
                call["tool_response"] = json!({ "stdout": "" });
                hook("PostToolUse", call);
            }
            decisions.push(decided);
        }
    }
    json!({ "decisions": decisions })
}

/// The decision in a reply to Claude Code.
fn decision(reply: &Value) -> Value {
    let details = &reply["hookSpecificOutput"];
    let refusal = reply["reason"].as_str().or(details["permissionDecisionReason"].as_str());
    let (action, message) = match (refusal, details["additionalContext"].as_str()) {
        (Some(message), _) => ("refuse", message),
        (None, Some(message)) => ("warn", message),
        (None, None) => return json!({ "action": "pass" }),
    };
    json!({ "action": action, "lines": message.lines().collect::<Vec<_>>() })
}

/// Runs the hook with an output that refuses every write. That is a socket which was shut down, and not a closed pipe:
/// a process that another test is starting can briefly hold a pipe open.
fn hook_without_reader(sandbox: &Sandbox, payload: &str) {
    let (output, _client) = UnixStream::pair().unwrap();
    output.shutdown(Shutdown::Write).unwrap();
    let mut hook = sandbox.command(TAKEBACK);
    hook.args(["hook", "claude-code"]).stdin(File::open(sandbox.write("~/payload", payload)).unwrap());
    assert!(hook.stdout(OwnedFd::from(output)).output().unwrap().status.success());
}
