use serde_json::{Value, json};

use super::*;
use crate::base::wit::sessions::{Agent, Beginning, Caller};
use crate::store::platform::Memory;
use crate::withdrawals::delivery::{acknowledge, announce, list_agents, start};
use crate::withdrawals::ledger::tests::{add, app};

const CLAIM: &str = "the cache is stale after a deploy";

/// A session that has been sent one withdrawal, and the text of that notice.
fn notified() -> (Memory, String) {
    let memory = Memory::default();
    let agent = Agent { session: "s".into(), subagent: None };
    let caller = Caller { agent, surface: "test".into(), parent: None, project: app(), surroundings: None };
    start(&memory, &caller, &Beginning::Fresh).unwrap();
    add(&memory, CLAIM);
    let notice = announce(&memory, &caller).unwrap().notice.unwrap();
    acknowledge(&memory, &caller.agent, notice.ticket).unwrap();
    (memory, notice.text)
}

fn review(memory: &Memory, rows: &[Value]) -> Review {
    let mut reviewer = Reviewer::new(memory, list_agents(memory, &app(), 0).unwrap().remove(0));
    for row in rows {
        reviewer.push(&format!("{row}\n"));
    }
    reviewer.finish(memory).unwrap()
}

fn uptake(review: &Review) -> Vec<(Option<u32>, &[u32])> {
    review.withdrawals.iter().map(|withdrawal| (withdrawal.received, &withdrawal.repeated[..])).collect()
}

#[test]
fn only_a_statement_after_the_notice_is_a_repetition() {
    let (memory, notice) = notified();
    let say = |text: &str| json!({"type": "assistant", "message": {"content": text.replace('@', CLAIM)}});
    let attachment = |kind| json!({"type": "attachment", "attachment": {"type": kind, "content": [notice]}});
    let rows = [
        json!({"type": "user", "gitBranch": "fix", "message": {"content": "Why is it\nslow?"}}),
        say("@."),
        attachment("hook_success"),
        attachment("hook_additional_context"),
        say("I see that \"@\" was withdrawn."),
        json!({"type": "user", "message": {"content": CLAIM}}),
        say("It is slow because @."),
        say("old.md still says @, so I am fixing it."),
        say("The guide states that @. It mentions @. It claims: @."),
        json!({"type": "cost-state"}),
    ];
    let whole = review(&memory, &rows);
    assert_eq!(uptake(&whole), [(Some(4), &[7][..])]);
    assert_eq!((whole.branch.as_deref(), whole.first_prompt.as_deref()), (Some("fix"), Some("Why is it slow?")));
    assert_eq!(whole.liveness, Liveness::Ended);

    let early = review(&memory, &rows[..3]);
    assert_eq!((uptake(&early), early.has_transcript, early.liveness), (vec![(None, &[][..])], true, Liveness::Live));
}

#[test]
fn a_notice_is_found_in_the_transcripts_of_other_clients() {
    let (memory, notice) = notified();
    let message = |role, text: &str| json!({"type": "response_item", "payload": {"type": "message", "role": role, "content": [{"type": "output_text", "text": text}]}});
    let codex = [
        json!({"type": "session_meta", "payload": {"id": "s", "originator": "codex_exec", "git": {"branch": "fix"}}}),
        message("developer", &notice),
        message("assistant", CLAIM),
        json!({"type": "event_msg", "payload": {"type": "task_complete"}}),
    ];
    let copilot = [
        json!({"type": "session.start", "data": {"sessionId": "s", "context": {"branch": "fix"}}}),
        json!({"type": "tool.execution_complete", "data": {"result": {"content": format!("ok\n{notice}")}}}),
        json!({"type": "assistant.message", "data": {"content": CLAIM}}),
        json!({"type": "session.shutdown", "data": {}}),
    ];
    for rows in [codex, copilot] {
        let review = review(&memory, &rows);
        assert_eq!(uptake(&review), [(Some(2), &[3][..])]);
        assert_eq!((review.branch.as_deref(), review.liveness), (Some("fix"), Liveness::Ended));
    }
}

#[test]
fn without_a_transcript_nothing_is_known_but_the_mark() {
    let (memory, _) = notified();
    memory.advance(LIVE_FOR + 1);
    let review = review(&memory, &[]);
    assert_eq!(
        (uptake(&review), review.has_transcript, review.liveness),
        (vec![(None, &[][..])], false, Liveness::Quiet)
    );
}
