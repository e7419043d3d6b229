//! The ledgers, registry, marks, verdicts and sync state that the first release wrote. `0.1.0/make` shows how.

use std::fs;

use serde_json::{Value, json};

use crate::release::{FIRST, project_with_remote};
use crate::support::Sandbox;
use crate::support::session::call;

const CACHE: &str = "The cache is safe to delete";
const LOCK: &str = "The lock is taken twice";
const QUEUE: &str = "The queue keeps its order";
const LOCAL: &str = "The staging key is unused";
const EVERYWHERE: &str = "The proxy is down";
const RULE: &str = "Run the tests with bin/test, not pytest.";

/// The answer of a command that must succeed and report no problem.
#[track_caller]
fn clean_answer(app: &Sandbox, arguments: &[&str]) -> Value {
    let answer = app.json(arguments);
    assert_eq!(answer["problems"], json!([]));
    answer
}

/// The values of `keys` in each object of a list.
fn columns(list: &Value, keys: &[&str]) -> Value {
    let pick = |item: &Value| keys.iter().map(|&key| item[key].clone()).collect::<Value>();
    list.as_array().unwrap().iter().map(pick).collect()
}

/// The claims of the `ledgers` stream that a notice quotes.
fn claims_in(notice: &str) -> Vec<&'static str> {
    [CACHE, LOCK, QUEUE, LOCAL, EVERYWHERE].into_iter().filter(|claim| notice.contains(claim)).collect()
}

fn pytest_rule(app: &Sandbox) -> Value {
    let rules = clean_answer(app, &["report"])["changes"].take();
    rules.as_array().unwrap().iter().find(|rule| rule["signal"] == "Do not call pytest").unwrap().clone()
}

#[test]
fn both_ledgers_keep_every_row_and_key() {
    let app = FIRST.unpack("ledgers");
    assert_eq!(app.claims(), [EVERYWHERE, LOCAL, QUEUE, CACHE]);
    assert_eq!(clean_answer(&app, &["check"])["rows"], 6);

    let all = clean_answer(&app, &["list", "--all"]);
    assert_eq!(all["reinstated"], json!(["lock"]));
    let rows = all["withdrawals"].as_array().unwrap();
    for line in app.read("~/.lisa/withdrawn-rulings.jsonl").lines() {
        let stored: Value = serde_json::from_str(line).unwrap();
        let listed = rows.iter().find(|row| row["id"] == stored["id"]).unwrap();
        for (key, value) in stored.as_object().unwrap() {
            let is_only_in_machine_copy = ["project", "origin", "checkout"].contains(&key.as_str());
            assert!(is_only_in_machine_copy || listed[key] == *value, "{key} of {listed}");
        }
    }
    let copies = app.run_with(&["scan", "-", "--json"], "We have a safe cache.").json()["copies"].take();
    assert_eq!(columns(&copies, &["id", "because", "instead"]), json!([["cache", "it lost the index", "Rebuild it"]]));
}

#[test]
fn each_row_reaches_only_those_that_it_was_for() {
    let app = FIRST.unpack("ledgers");
    assert_eq!(app.with_home("teammate").claims(), [EVERYWHERE, QUEUE, CACHE]);
    assert_eq!(app.worktree("without-a-ledger").claims(), [EVERYWHERE, LOCAL, QUEUE, CACHE]);
    assert_eq!(app.repository("unrelated").claims(), [EVERYWHERE]);

    clean_answer(&app, &["sync"]);
    let published = app.git(&["--git-dir=../app.git", "show", "refs/takeback/ledger:WITHDRAWN.jsonl"]);
    assert_eq!(claims_in(&published), [CACHE, LOCK, QUEUE, EVERYWHERE]);
}

#[test]
fn each_agent_is_sent_its_pending_rows_once() {
    let app = FIRST.unpack("ledgers");
    let agents = clean_answer(&app, &["status"])["sessions"].take();
    let expected = json!([["behind", null], ["behind", "helper"], ["current", null], ["compacted", null]]);
    assert_eq!(columns(&agents, &["session", "agent"]), expected);
    assert_eq!([0, 1, 2, 3].map(|agent| agents[agent]["pending"].as_array().unwrap().len()), [3, 4, 0, 4]);

    let subagent = || app.hook("behind", "PostToolUse", json!({ "agent_id": "helper" }));
    assert_eq!(claims_in(&app.tool_result("behind")), [LOCK, LOCAL, EVERYWHERE]);
    assert_eq!(claims_in(&subagent()), [LOCK, QUEUE, LOCAL, EVERYWHERE]);
    assert_eq!(claims_in(&app.tool_result("compacted")), [LOCK, QUEUE, LOCAL, EVERYWHERE]);
    assert_eq!(["behind", "current", "compacted"].map(|session| app.tool_result(session)), ["", "", ""]);
    assert_eq!(subagent(), "");
}

#[test]
fn a_launch_snapshot_still_tells_what_changed() {
    let app = FIRST.unpack("ledgers");
    // `current` has been told that `tox` became `pytest`, and `behind` has not.
    assert_eq!(app.hook("current", "UserPromptSubmit", json!({})), "");
    app.write("CLAUDE.md", "Run bin/test.\n");
    for (session, removed) in [("current", "Run pytest."), ("behind", "Run tox.")] {
        let notice = app.hook(session, "UserPromptSubmit", json!({}));
        assert!(notice.contains(removed) && notice.contains("Run bin/test."), "{notice}");
    }
}

#[test]
fn a_ledger_that_was_saved_as_utf_16_and_appended_to_keeps_every_row() {
    let app = FIRST.unpack("utf-16");
    let stored = fs::read(app.path(".lisa/WITHDRAWN.jsonl")).unwrap();
    assert!(stored.starts_with(b"\xFF\xFE{\0") && stored.ends_with(b"}\n"), "the file has lost its two encodings");
    let rows = clean_answer(&app, &["list"])["withdrawals"].take();
    let expected = json!([["Die Tür ist zu", "sie ist offen"], ["Le café est fermé", "il est ouvert 😀"]]);
    assert_eq!(columns(&rows, &["claim", "because"]), expected);

    app.withdraw("news");
    let teammate = app.with_home("teammate");
    let mut claims = teammate.claims();
    claims.sort();
    assert_eq!(claims, ["Die Tür ist zu", "Le café est fermé", "news"]);
    assert_eq!(clean_answer(&teammate, &["check"])["rows"], 3);
}

#[test]
fn the_registry_keeps_its_notes_rules_and_amendments() {
    let app = FIRST.unpack("rules");
    let groups = clean_answer(&app, &["group", "--by", "signal"])["groups"].take();
    let mut signals: Vec<_> = groups.as_array().unwrap().iter().map(|group| group["key"].as_str().unwrap()).collect();
    signals.sort_unstable();
    assert_eq!(signals, ["Do not call pytest", "Never force a push", "pytest was not found"]);

    // A teammate has only the repository's copy, and a worktree without `.lisa` only the machine's.
    for reader in [app.with_home("teammate"), app.worktree("without-a-registry")] {
        let rule = json!([pytest_rule(&reader)]);
        let expected = json!([[RULE, "AGENTS.md:1", "#4", "2020-03-12T00:00:00.000Z"]]);
        assert_eq!(columns(&rule, &["text", "location", "source_id", "at"]), expected);

        // The amendment replaced `tox` with `pytest` and allowed `--version`. The rule on pushing has ended.
        reader.session(1, RULE, &["tox", "pytest --version", "bin/test", "git push --force"].map(|it| call(it, 0, "")));
        reader.session(2, RULE, &[call("pytest", 0, "")]);
        let judgments = clean_answer(&reader, &["judge"])["judgments"].take();
        assert_eq!(
            columns(&judgments, &["session", "verdict"]),
            json!([["day-1", "effective"], ["day-2", "recurring"]])
        );
    }
}

#[test]
fn verdicts_outlive_their_transcripts() {
    let app = FIRST.unpack("rules");
    let rule = pytest_rule(&app);
    let expected = json!([
        ["day-10", "recurring", "before", "no", null],
        ["day-13", "effective", "after", "yes", null],
        ["day-14", "recurring", "after", "yes", null],
        ["day-15", "recurring", "apart", "no", null],
        ["day-16", "excused", "after", "yes", "the user asked for it"],
    ]);
    assert_eq!(columns(&rule["timeline"], &["session", "verdict", "period", "loaded", "given"]), expected);
    let tallies = json!([rule["before"], rule["after"], rule["apart"]]);
    assert_eq!(columns(&tallies, &["recurred", "met"]), json!([[1, 1], [1, 2], [1, 1]]));
    assert_eq!(
        columns(&rule["evidence"], &["line", "text"]),
        json!([[1, "Check that the tests pass."], [3, "pytest"]])
    );

    app.session(20, RULE, &[call("bin/test", 0, "")]);
    let after = pytest_rule(&app)["after"].take();
    assert_eq!([&after["recurred"], &after["met"]], [1, 3]);
    // Only the new session has occasions, since the release stored none.
    let occasions = json!({"before": {"met": 0, "recurred": 0}, "after": {"met": 1, "recurred": 0}});
    assert_eq!(pytest_rule(&app)["occasions"], occasions);
}

#[test]
fn an_old_cache_of_digests_changes_no_judgment() {
    let app = FIRST.unpack("rules");
    let only_cache = || app.path("~/.lisa/takeback/digests").read_dir().unwrap().next().unwrap().unwrap().path();
    let released = fs::read(only_cache()).unwrap();
    fs::remove_file(only_cache()).unwrap();
    app.session(20, RULE, &[call("pytest", 0, "")]);
    let judged = clean_answer(&app, &["judge"]);
    assert_eq!(judged["judgments"][0]["verdict"], "recurring");

    // The cache is named after the project's path, so the released one has to take the place of the new one.
    fs::write(only_cache(), released).unwrap();
    assert_eq!(clean_answer(&app, &["judge"]), judged);
}

#[test]
fn the_outbox_is_carried_to_the_machine_tier() {
    let app = FIRST.unpack("outbox");
    let other = app.worktree("other");
    assert_eq!(other.claims(), [""; 0]);
    app.start("s");
    assert_eq!(other.claims(), [CACHE]);
    assert_eq!(pytest_rule(&other)["at"], "2020-03-12T00:00:00.000Z");
    assert_eq!(app.path(".lisa/outbox").read_dir().unwrap().count(), 1, "only its .gitignore stays");
}

#[test]
fn automatic_sync_stays_on_with_its_ref_and_has_nothing_to_exchange() {
    let app = FIRST.unpack("sync");
    FIRST.import("sync-ref", &app.at(app.beside("app.git")));
    let state = clean_answer(&app, &["status"])["sync"].take();
    assert_eq!(state["automatic"], true);
    assert_eq!(columns(&json!([state["last"]]), &["remote", "error"]), json!([["https://example.invalid/app", null]]));

    let synced = json!([clean_answer(&app, &["sync"])]);
    assert_eq!(columns(&synced, &["ref", "received", "sent", "held"]), json!([["refs/takeback/team", 0, 0, 0]]));
}

#[test]
fn a_new_machine_receives_the_rows_of_a_sync_ref_and_adds_to_it() {
    let app = project_with_remote();
    let remote = app.at(app.beside("app.git"));
    FIRST.import("sync-ref", &remote);
    let released = remote.git(&["rev-parse", "refs/takeback/team"]);
    app.withdraw("news");

    let synced = clean_answer(&app, &["sync", "--ref", "refs/takeback/team"]);
    assert_eq!([&synced["received"], &synced["sent"]], [2, 1]);
    let mut claims = app.claims();
    claims.sort();
    assert_eq!(claims, [CACHE, "news"]);
    assert_eq!(pytest_rule(&app)["at"], "2020-03-12T00:00:00.000Z");
    assert_eq!(remote.git(&["rev-parse", "refs/takeback/team^"]), released);
}
