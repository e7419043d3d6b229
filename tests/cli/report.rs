//! `takeback report`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::history::{self, MARKUP, TOKEN};
use crate::support::session::call;

fn change<'r>(report: &'r Value, signal: &str) -> &'r Value {
    report["changes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|change| change["signal"].as_str().unwrap().contains(signal))
        .unwrap()
}

#[test]
fn the_counts_outlive_their_transcripts() {
    let app = history::month();
    let report = app.json(&["report"]);
    let pytest = change(&report, "pytest");
    let tallies = ["before", "after", "apart"].map(|period| json!([pytest[period]["recurred"], pytest[period]["met"]]));
    assert_eq!((json!(tallies), &pytest["trend"]), (json!([[9, 10], [1, 12], [1, 1]]), &json!("fell")));
    assert_eq!(change(&report, "push")["after"], json!({"met": 0, "recurred": 0, "interval": null}));

    std::fs::remove_dir_all(app.path("~/.claude")).unwrap();
    assert_eq!(app.json(&["report"]), report);
}

#[test]
fn a_rule_with_conditions_is_recorded_judged_and_counted() {
    let app = Sandbox::new();
    let flags = "--at=2026-01-01 --if=run:build --when=run:ship --require=run:lint --unless=run:revert";
    app.json(
        &[
            vec!["note", "--applied", "Lint what you built", "--text", "Lint what you built"],
            flags.split(' ').collect(),
        ]
        .concat(),
    );
    let sessions = ["ship", "build ship revert", "build ship lint ship", "build lint ship"];
    for (day, commands) in (1..).zip(sessions) {
        let calls: Vec<_> = commands.split(' ').map(|command| call(command, 0, "")).collect();
        app.session(day, "Lint what you built", &calls);
    }
    let judgment = app.json(&["judge"])["judgments"][2].take();
    assert_eq!((&judgment["occasions"], &judgment["blocked"]), (&json!({"met": 2, "recurred": 1}), &json!(0)));

    let rule = app.json(&["report"])["changes"][0].take();
    let figures = ["rank", "standing", "occasions", "blocked", "unknown", "unknown_reasons"].map(|key| &rule[key]);
    let occasions = json!({"before": {"met": 0, "recurred": 0}, "after": {"met": 4, "recurred": 1}});
    assert_eq!(json!(figures), json!([1, "not-enough-data", occasions, 0, 0, []]));
}

#[test]
fn the_text_gives_intervals_and_says_what_it_cannot_tell() {
    assert_snapshot!(history::month().run(&["report"]), @r#"
    exit code 0
    --- stdout
    [ID-1]  When running tests, do not call pytest directly
      applied 2026-03-11 · AGENTS.md
      Recurred, of the sessions in which the situation arose
        Before      9 of 10     90% (60–98%)
        After       1 of 12     8% (1–35%)
        Not loaded  1 of 1      100% (21–100%)
        Trend       recurs less
        Loaded      in 12 of 13 sessions
        Consulted   in 0 of 13 sessions
        Evidence    [TMP]/home/.claude/projects/[TMP]-app/day-17.jsonl:1: Check that the tests pass.
                    [TMP]/home/.claude/projects/[TMP]-app/day-17.jsonl:3: TOKEN=[masked] pytest -k "</samp><script>document.title='run'</script><img src=x>"
        Next        The agent had the change loaded: reword it, or make it a check.

    [ID-2]  Never force a push
      applied 2026-03-11 · AGENTS.md
      Recurred, of the sessions in which the situation arose
        Before      0 of 0
        After       0 of 0
        Trend       not enough data
        Loaded      situation not seen since the change
        Consulted   situation not seen since the change
        Next        No later session has been seen to meet the situation. Keep the change, and look again later.

    This is observation, not an experiment: tasks, models and people changed too.
    Ranges are 95% Wilson intervals.
    Sessions that the transcripts cannot decide are in no count.
    "#);
    assert_snapshot!(Sandbox::new().run(&["report"]), @"
    exit code 0
    --- stdout
    No applied change is recorded. Record one with `takeback note --applied`, or take the rules that the project has with `takeback adopt` (`takeback adopt --accept all` without a terminal).
    ");
}

#[test]
fn no_form_of_the_report_holds_a_secret_and_the_page_holds_no_markup_from_a_transcript() {
    let app = history::month();
    let text = app.run(&["report", "--html", "report.html"]).ok();
    let page = app.read("report.html");
    assert!(text.contains(MARKUP) && page.contains("&lt;script&gt;") && !page.contains("<script"));
    assert!([text, page, app.json(&["report"]).to_string()].iter().all(|form| !form.contains(TOKEN)));
}

#[test]
fn the_page_replaces_only_a_page() {
    let app = Sandbox::new();
    for name in ["a.jsonl", "AGENTS.md", "Makefile"] {
        app.write(name, "mine");
        app.run(&["report", "--html", name]).fails(2, &["would overwrite"]);
        assert_eq!(app.read(name), "mine");
    }
    app.write("old.HTM", "mine");
    app.write("empty", "");
    for name in ["old.HTM", "empty", "page", "page"] {
        app.run(&["report", "--html", name]).ok();
    }
    assert_snapshot!(app.run(&["report", "--html", "missing/report.html"]), @"
    exit code 1
    --- stderr
    error: missing/report.html: cannot write it: No such file or directory (os error 2)
    ");
}

#[test]
fn a_dash_prints_the_page() {
    let app = Sandbox::new();
    assert!(app.run(&["report", "--html", "-"]).ok().trim_end().ends_with("</html>"));
    assert_snapshot!(app.run(&["report", "--html", "-", "--json"]), @r#"
    exit code 2
    --- stdout
    {"problems":[{"code":"usage","message":"`--html -` and --json cannot both have standard output","help":"name a file for the page, as in `--html report.html`"}]}
    --- stderr
    error: `--html -` and --json cannot both have standard output
    hint: name a file for the page, as in `--html report.html`
    "#);
    assert!(!app.path("-").exists());
}

#[test]
fn a_verdict_takes_its_session_by_id_and_its_lines_in_any_spelling() {
    let app = history::month();
    let id = change(&app.json(&["report"]), "pytest")["change"].as_str().unwrap().to_owned();
    let give = |session: &str, rest: &str| {
        app.shell(
            &format!("takeback verdict --json --because so --transcript {session} {}", rest.replace("ID", &id)),
            "",
        )
    };
    for rest in ["--line 1 --line 3 ID recurring", "--line 1,3 ID recurring", "ID recurring --line 1 3"] {
        let given = give("day-1", rest).fails(0, &[]).json()["judgments"][0].take();
        assert_eq!(json!([given["session"], given["evidence"][1]["line"]]), json!(["day-1", 3]));
    }
    assert_snapshot!(give("day-99", "ID excused"), @r#"
    exit code 2
    --- stdout
    {"problems":[{"code":"no-such-transcript","message":"there is no such file","file":"day-99","help":"give a transcript's path as `takeback events` shows it, or the whole id of a session of this project"}]}
    --- stderr
    error: day-99: there is no such file
    hint: give a transcript's path as `takeback events` shows it, or the whole id of a session of this project
    "#);
}
