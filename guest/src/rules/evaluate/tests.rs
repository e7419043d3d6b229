use serde_json::{Value, json};

use super::*;
use crate::activity::event::{Action, CallResult, Dialect, Event, Outcome};
use crate::base::wit::judging::{Answer, Period};
use crate::rules::pattern::Truth::{No, Yes};
use crate::rules::pattern::{Matcher, ProjectFolders, Truth};
use crate::rules::registry;
use crate::rules::registry::tests::application;
use crate::store::platform::Memory;

/// Gives an evaluator one successful command line at a time. After each, it checks whether the rule is broken by that
/// line, broken so far, and broken if the session ends there.
#[track_caller]
fn check(patterns: Value, lines: &[(&str, [Truth; 3])]) {
    let rule = registry::preview_application(&Memory::default(), &application(patterns)).unwrap().rule;
    let RuleSet { rules, patterns, .. } = RuleSet::new([&rule]);
    let mut matcher = Matcher::new(patterns, ProjectFolders::default());
    let coverage = SessionCoverage { has_beginning: true, has_every_agent: true, is_ordered: true };
    let mut evaluator = Evaluator::new(&rules[0], coverage);
    for (index, &(line, expected)) in lines.iter().enumerate() {
        let result = CallResult { outcome: Outcome::Ok, ..CallResult::default() };
        let action = Action::Run { command: line.to_owned(), dialect: Dialect::Posix, result };
        let event = Event { cwd: Some("/app".into()), ..Event::new(1, action) };
        let by_this_line = evaluator.step(
            &rules[0],
            &MatchedEvent {
                position: EventPosition { index, ..EventPosition::default() },
                role: EventRole::Action,
                hits: &matcher.hits(&event).0,
                is_replayed: false,
                loaded: Answer::Yes,
                period: Period::After,
            },
        );
        let broken = |evaluation: Evaluation| evaluation.mistake.map_or(No, |mistake| mistake.truth);
        let found = [by_this_line, broken(evaluator.result_so_far()), broken(evaluator.result_at_end(&rules[0]))];
        assert_eq!(found, expected, "line {index}: {line}");
    }
}

#[test]
fn each_step_says_whether_its_own_event_breaks_the_rule() {
    check(
        json!({"when": "run:git commit", "require": "run:make lint", "since": "edit:src/**"}),
        &[
            ("echo a > src/a", [No, No, No]),
            ("make lint && git commit", [No, No, No]),
            ("echo b > src/a && git commit", [Yes, Yes, Yes]),
            ("make lint && git commit", [No, Yes, Yes]),
        ],
    );
}

#[test]
fn a_pending_follow_up_is_a_mistake_only_if_the_session_ends() {
    check(
        json!({"when": "edit:src/**", "then": "run:make fmt"}),
        &[("echo a > src/a", [No, No, Yes]), ("make fmt", [No, No, No]), ("echo b > src/a", [No, No, Yes])],
    );
}
