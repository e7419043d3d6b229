use proptest::prelude::*;
use serde_json::{Value, json};

use super::rule::GuardMode;
use super::*;
use crate::base::time;
use crate::base::wit::findings::Change;
use crate::store::platform::{Memory, Tier};
use crate::store::project::checkout;

fn app() -> Project {
    checkout("/app", &[])
}

fn observation(signal: &str, source: Option<&str>) -> Observation {
    Observation { signal: signal.to_owned(), source_id: source.map(str::to_owned), location: None, producer: None }
}

pub fn application(json: Value) -> NewRule {
    let patterns = patterns_from_json(&json);
    NewRule { observation: observation("Use bin/test", None), text: None, at: None, patterns, examples: None }
}

pub fn amendment(json: Value) -> Amendment {
    let patterns = patterns_from_json(&json);
    Amendment { patterns, text: None, location: None, at: None, examples: None, guard: None, ended: false }
}

#[test]
fn a_note_stays_on_the_machine_and_a_rule_reaches_both_tiers() {
    let memory = Memory::default();
    assert_eq!(note(&memory, &app(), &observation("Slow tests", None)).unwrap().tiers, [Tier::Machine]);
    assert!(memory.is_empty(Tier::Repository));

    let noted = apply(&memory, &app(), &application(json!({"prevent": "run:pytest"}))).unwrap();
    let row: Value = serde_json::from_str(&memory.text(Tier::Repository, "FINDINGS.jsonl")).unwrap();
    let now = "2026-12-25T09:30:00.000Z";
    let expected = json!({"obs_id": noted.obs_id, "ts": now, "producer": "takeback", "signal": "Use bin/test",
        "source_id": null, "kind": "applied", "at": now, "patterns": {"prevent": ["run:pytest"]}});
    assert_eq!(row, expected);
    assert_eq!(rules(&memory.other_checkout(), &app()).rules.len(), 1);
    assert_eq!(rules(&memory.other_checkout(), &checkout("/other/app", &[])).rules, []);
}

#[test]
fn bad_input_writes_nothing() {
    let memory = Memory::default();
    let code = |result: Result<Receipt>| result.unwrap_err().into_problem().code;
    assert_eq!(code(note(&memory, &app(), &observation(" ", None))), "empty-text");
    assert_eq!(code(apply(&memory, &app(), &application(json!({"allow": "pytest"})))), "bad-pattern");
    assert_eq!(
        code(apply(&memory, &app(), &NewRule { at: Some("soon".into()), ..application(json!({})) })),
        "bad-time"
    );
    assert_eq!(code(amend(&memory, &app(), "f-1", &amendment(json!({"when": "run:a"})))), "unknown-id");
    assert!(memory.is_empty(Tier::Machine) && memory.is_empty(Tier::Repository));
}

#[test]
fn groups_count_sources_and_keep_rules_apart() {
    let memory = Memory::default();
    for (signal, source) in
        [("Use bin/test", Some("#1")), ("use  bin/test", Some("#1")), ("Use bin/test", None), ("Other", None)]
    {
        note(&memory, &app(), &observation(signal, source)).unwrap();
        memory.advance(1);
    }
    let id = apply(&memory, &app(), &application(json!({}))).unwrap().obs_id;
    amend(&memory, &app(), &id, &amendment(json!({"when": "run:a"}))).unwrap();
    let summary = |by: &[String]| {
        let groups = group(&memory, &app(), by).unwrap().groups;
        groups.iter().map(|group| format!("{} {}/{}", group.key, group.count, group.rows.len())).collect::<Vec<_>>()
    };
    assert_eq!(summary(&[]), ["Use bin/test 2/3", "Other 1/1", "Use bin/test 1/1"]);
    assert_eq!(summary(&["kind".into()]), ["note 3/4", "applied 1/1"]);
    assert!(group(&memory, &app(), &["colour".into()]).is_err());
}

proptest! {
    #[test]
    fn amendments_hold_whatever_the_order_of_lines_and_the_clocks(order in Just(vec![0, 1, 2, 3, 1, 0]).prop_shuffle()) {
        let memory = Memory::default();
        let first = json!({"when": "run:a", "prevent": "run:b", "allow": "run:c"});
        let id = apply(&memory, &app(), &application(first)).unwrap().obs_id;
        for altered in [
            amendment(json!({"prevent": "run:d"})),
            amendment(json!({"prevent": "run:e", "allow": "none"})),
            Amendment { ended: true, ..amendment(json!({})) },
        ] {
            memory.advance(-1000);
            amend(&memory, &app(), &id, &altered).unwrap();
        }
        let text = memory.text(Tier::Repository, "FINDINGS.jsonl");
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let teammate = Memory::default();
        teammate.put(Tier::Repository, "FINDINGS.jsonl", order.iter().map(|&index| lines[index]).collect::<String>());

        let found = rules(&teammate, &app()).rules;
        prop_assert_eq!(&found, &rules(&memory, &app()).rules);
        prop_assert_eq!(&found[0].patterns, &patterns_from_json(&json!({"when": "run:a", "prevent": "run:e"})));
        prop_assert!(found[0].ended);
    }
}

#[test]
fn a_kind_that_was_typed_in_another_case_still_counts() {
    let memory = Memory::default();
    let row = r#"{"obs_id":"f-1","ts":"2026-01-01","signal":"s","kind":"Applied "}"#;
    memory.put(Tier::Repository, "FINDINGS.jsonl", row);
    assert_eq!(Registry::read(&memory, &app()).rules().len(), 1);
}

#[test]
fn an_amendment_moves_a_rule_and_keeps_its_earlier_wordings() {
    let memory = Memory::default();
    let id = apply(&memory, &app(), &NewRule { text: Some("a".into()), ..application(json!({})) }).unwrap().obs_id;
    for text in ["b", "a", "c"] {
        amend(&memory, &app(), &id, &Amendment { text: Some(text.into()), ..amendment(json!({})) }).unwrap();
    }
    let moved =
        Amendment { location: Some("AGENTS.md:2".into()), at: Some("2026-01-01".into()), ..amendment(json!({})) };
    amend(&memory, &app(), &id, &moved).unwrap();
    let rule = rules(&memory, &app()).rules.remove(0);
    assert_eq!((rule.location, Some(rule.at)), (moved.location, time::parse("2026-01-01")));
    assert_eq!((rule.text.unwrap(), rule.earlier_texts), ("c".into(), vec!["b".into(), "a".into()]));
}

#[test]
fn a_rule_that_is_typed_twice_is_one_row_until_it_ends() {
    let memory = Memory::default();
    let typed = application(json!({"when": "run:a", "prevent": "run:b"}));
    let id = apply(&memory, &app(), &typed).unwrap().obs_id;
    memory.advance(1);
    let again = apply(&memory, &app(), &typed).unwrap();
    assert_eq!((&again.obs_id, again.warnings[0].code.as_str()), (&id, "already-recorded"));
    assert_eq!(memory.text(Tier::Repository, "FINDINGS.jsonl").lines().count(), 1);

    amend(&memory, &app(), &id, &Amendment { ended: true, ..amendment(json!({})) }).unwrap();
    assert_ne!(apply(&memory, &app(), &typed).unwrap().obs_id, id);
}

#[test]
fn a_rule_can_be_restored_and_a_note_cannot() {
    let memory = Memory::default();
    note(&memory, &app(), &observation("Slow tests", None)).unwrap();
    let id = apply(&memory.other_checkout(), &app(), &application(json!({}))).unwrap().obs_id;
    assert_eq!([(); 2].map(|()| restore(&memory, &app()).unwrap()), [vec![id], vec![]]);
}

#[test]
fn keys_of_other_tools_are_no_damage_in_the_repository() {
    let memory = Memory::default();
    let row = r#"{"obs_id":"f-1","ts":"2026-01-01","signal":"s","kind":"applied","project":"web","n":1e999}"#;
    memory.put(Tier::Repository, "FINDINGS.jsonl", row);
    let found = rules(&memory, &app());
    assert_eq!((found.rules.len(), found.problems), (1, vec![]));

    memory.put(Tier::Machine, "takeback/findings.jsonl", row);
    let found = rules(&memory.other_checkout(), &app());
    assert_eq!((found.rules.len(), found.problems[0].code.as_str()), (0, "bad-project"));
}

#[test]
fn a_private_forks_rule_is_not_amended_through_its_upstream() {
    let (memory, public) = (Memory::default(), "git@example.com:them/app");
    let fork = checkout("/fork", &["git@example.com:us/app", public]);
    let id = apply(&memory, &fork, &application(json!({}))).unwrap().obs_id;
    let (plain, later) = (memory.other_checkout(), amendment(json!({"when": "run:make"})));
    let refused = amend(&plain, &checkout("/plain", &[public]), &id, &later).unwrap_err();
    assert_eq!((&*refused.into_problem().code, plain.is_empty(Tier::Repository)), ("other-repository", true));
    amend(&memory, &fork, &id, &later).unwrap();
}

#[test]
fn a_rule_with_a_newer_flag_has_a_bad_pattern_for_the_released_version() {
    let memory = Memory::default();
    let id = apply(&memory, &app(), &application(json!({"if": "run:a", "prevent": "run:b"}))).unwrap().obs_id;
    let marker = flags::NEEDS_NEWER_VERSION;
    assert!(check_patterns(&[Flag::Waste.with(marker)]).is_err());
    let last_stored = || {
        let text = memory.text(Tier::Repository, "FINDINGS.jsonl");
        serde_json::from_str::<Value>(text.lines().last().unwrap()).unwrap()["patterns"].take()
    };
    assert_eq!(last_stored(), json!({"prevent": ["run:b"], "if": ["run:a"], "waste": [marker]}));
    let rule = find_rule(&memory, &app(), &id).unwrap();
    assert_eq!(rule.patterns, [Flag::Prevent.with("run:b"), Flag::If.with("run:a")]);
    assert_eq!(Change::from(rule).patterns.waste, [marker]);

    for (altered, stored) in [
        (json!({"waste": "run:c"}), json!({"waste": ["run:c", marker]})),
        (json!({"if": "none"}), json!({"if": [], "waste": ["run:c"]})),
        (json!({"when": "run:d"}), json!({"when": ["run:d"]})),
        (json!({"unless": "user:go", "waste": "none"}), json!({"unless": ["user:go"], "waste": [marker]})),
    ] {
        amend(&memory, &app(), &id, &amendment(altered)).unwrap();
        assert_eq!(last_stored(), stored);
    }
}

#[test]
fn an_unknown_flag_is_refused() {
    let refused = apply(&Memory::default(), &app(), &application(json!({"until": "run:a"}))).unwrap_err();
    assert_eq!(refused.into_problem().code, "bad-pattern");
}

#[test]
fn a_rule_keeps_its_examples_and_its_lines() {
    let memory = Memory::default();
    let mut new_rule = NewRule { examples: Some(r#"{"breaks": [[{"run": "a"}]]}"#.into()), ..application(json!({})) };
    new_rule.observation.location = Some("AGENTS.md:3-7".into());
    let id = apply(&memory, &app(), &new_rule).unwrap().obs_id;
    let rule = find_rule(&memory, &app(), &id).unwrap();
    assert_eq!((rule.file(), rule.line, rule.end_line), (Some("AGENTS.md"), Some(3), Some(7)));
    assert_eq!(rule.examples.unwrap(), r#"{"breaks":[[{"run":"a"}]]}"#);

    let refused = apply(&memory, &app(), &NewRule { examples: Some("[".into()), ..new_rule }).unwrap_err();
    assert_eq!(refused.into_problem().code, "bad-examples");
}

#[test]
fn a_guard_dates_from_when_it_was_switched_on() {
    let memory = Memory::default();
    let id = apply(&memory, &app(), &application(json!({"prevent": "run:pytest"}))).unwrap().obs_id;
    let start = memory.now();
    for (mode, since) in
        [(GuardMode::Warn, Some(1)), (GuardMode::Deny, Some(1)), (GuardMode::Off, None), (GuardMode::Deny, Some(4))]
    {
        memory.advance(1);
        amend(&memory, &app(), &id, &Amendment { guard: Some(mode), ..amendment(json!({})) }).unwrap();
        let rule = find_rule(&memory, &app(), &id).unwrap();
        assert_eq!((rule.guard, rule.guarded_since.map(|time| time - start)), (mode, since));
    }
}
