//! `takeback demo`.

use std::fs;

use crate::support::{Ran, Sandbox, TAKEBACK};

#[test]
fn it_shows_both_halves_and_leaves_nothing_behind() {
    let app = Sandbox::new();
    let temporary = app.at(app.beside("tmp")).folder;
    let mut demo = app.command(TAKEBACK);
    demo.arg("demo").env("TMPDIR", &temporary).env("LISA_STATE_HOME", app.path("~/state"));
    let shown = Ran::of(demo.env("GIT_DIR", app.path(".git")), "").ok();

    assert_eq!(shown.matches("- Withdrawn: \"The payment tests are flaky").count(), 1, "{shown}");
    let verdicts: String = shown.split_once("takeback judge").unwrap().1.lines().skip(1).collect();
    assert!(["effective", "recurring", "not-encountered"].iter().all(|verdict| verdicts.contains(verdict)), "{shown}");

    assert_eq!([&app.home, &temporary].map(|folder| fs::read_dir(folder).unwrap().count()), [0, 0]);
    assert_eq!(
        (app.git(&["status", "--porcelain"]), app.git(&["rev-list", "--all", "--count"])),
        ("".into(), "1".into())
    );
}
