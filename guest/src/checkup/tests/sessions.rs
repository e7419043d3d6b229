//! The kinds of finding that sessions and the ledger show.

use super::{Call, World, project, run};
use crate::base::wit::checkup::StaleCopy;
use crate::base::wit::ledger::{Draft, Scope};
use crate::base::wit::scan::{Occurrence, Position};
use crate::rules::draft;
use crate::rules::registry::{self, NewRule};
use crate::withdrawals::ledger;

const NO_STASH: &str = "- Never run `git stash`.\n";

fn stash() -> [Call<'static>; 1] {
    [run("git stash", None)]
}

/// Records the first rule of `CLAUDE.md` as applied on 2026-03-10, and returns its id.
fn record(world: &World) -> String {
    let new_rule = draft::rules("CLAUDE.md", &world.files[0].text, &[]).remove(0).draft.unwrap();
    let new_rule = NewRule { at: Some("2026-03-10".into()), ..new_rule };
    registry::apply(&world.platform, &project(), &new_rule).unwrap().obs_id
}

#[test]
fn a_recorded_rule_is_broken_only_after_its_date_and_is_cited_where_it_stands_now() {
    let mut world = World::with(NO_STASH).session(1, &stash()).session(11, &stash()).session(12, &stash());
    let id = record(&world);
    world.files[0].text.insert_str(0, "# Git\n\n");
    assert_eq!(
        world.findings(),
        [format!(
            r#"2 [CLAUDE.md:3 s2:2 s1:2] "Never run `git stash`." was broken in 2 sessions => Enforce it with `takeback guard {id}`."#
        )]
    );
}

#[test]
fn copies_of_a_drafted_rule_are_one_finding_that_cites_only_the_files_of_the_sessions_client() {
    let world =
        World::with(NO_STASH).file("src/CLAUDE.md", NO_STASH, "claude-code").file("AGENTS.md", NO_STASH, "codex");
    let findings = world.session(1, &stash()).session(2, &stash()).findings();
    assert!(
        matches!(&findings[..], [only] if only.starts_with("2 [CLAUDE.md:1 src/CLAUDE.md:1 s1:2 s0:2]")),
        "{findings:?}"
    );
}

#[test]
fn attempts_that_were_blocked_count() {
    let denied = || [run("git stash", Some("Permission to use Bash with command git stash has been denied."))];
    let world = World::with(NO_STASH).session(11, &denied()).session(12, &denied());
    record(&world);
    let finding = world.conclusion().findings.remove(0);
    assert_eq!(finding.summary, r#""Never run `git stash`." was tried and blocked in 2 sessions"#);
    assert_eq!(finding.evidence[0].line, 2);
    assert_eq!(finding.next, "Say in the rule what to do instead, so that agents stop trying.");
}

#[test]
fn a_few_blocked_attempts_among_many_sessions_are_no_finding() {
    let denied = || [run("npm ci", Some("Permission to use Bash with command npm ci has been denied."))];
    let mut world = World::with("- Use `pnpm`, not `npm`.\n").session(11, &denied()).session(12, &denied());
    record(&world);
    assert_eq!(world.findings().len(), 1);
    for day in 11..=30 {
        world = world.session(day, &[run("pnpm install", None)]);
    }
    assert_eq!(world.findings(), [""; 0]);
}

#[test]
fn only_the_refusals_whose_reasons_agree_are_counted() {
    let refusal = "The user doesn't want to proceed with this tool use. The tool use was rejected.";
    let mut world = World::with("Be brief.");
    for (day, reason) in (1..).zip(["don't push yet", "is the build green?", "never push unasked"]) {
        let said = format!("{refusal} To tell you how to proceed, the user said:\n{reason}");
        world = world.session(day, &[run("git push", Some(&said))]);
    }
    assert_eq!(world.conclusion().findings[0].sessions, 2);
}

#[test]
fn one_lapse_among_many_sessions_is_no_finding() {
    let mut world = World::with("- Use `pnpm`, not `npm`.\n").session(11, &[run("npm ci", None)]);
    record(&world);
    assert_eq!(world.findings().len(), 1);
    for day in 12..17 {
        world = world.session(day, &[run("pnpm install", None)]);
    }
    assert_eq!(world.findings(), [""; 0]);
}

#[test]
fn a_repeated_mistake_mends_the_line_that_caused_it() {
    let calls =
        || [run("pytest a.py", Some("Exit code 127\nbash: pytest: command not found")), run("bin/test a.py", None)];
    let twice = |text| World::with(text).session(1, &calls()).session(2, &calls()).conclusion().findings.remove(0);
    let uncaused = twice("Code should satisfy `pytest`.");
    assert_eq!(
        uncaused.next,
        "Add to CLAUDE.md: Run the tests with `bin/test`, not `pytest`, which is not available here."
    );
    let caused = twice("Test with:\n\n```sh\npytest -q\n```");
    assert_eq!((caused.lines[0].line, &*caused.next), (4, "Write `bin/test` where the instructions say `pytest`."));
    assert_eq!(World::with("Be brief.").session(1, &calls()).findings(), [""; 0]);
}

#[test]
fn the_copies_of_one_withdrawn_claim_are_one_finding() {
    let (claim, because) = ("The cache survives a deploy".to_owned(), "deploys clear it".to_owned());
    let mut world = World::with("Note: the cache survives a deploy.");
    let draft = Draft {
        claim: claim.clone(),
        because: because.clone(),
        scope: Scope::Project,
        id: Some("cache".into()),
        instead: Some("A deploy clears the cache".into()),
        superseded_by: None,
        derived: vec![],
        reached: vec![],
        phrasings: vec![],
        commit: None,
    };
    let id = ledger::withdraw(&world.platform, &project(), &draft).unwrap().id;
    let start = Position { line: 1, column: 1 };
    let occurrence = Occurrence { id, claim, because, instead: None, start, end: start };
    world.copies =
        ["CLAUDE.md", "docs/a.md"].map(|file| StaleCopy { file: file.into(), occurrence: occurrence.clone() }).into();
    assert_eq!(
        world.findings(),
        [
            "0 [CLAUDE.md:1 docs/a.md:1] A withdrawn claim still stands in 2 places. It is wrong because \"deploys clear it\" => \
          Write \"A deploy clears the cache\" in its place or, to keep it as history, name cache on its line."
        ]
    );
}
