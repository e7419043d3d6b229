use serde_json::json;

use super::*;

/// Merges `count` rows into the repository tier. `old-0` is dated `from`, and each of the others a millisecond later.
fn merge(memory: &Memory, count: i64, from: Option<time::Timestamp>) {
    let row = |n| {
        let at = from.map(|from| time::format(from + n));
        format!("{}\n", json!({ "id": format!("old-{n}"), "withdrawnAt": at, "claim": "c".repeat(80), "because": "b" }))
    };
    memory.put(Tier::Repository, REPOSITORY, (0..count).map(row).collect::<String>());
}

fn all_notices(session: &Session<'_>) -> Vec<Notice> {
    std::iter::repeat_with(|| session.hear()).take_while(|notice| !notice.text.is_empty()).collect()
}

fn sent_in_full(session: &Session<'_>) -> usize {
    all_notices(session).iter().map(|notice| notice.ids.len()).sum()
}

#[test]
fn news_goes_first_and_a_long_backlog_ends_in_a_count() {
    let memory = Memory::default();
    let session = Session::started(&memory, "s");
    merge(&memory, 1000, Some(0));
    let fresh = add(&memory, "fresh");

    let notices = all_notices(&session);
    assert_eq!(notices[0].ids[..3], [&fresh, "old-999", "old-998"]);
    let shown = notices.iter().map(|notice| notice.ids.len()).sum::<usize>() - 1;
    let count = format!("1000 of the new rows are dated before this session began. The oldest {} of", 1000 - shown);
    assert_eq!(
        notices.iter().map(|notice| notice.text.contains(&count)).collect::<Vec<_>>(),
        [true, false, false, false]
    );
    assert!(session.ask().settled && undelivered(&memory, &session.1.agent, None).unwrap().unwrap().pending.is_empty());

    // A count uses nothing up: the next old row is sent in full.
    merge(&memory, 1001, Some(0));
    assert_eq!(session.hear().ids, ["old-1000"]);
}

#[test]
fn a_short_backlog_and_rows_that_may_be_news_are_sent_in_full() {
    for (count, from) in [(50, Some(0)), (300, Some(Memory::default().now())), (300, None)] {
        let memory = Memory::default();
        let session = Session::started(&memory, "s");
        memory.advance(time::DAY);
        merge(&memory, count, from);
        assert_eq!(sent_in_full(&session), count as usize, "{from:?}");
    }
}

#[test]
fn a_subagent_and_a_fork_are_as_old_as_their_source() {
    let memory = Memory::default();
    let (parent, began) = (Session::started(&memory, "s"), memory.now());
    merge(&memory, 300, Some(began));
    memory.advance(time::DAY);
    assert_eq!(sent_in_full(&parent.subagent("a")), 300);

    let fork = Session::unmarked(&memory, "fork");
    fork.start(&Beginning::Continued(None));
    let early_subagent = fork.subagent("a");
    early_subagent.start(&Beginning::Fresh);
    assert_eq!(fork.start(&transcript_from(began)).ids.len() + sent_in_full(&fork), 300);
    assert_eq!([early_subagent, fork.subagent("b")].map(|subagent| sent_in_full(&subagent)), [300; 2]);
}

#[test]
fn a_mark_that_does_not_say_when_its_session_began_has_no_backlog() {
    let memory = Memory::default();
    let session = Session::started(&memory, "s");
    let name = session.ask().mark;
    let released = memory.text(Tier::Machine, &name).replace(&format!(r#""began":{},"#, memory.now()), "");
    memory.put(Tier::Machine, &name, released);
    merge(&memory, 300, Some(0));
    assert_eq!(sent_in_full(&session), 300);
}

#[test]
fn a_count_that_was_not_delivered_is_offered_again() {
    let memory = Memory::default();
    let session = Session::started(&memory, "s");
    merge(&memory, 1000, Some(0));
    let lost = session.ask().notice.unwrap();
    release(&memory, &session.1.agent, lost.ticket).unwrap();
    assert_eq!(session.hear().text, lost.text);
}
