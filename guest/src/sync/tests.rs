use serde_json::json;

use super::*;
use crate::base::wit::ledger::{Draft, Scope};
use crate::base::wit::sync::{FetchedFile, Merge};
use crate::store::platform::{Contents, Memory};
use crate::store::platform::{Platform, Tier};
use crate::store::project::checkout;
use crate::store::project::{Project, ProjectIdentity};
use crate::store::tiers::{self, LogKind};
use crate::withdrawals::ledger::tests::{MACHINE, REPOSITORY, add, app, draft, line};
use crate::withdrawals::ledger::{Ledger, reinstate, withdraw};

fn with_remote(memory: &Memory, withdrawals: &str) -> Merge {
    let file = FetchedFile { name: REPOSITORY.to_owned(), contents: Contents::Text(withdrawals.to_owned()) };
    exchange(memory, &app(), vec![file]).unwrap()
}

fn claims(memory: &Memory, project: &Project) -> Vec<String> {
    Ledger::load(memory, project).in_force().map(|entry| entry.row.claim.clone()).collect()
}

#[test]
fn only_rows_written_here_for_this_project_are_offered() {
    let memory = Memory::default();
    memory.put(Tier::Machine, MACHINE, line("lisa", "secret: of no known project"));
    memory.put(Tier::Repository, REPOSITORY, line("branch", "secret: only checked out"));
    for (project, scope, claim) in [
        (app(), Scope::Project, "ours"),
        (app(), Scope::Everywhere, "ours too"),
        (app(), Scope::Local, "secret: local"),
        (app(), Scope::LocalEverywhere, "secret: local too"),
        (checkout("/other", &[]), Scope::Project, "secret: theirs"),
        (checkout("/other", &[]), Scope::Everywhere, "secret: theirs too"),
    ] {
        withdraw(&memory.other_checkout(), &project, &Draft { scope, ..draft(claim) }).unwrap();
    }
    for row in [
        json!({ "obs_id": "1", "signal": "s", "kind": "applied" }),
        json!({ "obs_id": "2", "signal": "secret: a note" }),
    ] {
        LogKind::Registry.write(&memory, &app(), &row, tiers::Route::MACHINE).unwrap();
    }

    let merge = with_remote(&memory, "");
    let sent: String = merge.changed.iter().map(|file| file.text.as_str()).collect();
    assert_eq!((merge.offered, sent.lines().count()), (3, 3));
    assert!(!sent.contains("secret") && !sent.contains("/src/app"), "{sent}");
}

#[test]
fn a_fetched_row_is_for_this_project_whatever_it_says() {
    let memory = Memory::default();
    let other = checkout("/other", &[]);
    let row = json!({ "id": "x", "claim": "c", "because": "b", "project": ProjectIdentity::of(&other), "theirs": 1 });
    assert_eq!(with_remote(&memory, &format!("{row}\n{}", line("y", "d"))).received, 2);
    assert_eq!((claims(&memory, &app()).len(), claims(&memory, &other).len()), (2, 0));
    assert!(memory.is_empty(Tier::Repository) && memory.text(Tier::Machine, MACHINE).contains(r#""theirs":1"#));
}

#[test]
fn two_machines_converge_and_then_change_nothing() {
    let (one, two) = (Memory::default(), Memory::default());
    add(&one, "first");
    two.random();
    add(&two, "second");
    let remote = with_remote(&one, "").changed.remove(0).text;
    let remote = with_remote(&two, &remote).changed.remove(0).text;
    assert_eq!(with_remote(&one, &remote).received, 1);
    for machine in [one, two] {
        let merge = with_remote(&machine, &remote);
        assert_eq!((merge.changed, merge.received, claims(&machine, &app()).len()), (vec![], 0, 2));
    }
}

#[test]
fn a_damaged_remote_is_cited_and_mended() {
    let memory = Memory::default();
    let merge = with_remote(&memory, &format!("garbage\n{}", line("x", "c")));
    assert_eq!((merge.received, merge.problems[0].line), (1, Some(1)));
    assert_eq!(merge.changed[0].text, line("x", "c"));
}

#[test]
fn what_a_later_version_wrote_stays_on_the_remote() {
    let memory = Memory::default();
    let future = r#"{"id":"n1", "kind":"future","about":{"id":"y","claim":"c","because":"b"}}"#;
    let remote = format!("{future}\n{}\n", r#"{"id":"x","claim":"c","because":"b","n":1e999}"#);
    let merge = with_remote(&memory, &remote);
    assert_eq!((merge.received, merge.changed, merge.problems), (1, vec![], vec![]));
    add(&memory, "ours");
    assert!(with_remote(&memory, &remote).changed[0].text.starts_with(&remote));
}

#[test]
fn a_row_leaves_only_through_its_own_repository_or_a_clone_with_the_same_remotes() {
    let (private, public) = ("git@example.com:us/app", "git@example.com:them/app");
    let (memory, fork) = (Memory::default(), checkout("/fork", &[private, public]));
    withdraw(&memory, &fork, &draft("c")).unwrap();
    let offered = |memory: &Memory, project: Project| exchange(memory, &project, vec![]).unwrap().offered;
    assert_eq!(offered(&memory.other_checkout(), checkout("/plain", &[public])), 0);
    assert_eq!(offered(&memory.other_checkout(), checkout("/twin", &[public, private])), 1);
    // Another repository at the same path, and then this one after its remote was renamed.
    assert_eq!(offered(&memory.other_checkout(), checkout("/fork", &["git@example.com:new/app"])), 0);
    assert_eq!(offered(&memory, checkout("/fork", &["git@example.com:new/app"])), 1);
    // Another worktree after a remote was removed, and this one after it moved and gained a remote.
    assert_eq!(offered(&memory.other_checkout(), checkout("/fork", &[private])), 1);
    assert_eq!(offered(&memory, checkout("/moved", &[private, public, "git@example.com:third/app"])), 1);
}

#[test]
fn a_row_that_may_be_an_earlier_repositorys_is_counted_until_it_is_repeated() {
    let (memory, draft) = (Memory::default(), Draft { id: Some("x".into()), ..draft("c") });
    withdraw(&memory, &checkout("/app", &["git@example.com:old/app"]), &draft).unwrap();
    let (memory, renamed) = (memory.other_checkout(), checkout("/app", &["git@example.com:new/app"]));
    let counts = || exchange(&memory, &renamed, vec![]).map(|merge| (merge.offered, merge.held)).unwrap();
    assert_eq!(counts(), (0, 1));
    withdraw(&memory, &renamed, &draft).unwrap();
    assert_eq!(counts(), (1, 0));
}

#[test]
fn a_row_that_a_fork_fetched_first_can_be_reinstated_from_any_clone_that_fetches_it() {
    let (memory, fork) = (Memory::default(), checkout("/fork", &["git@example.com:us/app", &app().remotes[0]]));
    let file = FetchedFile { name: REPOSITORY.to_owned(), contents: Contents::Text(line("x", "c")) };
    exchange(&memory.other_checkout(), &fork, vec![file]).unwrap();
    assert_eq!([(); 2].map(|()| with_remote(&memory, &line("x", "c")).received), [0, 0]);
    assert_eq!(memory.text(Tier::Machine, MACHINE).lines().count(), 2);
    reinstate(&memory, &app(), "x", None, "b").unwrap();
    assert_eq!(with_remote(&memory, &line("x", "c")).offered, 1);
}

#[test]
fn automatic_mode_is_for_one_remote_and_a_fork_has_to_ask_for_itself() {
    let memory = Memory::default();
    let clone = checkout("/clone", &["https://dev:pw1@example.com/team/app"]);
    let fork = checkout("/fork", &["https://example.com/fork", &clone.remotes[0]]);
    assert_eq!(automatic(&memory, &app()), Ok(None));

    set_automatic(&memory, &app(), Some(&app().remotes[0]), None).unwrap();
    let (ours, theirs) = (automatic(&memory, &app()).unwrap().unwrap(), automatic(&memory, &clone).unwrap().unwrap());
    assert_eq!((&theirs.remote, &theirs.pace), (&clone.remotes[0], &ours.pace));
    assert_eq!(automatic(&memory, &fork), Ok(None));

    set_automatic(&memory, &fork, Some(&fork.remotes[0]), None).unwrap();
    assert_eq!(automatic(&memory, &fork).unwrap().unwrap().remote, fork.remotes[0]);
    assert_eq!(automatic(&memory, &app()), Ok(Some(ours)));

    set_automatic(&memory, &clone, None, None).unwrap();
    assert_eq!(automatic(&memory, &app()), Ok(None));
}

#[test]
fn the_last_attempt_is_kept_without_credentials() {
    let memory = Memory::default();
    record_attempt(&memory, &app(), &app().remotes[0], None).unwrap();
    memory.advance(1);
    let url = "https://dev:pw1@example.com/elsewhere";
    record_attempt(&memory, &app(), url, Some(&format!("{url} refused"))).unwrap();
    let attempt = last_attempt(&memory, &app()).unwrap().unwrap();
    assert_eq!(attempt.remote, "https://example.com/elsewhere");
    assert_eq!(attempt.error.unwrap(), "https://dev:[masked]@example.com/elsewhere refused");
}
