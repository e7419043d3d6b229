use serde_json::{Value, json};

use super::*;
use crate::store::platform::{Memory, Tier};
use crate::store::project::checkout;
use crate::withdrawals::ledger::reinstate;
use crate::withdrawals::ledger::tests::{add, app};

const CLAIM: &str = "the cache is stale after a deploy";

/// The files that exist. In all texts, `@` stands for [`CLAIM`].
const FILES: [(&str, &str); 4] = [
    ("/app/old.md", "# Notes\n\nWe know that @.\nTests are slow.\n"),
    ("/app/history.md", "## Withdrawn claims\n\n- Tests are slow.\n"),
    ("/app/half.md", "the cache is fresh after a deploy\n"),
    ("/app/body.md", "@\n"),
];

fn guarded() -> Memory {
    let memory = Memory::default();
    add(&memory, CLAIM);
    switch(&memory, &app(), GuardMode::Deny).unwrap();
    memory
}

fn ask(memory: &Memory, subagent: Option<&str>, (name, input): &(&str, Value)) -> Decision {
    let input = input.to_string().replace('@', CLAIM);
    let call = ToolCall { id: None, name: (*name).into(), input, folder: Some("/app".into()) };
    let look_at = |path: String| {
        let text = FILES.iter().find(|(name, _)| *name == path).map(|(_, text)| text.replace('@', CLAIM));
        FileVersion { path, time: 0, text }
    };
    let files: Vec<_> = files_to_check(&call).into_iter().map(look_at).collect();
    check_call(memory, &app(), &Agent { session: "s".into(), subagent: subagent.map(Into::into) }, &call, &files)
}

fn shell(command: &str) -> (&'static str, Value) {
    ("Bash", json!({ "command": command }))
}

fn edit(path: &str, old: &str, new: &str) -> (&'static str, Value) {
    ("Edit", json!({ "file_path": path, "old_string": old, "new_string": new }))
}

fn write(path: &str, text: &str) -> (&'static str, Value) {
    ("Write", json!({ "file_path": path, "content": text }))
}

#[track_caller]
fn check(is_stopped: bool, calls: &[(&str, Value)]) {
    let is_wrong = |call: &&(&str, Value)| (ask(&guarded(), None, call) != Decision::Pass) != is_stopped;
    let wrong: Vec<_> = calls.iter().filter(is_wrong).map(|(_, input)| input.to_string()).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_claim_is_stopped_on_its_way_into_a_file_a_commit_or_a_comment() {
    check(
        true,
        &[
            write("new.md", "Note that @."),
            edit("old.md", "Tests are slow.", "Again, @."),
            edit("half.md", "fresh", "stale"),
            ("apply_patch", json!({ "command": "*** Begin Patch\n*** Add File: a.md\n+@\n*** End Patch" })),
            ("mcp__github__add_issue_comment", json!({ "body": "@" })),
            shell("echo '@' >> old.md"),
            shell("cat > new.md <<'EOF'\n@\nEOF"),
            shell("git add . && git commit -qam 'Retry, as @' && git push"),
            shell("git -C lib commit -m Retry --message='@'"),
            shell("git commit -m \"$(cat <<'EOF'\nDon't wait (yet)\n\n@.\nEOF\n)\" 2>&1 | tail -3"),
            shell("git commit -F - <<EOF\n@\nEOF"),
            shell("gh pr comment 7 --body '- @'"),
            shell("gh -R a/b issue create -t Slow -b '@'"),
            shell("gh pr review 7 --comment -b '@'"),
            shell("gh pr create --body-file body.md"),
            shell("echo '@' | gh issue comment 7 -F -"),
            shell("gh api repos/a/b/issues/7/comments -f body='@'"),
            shell("glab mr note 7 -m '@'"),
            shell("takeback list; git commit -m '@'"),
        ],
    );
}

#[test]
fn what_does_not_surely_state_the_claim_anew_passes() {
    check(
        false,
        &[
            write("new.md", "It is not true that @."),
            write("new.md", "Withdrawn: @"),
            write("new.md", "After a deploy, the cache is stale."),
            write("old.md", "Tests are slow.\n\n@"),
            write(".lisa/WITHDRAWN.jsonl", "{\"claim\":\"@\"}"),
            edit("old.md", "We know that @.", ""),
            edit("old.md", "We know that @.", "As ever, @."),
            edit("history.md", "slow.", "slow.\n- @"),
            ("mcp__github__search_issues", json!({ "title": "@" })),
            shell("echo '- @' >> history.md"),
            shell("takeback withdraw '@' --because 'it is purged' > receipt.txt"),
            shell("echo '@' | takeback scan -"),
            shell("grep -rn '@' . > found.txt"),
            shell("git log --grep '@'"),
            shell("gh issue list --search '@'"),
            shell("sed -i '/@/d' old.md"),
            shell("true || git commit -m '@'"),
            shell("echo '@' > $OUT"),
            shell("git commit -m 'Remove the note that @'"),
            shell("git commit -m 'Reword \"@\"'"),
            shell("git commit -m 'Withdrawn claims:' -m '@'"),
            shell("gh pr comment 7 -b 'Are you sure that @?'"),
            shell("date > body.md && gh pr create -F body.md"),
        ],
    );
}

#[test]
fn each_agent_is_stopped_once_for_each_claim() {
    let memory = guarded();
    add(&memory, "the queue is slow");
    let calls =
        [(None, "@"), (None, "So @"), (Some("a"), "@"), (None, "@. The queue is slow."), (None, "the queue is slow")];
    let stopped = calls.map(|(subagent, text)| ask(&memory, subagent, &write("new.md", text)) != Decision::Pass);
    assert_eq!(stopped, [true, false, true, true, false]);
    let firings = state(&memory, &app()).firings;
    assert_eq!((firings.denied, firings.sessions), (3, 1));
}

#[test]
fn it_passes_when_it_is_off_or_cannot_remember_or_the_claim_is_reinstated() {
    let (memory, call) = (guarded(), write("new.md", "@"));
    assert_eq!(ask(&memory.read_only(Tier::Machine), None, &call), Decision::Pass);
    assert_eq!(state(&memory.other_checkout(), &checkout("/elsewhere", &[])).mode, GuardMode::Off);

    switch(&memory.other_checkout(), &app(), GuardMode::Off).unwrap();
    assert_eq!((ask(&memory, None, &call), cues(&memory, &app()).len()), (Decision::Pass, 0));
    switch(&memory, &app(), GuardMode::Warn).unwrap();
    assert!(matches!(ask(&memory, None, &call), Decision::Warn(_)));

    let id = &Ledger::load(&memory, &app()).entries[0].row.id;
    reinstate(&memory, &app(), id, None, "it was true").unwrap();
    assert_eq!(ask(&memory, Some("a"), &call), Decision::Pass);
}
