//! `note`, `group`, `judge` and `verdict`, on recordings of the real clients.

use std::fs;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Sandbox, source};

const WORDING: &str = "Run the tests with `bin/test`, not pytest.";
const EXAMPLE: &[&str] = &[
    "note",
    "--applied",
    "When running tests, do not call pytest directly",
    "--location",
    "AGENTS.md",
    "--text",
    WORDING,
    "--when",
    "run:bin/test",
    "--prevent",
    "run:pytest",
    "--consult",
    "run:bin/test",
];

fn recording(client: &str, name: &str) -> String {
    let extension = if client.starts_with("opencode") { "json" } else { "jsonl" };
    source(&format!("tests/recordings/{client}/{name}.{extension}")).display().to_string()
}

/// Records the example rule with a date before the recordings, and returns its id.
fn apply_example(app: &Sandbox) -> String {
    app.json(&[EXAMPLE, &["--at", "2026-01-01"]].concat())["obs_id"].as_str().unwrap().to_owned()
}

fn last_row(app: &Sandbox) -> Value {
    serde_json::from_str(app.read(".lisa/FINDINGS.jsonl").lines().last().unwrap()).unwrap()
}

#[test]
fn the_named_recordings_of_every_client_get_their_verdicts() {
    let app = Sandbox::new();
    apply_example(&app);
    for client in ["claude-code", "codex", "copilot", "opencode", "opencode2"] {
        for (name, verdict, loaded, consulted) in [
            ("effective", "effective", "yes", "yes"),
            ("recurring", "recurring", "yes", "yes"),
            ("not-loaded", "recurring", "no", "yes"),
            ("not-encountered", "not-encountered", "yes", "no"),
        ] {
            // OpenCode's exports do not record instructions.
            let loaded = if client.starts_with("opencode") { "unknown" } else { loaded };
            let judged = app.json(&["judge", &recording(client, name)]);
            let found = ["verdict", "loaded", "consulted", "baseline"].map(|key| &judged["judgments"][0][key]);
            assert_eq!(
                json!([found, judged["problems"]]),
                json!([[verdict, loaded, consulted, false], []]),
                "{client} {name}"
            );
        }
    }
}

#[test]
fn a_transcript_that_cannot_be_read_costs_only_itself() {
    let app = Sandbox::new();
    apply_example(&app);
    app.write("notes.jsonl", "{\"hello\":1}\n");
    let whole = fs::read_to_string(recording("claude-code", "effective")).unwrap();
    app.write("torn.jsonl", whole + "{\"type\":\"assistant\",\"message\":{\"con");

    let ran = app.run(&["judge", "--json", "notes.jsonl", "torn.jsonl", &recording("codex", "recurring")]);
    let judged = ran.json();
    let values = |list: &str, key: &str| {
        judged[list].as_array().unwrap().iter().map(|item| item[key].clone()).collect::<Vec<_>>()
    };
    assert_eq!((ran.code, values("problems", "file")), (1, vec![json!("notes.jsonl"), json!("torn.jsonl")]));
    let verdicts = values("judgments", "verdict");
    assert!(verdicts.len() == 2 && verdicts.contains(&json!("unknown")) && verdicts.contains(&json!("recurring")));
    assert_snapshot!(app.run(&["judge", "absent.jsonl"]), @"
    exit code 2
    --- stderr
    error: absent.jsonl: there is no such file
    hint: name a transcript or a folder of them, or nothing for this project's own
    ");
}

#[test]
fn a_damaged_database_or_unreadable_changes_are_failures() {
    let app = Sandbox::new();
    apply_example(&app);
    app.write("opencode.db", "SQLite format 3\0garbage");
    for command in ["judge", "report", "retro"] {
        app.run(&[command, "opencode.db"]).fails(1, &["opencode.db"]);
    }
    fs::remove_file(app.path(".lisa/FINDINGS.jsonl")).unwrap();
    fs::create_dir(app.path(".lisa/FINDINGS.jsonl")).unwrap();
    assert_snapshot!(app.run(&["judge"]), @"
    exit code 1
    --- stdout
    No transcript of this project was found. Name some with `takeback judge TRANSCRIPT...`.
    --- stderr
    warning: [TMP]/app/.lisa/FINDINGS.jsonl: cannot read the file: it is not a plain file
    ");
}

#[test]
fn a_second_run_agrees_and_sees_what_was_appended() {
    let app = Sandbox::new();
    apply_example(&app);
    let whole = fs::read_to_string(recording("claude-code", "recurring")).unwrap();
    app.write(
        "live.jsonl",
        whole.split_inclusive('\n').take_while(|line| !line.contains("tool_use")).collect::<String>(),
    );
    let first = app.json(&["judge", "live.jsonl"]);
    assert_eq!(first["judgments"][0]["verdict"], "not-encountered");
    assert_eq!(app.json(&["judge", "live.jsonl"]), first);

    app.write("live.jsonl", whole);
    assert_eq!(app.json(&["judge", "live.jsonl"])["judgments"][0]["verdict"], "recurring");
}

#[test]
fn a_dry_run_backtests_and_writes_nothing() {
    let app = Sandbox::new();
    let folder = source("tests/recordings/claude-code");
    let extra = ["--waste", "run:tox", "--dry-run", "--transcript", folder.to_str().unwrap()];
    assert_snapshot!(app.run(&[EXAMPLE, &extra].concat()), @r#"
    exit code 0
    --- stdout
    A dry run: nothing was written.
      of 4 past sessions, 3 met the situation and 2 made the mistake
        [SOURCE]/tests/recordings/claude-code/not-loaded.jsonl:6
             1: Check that the tests pass.
             6: cd . && python -m pytest -q
    --- stderr
    warning: AGENTS.md: there is no such file
    hint: if the name is wrong, correct it with `takeback note --amend CHANGE --location FILE`
    warning: --waste "run:tox" has never matched in 4 sessions
    hint: if it should have, compare it with what `takeback events` shows
    "#);
    assert!(!app.path(".lisa").exists() && !app.path("~/.lisa").exists());
}

#[test]
fn a_change_without_patterns_is_judged_once_amended_and_until_ended() {
    let app = Sandbox::new();
    let transcript = recording("claude-code", "recurring");
    let noted = app.json(&["note", "--applied", "Use bin/test", "--at", "2026-01-01"]);
    let id = noted["obs_id"].as_str().unwrap();
    assert!(noted["problems"][0]["help"].as_str().unwrap().contains(id));
    assert_eq!(app.json(&["judge", &transcript])["judgments"][0]["verdict"], "unknown");

    let amended = app.json(&["note", "--amend", &id[..8], "--prevent", "run:pytest", "--transcript", &transcript]);
    assert_eq!((&amended["obs_id"], &amended["backtest"]["recurred"]), (&json!(id), &json!(1)));
    app.json(&["note", "--amend", id, "--ended"]);
    assert_eq!(app.json(&["judge", &transcript])["judgments"], json!([]));
}

#[test]
fn wording_and_date_come_from_the_line_or_the_commit() {
    let app = Sandbox::new();
    app.write("pkg/AGENTS.md", "# app\n");
    app.commit("Start");
    app.write("pkg/AGENTS.md", format!("# app\n{WORDING}\n"));
    app.write("bin/test", format!("#!/bin/sh\n# {}\n", "long ".repeat(40)));
    app.git(&["add", "-A"]);
    app.git(&["commit", "-qm", "Name bin/test", "--date", "2026-03-14T09:30:00Z"]);
    let commit = app.git(&["rev-parse", "HEAD"]);

    let package = app.at(app.path("pkg"));
    for (flag, value, location) in
        [("--location", "AGENTS.md:2", "pkg/AGENTS.md:2"), ("--source-id", &commit, "pkg/AGENTS.md")]
    {
        package.json(&["note", "--applied", "Use bin/test", flag, value]);
        let row = last_row(&app);
        assert_eq!([&row["text"], &row["at"], &row["location"]], [WORDING, "2026-03-14T09:30:00.000Z", location]);
    }
}

#[test]
fn notes_stay_on_the_machine_and_group_by_source() {
    let app = Sandbox::new();
    for source in ["#1", "#1", "#2"] {
        app.json(&["note", "pytest was not found", "--source-id", source]);
    }
    assert!(!app.path(".lisa").exists());
    apply_example(&app);
    let groups = app.worktree("feature").json(&["group", "--by", "kind"])["groups"].take();
    let counts: Vec<_> = groups.as_array().unwrap().iter().map(|group| json!([group["key"], group["count"]])).collect();
    assert_eq!(counts, [json!(["note", 2]), json!(["applied", 1])]);
}

#[test]
fn bad_notes_name_their_fault_and_write_nothing() {
    let app = Sandbox::new();
    app.write("AGENTS.md", "one line\n");
    let refusals = [
        &["note", "--applied", "x", "--prevent", "pytest"][..],
        &["note", "--applied", "x", "--location", "AGENTS.md:9"],
        &["note", "--applied", "x", "--at", "soon"],
        &["note", "x", "--prevent", "run:pytest"],
        &["note", "--amend", "f-00", "--ended"],
        &["note", " "],
    ]
    .map(|arguments| app.run(arguments).to_string());
    assert_snapshot!(refusals.join("\n"), @r#"
    exit code 2
    --- stderr
    error: "pytest" is not a pattern: it has no kind
    hint: start with run:, fail:, ok:, cmd:, read:, edit:, add:, new:, output:, say:, user:, tool: or skill:, as in `run:pytest`

    exit code 2
    --- stderr
    error: AGENTS.md:9: the file has no such line
    hint: name the line that was added, or give its wording with --text

    exit code 2
    --- stderr
    error: "soon" is not a time
    hint: write it as 2026-03-14 or 2026-03-14T09:30:00+01:00

    exit code 2
    --- stderr
    error: the following required arguments were not provided:
      <--applied|--amend <CHANGE>>

    Usage: takeback note --prevent <P> <--applied|--amend <CHANGE>> <SIGNAL>

    For more information, try '--help'.

    exit code 2
    --- stderr
    error: no applied change matches `f-00`
    hint: see the ids with `takeback group --by kind`

    exit code 2
    --- stderr
    error: the signal is empty
    hint: write out the signal, in quotes
    "#);
    assert!(!app.path(".lisa").exists() && !app.path("~/.lisa").exists());
}

#[test]
fn a_given_verdict_cites_lines_that_exist() {
    let app = Sandbox::new();
    let (id, transcript) = (apply_example(&app), recording("claude-code", "recurring"));
    let give = |verdict, line| {
        app.run(&["verdict", &id, verdict, "--transcript", &transcript, "--line", line, "--because", "asked for"])
    };
    assert_snapshot!(give("effective", "9999"), @"
    exit code 2
    --- stderr
    error: [SOURCE]/tests/recordings/claude-code/recurring.jsonl: there is no line 9999: the transcript has 10 lines
    hint: find the lines with `takeback events TRANSCRIPT`
    ");
    give("excused", "1").ok();

    let judged = app.json(&["judge", &transcript]);
    assert_eq!([&judged["judgments"][0]["verdict"], &judged["judgments"][0]["given"]], ["excused", "asked for"]);
}

#[test]
fn evidence_is_shown_as_typed_and_kept_so_that_it_leads_to_the_file() {
    let app = Sandbox::new();
    let change = apply_example(&app);
    let file = app.write("logs/one.jsonl", fs::read(recording("codex", "recurring")).unwrap());
    let give = ["verdict", &change, "recurring", "--transcript", "logs/one.jsonl", "--line", "1", "--because", "so"];
    for command in [&["judge", "logs/one.jsonl"][..], &give] {
        assert_eq!(app.json(command)["judgments"][0]["evidence"][0]["file"], "logs/one.jsonl");
        let kept = app.json(&["report"])["changes"][0]["evidence"][0]["file"].take();
        assert_eq!(kept, json!(file.canonicalize().unwrap()));
    }
}
