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
    assert!(Sandbox::new().run(&["report"]).ok().contains("takeback note --applied"));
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
fn the_page_never_replaces_a_transcript() {
    let app = Sandbox::new();
    app.write("a.jsonl", "{}");
    app.run(&["report", "--html", "a.jsonl"]).fails(2, &["would overwrite"]);
    assert_eq!(app.read("a.jsonl"), "{}");
    app.run(&["report", "--html", "missing/report.html"]).fails(1, &["missing/report.html: cannot write"]);
}
