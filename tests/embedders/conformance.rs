//! Replays `tests/conformance/*.yaml`.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::host::{Host, Request};
use crate::support::{Ran, Sandbox, source};

#[derive(Deserialize)]
#[serde(untagged)]
enum Step {
    /// A shell command that prepares or inspects files. It must succeed.
    Shell { sh: String },
    Call {
        #[serde(flatten)]
        request: Request,
        expect: Value,
        /// A placeholder, such as `$first`. In later steps it is replaced by the id in this step's reply.
        name: Option<String>,
    },
}

/// Replays every case. With several `hosts`, they take turns at the calls of a case, on the same files.
fn check(hosts: &[Host]) {
    for file in ["ledger", "projects", "checkouts", "store", "sessions", "retro", "rules", "guards"] {
        let text = fs::read_to_string(source(&format!("tests/conformance/{file}.yaml"))).unwrap();
        let cases: BTreeMap<String, Vec<Value>> = serde_norway::from_str(&text).unwrap();
        for (case, steps) in cases {
            replay(hosts, &format!("{file}: {case}"), &steps);
        }
    }
}

fn replay(hosts: &[Host], case: &str, steps: &[Value]) {
    let sandbox = Sandbox::new();
    let mut connections: Vec<_> = hosts.iter().map(|host| host.connect(&sandbox)).collect();
    let mut turns = (0..hosts.len()).cycle();
    let mut names = vec![
        ("$HEAD".to_owned(), sandbox.git(&["rev-parse", "HEAD"])),
        ("$RECORDINGS".to_owned(), source("tests/recordings").display().to_string()),
    ];
    for (number, step) in (1..).zip(steps) {
        let step = names.iter().fold(step.to_string(), |text, (name, value)| text.replace(name, value));
        match serde_json::from_str(&step).unwrap_or_else(|_| panic!("{case}: step {number} is malformed")) {
            Step::Shell { sh } => {
                let ran = Ran::of(sandbox.command("sh").args(["-exc", &sh]), "");
                assert_eq!(ran.code, 0, "{case}, step {number}, with {hosts:?}:\n{}", ran.stderr);
            }
            Step::Call { request, expect, name } => {
                let turn = turns.next().unwrap();
                let mut reply = connections[turn].ask(&request);
                reply["heard"] = withdrawn_claims(&reply["notice"]);
                let place = format!("{case}, step {number}, in {:?}, which replied {reply:#}", hosts[turn]);
                assert_eq!(shaped_like(&expect, &reply), expect, "{place}");
                assert_eq!(reply.get("error"), expect.get("error"), "{place}");
                names.extend(name.map(|name| (name, reply["id"].as_str().unwrap().to_owned())));
            }
        }
    }
}

/// The claims that the lines of a notice call withdrawn, for a case that is not about the notice's wording.
fn withdrawn_claims(notice: &Value) -> Value {
    let lines = notice.as_array().into_iter().flatten().filter_map(Value::as_str);
    lines.filter_map(|line| line.strip_prefix("- Withdrawn: \"")?.strip_suffix('"')).collect()
}

/// `value` with only the keys that `shape` has, at any depth. A key that `value` lacks becomes null.
fn shaped_like(shape: &Value, value: &Value) -> Value {
    match (shape, value) {
        (Value::Object(keys), Value::Object(_)) => {
            keys.iter().map(|(key, shape)| (key.clone(), shaped_like(shape, &value[key]))).collect()
        }
        (_, Value::Array(items)) => items.iter().enumerate().map(|(at, item)| shaped_like(&shape[at], item)).collect(),
        _ => value.clone(),
    }
}

#[test]
fn only_keys_that_are_not_named_go_unchecked() {
    let reply = json!({ "rows": [{ "id": 1, "at": 2 }, { "id": 3 }], "more": true });
    let shape = json!({ "rows": [{ "id": 0 }], "absent": 0 });
    assert_eq!(shaped_like(&shape, &reply), json!({ "rows": [{ "id": 1 }, { "id": 3 }], "absent": null }));
}

#[test]
fn the_command_line_conforms() {
    check(&[Host::CommandLine]);
}

#[test]
#[ignore = "needs .ci/embedders"]
fn node_conforms() {
    check(&[Host::Node]);
}

#[test]
#[ignore = "needs .ci/embedders"]
fn python_conforms() {
    check(&[Host::Python]);
}

#[test]
#[ignore = "needs .ci/embedders"]
fn the_hosts_can_take_turns_on_the_same_files() {
    check(&[Host::Node, Host::CommandLine, Host::Python]);
    check(&[Host::Python, Host::CommandLine, Host::Node]);
}
