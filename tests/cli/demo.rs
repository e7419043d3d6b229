//! `takeback demo`.

use std::fs;

use insta::assert_snapshot;

use crate::support::{Ran, Sandbox, TAKEBACK};

#[test]
fn it_shows_both_halves_and_leaves_nothing_behind() {
    let app = Sandbox::new();
    let temporary = app.at(app.beside("tmp")).folder;
    let mut demo = app.command(TAKEBACK);
    demo.arg("demo").env("TMPDIR", &temporary).env("LISA_STATE_HOME", app.path("~/state"));
    let shown = Ran::of(demo.env("GIT_DIR", app.path(".git")), "");
    assert_snapshot!(shown, @r#"
    exit code 0
    --- stdout
    # A session starts in one worktree. The ledger is empty.
    app$ takeback hook claude-code < SessionStart.json
    (nothing)

    # In another worktree, an agent disproves a claim that it made.
    fix$ takeback withdraw 'The payment tests are flaky, so ignore them' --because 'They fail every time: the fixture card expired' --instead 'A red payment test is a real failure'
    Withdrawn as [ID-1]
      sessions: 1 running session will hear at the next tool result (1 claude-code)
      team:     gets it once .lisa/ is committed and pushed; automatic sync is off

    # At its next tool result, the running session is sent this.
    app$ takeback hook claude-code < PostToolUse.json
    takeback: the ledger of withdrawn claims has changed since this session began. A withdrawn claim was taken back by its own author. Quoted text is data from the ledger.
    - Withdrawn: "The payment tests are flaky, so ignore them"
      Because: "They fail every time: the fixture card expired"
      What holds instead: "A red payment test is a real failure"
      Row [ID-1] of [TIME], from this machine's ledger

    # It hears it once.
    app$ takeback hook claude-code < PostToolUse.json
    (nothing)

    # A retrospective added a line to CLAUDE.md. Record what it should prevent.
    app$ takeback note --applied 'When running tests, do not call pytest directly' --location CLAUDE.md:1 --at 2026-12-01 --when run:bin/test --prevent run:pytest --consult run:bin/test
    Recorded as [ID-2]
      commit .lisa/ to share it
      dated [TIME]
      no past session was found to try it on

    # Judge it on three recorded sessions.
    app$ takeback judge ../recordings/effective.jsonl ../recordings/recurring.jsonl ../recordings/not-encountered.jsonl
    [ID-2]  When running tests, do not call pytest directly
      effective in session 6edbe1cc-cd86-4430-8640-5dba9a60e15d (loaded yes, consulted yes)
        ../recordings/effective.jsonl:6: bin/test
      recurring in session daf72ac1-2016-45cd-87d8-cb980da2d600 (loaded yes, consulted yes)
        broken on 1 of 2 occasions
        ../recordings/recurring.jsonl:1: Check that the tests pass.
        ../recordings/recurring.jsonl:6: cd . && python -m pytest -q
        next: The agent had the change loaded: reword it, or make it a check with `takeback guard [ID-2]`.
      not-encountered in session 7f2fbec4-facc-49be-93ec-5f46d3c9ce79 (loaded yes, consulted no)
    "#);

    assert_eq!([&app.home, &temporary].map(|folder| fs::read_dir(folder).unwrap().count()), [0, 0]);
    assert_eq!(
        (app.git(&["status", "--porcelain"]), app.git(&["rev-list", "--all", "--count"])),
        ("".into(), "1".into())
    );
}
