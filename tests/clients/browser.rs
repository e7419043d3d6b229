//! The report's page, laid out by a real Chromium.

use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};

use crate::support::history::{self, MARKUP};
use crate::support::{Ran, Sandbox};

/// Shows the report in a frame, and writes down what became of it.
const PROBE: &str = r#"<!doctype html><pre></pre><iframe src="report.html" width="WIDTH" height="900"></iframe><script>
onload = () => {
  const page = frames[0].document;
  const section = [...page.querySelectorAll("section")].find((section) => section.textContent.includes("pytest"));
  const all = (selector) => [...section.querySelectorAll(selector)];
  const middle = (element) => element.getBoundingClientRect().left + element.getBoundingClientRect().width / 2;
  const along = (mark) => {
    const plot = mark.parentNode;
    return Math.round((100 * (middle(mark) - plot.getScreenCTM().e)) / plot.clientWidth);
  };
  const applied = middle(all(".applied")[0]);
  const sides = (lane) => [true, false].map((early) => all(lane + " circle").filter((mark) => middle(mark) < applied === early).length);
  document.querySelector("pre").textContent = JSON.stringify({
    title: page.title,
    foreign: page.querySelectorAll("script, img, link, iframe").length,
    styled: frames[0].getComputedStyle(all("figure")[0]).display === "grid",
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    ranking: [...page.querySelectorAll("nav tbody tr")].map((row) => [
      row.querySelector(".standing").innerText,
      page.querySelector(row.querySelector("a").hash + " h2").innerText,
    ]),
    rates: all(".rate circle").map(along),
    recurring: sides(".recurring"),
    effective: sides(".effective"),
    evidence: all("samp").at(-1).innerText,
  }).replaceAll(/[<>&]/g, (sign) => "\\u00" + sign.charCodeAt(0).toString(16));
};
</script>"#;

fn probe(app: &Sandbox, width: u32) -> Value {
    let page = app.write("probe.html", PROBE.replace("WIDTH", &width.to_string()));
    let mut chromium = app.command(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--allow-file-access-from-files"]);
    // Chromium refuses to start as root with its sandbox.
    chromium.args((page.metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", app.beside("chromium").display()));
    let dom = Ran::of(chromium.arg("--dump-dom").arg(format!("file://{}", page.display())), "").ok();
    let found = dom.split_once("<pre>").unwrap().1.split_once("</pre>").unwrap().0;
    serde_json::from_str(found).unwrap()
}

#[test]
#[ignore = "needs Chromium on PATH, or named by CHROMIUM"]
fn the_page_plots_the_counts_and_keeps_transcript_text_as_text() {
    let app = history::month();
    app.run(&["report", "--html", "report.html"]).ok();
    for width in [1100, 360] {
        let mut found = probe(&app, width);
        assert!(found["evidence"].take().as_str().unwrap().contains(MARKUP));
        let expected = json!({
            "title": "app: rules", "foreign": 0, "styled": true, "overflows": false,
            "ranking": [
                ["sometimes broken", "1. When running tests, do not call pytest directly"],
                ["not encountered", "2. Never force a push"],
            ],
            "rates": [90, 8, 100], "recurring": [9, 2], "effective": [1, 11], "evidence": null,
        });
        assert_eq!(found, expected, "at {width} pixels");
    }
}
