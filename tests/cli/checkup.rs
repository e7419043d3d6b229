//! `checkup`, on a project with real history and sessions.

use insta::assert_snapshot;

use crate::support::Sandbox;
use crate::support::session::call;

fn commit_on(app: &Sandbox, day: &str, message: &str) {
    let date = format!("{day}T08:00:00Z");
    app.shell(&format!("git add -A && GIT_COMMITTER_DATE={date} git commit -qm '{message}' --date {date}"), "").ok();
}

/// A project with one fault of each kind, and a second stale reference.
fn ailing_project() -> Sandbox {
    let app = Sandbox::new();
    let kept = "- Never run `git stash`.\n- Handlers live in `src/old/`.\n- Run `make lint-all` to check <b>everything</b>.\n\
        - The cache survives a deploy.\n";
    let moved = "- Releases must be tagged by the bot.\n";
    app.write("CLAUDE.md", format!("{kept}{moved}"));
    app.write("src/old/a.go", "");
    app.write("Makefile", "lint:\n\ttrue\nlint-all:\n\ttrue\n");
    commit_on(&app, "2026-02-01", "Start");
    app.write("CLAUDE.md", kept);
    app.write("docs/releases.md", moved);
    app.write("Makefile", "lint:\n\ttrue\n");
    app.git(&["rm", "-qr", "src/old"]);
    commit_on(&app, "2026-02-02", "Tidy up");
    app.withdraw("The cache survives a deploy");

    let lost = || call("ls src/old", 2, "ls: cannot access 'src/old': No such file or directory");
    let missing = || call("pytest a.py", 127, "bash: pytest: command not found");
    for day in 1..=2 {
        app.session(day, kept, &[call("git stash", 0, ""), missing(), call("bin/test a.py", 0, "")]);
    }
    app.session(3, kept, &[call("git stash", 0, ""), lost()]);
    app.session(4, kept, &[]);
    app
}

#[test]
fn a_screenful_of_findings_is_ranked_by_sessions() {
    assert_snapshot!(ailing_project().run(&["checkup"]), @"");
}

#[test]
fn every_other_form_has_every_finding_and_nothing_is_written() {
    let app = ailing_project();
    let listing = || app.shell("find . \"$HOME\" -type f -exec cksum {} + | sort", "").ok();
    let before = listing();
    let findings = app.json(&["checkup"])["findings"].take();
    assert_snapshot!(crate::support::snapshot::filtered(&format!("{:#}", findings[3])), @"");

    let all = app.run(&["checkup", "--all"]).ok();
    let page = app.run(&["checkup", "--html", "-"]).ok();
    let counts = [findings.as_array().unwrap().len(), all.matches("Next: ").count(), page.matches("Next: ").count()];
    assert_eq!(counts, [6; 3]);
    assert_eq!([page.matches("<b>everything").count(), page.matches("&lt;b&gt;everything").count()], [0, 1]);
    assert_eq!(listing(), before);
}

#[test]
fn only_a_client_in_use_cuts_a_file_off() {
    let app = Sandbox::new();
    app.write("AGENTS.md", "The module is small.\n\n".repeat(1500) + "- Never push to `main`.\n");
    let codex = app.write("~/.codex/config.toml", "");
    assert_snapshot!(app.run(&["checkup"]), @"");
    std::fs::write(codex, "project_doc_max_bytes = 65536\n").unwrap();
    assert_eq!(app.json(&["checkup"])["findings"], serde_json::json!([]));
}

#[test]
fn what_cannot_be_checked_is_named() {
    let app = Sandbox::new();
    app.write("CLAUDE.md", "See `docs/a.md`.\n");
    std::fs::remove_dir_all(app.path(".git")).unwrap();
    assert_snapshot!(app.run(&["checkup"]), @"");
}
