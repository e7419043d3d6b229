//! Sessions of Claude Code, written where it would keep them.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use super::Sandbox;

/// A command that the agent ran.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    command: String,
    #[serde(default)]
    exit: i32,
    #[serde(default)]
    output: String,
    /// The call did not run, and `output` is the client's refusal.
    #[serde(default)]
    is_refused: bool,
}

pub fn call(command: &str, exit: i32, output: &str) -> Call {
    Call { command: command.into(), exit, output: output.into(), is_refused: false }
}

pub fn refused_call(command: &str, refusal: &str) -> Call {
    Call { is_refused: true, ..call(command, 0, refusal) }
}

impl Sandbox {
    /// Writes the transcript of a session named `day-N`, which ran in this folder on that day of March 2026.
    pub fn session(&self, day: u8, instructions: &str, calls: &[Call]) -> PathBuf {
        let mut rows = vec![
            json!({"type": "user", "message": {"content": "Check that the tests pass."}}),
            json!({"type": "attachment", "attachment": {"type": "instructions", "files": [{"content": instructions}]}}),
        ];
        for (number, Call { command, exit, output, is_refused }) in calls.iter().enumerate() {
            let id = format!("call-{number}");
            let output = if *exit == 0 { output.clone() } else { format!("Exit code {exit}\n{output}") };
            let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
            let is_error = *exit != 0 || *is_refused;
            let result = json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error});
            rows.push(json!({"type": "assistant", "message": {"content": [call]}}));
            rows.push(json!({"type": "user", "message": {"content": [result]}}));
        }
        let rows = rows.into_iter().map(|mut row| {
            row["cwd"] = json!(self.folder);
            row["sessionId"] = format!("day-{day}").into();
            row["timestamp"] = format!("2026-03-{day:02}T09:00:00Z").into();
            format!("{row}\n")
        });
        self.write(self.transcript(day).to_str().unwrap(), rows.collect::<String>())
    }

    /// The path of the transcript of the session `day-N`.
    pub fn transcript(&self, day: u8) -> PathBuf {
        let slug = self.folder.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.path(&format!("~/.claude/projects/{slug}/day-{day}.jsonl"))
    }

    /// Runs a line as a person would paste it.
    pub fn shell(&self, line: &str, stdin: &str) -> super::Ran {
        super::Ran::of(self.command("sh").args(["-c", line]), stdin)
    }
}
