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
    // Snapshots hide hashes of this length.
    app.git(&["config", "core.abbrev", "10"]);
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
    assert_snapshot!(ailing_project().run(&["checkup"]), @r#"
    exit code 0
    --- stdout
    6 findings in 1 instruction file and 4 sessions, with 1 rule judged.

    1. cut-off, 4 sessions: On 2026-02-02, 1 rule moved from CLAUDE.md to docs/releases.md, which its clients do not load; 0 of 4 later sessions opened it
       docs/releases.md:1: - Releases must be tagged by the bot.
       Next: Move what must always hold back to CLAUDE.md, or say there when to read docs/releases.md.

    2. broken-rule, 3 sessions: "Never run `git stash`." was broken in 3 sessions
       CLAUDE.md:1: - Never run `git stash`.
       ~/.claude/projects/[TMP]-app/day-3.jsonl:3: git stash
       Next: Record it with `takeback adopt`, so that a guard can enforce it.

    3. repeated-mistake, 2 sessions: `pytest` is not available here, and `bin/test` ran in its place
       ~/.claude/projects/[TMP]-app/day-1.jsonl:5: pytest a.py
       Next: Add to CLAUDE.md: Run the tests with `bin/test`, not `pytest`, which is not available here.

    4. stale-reference, 1 session: `src/old` was removed on 2026-02-02, and the instructions still name it
       CLAUDE.md:2: - Handlers live in `src/old/`.
       ~/.claude/projects/[TMP]-app/day-3.jsonl:6: ls: cannot access 'src/old': No such file or directory
       Next: Name what replaced it, or drop it. See commit [COMMIT], "Tidy up".

    5. stale-reference: `make lint-all` was removed on 2026-02-02, and the instructions still name it
       CLAUDE.md:3: - Run `make lint-all` to check <b>everything</b>.
       Next: Name what replaced it, or drop it. See commit [COMMIT], "Tidy up".

    1 more (1 stale-copy): see `takeback checkup --all`.
    "#);
}

#[test]
fn every_other_form_has_every_finding_and_nothing_is_written() {
    let app = ailing_project();
    let listing = || app.shell("find . \"$HOME\" -type f -exec cksum {} + | sort", "").ok();
    let before = listing();
    let findings = app.json(&["checkup"])["findings"].take();
    assert_snapshot!(crate::support::snapshot::filtered(&format!("{:#}", findings[3])), @r#"
    {
      "kind": "stale-reference",
      "summary": "`src/old` was removed on 2026-02-02, and the instructions still name it",
      "sessions": 1,
      "evidence": [
        {
          "file": "CLAUDE.md",
          "line": 2,
          "text": "- Handlers live in `src/old/`."
        },
        {
          "file": "[TMP]/home/.claude/projects/[TMP]-app/day-3.jsonl",
          "line": 6,
          "text": "ls: cannot access 'src/old': No such file or directory"
        }
      ],
      "next": "Name what replaced it, or drop it. See commit [COMMIT], \"Tidy up\"."
    }
    "#);

    let all = app.run(&["checkup", "--all"]).ok();
    let page = app.run(&["checkup", "--html", "-"]).ok();
    let counts = [findings.as_array().unwrap().len(), all.matches("Next: ").count(), page.matches("Next: ").count()];
    assert_eq!(counts, [6; 3]);
    assert_eq!([page.matches("<b>everything").count(), page.matches("&lt;b&gt;everything").count()], [0, 1]);
    assert_eq!(listing(), before);
}

#[test]
fn a_mistake_of_two_sessions_among_many_gives_way_to_other_findings() {
    let app = Sandbox::new();
    let mistake = || [call("pytest a.py", 127, "bash: pytest: command not found"), call("bin/test a.py", 0, "")];
    for day in 1..=19 {
        app.session(day, "", &[]);
    }
    for day in 20..=21 {
        app.session(day, "", &mistake());
    }
    let is_shown = || app.run(&["checkup"]).ok().contains("`pytest` is not available here");
    assert!(is_shown());
    app.write("CLAUDE.md", "See `.lint.yml`.\n");
    app.write(".lint.yaml", "");
    assert!(!is_shown());
    app.session(22, "", &mistake());
    assert!(is_shown());
}

#[test]
fn only_a_client_in_use_cuts_a_file_off() {
    let app = Sandbox::new();
    app.write("AGENTS.md", "The module is small.\n\n".repeat(1500) + "- Never push to `main`.\n");
    let codex = app.write("~/.codex/config.toml", "");
    assert_snapshot!(app.run(&["checkup"]), @"
    exit code 0
    --- stdout
    1 finding in 1 instruction file and 0 sessions, with 1 rule judged.

    1. cut-off: codex stops reading AGENTS.md at line 2979, and misses 23 lines with 1 rule
       AGENTS.md:3001: - Never push to `main`. (also AGENTS.md:2979)
       Next: Move 256 bytes of reference text to files that agents are told to read, or raise `project_doc_max_bytes`.

    No client has a session of this project on this machine, so only the files were checked.
    ");
    std::fs::write(codex, "project_doc_max_bytes = 65536\n").unwrap();
    assert_eq!(app.json(&["checkup"])["findings"], serde_json::json!([]));
}

#[test]
fn what_cannot_be_checked_is_named() {
    let app = Sandbox::new();
    app.write("CLAUDE.md", "See `docs/a.md`.\n");
    std::fs::remove_dir_all(app.path(".git")).unwrap();
    assert_snapshot!(app.run(&["checkup"]), @"
    exit code 0
    --- stdout
    No finding in 1 instruction file and 0 sessions, with 0 rules judged.

    No client has a session of this project on this machine, so only the files were checked.
    --- stderr
    warning: git cannot list this folder, so references were not checked
    hint: run the checkup in a git repository
    ");
}
