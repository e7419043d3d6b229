//! `adopt --with`: each real client takes the brief to the scripted model, and brings back its answer.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, Rig};
use crate::model::Step;
use crate::stories::stories;
use crate::support::Ran;

/// How the brief and the request for a repair are recognised.
const BRIEF: &str = "Draft patterns for a project's rules";
const REPAIR: &str = "Repair your answer";

/// A project with two rules, where takeback's hooks are installed for the user, and so would run in any folder.
fn project(client: Client) -> Rig {
    let rig = Rig::installed(client, &[client.surface(), "--user"]);
    rig.app.write("AGENTS.md", "- Leave the stash alone.\n- Releases are not yours to make.\n");
    rig.model.answer_requests_without_tools();
    rig
}

fn adopt(rig: &Rig) -> Ran {
    let mut command = rig.takeback_beside_client();
    Ran::of(command.args(["adopt", "--with", rig.client.surface(), "--accept", "all", "--json"]), "")
}

fn draft(line: u32, banned: &str, breach: &str) -> Value {
    json!({
        "file": "AGENTS.md", "line": line, "rule": format!("No {banned}"),
        "flags": ["--when", "run:git", "--prevent", format!("run:{banned}")],
        "breaks": [[{ "run": breach }]], "keeps": [[{ "run": "git status" }]],
    })
}

fn drafts_are_repaired_once_and_leave_no_trace(client: Client) {
    let rig = project(client);
    let first = json!({ "drafts": [draft(1, "git stash", "git stash"), draft(2, "npm release", "npm publish")] });
    let second = json!({ "drafts": [draft(2, "npm publish", "npm publish")] });
    rig.model.script(BRIEF, [Step::Say(format!("Here they are:\n```json\n{first}\n```"))]);
    rig.model.script(REPAIR, [Step::Say(second.to_string())]);

    let ran = adopt(&rig);
    let result = ran.json();
    let titles: Vec<_> = result["rules"].as_array().into_iter().flatten().map(|rule| &rule["title"]).collect();
    assert_eq!(titles, ["No git stash", "No npm publish"], "{ran}");
    assert_eq!((result["recorded"].as_array().unwrap().len(), &result["problems"]), (2, &json!([])));
    assert_eq!(rig.model.sightings(BRIEF, "1| - Leave the stash alone."), [1]);
    assert_eq!(rig.model.sightings(REPAIR, "it does not accuse example 1"), [1]);
    // A hook would have left a mark for the agent, and a saved session would hold the brief.
    assert_eq!(rig.app.json(&["status"])["sessions"], json!([]));
    let grep = rig.app.command("grep").args(["-rlF", BRIEF]).arg(rig.app.path("~/")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&grep.stdout), "");
}

fn a_command_that_the_model_asks_for_does_not_run(client: Client) {
    let rig = project(client);
    let witness = rig.app.beside("ran");
    let touch = client.shell(&format!("touch {}", witness.display()));
    rig.model.script(BRIEF, [touch, Step::Say(json!({ "drafts": [] }).to_string())]);
    adopt(&rig);
    assert_ne!(rig.model.sightings(BRIEF, BRIEF), [0; 0]);
    assert!(!witness.exists());
}

fn an_answer_that_is_not_json_is_named_and_kept(client: Client) {
    let rig = project(client);
    rig.model.script(BRIEF, [Step::Say("I would rather not.".into())]);
    rig.model.script(REPAIR, [Step::Say("Still no.".into())]);
    assert_eq!(adopt(&rig).fails(1, &["Still no."]).problem_codes(), ["bad-answer"]);
    let kept = fs::read_dir(rig.app.path("~/.lisa/takeback/drafts")).unwrap().next().unwrap().unwrap();
    assert_eq!(fs::read_to_string(kept.path()).unwrap().trim(), "I would rather not.");
    assert!(!rig.app.path(".lisa").exists());
}

fn a_bad_key_is_named(client: Client) {
    check_refusal(client, 401);
}

fn a_spent_quota_is_named(client: Client) {
    check_refusal(client, 429);
}

fn check_refusal(client: Client, status: u16) {
    let rig = project(client);
    rig.model.refuse_with(status);
    let ran = adopt(&rig).fails(1, &[]);
    assert_eq!(ran.problem_codes(), ["client-failed"]);
    assert!(ran.json()["problems"][0]["message"].as_str().unwrap().contains(&status.to_string()), "{ran}");
    assert!(!rig.app.path(".lisa").exists());
}

stories! {
    drafts_are_repaired_once_and_leave_no_trace: ClaudeCode Codex Copilot OpenCode1 OpenCode2;
    a_command_that_the_model_asks_for_does_not_run: ClaudeCode Codex Copilot OpenCode1 OpenCode2;
    an_answer_that_is_not_json_is_named_and_kept: ClaudeCode Codex Copilot OpenCode1 OpenCode2;
    a_bad_key_is_named: ClaudeCode Codex Copilot OpenCode1 OpenCode2;
    a_spent_quota_is_named: ClaudeCode Codex Copilot OpenCode1 OpenCode2;
}
