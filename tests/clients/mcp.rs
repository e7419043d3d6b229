//! `takeback mcp`, through the official client SDK.

use serde_json::{Value, json};

use crate::client::{Client, History, Rig};
use crate::support::{Ran, Sandbox, source};

/// The list of tools, then the result of each call. The server is started outside the project.
fn session(app: &Sandbox, calls: &[(&str, Value)]) -> Vec<Value> {
    let lines = calls.iter().map(|(name, arguments)| format!("{}\n", json!({ "name": name, "arguments": arguments })));
    let mut node = app.at(app.beside("elsewhere")).command("node");
    let printed =
        Ran::of(node.arg(source("tests/clients/mcp.mjs")).arg(&app.folder), lines.collect::<Vec<_>>().concat());
    printed.ok().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
#[ignore = "needs Node and the MCP SDK"]
fn a_claim_is_withdrawn_listed_and_reinstated() {
    let app = Sandbox::new();
    let claim = "--force is safe;\n$(and so on)";
    let results = session(
        &app,
        &[
            (
                "withdraw",
                json!({ "claim": claim, "because": "-1 rows", "id": "force", "derived": ["a", "b"], "match": ["-f"] }),
            ),
            ("list", json!({})),
            ("reinstate", json!({ "id": "force", "because": "the count was wrong" })),
            ("list", json!({})),
        ],
    );
    let [_, withdrawn, listed, _, after] = &results[..] else { panic!("{results:?}") };
    assert_eq!(withdrawn["structuredContent"]["id"], "force");
    let row = &listed["structuredContent"]["withdrawals"][0];
    assert_eq!(
        [&row["claim"], &row["because"], &row["derived"]],
        [&json!(claim), &json!("-1 rows"), &json!(["a", "b"])]
    );
    assert_eq!(after["structuredContent"]["withdrawals"], json!([]));
    assert_eq!(app.read(".lisa/WITHDRAWN.jsonl").lines().count(), 2);
}

#[test]
#[ignore = "needs Node and the MCP SDK"]
fn bad_input_is_an_error_that_the_agent_can_read() {
    let app = Sandbox::new();
    let cases = [
        ("withdraw", json!({ "claim": " ", "because": "x" }), "empty"),
        ("withdraw", json!({ "claim": "x" }), "because"),
        ("withdraw", json!({ "claim": "x", "because": "y", "locl": true }), "locl"),
        ("reinstate", json!({ "id": "nothing", "because": "x" }), "nothing"),
    ];
    let results = session(&app, &cases.clone().map(|(tool, arguments, _)| (tool, arguments)));
    for ((_, _, cause), result) in cases.iter().zip(&results[1..]) {
        assert!(
            result["isError"] == true && result["content"][0]["text"].as_str().unwrap().contains(cause),
            "{result}"
        );
    }
    assert!(!app.path(".lisa").exists());
}

#[test]
#[ignore = "needs Node and the MCP SDK"]
fn every_parameter_is_a_flag_of_its_command() {
    let app = Sandbox::new();
    let tools = session(&app, &[]).remove(0)["tools"].take();
    for name in ["list", "withdraw", "reinstate", "note", "judge", "adopt"] {
        let tool = tools.as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap();
        let help = app.run(&[name, "--help"]).ok();
        for parameter in tool["inputSchema"]["properties"].as_object().unwrap().keys() {
            let (flag, plain) =
                (format!("--{}", parameter.replace('_', "-")), parameter.trim_end_matches('s').to_uppercase());
            let usage = help.lines().find(|line| line.starts_with("Usage:")).unwrap();
            assert!(help.contains(&flag) || usage.contains(&plain), "{name} has no {flag}");
        }
    }
}

#[test]
#[ignore = "needs Node and the MCP SDK"]
fn a_noted_change_is_judged_on_a_real_session() {
    let rig = Rig::new(Client::ClaudeCode, Sandbox::new());
    rig.model.script("Look around.", [Client::ClaudeCode.shell("ls -R")]);
    rig.ask(History::None, "Look around.");
    let change = json!({ "signal": "Do not list recursively", "applied": true, "prevent": ["run:ls -R"] });
    let results = session(&rig.app, &[("note", change), ("judge", json!({}))]);
    let judgment = &results[2]["structuredContent"]["judgments"][0];
    assert_eq!(
        (&judgment["change"], &judgment["verdict"]),
        (&results[1]["structuredContent"]["obs_id"], &json!("recurring"))
    );
}

#[test]
#[ignore = "needs Node and the MCP SDK"]
fn a_draft_or_the_project_is_scanned() {
    let app = Sandbox::new();
    app.withdraw("tests are slow");
    app.write("AGENTS.md", "Tests are slow.");
    let calls = [json!({ "text": "Blocked:\ntests are slow" }), json!({ "text": "Done." }), json!({})];
    let results = session(&app, &calls.map(|arguments| ("scan", arguments)));
    let first = |result: &Value| json!([result["isError"], result["structuredContent"]["copies"][0]["file"]]);
    let found: Value = results[1..].iter().map(first).collect();
    assert_eq!(found, json!([[false, "-"], [false, null], [false, "AGENTS.md"]]));
}

#[test]
#[ignore = "needs Node and the MCP SDK"]
fn an_agent_drafts_from_the_brief_and_records_what_is_accepted() {
    let app = Sandbox::new();
    app.write("AGENTS.md", "- Leave the stash alone.\n");
    let drafts = json!([{
        "file": "AGENTS.md", "line": 1, "rule": "No stash", "flags": ["--when", "run:git", "--prevent", "run:git stash"],
        "breaks": [[{ "run": "git stash" }]], "keeps": [[{ "run": "git status" }]],
    }]);
    let calls = [
        ("brief", json!({})),
        ("adopt", json!({ "drafts": drafts })),
        ("adopt", json!({ "drafts": drafts, "accept": "1" })),
    ];
    let brief = app.run(&["adopt", "--brief"]).ok();
    let results: Vec<_> = session(&app, &calls).iter().map(|result| result["structuredContent"].clone()).collect();
    assert_eq!(results[1]["brief"], brief);
    assert_eq!((&results[2]["rules"][0]["title"], &results[2]["recorded"]), (&json!("No stash"), &json!([])));
    assert_eq!(results[3]["recorded"], json!([results[3]["rules"][0]["change"]]));
}
