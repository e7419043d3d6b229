use serde_json::{Value, json};

use super::{Progress, check, jsonl};
use crate::activity::event::Stop;
use crate::base::time;

fn row(kind: &str, payload: Value) -> Value {
    json!({"timestamp": "2026-05-01T12:00:00Z", "type": kind, "payload": payload})
}

fn meta() -> Value {
    row("session_meta", json!({"id": "t", "cwd": "/app"}))
}

fn user(texts: &[&str]) -> Value {
    let content: Vec<_> = texts.iter().map(|text| json!({"type": "input_text", "text": text})).collect();
    row("response_item", json!({"type": "message", "role": "user", "content": content}))
}

fn call(id: &str, name: &str, arguments: Value) -> Value {
    row(
        "response_item",
        json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string()}),
    )
}

fn output(id: &str, text: &str) -> Value {
    row("response_item", json!({"type": "function_call_output", "call_id": id, "output": text}))
}

fn script(source: &str) -> Value {
    row("response_item", json!({"type": "custom_tool_call", "call_id": "s", "name": "exec", "input": source}))
}

fn printed(texts: &[&str]) -> Value {
    let blocks: Vec<_> = texts.iter().map(|text| json!({"type": "input_text", "text": text})).collect();
    row("response_item", json!({"type": "custom_tool_call_output", "call_id": "s", "output": blocks}))
}

fn completed(item: Value) -> Value {
    row("event_msg", json!({"type": "item_completed", "item": item}))
}

fn executed(command: &str, code: i32) -> Value {
    completed(
        json!({"type": "CommandExecution", "id": "exec-1", "command": ["/bin/bash", "-lc", command], "exit_code": code}),
    )
}

pub fn sample() -> String {
    jsonl(&[
        meta(),
        user(&[
            "# AGENTS.md instructions for /app\n<INSTRUCTIONS>\nA\n</INSTRUCTIONS>",
            "<environment_context></environment_context>",
        ]),
        user(&["Test it"]),
        call("1", "exec_command", json!({"cmd": "make", "workdir": "lib"})),
        output("1", "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\nProcess exited with code 0"),
        call("2", "write_stdin", json!({"session_id": 7})),
        output("2", "Wall time: 1 seconds\nProcess exited with code 2\nOutput:\n"),
        script("text(await tools.exec_command({cmd: 'ls'}))"),
        printed(&["Script completed", "a"]),
    ])
}

#[test]
fn an_exit_code_may_come_with_a_later_poll() {
    let make = r#"4 run make: Failed 2 "Process exited with code 0""#;
    let (events, _) = check(
        &sample(),
        &[r#"2 has ["A"]"#, "3 user Test it", make, "6 tool write_stdin: Ok", r#"8 run ls: Unknown "a""#],
    );
    assert_eq!(events[2].cwd.as_deref(), Some("/app/lib"));
}

#[test]
fn the_oldest_rollouts_have_no_envelope() {
    let rows = [
        call("1", "shell", json!({"command": ["rg", "a b"]})),
        output("1", r#"{"output":"none","metadata":{"exit_code":1}}"#),
        call(
            "2",
            "shell",
            json!({"command": ["apply_patch", "*** Begin Patch\n*** Add File: a\n+x\n*** Delete File: b\n"]}),
        ),
        output("2", "patch rejected by user"),
        call("3", "shell", json!({"command": ["pwsh.exe", "-Command", "dir"]})),
    ];
    let bare =
        [vec![json!({"id": "t", "timestamp": "2025-06-01T00:00:00Z"})], rows.map(|row| row["payload"].clone()).into()]
            .concat();
    let refused = r#"4 edit a +x: NotRun "patch rejected by user""#;
    let (_, header) = check(
        &jsonl(&bare),
        &[r#"2 run rg 'a b': Failed 1 "none""#, refused, "4 edit b +: NotRun", "6 powershell dir: Unknown"],
    );
    assert_eq!(header.session.as_deref(), Some("t"));
}

#[test]
fn a_script_s_commands_get_their_status_from_items_or_from_what_it_printed() {
    let two = || script("await Promise.all([tools.exec_command({cmd: 'a'}), tools.exec_command({cmd: 'b'})])");
    check(
        &jsonl(&[two(), executed("b", 1), executed("a", 0), printed(&["Script completed"])]),
        &["1 run a: Ok 0", "1 run b: Failed 1"],
    );

    let result = |code| json!({"wall_time_seconds": 0, "exit_code": code, "output": ""}).to_string();
    check(
        &jsonl(&[two(), printed(&["Script completed", &result(0), &result(126)])]),
        &["1 run a: Ok 0", "1 run b: Failed 126"],
    );
}

#[test]
fn a_refused_script_ran_nothing() {
    let rows = [
        script("tools.exec_command({cmd: 'a'})"),
        printed(&["Script failed", "Script error:\napproval policy is Never"]),
    ];
    check(&jsonl(&rows), &[r#"1 run a: NotRun "approval policy is Never""#]);
}

#[test]
fn a_computed_command_is_a_gap_unless_items_record_it() {
    let computed = || script("tools.exec_command({cmd: 'cat ' + name})");
    check(&jsonl(&[computed()]), &["1 gap", "1 tool exec: Unknown"]);
    let rows = [
        completed(json!({"type": "UserMessage"})),
        computed(),
        executed("cat a", 0),
        printed(&["Script completed", ""]),
    ];
    check(&jsonl(&rows), &["2 tool exec: Ok", "3 run cat a: Ok 0"]);
}

#[test]
fn a_subagent_keeps_its_parent_s_instructions_but_not_its_deeds() {
    let rows = [
        row("session_meta", json!({"id": "child", "session_id": "t", "subagent_history_start_ordinal": 5})),
        meta(),
        row("world_state", json!({"full": true, "state": {"agents_md": {"text": "A"}}})),
        user(&["Test it"]),
        call("1", "exec_command", json!({"cmd": "parent"})),
        call("2", "exec_command", json!({"cmd": "own"})),
    ];
    let mut rows = rows.to_vec();
    for (ordinal, row) in rows.iter_mut().enumerate() {
        row["ordinal"] = ordinal.into();
    }
    let (_, header) = check(&jsonl(&rows), &[r#"3 [child] has ["A"]"#, "6 [child] run own: Unknown"]);
    assert_eq!(header.session.as_deref(), Some("t"));
}

#[test]
fn a_fork_continues_its_parent_unless_it_has_copied_it() {
    let header = |fields| row("session_meta", fields);
    let fork = || header(json!({"id": "fork", "forked_from_id": "parent"}));
    let compacted = || row("compacted", json!({"message": "so far"}));
    for (rows, continues) in [
        (vec![meta()], false),
        (vec![header(json!({"id": "plain", "forked_from_id": null, "history_base": null}))], false),
        (vec![header(json!({"id": "fork", "history_base": {"thread_id": "parent"}}))], true),
        (vec![fork()], true),
        (vec![fork(), meta()], false),
        (vec![meta(), compacted()], true),
        (vec![meta(), call("1", "exec_command", json!({"cmd": "ls"})), compacted()], false),
    ] {
        assert_eq!(super::read([&*jsonl(&rows)]).1.unwrap().continues, continues, "{rows:?}");
    }
}

#[test]
fn history_that_an_older_fork_copied_keeps_its_own_time() {
    let moment = |text| time::parse(text).unwrap();
    let uuid = |text| format!("{:08x}-{:04x}-7000-8000-000000000000", moment(text) >> 16, moment(text) & 0xFFFF);
    let turn = |text| row("event_msg", json!({"type": "task_started", "turn_id": uuid(text)}));
    let rows = [
        row("session_meta", json!({"id": uuid("2026-05-01T12:00:00Z")})),
        meta(),
        turn("2026-04-01T00:00:00Z"),
        call("1", "exec_command", json!({"cmd": "old"})),
        turn("2026-05-01T12:00:00Z"),
        call("2", "exec_command", json!({"cmd": "new"})),
    ];
    let (events, _) = check(&jsonl(&rows), &["4 run old: Unknown", "6 run new: Unknown"]);
    assert_eq!([events[0].time, events[1].time], ["2026-04-01T00:00:00Z", "2026-05-01T12:00:00Z"].map(time::parse));
    assert_eq!([events[0].is_copied, events[1].is_copied], [true, false]);
}

#[test]
fn what_the_editor_has_open_is_no_part_of_the_prompt() {
    let text = "# Context from my IDE setup:\n\n## Active file: merge.py\n\n## My request for Codex:\nFix it\n";
    check(&jsonl(&[meta(), user(&[text])]), &["2 user Fix it"]);
}

#[test]
fn an_aborted_command_may_never_have_begun() {
    for text in ["aborted by user after 3.1s", "Wall time: 3.1 seconds\naborted by user"] {
        let rows = [meta(), call("1", "exec_command", json!({"cmd": "make"})), output("1", text)];
        let (events, _) = check(&jsonl(&rows), &[&format!("2 run make: Unknown {text:?}")]);
        assert_eq!(events[0].action.result().unwrap().progress, Progress::Requested);
    }
}

#[test]
fn a_command_that_has_not_ended_with_its_script_is_running_or_was_aborted() {
    let result = |rows: &[Value]| {
        let start = [meta(), completed(json!({"type": "UserMessage"})), script("await tools.exec_command({cmd: 'a'})")];
        let (events, _) = super::read([&*jsonl(&[&start, rows].concat())]);
        events[0].action.result().map(|result| (result.progress, result.ended.map(|ended| ended.line)))
    };
    let done = || printed(&["Script completed"]);
    assert_eq!(result(&[executed("a", 0), done()]), Some((Progress::Ended, None)));
    assert_eq!(result(&[done()]), Some((Progress::Started, None)));
    assert_eq!(result(&[done(), executed("a", 0)]), Some((Progress::Ended, Some(5))));
    assert_eq!(result(&[printed(&["aborted by user after 3.1s"])]), Some((Progress::Requested, None)));
}

#[test]
fn old_and_new_versions_name_the_subagents_that_they_start() {
    let rows = [
        meta(),
        call("1", "spawn_agent", json!({})),
        output("1", r#"{"agent_id":"a"}"#),
        completed(json!({"type": "SubAgentActivity", "kind": "started", "agent_thread_id": "b"})),
    ];
    assert_eq!(super::read([&*jsonl(&rows)]).1.unwrap().spawned, ["a", "b"]);
}

#[test]
fn the_command_that_a_hook_put_in_place_is_the_one_that_ran() {
    check(&jsonl(&[call("exec-1", "exec_command", json!({"cmd": "a"})), executed("b", 0)]), &["1 run b: Ok 0"]);

    let once = || script("await tools.exec_command({cmd: 'a'})");
    check(&jsonl(&[once(), executed("b", 0), printed(&["Script completed"])]), &["1 run b: Ok 0"]);

    let looping =
        script("for (const _ of [1, 2]) await tools.exec_command({cmd: 'a'}); tools.exec_command({cmd: 'b'})");
    check(
        &jsonl(&[looping, executed("a", 0), executed("a", 1)]),
        &["1 run a: Ok 0", "1 run b: Unknown", "3 run a: Failed 1"],
    );
}

#[test]
fn a_denial_leaves_the_rest_of_its_script_in_doubt() {
    let progress = |source: &str, output: &[&str]| {
        let rows = [completed(json!({"type": "UserMessage"})), script(source), printed(output)];
        let (events, _) = super::read([&*jsonl(&rows)]);
        events.iter().filter_map(|event| event.action.result()).map(|result| (result.stop, result.progress)).collect()
    };
    let two = "await tools.exec_command({cmd: 'one'}); await tools.exec_command({cmd: 'two'})";
    let denied: Vec<_> =
        progress(two, &["Script failed", "Script error:\nCommand blocked by PreToolUse hook: no. Command: one"]);
    assert_eq!(denied, [(Some(Stop::Blocked), Progress::Ended), (None, Progress::Requested)]);
    let caught = progress("try { await tools.exec_command({cmd: 'one'}) } catch {}", &["Script completed"]);
    assert_eq!(caught, [(None, Progress::Requested)]);
}

#[test]
fn a_missing_line_is_a_gap() {
    let numbered = |ordinal: i32, mut row: Value| {
        row["ordinal"] = ordinal.into();
        row
    };
    let rows = [numbered(7, meta()), numbered(8, user(&["A"])), numbered(10, user(&["B"]))];
    check(&jsonl(&rows), &["2 user A", "3 gap", "3 user B"]);
    check(&jsonl(&[meta(), output("1", "ok")]), &["2 gap"]);
}
