use serde_json::{Value, json};

use super::{Options, Reader, check, jsonl, read};
use crate::activity::event::{Action, Stop};

fn with(mut row: Value, extra: Value) -> Value {
    row.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    row
}

fn row(kind: &str, content: Value) -> Value {
    json!({"type": kind, "sessionId": "s", "cwd": "/app", "version": "2.1.300", "message": {"content": content}})
}

fn prompt(text: &str) -> Value {
    row("user", text.into())
}

fn call(id: &str, name: &str, input: Value) -> Value {
    row("assistant", json!([{"type": "tool_use", "id": id, "name": name, "input": input}]))
}

fn bash(command: &str) -> Value {
    call(command, "Bash", json!({"command": command}))
}

fn result(id: &str, is_error: bool, text: &str) -> Value {
    row("user", json!([{"type": "tool_result", "tool_use_id": id, "is_error": is_error, "content": text}]))
}

fn attachment(attachment: Value) -> Value {
    json!({"type": "attachment", "sessionId": "s", "attachment": attachment})
}

pub fn sample() -> String {
    jsonl(&[
        prompt("Run the tests, café"),
        bash("a"),
        bash("b"),
        result("b", true, "Exit code 2"),
        result("a", false, "ok"),
    ])
}

#[test]
fn results_join_their_calls_in_call_order() {
    let (_, header) = check(
        &sample(),
        &["1 user Run the tests, café", r#"2 run a: Ok 0 "ok""#, r#"3 run b: Failed 2 "Exit code 2""#],
    );
    assert_eq!(
        (header.format, header.session.as_deref(), header.cwd.as_deref()),
        ("claude-code", Some("s"), Some("/app"))
    );
}

#[test]
fn only_a_recorded_exit_is_a_failure() {
    for (version, is_error, text, outcome) in [
        ("2.1.300", false, "Exit code 1", "Ok 0"),
        ("2.1.300", true, "The user doesn't want to proceed with this tool use.", "NotRun"),
        ("2.1.300", true, "<tool_use_error>Sibling tool call errored</tool_use_error>", "NotRun"),
        ("2.1.300", true, "PreToolUse:Bash hook error: no", "NotRun"),
        ("2.1.300", true, "Command contains $() command substitution", "NotRun"),
        ("2.0.30", true, "Permission denied by hook", "NotRun"),
        ("2.0.30", true, "Permission denied (publickey)", "Failed"),
        ("2.1.300", true, "Something new", "Unknown"),
        ("1.0.24", true, "1 test failed", "Failed"),
        ("1.0.24", true, "Command timed out after 2m", "Unknown"),
    ] {
        let rows = [bash("a"), with(result("a", is_error, text), json!({"version": version}))];
        check(&jsonl(&rows), &[&format!("1 run a: {outcome} {text:?}")]);
    }
}

#[test]
fn a_background_command_is_unknown_until_it_reports() {
    let started =
        |id| result(id, false, &format!("Command running in background with ID: task{id}. Output is in a file"));
    let summary = "<summary>Background command \"echo exit code 9\" failed with exit code 3</summary>";
    let report = format!("<task-notification><task-id>taska</task-id>{summary}</task-notification>");
    let rows = [
        bash("a"),
        started("a"),
        bash("b"),
        started("b"),
        attachment(json!({"type": "queued_command", "prompt": report})),
    ];
    check(&jsonl(&rows), &["1 run a: Failed 3", "3 run b: Unknown"]);
}

#[test]
fn a_command_that_was_moved_to_the_background_has_not_succeeded() {
    for text in [
        "Command did not complete within its 120s timeout and was moved to the background (ID: b1).",
        "Command was manually backgrounded by user with ID: b1.",
    ] {
        check(&jsonl(&[bash("a"), result("a", false, text)]), &["1 run a: Unknown"]);
    }
}

#[test]
fn a_search_without_a_match_is_ok_with_its_exit_code() {
    let details = json!({"toolUseResult": {"returnCodeInterpretation": "No matches found"}});
    check(&jsonl(&[bash("a"), with(result("a", false, ""), details)]), &["1 run a: Ok 1"]);
}

#[test]
fn a_subagent_in_progress_rows_counts_once_and_its_brief_is_no_prompt() {
    let nested = |uuid: &str, row| json!({"type": "progress", "sessionId": "s", "data": {"agentId": "x", "message": with(row, json!({"uuid": uuid}))}});
    let brief = row("user", json!([{"type": "text", "text": "Merge it"}]));
    let rows =
        [nested("1", brief), nested("2", bash("a")), nested("2", bash("a")), nested("3", result("a", false, ""))];
    assert_eq!(check(&jsonl(&rows), &["2 [x] run a: Ok 0"]).1.agent, None);
}

#[test]
fn instructions_are_on_record_only_where_the_client_wrote_them() {
    let given =
        |text, changed| attachment(json!({"type": "instructions", "changed": changed, "files": [{"content": text}]}));
    let context = || attachment(json!({"type": "session_context"}));
    let nested = attachment(json!({"type": "nested_memory", "content": {"content": "C"}}));
    check(
        &jsonl(&[given("A", false), context(), given("B", true), nested]),
        &[r#"1 has ["A"]"#, r#"3 gains ["B"]"#, r#"4 gains ["C"]"#],
    );

    let explorer = with(context(), json!({"isSidechain": true, "agentId": "x"}));
    assert_eq!(check(&jsonl(&[explorer]), &["1 [x] has []"]).1.agent.as_deref(), Some("x"));
}

#[test]
fn added_text_is_neither_prompt_nor_output() {
    let rows = [
        prompt("<system-reminder>merge</system-reminder>\nFix it"),
        with(prompt("merge"), json!({"isMeta": true})),
        with(prompt("merge"), json!({"isCompactSummary": true})),
        prompt("takeback: merge"),
        attachment(json!({"type": "hook_additional_context", "content": ["merge"]})),
        prompt("<command-name>/release</command-name><command-args>patch</command-args>"),
        bash("a"),
        result("a", false, "ok<system-reminder>merge</system-reminder>\n\ntakeback: merge\nmerge"),
        prompt("<command-name>/permissions</command-name>"),
    ];
    check(&jsonl(&rows), &["1 user Fix it", "6 user /release patch", r#"7 run a: Ok 0 "ok""#]);
}

#[test]
fn an_edit_adds_only_what_was_not_there() {
    let edit =
        call("e", "Edit", json!({"file_path": "a.py", "old_string": "print(1)\nx", "new_string": "print(1)\ny"}));
    check(&jsonl(&[edit]), &["1 edit a.py +y: Unknown"]);

    let write = call("w", "Write", json!({"file_path": "a.py", "content": "print(1)\ny"}));
    let details = json!({"type": "update", "structuredPatch": [{"lines": [" print(1)", "-x", "+y"]}]});
    let written = with(result("w", false, ""), json!({"toolUseResult": details}));
    check(&jsonl(&[write, written]), &["1 edit a.py +y: Ok"]);
}

#[test]
fn damage_costs_one_line_and_odd_values_cost_nothing() {
    let odd = with(bash("a"), json!({"origin": 3, "data": [1], "session_id": "s", "toolUseResult": "text"}));
    let text =
        ["{\"type\":\"us\n", &jsonl(&[prompt("half \u{1}"), odd]).replace(r"\u0001", r"\ud83d"), "[]\n{\"type\""]
            .concat();
    check(&text, &["1 gap", "2 user half \u{FFFD}", "3 run a: Unknown", "4 gap", "5 gap"]);
}

#[test]
fn whole_rows_that_share_a_line_are_no_damage() {
    check(
        &format!("{}\n{}{}", prompt("Go"), bash("a"), bash("b")),
        &["1 user Go", "2 run a: Unknown", "2 run b: Unknown"],
    );
}

#[test]
fn a_call_that_is_never_answered_holds_back_a_bounded_number_of_events() {
    let (mut reader, mut released) = (Reader::new(Options::default()), 0);
    reader.push(&(jsonl(&[bash("a")]) + &jsonl(&[prompt("more")]).repeat(10_000)), &mut |_| released += 1);
    assert_eq!(released, 10_001);
}

#[test]
fn a_stopped_call_says_who_stopped_it() {
    let rejected = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n";
    for (text, denial_kind, stop, reason) in [
        ("Hook PreToolUse:Bash denied this tool", None, Stop::Blocked, Some("Hook PreToolUse:Bash denied this tool")),
        ("Use the script.", Some("user-rejected"), Stop::Blocked, Some("Use the script.")),
        (&format!("{rejected}not yet"), None, Stop::Rejected, Some("not yet")),
        (rejected, None, Stop::Rejected, None),
        ("<tool_use_error>Sibling tool call errored</tool_use_error>", None, Stop::Cancelled, None),
        ("[Request interrupted by user for tool use]", None, Stop::Interrupted, None),
    ] {
        let rows = [bash("a"), with(result("a", true, text), json!({"toolDenialKind": denial_kind}))];
        let (events, _) = read([&*jsonl(&rows)]);
        let result = events[0].action.result().unwrap();
        assert_eq!((result.stop, result.stop_reason.as_deref()), (Some(stop), reason), "{text}");
        let typed = reason.filter(|_| stop == Stop::Rejected).map(|reason| Action::User(reason.to_owned()));
        assert_eq!(events.get(1).map(|event| &event.action), typed.as_ref());
    }
}

#[test]
fn the_result_of_a_write_says_whether_the_file_is_new() {
    for (text, created, before) in [
        ("File created successfully at: a.py", Some(true), Some("")),
        ("The file a.py has been updated.", Some(false), None),
        ("Done", None, None),
    ] {
        let rows = [call("w", "Write", json!({"file_path": "a.py", "content": "x"})), result("w", false, text)];
        let (events, _) = read([&*jsonl(&rows)]);
        let Action::Edit { change, .. } = &events[0].action else { panic!("{events:?}") };
        assert_eq!((change.created, change.replacements[0].before.as_deref()), (created, before), "{text}");
    }
}

#[test]
fn a_skill_is_used_by_a_tool_or_by_a_slash_command() {
    let rows = [
        call("1", "Skill", json!({"skill": "docs:review"})),
        call("2", "SlashCommand", json!({"command": "/deploy now"})),
        prompt("<command-name>/release</command-name><command-args>patch</command-args>"),
        prompt("/usr/bin/env is missing"),
    ];
    let (events, _) = read([&*jsonl(&rows)]);
    let skills: Vec<_> = events.iter().map(|event| event.skill.as_deref()).collect();
    assert_eq!(skills, [Some("docs:review"), Some("deploy"), Some("release"), None]);
}

fn linked(row: Value, uuid: &str, parent: Option<&str>) -> Value {
    with(row, json!({"uuid": uuid, "parentUuid": parent}))
}

fn rewrite(id: &str, command: &str) -> Value {
    let reply = json!({"hookSpecificOutput": {"updatedInput": {"command": command}}}).to_string();
    attachment(json!({"type": "hook_success", "hookName": "PreToolUse:Bash", "toolUseID": id, "stdout": reply}))
}

#[test]
fn the_command_that_a_hook_put_in_place_is_the_one_that_ran() {
    check(&jsonl(&[bash("a"), rewrite("a", "b"), result("a", false, "")]), &["1 run b: Ok 0"]);
    check(&jsonl(&[rewrite("a", "b"), bash("a"), result("a", false, "")]), &["2 run b: Ok 0"]);
}

#[test]
fn a_call_that_is_written_after_its_result_takes_the_result_s_place() {
    let rows = [prompt("Go"), result("a", true, "Exit code 2"), bash("b"), result("b", false, ""), bash("a")];
    check(&jsonl(&rows), &["1 user Go", r#"5 run a: Failed 2 "Exit code 2""#, "3 run b: Ok 0"]);
    check(&jsonl(&rows[..4]), &["1 user Go", "2 gap", "3 run b: Ok 0"]);
}

#[test]
fn a_line_whose_parent_never_appears_follows_a_gap() {
    let [first, second, third] =
        [linked(prompt("A"), "1", None), linked(prompt("B"), "2", Some("1")), linked(prompt("C"), "3", Some("2"))];
    check(&jsonl(&[first.clone(), third.clone()]), &["1 user A", "2 gap", "2 user C"]);
    check(&format!("{first}\n{{\n{third}\n"), &["1 user A", "2 gap", "3 user C"]);
    let opening = linked(attachment(json!({"type": "session_context"})), "9", Some("8"));
    check(&jsonl(&[first.clone(), opening, third.clone()]), &["1 user A", "2 has []", "3 user C"]);
    check(&jsonl(&[first, third, second]), &["1 user A", "2 user C", "3 user B"]);
}

#[test]
fn a_command_under_another_tool_is_a_command_and_a_use_of_that_tool() {
    let notify = |body: &str| prompt(&format!("<task-notification><task-id>b1</task-id>{body}</task-notification>"));
    let rows = [
        call("m", "Monitor", json!({"command": "a"})),
        result("m", false, "Monitor started (task b1, expires in 5s)."),
        notify("<event>exit code 9</event>"),
        notify("<summary>Monitor \"a\" failed with exit code 3</summary>"),
    ];
    check(&jsonl(&rows), &[r#"1 run a: Failed 3 "exit code 9""#, "1 tool Monitor: Failed 3"]);

    for (tool, input, command) in [
        ("mcp__desk__start_process", json!({"command": "make all"}), Some("make all")),
        ("mcp__shell__run", json!({"command": "rg", "args": ["a b"]}), Some("rg 'a b'")),
        ("mcp__ssh__execute_command", json!({"command": "make"}), None),
        ("mcp__db__execute", json!({"command": "drop"}), None),
    ] {
        let mut expected: Vec<_> = command.iter().map(|command| format!("1 run {command}: Unknown")).collect();
        expected.push(format!("1 tool {tool}: Ok{}", if command.is_some() { " 0" } else { "" }));
        let rows = [call("m", tool, input), result("m", false, "")];
        check(&jsonl(&rows), &expected.iter().map(String::as_str).collect::<Vec<_>>());
    }
}

#[test]
fn a_saved_output_replaces_its_preview() {
    let preview = format!("{}\n{}", bash("a"), result("a", false, "<persisted-output>start</persisted-output>"));
    let saved = json!({"type": "saved-output", "content": "start and end"});
    let is_partial = |text: &str| read([text]).0[0].action.result().unwrap().is_output_partial;
    assert!(is_partial(&preview));
    assert!(!is_partial(&format!("{preview}{saved}")));
    check(&format!("{preview}{saved}"), &[r#"1 run a: Ok 0 "start and end""#]);
}

#[test]
fn a_prompt_typed_in_mid_turn_counts_once_from_when_the_agent_got_it() {
    let queue =
        |operation, text: Option<&str>| json!({"type": "queue-operation", "operation": operation, "content": text});
    let at = |second: u32, row| with(row, json!({"timestamp": format!("2026-05-01T12:00:0{second}Z")}));
    let queued = || attachment(json!({"type": "queued_command", "prompt": "Stop"}));
    for (later, expected) in [
        (vec![], &["1 user Stop", "2 run a: Unknown"][..]),
        (vec![queue("remove", None)], &["2 run a: Unknown", "1 user Stop"]),
        (vec![queue("remove", Some("<task-notification>"))], &["1 user Stop", "2 run a: Unknown"]),
        (vec![queue("remove", None), queued()], &["2 run a: Unknown", "4 user Stop"]),
        (vec![queued(), queue("remove", None)], &["2 run a: Unknown", "3 user Stop"]),
        (vec![queue("dequeue", None), prompt("Stop")], &["2 run a: Unknown", "4 user Stop"]),
        (
            vec![at(9, queue("remove", None)), at(8, bash("b"))],
            &["2 run a: Unknown", "4 run b: Unknown", "1 user Stop"],
        ),
        (vec![queue("popAll", Some("Stop"))], &["2 run a: Unknown"]),
        (
            vec![queue("remove", None), bash("b"), prompt("Stop")],
            &["2 run a: Unknown", "1 user Stop", "4 run b: Unknown", "5 user Stop"],
        ),
    ] {
        check(&jsonl(&[vec![queue("enqueue", Some("Stop")), bash("a")], later].concat()), expected);
    }
}

#[test]
fn what_a_hook_says_is_no_prompt() {
    let texts = ["Stop hook feedback:\nPush", "TeammateIdle hook feedback:\nPush", "Operation stopped by hook: push"];
    check(&jsonl(&texts.map(prompt)), &[]);
}

#[test]
fn a_fork_marks_what_it_copied() {
    let copied = with(bash("a"), json!({"uuid": "1", "forkedFrom": {"sessionId": "parent"}}));
    let (events, _) = read([&*jsonl(&[copied, linked(bash("b"), "2", Some("1"))])]);
    assert_eq!([events[0].is_copied, events[1].is_copied], [true, false]);
}
