use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use serde::Serialize;
use serde_json::{Value, json};

use super::{Context, Outcome};
use crate::failure::{Failure, Problem, Result};

/// Watch a withdrawal reach a session and a change get judged, in a scratch folder
#[derive(clap::Args)]
pub struct Args {}

const RULE: &str = "Run the tests with `bin/test`, not pytest.";

/// Sessions of the real Claude Code, in a project whose instructions have [`RULE`].
const RECORDINGS: [(&str, &str); 3] = [
    ("effective.jsonl", include_str!("../../../tests/recordings/claude-code/effective.jsonl")),
    ("recurring.jsonl", include_str!("../../../tests/recordings/claude-code/recurring.jsonl")),
    ("not-encountered.jsonl", include_str!("../../../tests/recordings/claude-code/not-encountered.jsonl")),
];

pub fn run(_: &Args, cx: &Context) -> Result<Outcome> {
    let scratch = tempfile::tempdir().map_err(Failure::io("create a folder in", &env::temp_dir()))?;
    let mut stage = Stage { root: scratch.path(), steps: Vec::new() };
    stage.set_up()?;
    stage.withdraw()?;
    stage.judge()?;
    cx.output.report(&json!({ "steps": stage.steps }), &[], |text| {
        stage.steps.iter().try_for_each(|step| step.render(text))
    })?;
    Ok(Outcome::Done)
}

#[derive(Serialize)]
struct Step {
    caption: &'static str,
    worktree: &'static str,
    command: String,
    output: String,
}

impl Step {
    fn render(&self, text: &mut String) -> std::fmt::Result {
        use std::fmt::Write;
        let output = if self.output.is_empty() { "(nothing)" } else { self.output.trim_end() };
        writeln!(text, "# {}\n{}$ {}\n{output}\n", self.caption, self.worktree, self.command)
    }
}

/// A scratch folder with a home and two worktrees, `app` and `fix`, and the steps played in it so far.
struct Stage<'a> {
    root: &'a Path,
    steps: Vec<Step>,
}

impl Stage<'_> {
    fn set_up(&self) -> Result<()> {
        let git = |arguments: &[&str]| self.execute("git".as_ref(), "app", arguments, "");
        self.write("app/CLAUDE.md", &format!("{RULE}\n"))?;
        RECORDINGS.iter().try_for_each(|(name, text)| self.write(&format!("recordings/{name}"), text))?;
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

    /// Plays Claude Code's part, and shows only the text that its model would get.
    fn hook(&mut self, caption: &'static str, event: &str) -> Result<()> {
        let payload = json!({ "session_id": "demo", "hook_event_name": event, "cwd": self.root.join("app") });
        let step = self.play(caption, "app", &["hook", "claude-code"], &payload.to_string())?;
        let reply: Value = serde_json::from_str(&step.output).unwrap_or_default();
        reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().clone_into(&mut step.output);
        step.command += &format!(" < {event}.json");
        Ok(())
    }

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

    /// Runs `program` with nothing of the user's environment but what finds programs.
    fn execute(&self, program: &OsStr, worktree: &str, arguments: &[&str], input: &str) -> Result<String> {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.root.join(worktree)).env_clear().env("GIT_CONFIG_NOSYSTEM", "1");
        command.envs(["PATH", "SYSTEMROOT"].into_iter().filter_map(|name| Some((name, env::var_os(name)?))));
        command.envs(["HOME", "USERPROFILE"].map(|name| (name, self.root.join("home"))));
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let output = child.and_then(|mut child| {
            child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input.as_bytes()))?;
            child.wait_with_output()
        });
        let output = output.map_err(Failure::io("run", program.as_ref()))?;
        if !output.status.success() {
            let message =
                format!("`{}` failed: {}", arguments.join(" "), String::from_utf8_lossy(&output.stderr).trim());
            return Err(Failure::failed(Problem::new("demo-failed", message)));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.root.join(name);
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text));
        written.map_err(Failure::io("write", &path))
    }
}
