use super::*;
use crate::base::wit::judging::Verdict;
use crate::base::wit::reporting::{Basis, Interval, Trend};
use crate::base::wit::verdicts::RuleReport;
use crate::rules::registry::tests::amendment;
use crate::rules::report::report;
use crate::store::platform::{File, Tier};

impl TestMachine {
    pub(super) fn report(&self) -> RuleReport {
        report(&self.memory, &self.request(), &[]).unwrap().rules.remove(0)
    }

    /// The tallies of the periods before, after and apart, each written as "recurred/met".
    fn counts(&self) -> String {
        let RuleReport { before, after, apart, .. } = self.report();
        [before, after, apart].map(|tally| format!("{}/{}", tally.recurred, tally.met)).join(" ")
    }

    fn give(&self, session: &str, steps: &str, verdict: Verdict, lines: &[u32]) -> Result<Judgment> {
        let digest = self.digest(session, &[&self.transcript(session, steps)], lines);
        give(
            &self.memory,
            &self.request(),
            &digest,
            &GivenVerdict { verdict, lines: lines.to_vec(), because: "I read it".into() },
        )
    }
}

#[test]
fn a_session_counts_once_as_it_grows_and_after_its_transcript_is_gone() {
    let machine = TestMachine::new(use_bin_test());
    for (files, counts) in [
        (&[("a", "$ bin/test"), ("old", "day -2 / $ pytest"), ("bare", "lacking / $ pytest")][..], "1/1 0/1 1/1"),
        (&[("a", "$ bin/test")], "1/1 0/1 1/1"),
        (&[("a", "$ bin/test / $ ls || pytest")], "1/1 0/0 1/1"),
        (&[("a", "$ bin/test / $ ls || pytest / $ pytest")], "1/1 1/1 1/1"),
        (&[("a", "$ bin/test")], "1/1 1/1 1/1"),
        (&[], "1/1 1/1 1/1"),
    ] {
        machine.judge(files);
        assert_eq!(machine.counts(), counts, "{files:?}");
    }
}

#[test]
fn a_lost_subagent_file_does_not_clear_a_session() {
    let machine = TestMachine::new(use_bin_test());
    machine.judge(&[("a", "$ bin/test"), ("a", "agent x / $ pytest")]);
    machine.judge(&[("a", "$ bin/test / day 5 / $ bin/test")]);
    assert_eq!(machine.counts(), "0/0 1/1 0/0");
}

#[test]
fn undecided_sessions_are_in_no_tally() {
    let machine = TestMachine::new(use_bin_test());
    machine.judge(&[("a", "$ ls"), ("b", "$ bin/test / damage")]);
    assert_eq!((&*machine.counts(), machine.report().timeline), ("0/0 0/0 0/0", vec![]));
    assert!(machine.report().next.unwrap().contains("Keep the change"));
}

#[test]
fn a_forks_replay_counts_in_its_parent_only() {
    let (parent, fork) = (("z", "> Go / $ pytest"), ("fork", "> Go / $ pytest / > Again / $ bin/test"));
    let machine = TestMachine::new(use_bin_test());
    let verdicts: Vec<_> = machine.judge(&[fork, parent]).into_iter().map(|one| (one.session, one.verdict)).collect();
    assert_eq!(verdicts, [("z".into(), Verdict::Recurring), ("fork".into(), Verdict::Effective)]);

    let apart = TestMachine::new(use_bin_test());
    apart.judge(&[parent]);
    apart.judge(&[fork]);
    assert_eq!(apart.report().after.recurred, 1);
}

#[test]
fn an_amendment_sets_aside_the_verdicts_of_the_old_patterns() {
    let machine = TestMachine::new(use_bin_test());
    let files = [("a", "$ uv run pytest")];
    machine.judge(&files);
    registry::amend(&machine.memory, &app(), "f-", &amendment(json!({"allow": "run:uv run"}))).unwrap();
    assert_eq!(machine.counts(), "0/0 0/0 0/0");
    machine.judge(&files);
    assert_eq!(machine.counts(), "0/0 0/1 0/0");
}

#[test]
fn a_rule_without_a_situation_is_counted_over_all_sessions() {
    let machine = TestMachine::new(json!({"prevent": "run:pytest"}));
    machine.judge(&[("a", "$ pytest"), ("b", "$ ls"), ("c", "$ pwd"), ("d", "$ id / damage")]);
    assert_eq!((machine.report().basis, &*machine.counts()), (Basis::Sessions, "0/0 1/3 0/0"));
}

#[test]
fn a_given_verdict_outranks_a_computed_one() {
    let machine = TestMachine::new(use_bin_test());
    machine.judge(&[("a", "$ pytest")]);
    machine.give("a", "$ pytest", Verdict::Excused, &[]).unwrap();
    assert_eq!(machine.judge(&[("a", "$ pytest")])[0].verdict, Verdict::Excused);
    assert_eq!((machine.report().excused, &*machine.counts()), (1, "0/0 0/0 0/0"));

    let given = machine.give("b", "loaded / say I guessed", Verdict::Recurring, &[2]).unwrap();
    assert_eq!(given.evidence[0].text, "I guessed");
    assert_eq!((machine.report().given, machine.report().loaded.yes, &*machine.counts()), (1, 1, "0/0 1/1 0/0"));

    for (verdict, lines, code) in [
        (Verdict::Effective, &[3][..], "no-such-line"),
        (Verdict::Effective, &[0], "no-such-line"),
        (Verdict::Effective, &[], "no-evidence"),
        (Verdict::Unknown, &[1], "bad-verdict"),
    ] {
        assert_eq!(machine.give("c", "$ ls", verdict, lines).unwrap_err().into_problem().code, code);
    }
}

#[test]
fn stored_verdicts_follow_a_date_that_is_amended() {
    let machine = TestMachine::new(use_bin_test());
    machine.judge(&[("gone", "$ pytest"), ("across", "> Go / day 3 / $ bin/test"), ("later", "day 3 / $ bin/test")]);
    machine.give("given", "say I guessed", Verdict::Recurring, &[1]).unwrap();
    assert_eq!(machine.counts(), "0/0 2/4 0/0");
    let redated = registry::Amendment { at: Some(time::format(machine.at + 2 * DAY)), ..amendment(json!({})) };
    registry::amend(&machine.memory, &app(), "f-", &redated).unwrap();
    assert_eq!(machine.counts(), "2/3 0/1 0/0");
}

#[test]
fn a_trend_needs_enough_sessions_on_both_sides() {
    let machine = TestMachine::new(use_bin_test());
    for index in 0..5 {
        assert_eq!(machine.report().trend, Trend::NotEnoughData);
        let (before, after) = (format!("day -1 / $ pytest {index}"), format!("$ bin/test {index}"));
        machine.judge(&[(&before, &before), (&after, &after)]);
    }
    let RuleReport { trend, after, .. } = machine.report();
    assert_eq!((trend, after.interval), (Trend::Fell, Some(Interval { low: 0.0, high: 0.4345 })));
}

#[test]
fn a_digest_is_recalled_until_its_transcript_or_the_request_changes() {
    let machine = TestMachine::new(use_bin_test());
    let text = machine.transcript("a", "$ pytest");
    let first = judge(&machine.memory, &machine.request(), &[machine.digest("a", &[&text], &[])]).unwrap();
    let recalled = |text| recall(&machine.memory, &machine.request(), &[transcript_info("a", text)]).remove(0);

    let kept = recalled(&text).unwrap();
    assert_eq!(judge(&machine.memory, &machine.request(), std::slice::from_ref(&kept)).unwrap(), first);
    assert_eq!(recalled("grown"), None);
    registry::amend(&machine.memory, &app(), "f-", &amendment(json!({"when": "run:make"}))).unwrap();
    assert_eq!(recalled(&text), None);
    assert!(judge(&machine.memory, &machine.request(), &[kept]).is_err());
}

#[test]
fn a_result_does_not_depend_on_which_transcript_was_read_first() {
    let machine = TestMachine::new(use_bin_test());
    let [a, b] = ["a", "b"].map(|name| machine.digest(name, &[&machine.transcript(name, "$ pytest / damage")], &[]));
    let result = judge(&machine.memory, &machine.request(), &[a.clone(), b.clone()]).unwrap();
    assert_eq!(result.problems.len(), 2);
    assert_eq!(judge(&machine.memory, &machine.request(), &[b, a]).unwrap(), result);
}

#[test]
fn a_history_that_cannot_be_written_still_gives_verdicts() {
    let machine = TestMachine::new(use_bin_test());
    let digest = machine.digest("a", &[&machine.transcript("a", "$ pytest")], &[]);
    let result = judge(&machine.memory.read_only(Tier::Machine), &machine.request(), &[digest]).unwrap();
    assert_eq!((result.judgments[0].verdict, &*result.problems[0].code), (Verdict::Recurring, "store-failed"));
}

#[test]
fn a_history_that_cannot_be_written_still_gives_a_report() {
    let machine = TestMachine::new(use_bin_test());
    machine.judge(&[("gone", "$ bin/test")]);
    let digest = machine.digest("a", &[&machine.transcript("a", "$ pytest")], &[]);
    let report = report(&machine.memory.read_only(Tier::Machine), &machine.request(), &[digest]).unwrap();
    let after = report.rules[0].after;
    assert_eq!((after.recurred, after.met, &*report.problems[0].code), (1, 2, "store-failed"));
}

fn history_rows(machine: &TestMachine) -> usize {
    let files = File::new(&machine.memory, Tier::Machine, "takeback/verdicts").children().unwrap();
    files.iter().map(|(file, _)| file.read().unwrap().lines().count()).sum()
}

#[test]
fn the_history_keeps_the_present_patterns_and_the_previous_ones() {
    let machine = TestMachine::new(use_bin_test());
    let allow = |number: u32| {
        registry::amend(&machine.memory, &app(), "f-", &amendment(json!({"allow": format!("run:x{number}")}))).unwrap();
    };
    for number in 1..=5 {
        allow(number);
        machine.judge(&[("a", "$ pytest"), ("b", "$ bin/test")]);
    }
    assert_eq!(history_rows(&machine), 4);
    allow(4);
    assert_eq!(machine.counts(), "0/0 1/2 0/0");
}

#[test]
fn the_history_drops_the_replaced_rows_of_a_session_that_keeps_growing() {
    let machine = TestMachine::new(use_bin_test());
    machine.judge(&[("gone", "$ pytest")]);
    for length in 1..=105 {
        machine.judge(&[("a", &vec!["$ bin/test"; length].join(" / "))]);
    }
    assert_eq!((history_rows(&machine), &*machine.counts()), (3, "0/0 1/2 0/0"));
}
