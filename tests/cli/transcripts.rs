//! `takeback events`, and how transcripts are found.

use std::path::{Path, PathBuf};

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, TAKEBACK, source};

fn claude(cwd: &Path, command: &str) -> String {
    let call = json!({"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": command}});
    let result = json!({"type": "tool_result", "tool_use_id": "c", "is_error": true, "content": "Exit code 2"});
    let row = |kind, block| json!({"type": kind, "message": {"content": [block]}, "cwd": cwd, "sessionId": "s"});
    format!("{}\n{}\n", row("assistant", call), row("user", result))
}

fn codex(cwd: &Path, command: &str) -> String {
    let call =
        json!({"type": "function_call", "name": "exec_command", "arguments": json!({"cmd": command}).to_string()});
    let meta = json!({"type": "session_meta", "payload": {"id": command, "cwd": cwd}});
    format!("{meta}\n{}\n", json!({"type": "response_item", "payload": call}))
}

fn copilot(cwd: &Path, command: &str) -> String {
    let start = json!({"type": "session.start", "data": {"context": {"cwd": cwd}}});
    format!(
        "{start}\n{}\n",
        json!({"type": "tool.execution_start", "data": {"toolName": "bash", "arguments": {"command": command}}})
    )
}

fn cursor(cwd: &Path, command: &str) -> String {
    let call = json!({"type": "tool_use", "name": "Shell", "input": {"command": command, "working_directory": cwd.join("src")}});
    json!({"role": "assistant", "message": {"content": [call]}}).to_string()
}

fn antigravity(cwd: &Path, command: &str) -> String {
    let call = json!({"name": "run_command", "args": {"CommandLine": command, "Cwd": cwd}});
    json!({"step_index": 1, "source": "MODEL", "type": "PLANNER_RESPONSE", "tool_calls": [call]}).to_string()
}

fn slug(folder: &Path) -> String {
    folder.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

/// Writes one session in `cwd` for each client that keeps transcripts as files. Each runs the command `CLIENT-name`.
fn leave_sessions(sandbox: &Sandbox, cwd: &Path, name: &str) {
    let slug = slug(cwd);
    type Record = fn(&Path, &str) -> String;
    let clients: [(_, _, Record); 5] = [
        ("claude", format!("~/.claude/projects/{slug}/{name}.jsonl"), claude),
        ("codex", format!("~/.codex/sessions/2026/01/02/rollout-{name}.jsonl"), codex),
        ("copilot", format!("~/.copilot/session-state/{name}/events.jsonl"), copilot),
        ("cursor", format!("~/.cursor/projects/{}/agent-transcripts/{name}/{name}.jsonl", &slug[1..]), cursor),
        (
            "antigravity",
            format!("~/.gemini/antigravity-cli/brain/{name}/.system_generated/logs/transcript_full.jsonl"),
            antigravity,
        ),
    ];
    for (client, file, transcript) in clients {
        sandbox.write(&file, transcript(cwd, &format!("{client}-{name}")));
    }
}

/// Writes OpenCode's database, with a session of each OpenCode version that ran in this sandbox's folder.
fn leave_database(sandbox: &Sandbox, name: &str) -> (PathBuf, rusqlite::Connection) {
    let path = sandbox.write(name, "");
    let rows = std::fs::read_to_string(source("tests/fixtures/opencode.sql")).unwrap();
    let connection = rusqlite::Connection::open(&path).unwrap();
    connection.pragma_update(None, "journal_mode", "WAL").unwrap();
    connection.execute_batch(&rows.replace("/home/dev/app", sandbox.folder.to_str().unwrap())).unwrap();
    (path, connection)
}

fn commands(output: &Value) -> Vec<&str> {
    let mut commands: Vec<_> =
        output["events"].as_array().unwrap().iter().filter_map(|event| event["command"].as_str()).collect();
    commands.sort_unstable();
    commands
}

#[test]
fn events_are_listed_and_filtered() {
    let app = Sandbox::new();
    app.write("t.jsonl", claude(&app.folder, "cd src && uv run pytest\n\x1b[2J"));
    assert_eq!(
        app.run(&["events", "t.jsonl"]).ok(),
        "t.jsonl\n     1  run   exit 2    cd src && uv run pytest\\n\\u{1b}[2J\n"
    );
    assert_eq!(
        app.json(&["events", "t.jsonl", "--match", "run:pytest"])["events"],
        json!([{
            "kind": "run", "file": "t.jsonl", "line": 1, "command": "cd src && uv run pytest\n\x1b[2J",
            "outcome": "failed", "exit_code": 2, "folder": app.folder,
        }])
    );
    assert_eq!(app.json(&["events", "t.jsonl", "--match", "run:make"])["events"], json!([]));
}

#[test]
fn bad_arguments_are_refused() {
    let app = Sandbox::new();
    assert_snapshot!(app.run(&["events", "--match", "pytest"]), @r#"
    exit code 2
    --- stderr
    error: "pytest" is not a pattern: it has no kind
    hint: start with run:, fail:, ok:, cmd:, read:, edit:, add:, new:, output:, say:, user:, tool: or skill:, as in `run:pytest`
    "#);
    assert_snapshot!(app.run(&["events", "gone.jsonl"]), @"
    exit code 2
    --- stderr
    error: gone.jsonl: there is no such file
    hint: name a transcript or a folder of them, or nothing for this project's own
    ");
    assert_snapshot!(app.run(&["events"]), @"
    exit code 0
    --- stderr
    warning: no client has a session of this project on this machine
    hint: name a transcript, or a folder of them
    ");
}

#[test]
fn an_unknown_format_is_named_and_the_other_files_are_read() {
    let app = Sandbox::new();
    app.write("logs/a.json", "{}");
    app.write("logs/b.jsonl", claude(&app.folder, "make") + "{\"type\":\"assis");
    let output = app.run(&["events", "logs", "--json"]).fails(1, &[]).json();
    let problems: Vec<_> =
        output["problems"].as_array().unwrap().iter().map(|p| json!([p["code"], p["file"], p["line"]])).collect();
    assert_eq!(problems, [json!(["unknown-format", "logs/a.json", null]), json!(["damaged-line", "logs/b.jsonl", 3])]);
    assert_eq!(commands(&output), ["make"]);
}

#[test]
fn a_transcript_reads_the_same_however_it_was_saved() {
    let app = Sandbox::new();
    let text = format!("\u{FEFF}{}", claude(&app.folder, "echo é").replace('\n', "\r\n\r\n"));
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        app.write("t.jsonl", bytes);
        let output = app.json(&["events", "t.jsonl"]);
        assert_eq!((commands(&output), &output["problems"]), (vec!["echo é"], &json!([])));
    }
}

#[test]
fn a_session_brings_its_subagents_once() {
    let app = Sandbox::new();
    app.write("s.jsonl", claude(&app.folder, "main"));
    app.write("s/subagents/agent-a.jsonl", claude(&app.folder, "subagent"));
    app.write("s/subagents/agent-a.meta.json", "{}");
    app.write("agent-b.jsonl", claude(&app.folder, "early subagent"));
    app.write("agent-c.jsonl", claude(&app.folder, "a stranger").replace(r#""s""#, r#""other""#));
    for arguments in [&["events", "s.jsonl"][..], &["events", "./s", "s.jsonl", "./s.jsonl"]] {
        assert_eq!(commands(&app.json(arguments)), ["early subagent", "main", "subagent"]);
    }
}

#[test]
fn discovery_finds_every_client_and_worktree_and_no_other_project() {
    let app = Sandbox::new().repository("my-app");
    let linked = app.worktree("feature");
    leave_sessions(&app, &app.folder, "root");
    leave_sessions(&app, &linked.folder, "worktree");
    leave_sessions(&app, &app.at(app.path("src")).folder, "subfolder");
    for (folder, name) in [("my_app", "same-slug"), ("my-app-src", "longer"), ("my-app/vendor/lib", "nested")] {
        leave_sessions(&app, &app.repository(folder).folder, name);
    }

    let mut expected = Vec::new();
    for client in ["antigravity", "claude", "codex", "copilot", "cursor"] {
        // Cursor records only a slug of the folder, which is the same for `my-app/src` and `my-app-src`.
        let names =
            ["root", "subfolder", "worktree"].into_iter().filter(|&name| (client, name) != ("cursor", "subfolder"));
        expected.extend(names.map(|name| format!("{client}-{name}")));
    }
    assert_eq!(commands(&app.json(&["events"])), expected);
    assert_eq!(commands(&linked.at(linked.path("deep")).json(&["events"])), expected);
}

#[test]
fn discovery_follows_each_client_s_home_variable() {
    let app = Sandbox::new();
    let moved = app.with_home("moved");
    leave_sessions(&app, &app.folder, "default");
    leave_sessions(&moved, &app.folder, "moved");
    leave_database(&moved, "~/data/opencode/opencode.db");

    let mut command = app.command(TAKEBACK);
    let homes = [
        ("CLAUDE_CONFIG_DIR", ".claude"),
        ("CODEX_HOME", ".codex"),
        ("COPILOT_HOME", ".copilot"),
        ("XDG_DATA_HOME", "data"),
    ];
    command.envs(homes.map(|(variable, folder)| (variable, moved.home.join(folder))));
    let patterns = ["run:c*", "run:bin/test"].map(|pattern| format!("--match={pattern}"));
    let output = Ran::of(command.args(["events", "--json"]).args(patterns), "").json();
    let named: Vec<_> = commands(&output).into_iter().filter(|command| !command.contains(' ')).collect();
    assert_eq!(named, ["bin/test", "bin/test", "claude-moved", "codex-moved", "copilot-moved", "cursor-default"]);
}

#[test]
fn opencode_s_database_is_read_while_open_and_left_as_it_was() {
    let app = Sandbox::new();
    let (path, connection) = leave_database(&app, "~/.local/share/opencode/opencode.db");
    let live = app.json(&["events", "--match", "fail:pytest"]);
    assert_eq!(commands(&live).len(), 2);
    assert_eq!(app.repository("other").json(&["events"])["events"], json!([]));

    drop(connection);
    let before = std::fs::read(&path).unwrap();
    assert_eq!(
        app.json(&["events", path.to_str().unwrap(), "--match", "fail:pytest"])["events"].as_array().unwrap().len(),
        2
    );
    let cited = &live["events"][0];
    assert_eq!(
        app.json(&["events", cited["file"].as_str().unwrap(), "--match", "fail:pytest"])["events"],
        json!([cited])
    );
    assert!(std::fs::read(&path).unwrap() == before);
    assert_eq!(path.parent().unwrap().read_dir().unwrap().count(), 1);
}

#[test]
fn a_damaged_row_in_the_database_is_reported() {
    let app = Sandbox::new();
    let (_, connection) = leave_database(&app, "opencode.db");
    connection.execute_batch("UPDATE part SET data = '{\"cut' WHERE data LIKE '%pytest -q%'").unwrap();
    let output = app.json(&["events", "opencode.db"]);
    assert_eq!((commands(&output).len(), &output["problems"][0]["code"]), (3, &json!("damaged-line")));
}

#[test]
fn a_compressed_transcript_is_read_or_named() {
    let app = Sandbox::new();
    let pack =
        |text: &str| ruzstd::encoding::compress_to_vec(text.as_bytes(), ruzstd::encoding::CompressionLevel::Fastest);
    let in_frames: Vec<u8> = codex(&app.folder, "packed").split_inclusive('\n').flat_map(pack).collect();
    app.write("~/.codex/sessions/a.jsonl.zst", &in_frames);
    app.write("~/.codex/sessions/b.jsonl", codex(&app.folder, "plain"));
    app.write("~/.codex/sessions/b.jsonl.zst", pack(&codex(&app.folder, "plain")));
    assert_eq!(commands(&app.json(&["events"])), ["packed", "plain"]);

    app.write("~/.codex/sessions/a.jsonl.zst", &in_frames[..20]);
    app.run(&["events"]).fails(1, &["a.jsonl.zst", "its compressed data is damaged or cut short"]);
}

#[test]
fn a_saved_output_is_read_from_its_session_s_folder_alone() {
    let app = Sandbox::new();
    let session = |command: &str, file: &str| {
        let preview =
            format!(r"<persisted-output>\nFull output saved to: /old/tool-results/{file}\n</persisted-output>");
        claude(&app.folder, command).replace("Exit code 2", &preview).replace("true", "false")
    };
    app.write("s.jsonl", session("holds it", "a.txt"));
    app.write("s/subagents/agent-a.jsonl", session("lacks it", "b.txt"));
    app.write("s/subagents/agent-b.jsonl", session("looks outside", "../b.txt"));
    app.write("s/tool-results/a.txt", "1 test\nfailed");
    app.write("s/tool-results/b.txt", "passed");
    app.write("s/b.txt", "failed");
    let output = app.json(&["events", "s.jsonl", "--match", "output:failed"]);
    assert_eq!((commands(&output), &output["problems"]), (vec!["holds it"], &json!([])));
}

#[test]
fn discovery_finds_a_folder_that_a_client_renamed_or_shortened() {
    let app = Sandbox::new();
    let other = app.folder.with_file_name("other");
    app.write("~/.claude/projects/work/a.jsonl", claude(&app.folder, "claude"));
    app.write("~/.claude/projects/work/b.jsonl", claude(&other, "another project"));
    for (hash, workspace, command) in [("0a1b2c3", &app.folder, "cursor"), ("4d5e6f7", &other, "another project")] {
        let folder = format!("~/.cursor/projects/{}-{hash}", &slug(&app.folder)[1..3]);
        app.write(&format!("{folder}/.workspace-trusted"), json!({"workspacePath": workspace}).to_string());
        app.write(&format!("{folder}/agent-transcripts/a.jsonl"), cursor(workspace, command));
    }
    assert_eq!(commands(&app.json(&["events"])), ["claude", "cursor"]);
}
