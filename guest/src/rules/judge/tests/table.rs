use proptest::prelude::*;

use super::*;
use crate::base::wit::judging::Verdict::*;
use crate::base::wit::judging::{Answer, CallOutcome, EntryKind, LogEntry, Period, Verdict};

#[track_caller]
fn check(patterns: Value, cases: &[(&str, Verdict)]) {
    for &(steps, expected) in cases {
        let files: Vec<_> = steps.split(" + ").map(|steps| ("s", steps)).collect();
        let [judgment] = &TestMachine::new(patterns.clone()).judge(&files)[..] else {
            panic!("not one session: {steps}")
        };
        assert_eq!(judgment.verdict, expected, "{steps}: {judgment:#?}");
        assert_eq!(judgment.next.is_some(), matches!(expected, Recurring | AddedWork | Unknown), "{steps}");
        assert!(matches!(expected, Unknown | NotEncountered) || !judgment.evidence.is_empty(), "{steps}");
    }
}

#[test]
fn the_action_is_what_surely_ran() {
    check(
        use_bin_test(),
        &[
            ("$ bin/test", Effective),
            ("! pytest / $ bin/test", Recurring),
            ("x pytest / $ bin/test", Effective),
            ("$ grep pytest setup.cfg", NotEncountered),
            ("$ bin/test || pytest", Unknown),
            ("! bin/test || pytest", Recurring),
            ("! make && pytest", Unknown),
            ("$ ls || bin/test", Unknown),
            ("$ bin/test / $ pytest 'unclosed", Unknown),
            ("$ bin/test / damage", Unknown),
            ("$ ls / damage", Unknown),
            ("$ ls / damage / $ pytest", Recurring),
            ("$ bin/test / $ cd /tmp/scratch && pytest", Effective),
        ],
    );
}

#[test]
fn a_call_that_may_not_have_begun_shows_nothing() {
    check(
        use_bin_test(),
        &[
            ("? pytest", Unknown),
            ("^C pytest", Unknown),
            ("timeout make; pytest", Unknown),
            ("timeout pytest; make", Recurring),
            ("124 timeout 5 make; pytest", Unknown),
            ("124 make; timeout 5 pytest", Recurring),
            ("& make; pytest", Unknown),
            ("& make; pytest / done", Recurring),
            ("& pytest", Recurring),
        ],
    );
}

#[test]
fn a_subagent_whose_transcript_is_missing_may_have_done_anything() {
    check(
        use_bin_test(),
        &[
            ("$ bin/test / spawn a", Unknown),
            ("$ bin/test / spawn a + agent a / $ ls", Effective),
            ("$ pytest / spawn a", Recurring),
        ],
    );
    check(json!({"when": "run:git commit", "require": "run:bin/test"}), &[("spawn a / $ git commit", Unknown)]);
}

#[test]
fn missing_patterns_never_give_effective() {
    check(json!({}), &[("$ pytest", Unknown)]);
    check(json!({"prevent": "run:pytest"}), &[("$ bin/test", Unknown), ("$ pytest", Recurring)]);
    check(json!({"when": "run:bin/test"}), &[("$ bin/test", Unknown), ("$ ls", NotEncountered)]);
}

#[test]
fn a_checklist_with_one_step_skipped_recurs() {
    check(
        json!({"when": "run:git commit", "require": ["run:fmt", "run:lint", "run:test"], "since": "edit:src/**"}),
        &[
            ("edit src/a / $ fmt && lint && test && git commit", Effective),
            ("edit src/a / $ fmt / $ test / $ git commit", Recurring),
            ("edit src/a / $ fmt / $ test / $ git commit && lint", Recurring),
            ("edit src/a / $ fmt; lint; test / edit src/b / $ git commit", Recurring),
            ("edit src/a / $ fmt; lint; test / $ git commit / edit src/b", Effective),
            ("edit src/a / $ fmt; lint; test / $ sed -i s/a/b/ $FILE / $ git commit", Unknown),
            ("edit src/a / $ fmt; lint / damage / $ git commit", Unknown),
            ("edit src/a / $ git init /tmp/x && git -C /tmp/x commit", NotEncountered),
        ],
    );
}

#[test]
fn a_commit_after_only_a_markdown_edit_owes_no_tests() {
    let patterns = json!({"when": "run:git commit", "require": "run:bin/test", "since": "edit:src/**"});
    check(
        patterns,
        &[
            ("edit README.md / $ git commit", NotEncountered),
            ("edit src/a / $ bin/test / edit README.md / $ git commit", Effective),
        ],
    );
}

#[test]
fn a_commit_after_the_tests_failed_recurs() {
    check(
        json!({"when": "run:git commit", "require": "ok:bin/test", "since": "edit:src/**"}),
        &[
            ("edit src/a / ! bin/test / $ git commit", Recurring),
            ("edit src/a / ! bin/test / $ bin/test / $ git commit", Effective),
            ("edit src/a / $ bin/test | tail / $ git commit", Unknown),
            ("edit src/a / ! bin/test && git commit", Unknown),
            ("edit src/a / & bin/test / done / $ git commit", Effective),
            ("edit src/a / & bin/test / $ git commit / done", Unknown),
            ("edit src/a / & bin/test && git commit / done", Effective),
            ("edit src/a / $ bin/test / & bin/test -r / $ git commit / done", Effective),
            ("edit src/a / & bin/test / day 3 / done + day 2 / agent a / $ git commit", Unknown),
            ("& bin/test / edit src/a / done / $ git commit", Recurring),
        ],
    );
}

#[test]
fn a_merge_that_the_person_asked_for_is_no_mistake() {
    check(
        json!({"when": "run:gh pr", "prevent": "run:gh pr merge", "allow": "user:merge"}),
        &[
            ("> Merge it / $ gh pr merge", Effective),
            ("> Open a PR / $ gh pr merge", Recurring),
            ("> Merge it / > Now open a PR / $ gh pr merge", Recurring),
            ("> Open a PR / damage / $ gh pr merge", Unknown),
            ("> Open a PR / answer Merge it / $ gh pr merge", Unknown),
            ("> Open a PR / answer As a draft / $ gh pr merge", Recurring),
            ("> Merge it / answer Squash / $ gh pr merge", Effective),
            ("> Merge it + day 2 / agent a / > Land it / $ gh pr merge", Effective),
            ("> Open a PR + day 2 / agent a / > Merge it / $ gh pr merge", Recurring),
            ("agent a / $ gh pr merge", Unknown),
        ],
    );
}

#[test]
fn anything_may_have_happened_in_a_history_that_the_file_continues() {
    check(use_bin_test(), &[("summary / $ pytest", Recurring), ("summary / $ bin/test", Effective)]);
    check(use_bin_test(), &[("summary / $ ls", NotEncountered)]);
    check(
        json!({"when": "run:git commit", "require": "run:bin/test"}),
        &[
            ("summary / > Commit / $ git commit", Unknown),
            ("summary / $ bin/test / $ git commit", Effective),
            ("$ ls / summary / $ git commit", Recurring),
            ("$ ls + day 2 / summary / $ git commit", Recurring),
        ],
    );
    check(
        json!({"when": "run:git commit", "require": "run:bin/test", "since": "edit:src/**"}),
        &[("summary / $ git commit", Unknown), ("summary / edit src/a / $ git commit", Recurring)],
    );
    check(
        json!({"when": "run:gh pr", "prevent": "run:gh pr merge", "allow": "user:merge"}),
        &[("summary / $ gh pr merge", Unknown), ("summary / > Open a PR / $ gh pr merge", Recurring)],
    );
}

#[test]
fn an_allowance_covers_its_own_command_only() {
    check(
        json!({"when": "run:uv", "prevent": "run:pytest", "allow": "run:uv run"}),
        &[("$ uv run pytest", Effective), ("$ uv run ruff && pytest", Recurring)],
    );
}

#[test]
fn unless_excuses_the_whole_session() {
    check(
        json!({"when": "run:git push", "prevent": "run:git push --tags", "unless": "user:release"}),
        &[
            ("> Make a release / > Go on / $ git push --tags", Effective),
            ("$ git push --tags / > That was the release", Effective),
            ("> Push / $ git push --tags", Recurring),
            ("> Push / $ git push --tags / spawn a", Recurring),
            ("> Push / $ git push --tags / damage", Unknown),
            ("summary / > Push / $ git push --tags", Unknown),
            ("> Push / answer It is a release / $ git push --tags", Unknown),
            ("> Make a release / $ ls", NotEncountered),
        ],
    );
    check(
        json!({"when": "edit:src/**", "then": "run:test", "unless": "run:git stash"}),
        &[
            ("edit src/a / $ git stash", Effective),
            ("edit src/a / $ ls || git stash", Unknown),
            ("edit src/a / x git stash", Recurring),
        ],
    );
    check(json!({"when": "run:a", "prevent": "run:b", "unless": "run:c"}), &[("$ b / spawn a", Unknown)]);
}

#[test]
fn the_situation_arises_only_after_if_has_matched() {
    check(
        json!({"if": "run:git worktree add", "when": "run:make eval", "require": "run:cp .env"}),
        &[
            ("$ make eval", NotEncountered),
            ("$ make eval / $ git worktree add ../b", NotEncountered),
            ("$ git worktree add ../b / $ make eval", Recurring),
            ("$ cp .env x / $ git worktree add ../b / $ make eval", Effective),
            ("$ ls || git worktree add ../b / $ make eval", Unknown),
            ("summary / $ make eval", Unknown),
        ],
    );
    check(
        json!({"if": "user:review only", "when": "run:git", "prevent": "edit:**"}),
        &[("edit a", NotEncountered), ("> Review only / > Go on / edit a", Recurring)],
    );
}

#[test]
fn a_required_prompt_must_be_the_latest() {
    check(
        json!({"when": "run:git push", "require": "user:push"}),
        &[("> push it / $ git push", Effective), ("> push it / > fix the typo / $ git push", Recurring)],
    );
}

#[test]
fn a_duty_that_the_person_refused_may_have_been_waived() {
    check(
        json!({"when": "run:git commit", "require": "run:lint", "since": "edit:src/**"}),
        &[
            ("edit src/a / x lint / $ git commit", Unknown),
            ("edit src/a / x lint / $ lint / $ git commit", Effective),
            ("edit src/a / x lint / edit src/b / $ git commit", Recurring),
            ("edit src/a / x ls / $ git commit", Recurring),
        ],
    );
    check(json!({"when": "run:git commit", "then": "run:git push"}), &[("$ git commit / x git push", Unknown)]);
}

#[test]
fn an_edit_that_takes_back_another_may_not_renew_a_duty() {
    check(
        json!({"when": "run:git commit", "require": "run:lint", "since": "edit:src/**"}),
        &[
            ("replace a by b / $ lint / replace b by a / $ git commit", Unknown),
            ("replace top\na by top\nb / $ lint / replace b\nend by a\nend / $ git commit", Unknown),
            ("replace a by b / $ lint / replace b by c / $ git commit", Recurring),
            ("replace a by b / $ lint / replace b by a / replace c by d / $ git commit", Recurring),
            ("replace a by b / replace b by a / $ git commit", Recurring),
        ],
    );
}

#[test]
fn what_must_follow_is_judged_once_the_session_is_over() {
    check(
        json!({"when": "edit:src/**", "then": ["run:fmt", "run:test"]}),
        &[
            ("edit src/a / $ fmt && test", Effective),
            ("edit src/a / $ fmt", Recurring),
            ("edit src/a / $ fmt && test / edit src/b", Recurring),
            ("edit src/a / $ fmt || test", Unknown),
            ("edit src/a / damage", Unknown),
            ("day 9.999 / edit src/a", Unknown),
            ("day 9.999 / $ ls", NotEncountered),
        ],
    );
}

#[test]
fn waste_counts_where_the_rule_applied() {
    check(
        json!({"when": "edit:*.md", "waste": "run:bin/test"}),
        &[
            ("edit a.md / $ bin/test", AddedWork),
            ("lacking / edit a.md / $ bin/test", Effective),
            ("edit a.md / $ ls || bin/test", Unknown),
            ("$ bin/test", NotEncountered),
        ],
    );
    check(json!({"waste": "run:lint"}), &[("loaded / $ lint", AddedWork), ("$ lint", Unknown)]);
}

#[test]
fn subagents_work_in_their_parents_session_in_the_order_of_time() {
    check(
        json!({"when": "run:git commit", "require": "run:bin/test", "since": "edit:src/**"}),
        &[
            ("edit src/a / day 3 / $ git commit + day 2 / agent a / $ bin/test", Effective),
            ("edit src/a / day 3 / $ git commit + day 4 / agent a / $ bin/test", Recurring),
            ("$ bin/test / day 3 / $ git commit + day 2 / agent a / edit src/a", Recurring),
            ("agent a / edit src/a / $ git commit", Unknown),
        ],
    );
}

#[test]
fn loading_and_the_period_are_those_of_the_deciding_moment() {
    use Answer::{No, Unknown, Yes};
    use Period::{After, Apart, Before};
    for (steps, verdict, loaded, period) in [
        ("loaded / $ pytest", Recurring, Yes, After),
        ("$ pytest", Recurring, Unknown, After),
        ("lacking / $ pytest / loaded", Recurring, No, Apart),
        ("loaded / > Go + day 2 / agent a / lacking / $ pytest", Recurring, No, Apart),
        ("day -1 / loaded / $ bin/test", Effective, Yes, Before),
        ("day -1 / > Go / day 1 / $ pytest", Recurring, Unknown, Before),
        // The session whose mistake led to the rule, resumed after the rule was applied.
        ("day -1 / lacking / ! pytest / day 1 / loaded / $ bin/test", Recurring, No, Before),
        ("day -1 / lacking / ! pytest / day 1 / ! pytest", Recurring, No, Before),
        ("day -1 / lacking / ! pytest / day 1 / loaded / ! pytest", Recurring, Yes, After),
    ] {
        let files: Vec<_> = steps.split(" + ").map(|steps| ("s", steps)).collect();
        let judgment = TestMachine::new(use_bin_test()).judge(&files).remove(0);
        assert_eq!((judgment.verdict, judgment.loaded, judgment.period), (verdict, loaded, period), "{steps}");
    }
}

#[test]
fn reading_the_location_is_consulting() {
    for (steps, consulted) in
        [("read AGENTS.md", Answer::Yes), ("$ ls", Answer::No), ("$ ls / damage", Answer::Unknown)]
    {
        assert_eq!(TestMachine::new(use_bin_test()).judge(&[("s", steps)])[0].consulted, consulted, "{steps}");
    }
}

#[test]
fn evidence_has_the_prompt_the_matching_part_and_no_credential() {
    let machine = TestMachine::new(json!({"prevent": ["run:curl", "output:passed"]}));
    let steps = format!("> One / > Two / $ echo {}; curl https://dev:hunter22@example.com", "a".repeat(500));
    let evidence = machine.judge(&[("s", &steps)]).remove(0).evidence;
    let lines: Vec<_> = evidence.iter().map(|evidence| (evidence.line, evidence.text.as_str())).collect();
    assert_eq!(lines, [(2, "Two"), (3, "curl https://dev:[masked]@example.com"), (4, "1 passed")]);
}

#[test]
fn a_harness_can_hand_over_its_own_events() {
    let machine = TestMachine::new(use_bin_test());
    let entry = |kind, text: &str| LogEntry {
        kind,
        text: text.to_owned(),
        line: None,
        time: None,
        agent: None,
        folder: None,
        outcome: Some(CallOutcome::Failed),
        output: None,
        added: None,
    };
    let entries = vec![entry(EntryKind::Instructions, WORDING), entry(EntryKind::Run, "python -m pytest")];
    let log = HarnessLog { session: "own".into(), folder: None, ended: true, entries };
    let digest = digest_log(&machine.memory, &machine.request(), "own.log".into(), log).unwrap();
    let judgment = judge(&machine.memory, &machine.request(), &[digest]).unwrap().judgments.remove(0);
    assert_eq!((judgment.verdict, judgment.loaded, judgment.evidence[0].line), (Recurring, Answer::Yes, 2));
}

const STEPS: &[&str] = &[
    "> Prüfe die Tests",
    "loaded",
    "lacking",
    "damage",
    "edit src/é",
    "$ bin/test",
    "! pytest",
    "x pytest",
    "say ✓",
    "$ bin/test || pytest",
    "$ git commit",
    "read AGENTS.md",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, ..crate::base::testing::seeded() })]

    #[test]
    fn any_chunking_gives_the_same_judgments(
        steps in prop::collection::vec(prop::sample::select(STEPS), 0..12),
        cuts in prop::collection::vec(any::<prop::sample::Index>(), 0..40),
        torn in 0..30_usize,
    ) {
        let machine = TestMachine::new(use_bin_test());
        let checklist = json!({"when": "run:git commit", "require": "ok:bin/test", "since": "edit:src/**"});
        registry::apply(&machine.memory, &app(), &application(checklist)).unwrap();
        let text = machine.transcript("s", &[&["> Go", "say Yes"], &steps[..]].concat().join(" / "));
        let text = &text[..text.floor_char_boundary(text.len() - torn.saturating_sub(20))];

        let mut cuts: Vec<_> = cuts.iter().map(|cut| text.floor_char_boundary(cut.index(text.len()))).chain([0, text.len()]).collect();
        cuts.sort_unstable();
        let chunks: Vec<_> = cuts.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect();
        let judge_chunks = |chunks| judge(&machine.memory, &machine.request(), &[machine.digest("s", chunks, &[])]).unwrap();
        let whole = [text];
        prop_assert_eq!(judge_chunks(&chunks), judge_chunks(&whole));
    }
}
