use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::base::problem::Result;
use crate::base::time;
use crate::base::wit::ledger::{Draft, Scope};
use crate::store::platform::{Memory, Tier};
use crate::store::project::checkout;
use crate::store::tiers::carry_outbox;

pub const REPOSITORY: &str = "WITHDRAWN.jsonl";
pub const MACHINE: &str = "withdrawn-rulings.jsonl";

pub fn app() -> Project {
    checkout("/src/app", &["git@example.com:team/app.git"])
}

pub fn draft(claim: &str) -> Draft {
    Draft {
        claim: claim.to_owned(),
        because: "it was disproved".to_owned(),
        id: None,
        instead: None,
        superseded_by: None,
        derived: vec![],
        reached: vec![],
        phrasings: vec![],
        commit: None,
        scope: Scope::Project,
    }
}

/// Withdraws `claim` in [`app`], a millisecond after whatever came before, and returns the id.
pub fn add(memory: &Memory, claim: &str) -> String {
    memory.advance(1);
    withdraw(memory, &app(), &draft(claim)).unwrap().id
}

/// A line as Lisa writes it.
pub fn line(id: &str, claim: &str) -> String {
    format!("{}\n", json!({ "id": id, "claim": claim, "because": "b" }))
}

fn claims(memory: &Memory, project: &Project) -> Vec<String> {
    list(memory, project, false).withdrawals.into_iter().map(|row| row.claim).collect()
}

fn last_row(memory: &Memory, tier: Tier, name: &str) -> Value {
    serde_json::from_str(memory.text(tier, name).lines().last().unwrap()).unwrap()
}

fn code<T: std::fmt::Debug>(result: Result<T>) -> String {
    result.unwrap_err().into_problem().code
}

#[test]
fn a_row_has_lisas_keys_and_only_its_machine_copy_names_a_folder() {
    let memory = Memory::default();
    let draft = Draft { derived: vec!["none".into()], superseded_by: Some("none".into()), ..draft(" CI is red ") };
    let receipt = withdraw(&memory, &app(), &draft).unwrap();

    assert_eq!(receipt.tiers, [Tier::Repository, Tier::Machine]);
    assert_eq!(
        last_row(&memory, Tier::Repository, REPOSITORY),
        json!({ "id": receipt.id, "withdrawnAt": "2026-12-25T09:30:00.000Z", "claim": "CI is red",
                "because": "it was disproved", "supersededBy": null, "reached": [], "derived": [] })
    );
    assert_eq!(last_row(&memory, Tier::Machine, MACHINE)["project"]["dir"], "/src/app/.git");

    add(&memory, "nobody asked what was derived");
    assert_eq!(last_row(&memory, Tier::Repository, REPOSITORY).get("derived"), None);
    assert_eq!(claims(&memory, &app()), ["nobody asked what was derived", "CI is red"]);
}

#[test]
fn bad_input_writes_nothing() {
    let memory = Memory::default();
    assert_eq!(code(withdraw(&memory, &app(), &draft(" "))), "empty-text");
    assert_eq!(code(withdraw(&memory, &app(), &Draft { because: String::new(), ..draft("c") })), "empty-text");
    assert_eq!(code(withdraw(&memory, &app(), &Draft { id: Some("a b".into()), ..draft("c") })), "bad-id");
    assert_eq!(code(reinstate(&memory, &app(), "w-0", None, "b")), "unknown-id");
    assert!(memory.is_empty(Tier::Repository) && memory.is_empty(Tier::Machine));
}

#[test]
fn scope_decides_who_reads_a_row() {
    let clone = checkout("/tmp/clone", &["https://example.com/team/app"]);
    let stranger = checkout("/other/app", &[]);
    for (scope, committed, for_strangers) in [
        (Scope::Project, true, false),
        (Scope::Local, false, false),
        (Scope::Everywhere, true, true),
        (Scope::LocalEverywhere, false, true),
    ] {
        let memory = Memory::default();
        let elsewhere = memory.other_checkout();
        let id = withdraw(&memory, &app(), &Draft { scope, ..draft("c") }).unwrap().id;
        assert_eq!(memory.is_empty(Tier::Repository), !committed, "{scope:?}");
        assert_eq!(claims(&elsewhere, &clone), ["c"], "{scope:?}");
        assert_eq!(claims(&elsewhere, &stranger).len(), usize::from(for_strangers), "{scope:?}");

        reinstate(&elsewhere, &clone, &id, None, "it was true").unwrap();
        assert_eq!(elsewhere.is_empty(Tier::Repository), !committed, "{scope:?}");
        assert!(claims(&memory, &app()).is_empty() && claims(&memory.other_checkout(), &stranger).is_empty());
    }
}

#[test]
fn reinstating_a_row_of_unknown_origin_keeps_it_out_of_the_work_tree() {
    let memory = Memory::default();
    memory.put(Tier::Machine, MACHINE, line("lisa-1", "another project's claim"));
    reinstate(&memory, &app(), "lisa", None, "b").unwrap();
    assert!(memory.is_empty(Tier::Repository) && claims(&memory, &app()).is_empty());
}

#[test]
fn reinstating_takes_back_every_withdrawal_of_the_claim_until_it_is_withdrawn_again() {
    let memory = Memory::default();
    let first = add(&memory, "the cache is\nstale");
    withdraw(&memory, &app(), &Draft { because: "another reason".into(), ..draft("the cache is stale") }).unwrap();
    add(&memory, "another");

    let receipts = reinstate(&memory, &app(), &first[..8], None, "it was stale after all").unwrap();
    assert_eq!((receipts.len(), claims(&memory, &app())), (2, vec!["another".to_owned()]));
    assert_eq!(code(reinstate(&memory, &app(), &first, None, "b")), "not-in-force");
    assert_eq!(code(reinstate(&memory, &app(), &receipts[0].id, None, "b")), "not-in-force");

    memory.advance(-time::DAY);
    let again = withdraw(&memory, &app(), &Draft { id: Some(first.clone()), ..draft("the cache is stale") }).unwrap();
    assert_ne!(again.id, first);
    assert_eq!(claims(&memory, &app()), ["another", "the cache is stale"]);
}

#[test]
fn two_claims_under_one_id_both_stay_in_force() {
    let memory = Memory::default();
    memory.put(Tier::Repository, REPOSITORY, [line("x", "one"), line("x", "one"), line("x", "two")].concat());
    let Listing { withdrawals, problems } = list(&memory, &app(), false);
    assert_eq!(withdrawals.len(), 2);
    assert_eq!(problems.iter().map(|p| (p.code.as_str(), p.line)).collect::<Vec<_>>(), [("duplicate-id", Some(3))]);

    assert_eq!(code(withdraw(&memory, &app(), &Draft { id: Some("x".into()), ..draft("three") })), "id-taken");
    assert_eq!(code(reinstate(&memory, &app(), "x", None, "b")), "ambiguous-id");
    reinstate(&memory, &app(), "x", Some("two"), "b").unwrap();
    assert_eq!(claims(&memory, &app()), ["one"]);
}

#[test]
fn repeating_a_withdrawal_fills_in_the_tier_that_lacks_it() {
    let memory = Memory::default();
    memory.put(Tier::Repository, REPOSITORY, line("x", "c"));
    for _ in 0..2 {
        let receipt = withdraw(&memory, &app(), &Draft { id: Some("x".into()), ..draft("c") }).unwrap();
        assert_eq!(receipt.tiers, [Tier::Repository, Tier::Machine]);
    }
    assert_eq!(memory.text(Tier::Repository, REPOSITORY), line("x", "c"));
    assert_eq!(memory.text(Tier::Machine, MACHINE).lines().count(), 1);
}

#[test]
fn a_row_needs_only_three_keys_and_keeps_the_others() {
    let memory = Memory::default();
    let row = r#"{"id":"x","claim":"c","because":"","withdrawnAt":{},"derived":"one","theirs":1.50}"#;
    memory.put(Tier::Machine, MACHINE, row);
    let listing = list(&memory, &app(), false);
    assert_eq!((listing.withdrawals[0].json.as_str(), listing.problems), (row, vec![]));
}

#[test]
fn a_row_after_a_torn_line_is_readable_in_any_encoding() {
    let torn = r#"{"id":"x","cla"#;
    for bytes in [torn.into(), torn.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()] {
        let memory = Memory::default();
        memory.put(Tier::Repository, REPOSITORY, bytes);
        add(&memory, "whole é");
        let Listing { withdrawals, problems } = list(&memory, &app(), false);
        assert_eq!(withdrawals[0].tiers, [Tier::Repository, Tier::Machine]);
        assert_eq!(problems.iter().map(|problem| problem.line).collect::<Vec<_>>(), [Some(1)]);
    }
}

#[test]
fn a_sandboxed_write_reaches_the_machine_through_the_outbox() {
    let memory = Memory::default();
    let sandboxed = memory.read_only(Tier::Machine);
    let receipt = withdraw(&sandboxed, &app(), &Draft { scope: Scope::Everywhere, ..draft("c") }).unwrap();
    assert_eq!((receipt.tiers, receipt.queued), (vec![Tier::Repository], true));
    assert_eq!(code(withdraw(&sandboxed, &app(), &Draft { scope: Scope::Local, ..draft("d") })), "store-failed");

    assert!(carry_outbox(&sandboxed, &app()).is_err());
    assert_eq!((carry_outbox(&memory, &app()), carry_outbox(&memory, &app())), (Ok(1), Ok(0)));
    assert_eq!(claims(&memory.other_checkout(), &app()), ["c"]);
    assert!(claims(&memory.other_checkout(), &checkout("/other", &[])).is_empty());
}

#[test]
fn a_row_that_the_repository_tier_lacks_can_be_restored() {
    let memory = Memory::default();
    let receipt = withdraw(&memory.read_only(Tier::Repository), &app(), &draft("c")).unwrap();
    assert_eq!((receipt.tiers, receipt.warnings.len()), (vec![Tier::Machine], 1));
    withdraw(&memory, &app(), &Draft { scope: Scope::Local, ..draft("local") }).unwrap();

    let sibling = Project { root: "/src/sibling".into(), ..app() };
    assert_eq!(restore(&memory.other_checkout(), &sibling), Ok(vec![]));
    assert_eq!(restore(&memory, &app()), Ok(vec![receipt.id]));
    assert!(!memory.text(Tier::Repository, REPOSITORY).contains("/src/app"));
    assert_eq!(restore(&memory, &app()), Ok(vec![]));
}

fn named(id: &str, scope: Scope) -> Draft {
    Draft { id: Some(id.to_owned()), scope, ..draft("c") }
}

#[test]
fn a_claim_is_the_same_however_it_is_wrapped() {
    let memory = Memory::default();
    memory.put(Tier::Repository, REPOSITORY, ["a b é", " a  b\né", "a\u{A0}b é"].map(|it| line("x", it)).concat());
    memory.put(Tier::Machine, MACHINE, ["a b", "a\tb "].map(|it| line("y", it)).concat());
    let Listing { withdrawals, problems } = list(&memory, &app(), false);
    assert_eq!((withdrawals.len(), problems), (2, vec![]));
}

#[test]
fn a_withdrawal_that_is_typed_twice_is_one_row() {
    let memory = Memory::default();
    let first = add(&memory, "c");
    let again = withdraw(&memory, &app(), &Draft { commit: Some("later".into()), ..draft("c") }).unwrap();
    assert_eq!((&again.id, again.warnings[0].code.as_str()), (&first, "already-withdrawn"));
    for more in [Draft { instead: Some("d".into()), ..draft("c") }, Draft { because: "e".into(), ..draft("c") }] {
        assert_ne!(withdraw(&memory, &app(), &more).unwrap().id, first);
    }

    let private = withdraw(&memory, &app(), &Draft { scope: Scope::Local, ..draft("mine") }).unwrap().id;
    assert_ne!(add(&memory, "mine"), private);

    let sandboxed = Memory::default().read_only(Tier::Machine);
    let [one, two] = [(); 2].map(|()| withdraw(&sandboxed, &app(), &draft("c")).unwrap());
    assert_eq!((one.id, one.queued), (two.id, two.queued));
}

#[test]
fn the_same_words_are_a_retry_only_for_some_minutes() {
    let memory = Memory::default();
    let first = add(&memory, "c");
    assert_eq!(add(&memory, "c"), first);
    memory.advance(crate::base::time::DAY);
    assert_ne!(add(&memory, "c"), first);
}

#[test]
fn repeating_a_reinstated_id_makes_one_new_row() {
    let memory = Memory::default();
    withdraw(&memory, &app(), &named("x", Scope::Project)).unwrap();
    reinstate(&memory, &app(), "x", None, "b").unwrap();
    let [one, two] = [(); 2].map(|()| withdraw(&memory, &app(), &named("x", Scope::Project)).unwrap().id);
    assert!(one == two && one != "x" && claims(&memory, &app()) == ["c"]);
}

#[test]
fn repeating_a_withdrawal_for_every_project_widens_it() {
    for (first, widened) in [(Scope::Project, Scope::Everywhere), (Scope::Local, Scope::LocalEverywhere)] {
        let memory = Memory::default();
        withdraw(&memory, &app(), &named("x", first)).unwrap();
        for _ in 0..2 {
            assert_eq!(withdraw(&memory, &app(), &named("x", Scope::Everywhere)).unwrap().scope, widened);
        }
        assert_eq!(claims(&memory.other_checkout(), &checkout("/other", &[])), ["c"]);
        assert_eq!(memory.text(Tier::Machine, MACHINE).lines().count(), 2);
        assert_eq!(memory.is_empty(Tier::Repository), first == Scope::Local);
    }
}

#[test]
fn a_copy_keeps_numbers_as_they_were_written() {
    let memory = Memory::default();
    memory.put(Tier::Repository, REPOSITORY, r#"{"id":"x","claim":"c","because":"b","n":1e999,"m":1.50}"#);
    withdraw(&memory, &app(), &draft("c")).unwrap();
    withdraw(&memory, &app(), &named("x", Scope::Project)).unwrap();
    assert!(memory.text(Tier::Machine, MACHINE).contains(r#""n":1e999,"m":1.50"#));
}

#[test]
fn a_reinstatement_from_another_project_can_be_repeated_where_the_row_is_committed() {
    let memory = Memory::default();
    withdraw(&memory, &app(), &named("x", Scope::Everywhere)).unwrap();
    let (elsewhere, other) = (memory.other_checkout(), checkout("/other", &[]));
    assert_eq!(reinstate(&elsewhere, &other, "x", None, "b").unwrap()[0].warnings[0].code, "other-repository");
    assert_eq!(code(reinstate(&elsewhere, &other, "x", None, "b")), "not-in-force");

    reinstate(&memory, &app(), "x", None, "b").unwrap();
    assert_eq!(code(reinstate(&memory, &app(), "x", None, "b")), "not-in-force");
    let teammate = Memory::default();
    teammate.put(Tier::Repository, REPOSITORY, memory.text(Tier::Repository, REPOSITORY));
    assert!(claims(&teammate, &app()).is_empty());
}

#[test]
fn a_local_copy_does_not_hide_the_committed_row() {
    let memory = Memory::default();
    withdraw(&memory, &app(), &named("x", Scope::Local)).unwrap();
    memory.put(Tier::Repository, REPOSITORY, r#"{"id":"x","claim":"c","because":"the team's","match":["d"]}"#);
    let row = Ledger::load(&memory, &app()).entries.remove(0).row;
    assert_eq!((row.because.as_str(), row.phrasings), ("the team's", vec!["d".to_owned()]));
    assert_eq!(reinstate(&memory, &app(), "x", None, "b").unwrap()[0].scope, Scope::Project);
}

#[test]
fn the_next_repository_at_a_path_hears_the_old_rows_and_publishes_none() {
    let memory = Memory::default();
    withdraw(&memory, &app(), &Draft { because: "a secret".into(), ..named("x", Scope::Project) }).unwrap();
    add(&memory, "a secret");
    let (memory, next) = (memory.other_checkout(), checkout("/src/app", &["git@example.com:other/app"]));
    assert_eq!((claims(&memory, &next).len(), restore(&memory, &next)), (2, Ok(vec![])));
    reinstate(&memory, &next, "w-", None, "b").unwrap();
    assert!(memory.is_empty(Tier::Repository));

    withdraw(&memory, &next, &named("x", Scope::Project)).unwrap();
    let emptied = memory.other_checkout();
    assert_eq!(restore(&emptied, &next), Ok(vec!["x".to_owned()]));
    assert!([memory, emptied].iter().all(|memory| !memory.text(Tier::Repository, REPOSITORY).contains("secret")));
}

#[test]
fn an_unreadable_project_is_reported_on_the_machine_and_nothing_in_the_repository() {
    for project in ["7", r#""web""#, "{}"] {
        let memory = Memory::default();
        let row = format!(r#"{{"id":"x","claim":"c","because":"b","project":{project}}}"#);
        memory.put(Tier::Repository, REPOSITORY, row.clone());
        assert_eq!(list(&memory, &app(), false).problems, []);
        memory.put(Tier::Machine, MACHINE, row);
        let Listing { withdrawals, problems } = list(&memory.other_checkout(), &app(), false);
        assert_eq!((withdrawals.len(), problems[0].code.as_str(), problems[0].line), (1, "bad-project", Some(1)));
    }
}

/// Withdrawals and reinstatements over few ids and claims, so that they collide.
fn rows() -> impl Strategy<Value = Vec<String>> {
    let withdrawal = (0..4, 0..3).prop_map(|(id, claim)| line(&format!("w{id}"), &format!("c{claim}")));
    let reinstatement = (0..4, prop::option::of(0..3)).prop_map(|(id, claim)| {
        let (id, claim) = (format!("w{id}"), claim.map(|claim| format!("c{claim}")));
        let own = format!("r-{id}-{claim:?}");
        format!("{}\n", json!({ "id": own, "claim": "r", "because": "b", "reinstates": id, "reinstatedClaim": claim }))
    });
    prop::collection::vec(prop_oneof![3 => withdrawal, 1 => reinstatement], 0..12)
}

proptest! {
    #![proptest_config(crate::base::testing::seeded())]

    #[test]
    fn state_does_not_depend_on_order_duplication_or_tier(
        (rows, shuffled) in rows().prop_flat_map(|rows| (Just(rows.clone()), Just([rows.clone(), rows].concat()).prop_shuffle())),
        split in any::<prop::sample::Index>(),
    ) {
        let state = |repository: &[String], machine: &[String]| {
            let memory = Memory::default();
            memory.put(Tier::Repository, REPOSITORY, repository.concat());
            memory.put(Tier::Machine, MACHINE, machine.concat());
            let rows = list(&memory, &app(), true).withdrawals.into_iter();
            let mut state: Vec<_> = rows.map(|row| (row.id, row.claim, row.standing)).collect();
            state.sort();
            state
        };
        let (repository, machine) = shuffled.split_at(split.index(shuffled.len() + 1));
        prop_assert_eq!(state(repository, machine), state(&rows, &[]));
    }
}
