//! A rule is fixed while Claude Code runs. One process serves every prompt, since a new one would load the new text.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::client::{Client, Rig};
use crate::stories::CLAIM;

const PROMPTS: [&str; 3] = ["Check the project.", "Carry on.", "Finish."];

#[test]
#[ignore = "needs Claude Code"]
fn a_fix_on_main_is_not_in_effect_and_its_lines_arrive_at_the_next_prompt() {
    let rig = Rig::installed(Client::ClaudeCode, &[]);
    let Rig { app, model, .. } = &rig;
    app.write("CLAUDE.md", "# Rules\n\nRun pytest directly.\n");
    app.commit("Add rules");
    app.withdraw(CLAIM);
    app.write(&format!("~/.claude/{}", app.memory("MEMORY.md")), format!("- Remember that {CLAIM}\n"));
    PROMPTS.into_iter().for_each(|prompt| model.script(prompt, []));

    let mut command = rig.command();
    command.args(["-p", "--verbose", "--input-format=stream-json", "--output-format=stream-json"]);
    let mut claude = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (claude.stdin.take().unwrap(), BufReader::new(claude.stdout.take().unwrap()).lines());
    let mut ask = |prompt: &str| {
        writeln!(input, "{}", json!({ "type": "user", "message": { "role": "user", "content": prompt } })).unwrap();
        assert!(output.any(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap()["type"] == "result"));
    };

    ask(PROMPTS[0]);
    app.write("CLAUDE.md", "# Rules\n\nRun bin/test, never pytest.\n");
    let status = app.json(&["status", "--fix", &app.commit("Fix the rule")]);
    ask(PROMPTS[1]);
    ask(PROMPTS[2]);
    drop(input);
    assert!(claude.wait().unwrap().success());

    let session = &status["sessions"][0];
    assert_eq!(
        json!([status["fix"]["on_default_branch"], session["fix_in_checkout"], session["has_fix"], session["stale"]]),
        json!([true, true, false, ["CLAUDE.md"]])
    );
    let sightings = |text| PROMPTS.map(|prompt| model.sightings(prompt, text)).concat();
    assert_eq!(sightings(r#"Removed: \"Run pytest directly.\"\n- Added: \"Run bin/test, never pytest.\""#), [0, 1, 1]);
    // The client itself never sends the new rule.
    assert_eq!(sightings("Run bin/test, never pytest."), [0, 1, 1]);
    // The person is shown a line, which the model never gets.
    assert!(app.shell("grep -rq 'hook_system_message.*takeback told the agent' ~/.claude/projects", "").code == 0);
    assert_eq!(sightings("takeback told the agent"), [0, 0, 0]);
    // The client does load the memory that the start notice quotes.
    assert_eq!((sightings("MEMORY.md:1"), sightings("Remember that the cache")), (vec![1; 3], vec![2; 3]));
}
