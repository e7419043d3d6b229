//! `prove`, with real checks in real repositories.
#![cfg(unix)]

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Sandbox, eventually};

const CHECK: &str = "sh check.sh";
const PATCH: &str = "--- a/src/app.txt\n+++ b/src/app.txt\n@@ -1 +1,2 @@\n fine\n+FORBIDDEN\n";

/// The first commit has a violation, the second has none, and the check is not committed yet.
fn project() -> Sandbox {
    let app = Sandbox::new();
    app.write("src/app.txt", "FORBIDDEN\n");
    app.commit("violate");
    app.write("src/app.txt", "fine\n");
    app.commit("fix");
    app.write("check.sh", "! grep -r FORBIDDEN src\n");
    app
}

fn plant(app: &Sandbox, check: &str, more: &[&str]) -> Value {
    let ran = app.run_with(&[&["prove", "--json", "--check", check, "--plant", "-"], more].concat(), PATCH);
    assert_eq!(ran.code, i32::from(ran.json()["proven"] != true), "{ran:#?}");
    ran.json()
}

#[test]
fn a_check_that_cannot_fail_or_pass_is_unproven_with_the_reason() {
    let app = project();
    for (check, reason) in [
        (CHECK, Value::Null),
        ("git diff --cached --quiet", Value::Null),
        ("sh check.sh | tee log", json!("status-masked")),
        ("sh check.sh || true", json!("status-masked")),
        ("test -f check.sh", json!("violation-missed")),
        ("no-such-linter src", json!("not-found")),
        ("false", json!("fails-on-clean")),
        ("test ! -e ../ran && touch ../ran", json!("not-repeatable")),
    ] {
        assert_eq!(plant(&app, check, &[])["problems"][0]["code"], reason, "{check}");
    }
}

#[test]
fn a_patch_is_staged_unless_it_is_asked_not_to_be() {
    let app = project();
    for patch in
        [PATCH.replace("FORBIDDEN", "spaces  "), "--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1 @@\n+spaces  \n".into()]
    {
        let prove =
            |check, more: &[&str]| app.run_with(&[&["prove", "--check", check, "--plant", "-"], more].concat(), &patch);
        prove("git diff --cached --check", &[]).ok();
        prove("git diff --check", &[]).fails(1, &["--unstaged"]);
        prove("git diff --check", &["--unstaged"]).ok();
    }
}

#[test]
fn a_check_has_the_users_branches_and_hooks() {
    let app = project();
    app.git(&["branch", "base"]);
    app.git(&["update-ref", "refs/remotes/upstream/base", "HEAD"]);
    for check in ["git diff --quiet base -- src", "git diff --quiet upstream/base -- src"] {
        assert_eq!(plant(&app, check, &[])["proven"], true, "{check}");
    }
    app.script(".git/hooks/pre-commit", &format!("cd {} && {CHECK}", app.folder.display()));
    let report = plant(&app, ".git/hooks/pre-commit", &[]);
    assert_eq!([&report["proven"], &report["edit_time"]], [true, true]);
}

#[test]
fn an_old_commit_is_tried_with_todays_check() {
    let app = project();
    let prove = |check, old| app.run(&["prove", "--json", "--check", check, "--old", old]).json();
    assert_eq!(prove(CHECK, "HEAD~")["proven"], true);
    app.write("rules.txt", "FORBIDDEN\n");
    app.commit("add the check");
    assert_eq!(prove(CHECK, "HEAD~2")["kept"], json!(["check.sh"]));
    // It would fail there for want of its script.
    assert_eq!(prove(CHECK, "HEAD~")["problems"][0]["code"], "violation-missed");
    assert_eq!(prove("grep -q FORBIDDEN rules.txt", "HEAD~")["problems"][0]["code"], "check-absent");
}

#[test]
fn the_users_files_and_repository_stay_as_they_were() {
    let app = project();
    app.write(".gitignore", "node_modules\n.venv\nbuild\n");
    app.write("node_modules/lint/run.sh", "echo > node_modules/lint/cache; sh check.sh");
    app.write(".venv/bin/lint", format!("cd {} && sh check.sh", app.folder.display()));
    app.write("build/rules", "");
    let state = || app.git(&["status", "--porcelain", "--ignored", "-uall"]) + &app.git(&["for-each-ref"]);
    let before = state();

    let meddling = format!("rm {}/.gitignore; git tag -f t; git push -q origin t; {CHECK}", app.folder.display());
    for check in ["sh node_modules/lint/run.sh", "sh .venv/bin/lint", &meddling] {
        assert_eq!(plant(&app, check, &[])["proven"], true, "{check}");
    }
    assert_eq!(plant(&app, "cat build/rules && sh check.sh", &[])["proven"], false);
    assert_eq!(plant(&app, "cat build/rules && sh check.sh", &["--keep", "build"])["proven"], true);
    assert_eq!((state(), app.read("src/app.txt")), (before, "fine\n".into()));
}

#[test]
fn it_works_in_a_subfolder_a_worktree_and_outside_git() {
    let app = project();
    let plain = app.at(app.beside("plain"));
    plain.write("src/app.txt", "fine\n");
    for place in [app.at(app.path("src")), app.worktree("feature"), plain] {
        assert_eq!(plant(&place, "! grep -r --include=app.txt FORBIDDEN .", &[])["proven"], true);
    }
}

#[test]
fn a_time_out_ends_everything_that_the_check_started() {
    let app = project();
    let check = format!("sleep 600 & echo $! > {}; wait", app.path("~/pid").display());
    // On a busy machine the time can run out before the check has started anything.
    eventually("the check has started a process", || {
        assert_eq!(plant(&app, &check, &["--timeout", "1"])["problems"][0]["code"], "timed-out");
        app.path("~/pid").metadata().is_ok_and(|file| file.len() > 0)
    });

    let pid = app.read("~/pid");
    eventually("that process has ended", || {
        let state = app.command("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
        matches!(state.trim_ascii().first(), None | Some(b'Z'))
    });
}

#[test]
fn it_says_where_the_check_is_wired_in() {
    let app = project();
    let wired = || {
        let report = plant(&app, CHECK, &[]);
        (report["edit_time"] == true, report["ci"] == true)
    };
    app.write(".git/hooks/pre-commit", "#!/bin/sh\nexec ./check.sh\n");
    assert_eq!(wired(), (false, false));
    app.script(".git/hooks/pre-commit", "exec ./check.sh");
    assert_eq!(wired(), (true, false));
    app.write(".github/workflows/ci.yml", "steps:\n  - run: bash check.sh\n");
    assert_eq!(wired(), (true, true));
}

#[test]
fn a_violation_that_cannot_be_made_is_bad_input() {
    let app = project();
    assert_snapshot!(app.run(&["prove", "--check", CHECK]), @"
    exit code 2
    --- stderr
    error: the following required arguments were not provided:
      <--plant <PATCH>|--old <REF>>

    Usage: takeback prove --check <COMMAND> <--plant <PATCH>|--old <REF>>

    For more information, try '--help'.
    ");
    assert_snapshot!(app.run(&["prove", "--check", CHECK, "--old", "nowhere"]), @"
    exit code 2
    --- stderr
    error: `nowhere` is not a commit of this repository
    hint: find one that had the violation with `git log`
    ");
    assert_snapshot!(app.run(&["prove", "--check", CHECK, "--plant", "missing.patch"]), @"
    exit code 2
    --- stderr
    error: missing.patch: cannot read it: No such file or directory (os error 2)
    hint: give --plant a file that `git diff` wrote
    ");
    app.run_with(&["prove", "--check", CHECK, "--plant", "-"], "prose").fails(2, &["does not apply", "git diff"]);
}
