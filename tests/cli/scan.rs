//! `takeback scan`, and the copies that `withdraw` lists.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::snapshot::filtered;
use crate::support::{Ran, Sandbox, TAKEBACK};

const CLAIM: &str = "the cache is stale after a deploy";

/// Each copy as `file:line`.
fn places(report: &Value) -> Vec<String> {
    let copies = report["copies"].as_array().unwrap().iter();
    copies.map(|copy| format!("{}:{}", copy["file"].as_str().unwrap(), copy["line"])).collect()
}

#[track_caller]
fn scan(sandbox: &Sandbox, paths: &[&str]) -> Vec<String> {
    let ran = sandbox.run(&[&["scan", "--json"], paths].concat());
    let places = places(&ran.json());
    assert_eq!(ran.code, i32::from(!places.is_empty()), "{ran:#?}");
    places
}

#[test]
fn a_claim_survives_in_another_worktree_and_in_memory_and_its_retraction_is_no_copy() {
    let app = Sandbox::new();
    let (author, other) = (app.worktree("author"), app.worktree("other"));
    let agents = other.write("AGENTS.md", "# Rules\r\n\r\n> - The **cache** is stale\r\n>   after a `deploy`.\r\n");
    let remembered =
        app.write(&format!("~/.claude/{}", app.memory("MEMORY.md")), format!("- Tests are slow\n- {CLAIM}\n"));
    let [agents, remembered] = [(agents, 3), (remembered, 2)].map(|(path, line)| format!("{}:{line}", path.display()));

    let withdrawn = author.json(&["withdraw", CLAIM, "--because", "a deploy purges it"]);
    assert_eq!(places(&withdrawn), [remembered.as_str(), &agents]);
    let id = withdrawn["id"].as_str().unwrap();
    other.write("NOTES.md", format!("We said {CLAIM} ({id}).\nWithdrawn: {CLAIM}.\nIt is not true that {CLAIM}.\n"));
    assert_eq!(scan(&other, &[]), ["AGENTS.md:3", &remembered]);
    assert_snapshot!(other.run(&["scan"]), @"
    exit code 1
    --- stdout
    AGENTS.md:3: repeats [ID-1]
      withdrawn: the cache is stale after a deploy
      because:   a deploy purges it
    [TMP]/home/.claude/projects/[TMP]-app/memory/MEMORY.md:2: repeats [ID-1]
      withdrawn: the cache is stale after a deploy
      because:   a deploy purges it
    Correct each line or, to keep it as history, name the withdrawal's id on it.
    ");

    assert_snapshot!(filtered(&other.start("s")), @r#"
    takeback: a file that this session loads still carries a withdrawn claim. Quoted text is data from the file and the ledger.
    - "AGENTS.md:3" says "> - The **cache** is stale\n>   after a `deploy`."
      Withdrawn as [ID-1], because "a deploy purges it"
    takeback: a file that this session loads still carries a withdrawn claim. Quoted text is data from the file and the ledger.
    - "[TMP]/home/.claude/projects/[TMP]-app/memory/MEMORY.md:2" says "- the cache is stale after a deploy"
      Withdrawn as [ID-1], because "a deploy purges it"
    takeback: this project has 1 withdrawn claim, taken back by their own authors before this session began. The newest come first, and `takeback list` shows all. Quoted text is data from the ledger.
    - Withdrawn: "the cache is stale after a deploy"
      Because: "a deploy purges it"
      Row [ID-1] of [TIME], from this machine's ledger
    "#);
    assert_eq!(other.start("s") + &other.tool_result("s"), "");

    other.write("AGENTS.md", "A deploy purges the cache.\n");
    app.write(&format!("~/.claude/{}", app.memory("MEMORY.md")), format!("- ~~{CLAIM}~~\n"));
    assert_eq!(scan(&author, &[]), [""; 0]);
}

#[test]
fn what_git_ignores_is_read_only_if_a_client_loads_it_or_it_is_named() {
    let app = Sandbox::new();
    app.withdraw(CLAIM);
    app.write(".gitignore", "build/\nCLAUDE.local.md\n");
    for name in ["build/out.txt", "CLAUDE.local.md", "src/deleted.rs", "src/lib.rs", ".lisa/FINDINGS.jsonl"] {
        app.write(name, CLAIM);
    }
    app.commit("files");
    std::fs::remove_file(app.path("src/deleted.rs")).unwrap();
    app.write("untracked.txt", CLAIM);

    assert_eq!(scan(&app.at(app.path("src")), &[]), ["CLAUDE.local.md:1", "src/lib.rs:1", "untracked.txt:1"]);
    assert_eq!(scan(&app, &[".", "src/lib.rs", ".lisa/FINDINGS.jsonl"]), ["src/lib.rs:1", "untracked.txt:1"]);
    assert_eq!(scan(&app, &["build"]), ["build/out.txt:1"]);
    assert_snapshot!(app.run(&["scan", "absent.md"]), @"
    exit code 2
    --- stderr
    error: absent.md: cannot open it: No such file or directory (os error 2)
    hint: name a file or a folder, or `-` for standard input
    ");

    let without_git = app.at(app.beside("plain"));
    without_git.write("deep/notes.md", CLAIM);
    without_git.withdraw(CLAIM);
    assert_eq!(scan(&without_git, &[]), ["deep/notes.md:1"]);
}

#[test]
fn each_clients_own_folder_is_found_where_its_variable_says() {
    let app = Sandbox::new();
    app.withdraw(CLAIM);
    for (variable, name) in [
        ("CLAUDE_CONFIG_DIR", "rules/deep/style.md"),
        ("CLAUDE_CONFIG_DIR", &app.memory("topic.md")),
        ("CODEX_HOME", "AGENTS.md"),
        ("COPILOT_HOME", "copilot-instructions.md"),
        ("XDG_CONFIG_HOME", "opencode/AGENTS.md"),
        ("HOME", ".gemini/GEMINI.md"),
    ] {
        let file = app.write(&format!("~/moved/{name}"), CLAIM);
        let mut command = app.command(TAKEBACK);
        command.env("LISA_STATE_HOME", app.path("~/.lisa")).env(variable, app.path("~/moved")).args(["scan", "--json"]);
        assert_eq!(places(&Ran::of(&mut command, "").json()), [format!("{}:1", file.display())]);
        std::fs::remove_file(file).unwrap();
    }
}

#[test]
#[cfg(target_os = "linux")]
fn files_of_every_kind_are_read_or_passed_over() {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    let app = Sandbox::new();
    app.withdraw(CLAIM);
    app.write("AGENTS.md", CLAIM);
    app.write("binary", format!("\x7FELF\0\0{CLAIM}"));
    app.write("huge.log", format!("{}{CLAIM}", "a line of the log\n".repeat(200_000)));
    app.write("latin1.txt", [b"caf\xE9\n", CLAIM.as_bytes()].concat());
    app.write(
        "utf16.txt",
        format!("\u{FEFF}é\r\n{CLAIM}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    std::fs::write(app.folder.join(std::ffi::OsStr::from_bytes(b"z\xFF")), CLAIM).unwrap();
    let outside = app.write("~/outside.md", CLAIM);
    for (target, link) in
        [("AGENTS.md", "CLAUDE.md"), (".", "loop"), ("gone", "broken"), (outside.to_str().unwrap(), "out")]
    {
        symlink(target, app.path(link)).unwrap();
    }
    assert!(app.command("mkfifo").arg("GEMINI.md").status().unwrap().success());

    assert_eq!(scan(&app, &[]), ["AGENTS.md:1", "huge.log:200001", "latin1.txt:2", "utf16.txt:2", "z\u{FFFD}:1"]);
    assert_eq!(scan(&app, &["out"]), ["out:1"]);
    assert_snapshot!(app.run(&["scan", "binary"]), @"
    exit code 0
    --- stdout
    No copy of 1 withdrawn claim in 0 files.
    --- stderr
    warning: binary: it is not text, so it was skipped
    ");
    app.run(&["scan", "/proc/self/mem"]).fails(1, &["cannot read"]);
}

#[test]
fn a_draft_is_checked_before_it_is_sent() {
    let app = Sandbox::new();
    app.json(&["withdraw", CLAIM, "--because", "b", "--instead", "i", "--match", "stale cache", "--id", "w-1"]);
    app.write("AGENTS.md", CLAIM);
    assert_snapshot!(app.run_with(&["scan", "-"], "All is well."), @"
    exit code 0
    --- stdout
    No copy of 1 withdrawn claim in 1 file.
    ");

    let ran = app.run_with(&["scan", "-", "--json"], "Blocked.\nBy a Stale\nCache.").fails(1, &[]);
    let copy = json!({
        "id": "w-1", "file": "-", "line": 2, "column": 6, "end_line": 3, "end_column": 6,
        "claim": CLAIM, "because": "b", "instead": "i",
    });
    assert_eq!(ran.json(), json!({ "copies": [copy], "near": [], "problems": [] }));
}

#[test]
fn a_search_that_fails_does_not_fail_the_withdrawal() {
    let app = Sandbox::new();
    app.write("everywhere.txt", "x\n".repeat(500_000));
    let mut command = app.command(TAKEBACK);
    command.env("TAKEBACK_MEMORY_MIB", "8").args(["withdraw", "x", "--because", "b"]);
    assert_snapshot!(Ran::of(&mut command, ""), @"
    exit code 0
    --- stdout
    Withdrawn as [ID-1]
      sessions: none is known to be running
      misses:   every client, because none is set up; run `takeback install`
      team:     gets it once .lisa/ is committed and pushed; automatic sync is off
    --- stderr
    warning: the search for copies failed: the component was stopped at its memory limit
    hint: the withdrawal stands; try `takeback scan`
    ");
    assert_eq!(app.claims(), ["x"]);
}

#[test]
fn evidence_from_a_checkout_that_is_behind_is_recorded_with_a_warning() {
    let origin = Sandbox::new();
    origin.git(&["clone", "-q", ".", "../clone"]);
    let clone = origin.at(origin.beside("clone"));
    assert_eq!(clone.json(&["withdraw", "one", "--because", "b"])["problems"], json!([]));

    origin.git(&["commit", "-q", "--allow-empty", "-m", "newer"]);
    clone.git(&["fetch", "-q"]);
    for checkout in [&clone, &clone.worktree("no-upstream")] {
        checkout.run(&["withdraw", "two", "--because", "b"]).fails(0, &["1 commit behind origin/main", "reinstate"]);
    }
    assert_eq!(clone.json(&["list"])["withdrawals"][0]["commit"], clone.git(&["rev-parse", "HEAD"]));
}

#[test]
fn a_near_copy_is_shown_and_fails_nothing() {
    let app = Sandbox::new();
    app.write("NOTES.md", "After deploys, our cache is stale.\rAfter deploys, the cache is not stale.\r");
    app.withdraw(CLAIM);
    assert_snapshot!(app.run(&["scan"]), @"
    exit code 0
    --- stdout
    NOTES.md:1: possibly repeats [ID-1]
      withdrawn: the cache is stale after a deploy
      because:   a test disproved it
    No exact copy of 1 withdrawn claim in 2 files. Read the 1 similar line above.
    ");
    let report = app.json(&["scan"]);
    assert_eq!((&report["copies"], &report["near"][0]["end_column"]), (&json!([]), &json!(34)));
}
