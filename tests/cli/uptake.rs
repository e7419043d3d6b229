//! What `status` reads from transcripts.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::Sandbox;

fn record(app: &Sandbox, day: u8, rows: &[Value]) {
    let prompt =
        json!({"type": "user", "cwd": app.folder, "gitBranch": "faster", "message": {"content": "Speed it up."}});
    let text: String = [prompt].iter().chain(rows).map(|row| format!("{row}\n")).collect();
    app.write(app.transcript(day).to_str().unwrap(), text);
}

#[test]
fn a_notice_is_received_dropped_or_of_unknown_fate() {
    let app = Sandbox::new();
    let sessions = ["day-1", "day-2", "day-3", "unrecorded"];
    for session in sessions {
        app.start(session);
    }
    app.withdraw("The cache is shared");
    let [notice, ..] = sessions.map(|session| app.tool_result(session));
    let notice = json!({"type": "attachment", "attachment": {"type": "hook_additional_context", "content": [notice]}});
    let repeat = json!({"type": "assistant", "message": {"content": "It is slow because the cache is shared."}});
    record(&app, 1, &[repeat.clone(), notice.clone(), json!({"type": "cost-state"})]);
    record(&app, 2, &[notice, repeat.clone()]);
    record(&app, 3, &[repeat]);

    assert_snapshot!(app.run(&["status"]), @"
    exit code 0
    --- stdout
    claude-code session day-1 in [TMP]/app
      state:    ended, on faster
      prompt:   Speed it up.
      started:  [AGE] ago from [COMMIT], last active [AGE] ago
      sent:     every withdrawal since then
      received: [ID-1], and not repeated since
    claude-code session day-2 in [TMP]/app
      state:    live, on faster
      prompt:   Speed it up.
      started:  [AGE] ago from [COMMIT], last active [AGE] ago
      sent:     every withdrawal since then
      repeated: [ID-1] after it received the notice, at [TMP]/home/.claude/projects/[TMP]-app/day-2.jsonl:3
    claude-code session day-3 in [TMP]/app
      state:    live, on faster
      prompt:   Speed it up.
      started:  [AGE] ago from [COMMIT], last active [AGE] ago
      sent:     every withdrawal since then
      received: no notice of [ID-1], though one was sent
    claude-code session unrecorded in [TMP]/app
      state:    live, in a checkout that is now on main
      prompt:   unknown, since no transcript was found
      started:  [AGE] ago from [COMMIT], last active [AGE] ago
      sent:     every withdrawal since then
      received: unknown for [ID-1], since no transcript was found
    Sync: manual, never run
    ");
    let report = app.json(&["status"]);
    let fate = |session: &Value| json!([session["notices"][0]["received"], session["notices"][0]["repeated"]]);
    let fates: Value = report["sessions"].as_array().unwrap().iter().map(fate).collect();
    assert_eq!(fates, json!([[true, false], [true, true], [false, null], [null, null]]));
}
