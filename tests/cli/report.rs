//! `takeback report`.

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::history::{self, MARKUP, TOKEN};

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
fn the_text_gives_intervals_and_says_what_it_cannot_tell() {
    let text = history::month().run(&["report"]).ok();
    for phrase in
        ["9 of 10     90% (60–98%)", "in 12 of 13 sessions", "not enough data", "not an experiment", "day-17.jsonl:3"]
    {
        assert!(text.contains(phrase), "{phrase}: {text}");
    }
    assert!(text.contains("Loaded      situation not seen since the change"), "{text}");
    let empty = Sandbox::new().run(&["report"]).ok();
    assert!(empty.contains("takeback note --applied") && empty.contains("takeback adopt --accept"));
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
    app.run(&["report", "--html", "missing/report.html"]).fails(1, &["missing/report.html: cannot write"]);
}

#[test]
fn a_dash_prints_the_page() {
    let app = Sandbox::new();
    assert!(app.run(&["report", "--html", "-"]).ok().trim_end().ends_with("</html>"));
    app.run(&["report", "--html", "-", "--json"]).fails(2, &["standard output"]);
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
    give("day-99", "ID excused").fails(2, &["day-99", "the whole id of a session"]);
}
