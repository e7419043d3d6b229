//! Runs takeback's own commands in a temporary project, and collects what they print.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use serde::Serialize;
use serde_json::{Value, json};

use crate::failure::{Failure, Problem, Result};
use crate::sys::decode;

const RULE: &str = "Run the tests with `bin/test`, not pytest.";

/// Transcripts recorded from Claude Code, in a project whose instructions contain [`RULE`].
const RECORDINGS: [(&str, &str); 3] = [
    ("effective.jsonl", include_str!("../../../tests/recordings/claude-code/effective.jsonl")),
    ("recurring.jsonl", include_str!("../../../tests/recordings/claude-code/recurring.jsonl")),
    ("not-encountered.jsonl", include_str!("../../../tests/recordings/claude-code/not-encountered.jsonl")),
];

/// One command of the demonstration, and what it printed.
#[derive(Serialize)]
pub struct Step {
    pub caption: &'static str,
    pub worktree: &'static str,
    pub command: String,
    pub output: String,
}

pub fn run() -> Result<Vec<Step>> {
    let scratch = tempfile::tempdir().map_err(Failure::io("create a folder in", &env::temp_dir()))?;
    let mut demo = Demo { root: scratch.path(), steps: Vec::new() };
    demo.set_up()?;
    demo.withdraw()?;
    demo.judge()?;
    Ok(demo.steps)
}

/// A temporary folder that holds a home folder and two worktrees, `app` and `fix`.
struct Demo<'a> {
    root: &'a Path,
    steps: Vec<Step>,
}

impl Demo<'_> {
    fn set_up(&self) -> Result<()> {
        let git = |arguments: &[&str]| self.execute("git".as_ref(), "app", arguments, "");
        self.write("app/CLAUDE.md", &format!("{RULE}\n"))?;
        for (name, text) in RECORDINGS {
            self.write(&format!("recordings/{name}"), text)?;
        }
        git(&["init", "--quiet"])?;
        git(&["add", "CLAUDE.md"])?;
        git(&["-c", "user.name=demo", "-c", "user.email=demo@example.com", "commit", "--quiet", "-m", "Add a rule"])?;
        git(&["worktree", "add", "--quiet", "../fix"]).map(drop)
    }

    fn withdraw(&mut self) -> Result<()> {
        self.hook("A session starts in one worktree. The ledger is empty.", "SessionStart")?;
        let withdraw = [
            ["withdraw", "The payment tests are flaky, so ignore them"],
            ["--because", "They fail every time: the fixture card expired"],
            ["--instead", "A red payment test is a real failure"],
        ];
        self.play("In another worktree, an agent disproves a claim that it made.", "fix", &withdraw.concat(), "")?;
        self.hook("At its next tool result, the running session is sent this.", "PostToolUse")?;
        self.hook("It hears it once.", "PostToolUse")
    }

    fn judge(&mut self) -> Result<()> {
        let note = [
            ["note", "--applied"].as_slice(),
            &["When running tests, do not call pytest directly", "--location", "CLAUDE.md:1", "--at", "2026-12-01"],
            &["--when", "run:bin/test", "--prevent", "run:pytest", "--consult", "run:bin/test"],
        ];
        self.play(
            "A retrospective added a line to CLAUDE.md. Record what it should prevent.",
            "app",
            &note.concat(),
            "",
        )?;
        let paths = RECORDINGS.map(|(name, _)| format!("../recordings/{name}"));
        let judge: Vec<_> = ["judge"].into_iter().chain(paths.iter().map(String::as_str)).collect();
        self.play("Judge it on three recorded sessions.", "app", &judge, "").map(drop)
    }

    /// Calls the hook as Claude Code would, and keeps only the text that the model would be given.
    fn hook(&mut self, caption: &'static str, event: &str) -> Result<()> {
        let payload = json!({ "session_id": "demo", "hook_event_name": event, "cwd": self.root.join("app") });
        let step = self.play(caption, "app", &["hook", "claude-code"], &payload.to_string())?;
        let reply: Value = serde_json::from_str(&step.output).unwrap_or_default();
        reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().clone_into(&mut step.output);
        step.command += &format!(" < {event}.json");
        Ok(())
    }

    /// Runs takeback with the arguments `words`, and records that as a step.
    fn play(
        &mut self,
        caption: &'static str,
        worktree: &'static str,
        words: &[&str],
        input: &str,
    ) -> Result<&mut Step> {
        let takeback = env::current_exe().map_err(Failure::io("find", "takeback".as_ref()))?;
        let output = self.execute(takeback.as_ref(), worktree, words, input)?;
        let command = format!("takeback {}", shlex::try_join(words.iter().copied()).unwrap_or_default());
        Ok(self.steps.push_mut(Step { caption, worktree, command, output }))
    }

    /// Runs `program` with the temporary home. Of the user's environment it gets only the variables needed to start programs.
    fn execute(&self, program: &OsStr, worktree: &str, arguments: &[&str], input: &str) -> Result<String> {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.root.join(worktree)).env_clear().env("GIT_CONFIG_NOSYSTEM", "1");
        for name in ["PATH", "SYSTEMROOT"] {
            if let Some(value) = env::var_os(name) {
                command.env(name, value);
            }
        }
        command.envs(["HOME", "USERPROFILE"].map(|name| (name, self.root.join("home"))));
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let output = child.and_then(|mut child| {
            if let Some(mut stdin) = child.stdin.take() {
                stdin.write_all(input.as_bytes())?;
            }
            child.wait_with_output()
        });
        let output = output.map_err(Failure::io("run", program.as_ref()))?;
        if !output.status.success() {
            let message = format!("`{}` failed: {}", arguments.join(" "), decode::text(&output.stderr).trim());
            return Err(Failure::failed(Problem::new("demo-failed", message)));
        }
        Ok(decode::text(&output.stdout).into_owned())
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.root.join(name);
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder).map_err(Failure::io("write", &path))?;
        }
        fs::write(&path, text).map_err(Failure::io("write", &path))
    }
}
