//! `install --permit` lets an agent run the rule's commands, and no other.

use serde_json::json;

use crate::client::{Client, History, Rig};
use crate::stories::ASK;
use crate::support::Sandbox;

const CLAIM: &str = "it's `pwd` that sets $DIR";
const WITHDRAW: &str = r"takeback withdraw 'it'\''s `pwd` that sets $DIR' --because 'it does not'";

#[test]
#[ignore = "needs Claude Code"]
fn claude_code_runs_only_the_permitted_commands_without_asking() {
    for (flags, claims) in [(&[][..], &[][..]), (&["--permit", "--user"], &[CLAIM]), (&["--permit"], &[CLAIM])] {
        let rig = Rig::installed(Client::ClaudeCode, &[&["claude-code"], flags].concat());
        // Claude Code ignores a project's allow list until its folder is trusted.
        let trusted = json!({ "projects": { rig.app.folder.to_str().unwrap(): { "hasTrustDialogAccepted": true } } });
        rig.app.write("~/.claude.json", trusted.to_string());
        let commands =
            [WITHDRAW, "echo 'A draft' | takeback scan -", "takeback uninstall", "takeback uninstall --user"];
        rig.model.script(ASK, commands.map(|command| Client::ClaudeCode.shell(command)));
        rig.run(&["--permission-mode=default", "-p", ASK]);
        assert_eq!(rig.app.claims(), claims, "{flags:?}");
        assert_eq!(rig.model.sightings(ASK, "No copy of").last(), Some(&claims.len()));
        assert_eq!(rig.app.json(&["doctor"])["surfaces"][0]["mode"], "automatic");
    }
}

#[test]
#[ignore = "needs Codex"]
fn codex_runs_a_permitted_withdrawal_outside_its_sandbox() {
    let rig = Rig::new(Client::Codex, Sandbox::new());
    rig.app.json(&["install", "codex", "--permit"]);
    rig.trust();
    rig.model.script(ASK, [Client::Codex.shell("takeback withdraw '`pwd` sets $DIR' --because 'it does not' --json")]);
    rig.ask(History::None, ASK);
    assert_eq!(rig.model.sightings(ASK, r#"queued\\\":false"#), [0, 1]);
}
