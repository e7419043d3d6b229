use super::*;
use crate::base::wit::judging::Period;
use crate::base::wit::verdicts::Standing;

fn lint_before_commit() -> Value {
    json!({"when": "run:git commit", "require": "run:lint", "since": "edit:src/**"})
}

/// Each case has the steps of a session, and its occasions and blocked calls as "recurred/met blocked".
#[track_caller]
fn check(patterns: Value, cases: &[(&str, &str)]) {
    for &(steps, expected) in cases {
        let machine = TestMachine::new(patterns.clone());
        let Judgment { occasions, blocked, .. } = machine.judge(&[("s", steps)]).remove(0);
        assert_eq!(format!("{}/{} {blocked}", occasions.recurred, occasions.met), expected, "{steps}");
        let report = machine.report();
        assert_eq!((report.occasions_after, report.blocked), (occasions, blocked), "{steps}");
    }
}

#[test]
fn each_sure_situation_is_an_occasion() {
    check(
        lint_before_commit(),
        &[
            ("edit src/a / $ lint / $ git commit / edit src/a / $ git commit / $ lint && git commit", "1/3 0"),
            ("edit src/a / $ git commit && git commit --amend", "2/2 0"),
            ("edit src/a / $ lint / $ git commit / edit src/a / $ ls || lint / $ git commit", "0/1 0"),
            ("$ git commit", "0/0 0"),
        ],
    );
    check(json!({"when": "run:test", "prevent": "output:passed"}), &[("$ test", "1/1 0"), ("! test", "0/1 0")]);
}

#[test]
fn what_must_follow_is_one_occasion_in_a_session() {
    check(
        json!({"when": "edit:src/**", "then": "run:fmt"}),
        &[("edit src/a / edit src/b / $ fmt", "0/1 0"), ("edit src/a / $ fmt / edit src/b", "1/1 0")],
    );
}

#[test]
fn unless_takes_back_the_broken_occasions() {
    check(
        json!({"when": "run:a", "prevent": "run:b", "unless": "run:c"}),
        &[("$ a / $ b", "1/2 0"), ("$ a / $ b / deny b / $ c", "0/2 0"), ("$ a / $ b / $ ls || c", "0/1 0")],
    );
}

#[test]
fn a_denied_call_is_blocked_if_it_would_have_broken_the_rule() {
    check(
        use_bin_test(),
        &[
            ("deny pytest / deny cd . && pytest / $ bin/test", "0/1 2"),
            ("deny pytest", "0/0 1"),
            ("deny bin/test", "0/0 0"),
            ("x pytest", "0/0 0"),
        ],
    );
    check(
        lint_before_commit(),
        &[
            ("edit src/a / deny git commit / $ lint / $ git commit", "0/1 1"),
            ("edit src/a / deny lint && git commit / $ git commit", "1/1 0"),
        ],
    );
}

#[test]
fn a_session_that_spans_the_rules_date_has_occasions_on_both_sides() {
    let machine = TestMachine::new(use_bin_test());
    machine.judge(&[("s", "day -1 / $ pytest / $ pytest / day 1 / loaded / $ pytest / $ bin/test")]);
    let report = machine.report();
    assert_eq!(report.occasions_before, Occasions { met: 2, recurred: 2 });
    assert_eq!(report.occasions_after, Occasions { met: 2, recurred: 1 });
}

#[test]
fn the_report_says_why_sessions_are_unknown() {
    let machine = TestMachine::new(use_bin_test());
    machine.judge(&[("a", "$ ls")]);
    assert_eq!(machine.report().standing, Standing::NotEncountered);

    machine.judge(&[("b", "$ bin/test / spawn x"), ("c", "? pytest"), ("d", "$ bin/test -q / spawn y")]);
    let report = machine.report();
    let unknown: Vec<_> = report.unknown.iter().map(|group| (group.sessions, group.period, &*group.why)).collect();
    let expected = [
        (2, Period::After, "The transcript of a subagent was not read."),
        (1, Period::After, "A call may not have run, or not to its end."),
    ];
    assert_eq!((report.standing, &unknown[..]), (Standing::NotEnoughData, &expected[..]));
}

#[test]
fn the_most_broken_rule_ranks_first() {
    let machine = TestMachine::new(use_bin_test());
    for patterns in [json!({"when": "run:a", "prevent": "run:b"}), json!({"when": "run:c", "prevent": "run:d"})] {
        machine.memory.advance(1);
        let rule = NewRule { at: Some(time::format(machine.at)), ..application(patterns) };
        registry::apply(&machine.memory, &app(), &rule).unwrap();
    }
    machine.judge(&[("1", "$ b / $ d 1"), ("2", "$ d 2"), ("3", "$ d 3"), ("4", "$ d 4"), ("5", "$ c")]);
    let report = crate::rules::report::report(&machine.memory, &machine.request(), &[]).unwrap();
    assert_eq!(report.rules.iter().map(|report| report.rank).collect::<Vec<_>>(), [3, 2, 1]);
}
