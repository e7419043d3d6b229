use super::*;
use crate::base::wit::checks::{Run, Stage};

/// Builds a repository as an embedder does, by loading only the files that `wanted` asks for.
fn repository(files: &[(&str, &str)], check: Option<&str>) -> Repository {
    let mut repository = Repository { paths: files.iter().map(|(path, _)| path.to_string()).collect(), files: vec![] };
    while let Some(path) = wanted(&repository, check).pop() {
        let text = files.iter().find(|file| file.0 == path).unwrap().1.to_owned();
        repository.files.push(File { path, text });
    }
    repository
}

#[track_caller]
fn check_wiring(check: &str, files: &[(&str, &str)], expected: &str) {
    let wiring = wiring(&repository(files, Some(check)), check);
    let stage = |stage| if stage == Stage::Ci { "ci" } else { "edit" };
    let places = wiring.places.iter().map(|place| format!("{}:{}", stage(place.stage), place.line));
    let masked = wiring.problems.iter().map(|problem| format!("masked:{}", problem.line.unwrap()));
    assert_eq!(places.chain(masked).collect::<Vec<_>>().join(" "), expected, "{files:?}");
}

const WORKFLOW: &str = ".github/workflows/ci.yml";

#[test]
fn a_step_counts_when_it_runs_the_check_and_can_fail() {
    for (steps, expected) in [
        ("- run: ruff check", "ci:1"),
        ("- run: |\n    cd .\n    uv run ruff check \\\n      --quiet . || exit 1", "ci:3"),
        ("- name: ruff check .\n  # run: ruff check .\n  run: echo ruff check .", ""),
        ("- run: ruff format .", ""),
        ("- run: ruff check . || true", "masked:1"),
        ("- run: ruff check . | tee log", "masked:1"),
        ("- run: ruff check . | tee log\n  shell: bash", "ci:1"),
        ("- run: ruff check .\n  continue-on-error: true", "masked:1"),
        ("- run: ruff check .\n- run: other\n  continue-on-error: true", "ci:1"),
    ] {
        check_wiring("ruff check .", &[(WORKFLOW, steps)], expected);
    }
}

#[test]
fn scripts_and_task_files_are_followed() {
    let package =
        (systems::PACKAGE, r#"{"scripts": {"lint": "eslint src", "ci": "yarn lint"}, "lint-staged": {"*": "tsc"}}"#);
    let makefile =
        ("Makefile", "all: lint\n\ttrue\nlint:\n\t@./scripts/lint.sh\nsoft:\n\t-./scripts/lint.sh\nloop: loop");
    let script = ("scripts/lint.sh", "npm run ci");
    let hook = r#"{"hooks": {"PostToolUse": [{"hooks": [
        {"command": "\"$CLAUDE_PROJECT_DIR\"/scripts/lint.sh"}]}]}}"#;
    let idle = r#"{"permissions": {"allow": ["eslint src"]}, "hooks": {"SessionStart": [{"command": "eslint src"}]}}"#;
    for (check, file, expected) in [
        ("eslint src", (WORKFLOW, "run: make"), "ci:1"),
        ("eslint src", (WORKFLOW, "run: make soft"), "masked:1"),
        ("eslint src", (WORKFLOW, "run: make loop"), ""),
        ("sh scripts/lint.sh", ("Jenkinsfile", "steps {\n  sh 'make lint'\n}"), "ci:2"),
        ("npx eslint src && tsc", (".gitlab-ci.yml", "script:\n  - npm run lint"), ""),
        ("tsc", (".husky/pre-commit", "npx lint-staged"), "edit:1"),
        ("mypy", (".pre-commit-config.yaml", "hooks:\n  - id: mypy"), "edit:2"),
        ("eslint src", (".claude/settings.json", hook), "edit:2"),
        ("eslint src", (".claude/settings.json", idle), ""),
    ] {
        check_wiring(check, &[package, makefile, script, file], expected);
    }
    let check = "make lint && pytest -c ci.ini tests/test_a.py src/a.py";
    let files = [package, makefile, script, ("ci.ini", ""), ("tests/test_a.py", ""), ("src/a.py", "")];
    let parts = wiring(&repository(&files, Some(check)), check).parts;
    assert_eq!(parts, ["Makefile", "package.json", "scripts/lint.sh", "ci.ini", "tests/test_a.py"]);
}

#[test]
fn an_agent_hook_or_a_plain_package_is_no_gate() {
    for (file, expected) in [
        ((WORKFLOW, ""), true),
        ((".git/hooks/pre-commit", ""), true),
        (("lefthook.yml", ""), true),
        (("package.json", r#"{"simple-git-hooks": {}}"#), true),
        (("package.json", r#"{"devDependencies": {"husky": "9"}}"#), false),
        ((".github/dependabot.yml", ""), false),
        ((".claude/settings.json", r#"{"hooks": {}}"#), false),
    ] {
        assert_eq!(has_ci_or_pre_commit(&repository(&[file], None)), expected, "{file:?}");
    }
}

#[test]
fn only_pass_fail_pass_is_proof() {
    const TIMED_OUT: i32 = -1;
    for (check, codes, output, expected) in [
        ("lint", &[0, 1, 0][..], "", ""),
        ("lint", &[0, 1, 0], "deploy.sh: line 3: rsync: command not found", ""),
        ("lint", &[1], "", "fails-on-clean"),
        ("lint", &[127], "", "not-found"),
        ("lint | tee log", &[0, 0], "bash: lint: command not found", "not-found"),
        ("lint | tee log", &[0, 0], "", "status-masked"),
        ("lint || true", &[0, 0], "", "status-masked"),
        ("lint; echo done", &[0, 0], "", "status-masked"),
        ("cd src && lint", &[0, 0], "", "violation-missed"),
        ("lint", &[0, TIMED_OUT], "", "timed-out"),
        ("npm run lint", &[0, 1], "npm error Missing script: \"lint\"", "check-absent"),
        ("lint", &[0, 1, 1], "", "not-repeatable"),
    ] {
        let run = |&code: &i32| Run { exit_code: (code != TIMED_OUT).then_some(code), output: output.to_owned() };
        let reason = assess(check, &codes.iter().map(run).collect::<Vec<_>>());
        assert_eq!(reason.map(|problem| problem.code).unwrap_or_default(), expected, "{check} {codes:?}");
    }
}

#[test]
fn a_miss_by_a_diff_says_where_that_diff_looks() {
    let passes = [0, 0].map(|code| Run { exit_code: Some(code), output: String::new() });
    for (check, hint) in [
        ("git diff --check", "--unstaged"),
        ("git --no-pager diff --check -- src", "--unstaged"),
        ("git diff --check main...HEAD", "--old"),
        ("git diff --cached --check", "covers the changed files"),
        ("git diff --check HEAD", "covers the changed files"),
    ] {
        assert!(assess(check, &passes).unwrap().help.unwrap().contains(hint), "{check}");
    }
}

#[test]
fn yaml_that_only_mentions_the_check_does_not_run_it() {
    for steps in [
        "- name: |\n    ruff check\n  run: make",
        "- uses: a/comment@v1\n  with:\n    body: |\n      run: ruff check",
        "- name: >\n    first\n    ruff check",
        "labels:\n  - ruff check",
        "env:\n  command: ruff check",
        "- id: ruff-check\n  run: make",
        "- run: >\n    echo\n    ruff check",
        "- run: |\n    echo \\\n      ruff check",
        "- run: ruff check\n not: [yaml",
    ] {
        check_wiring("ruff check", &[(WORKFLOW, steps)], "");
    }
}

#[test]
fn a_step_is_found_on_its_line_in_any_yaml_style() {
    for (steps, expected) in [
        ("- {name: Lint, run: ruff check}", "ci:1"),
        ("- run: \"ruff check\" # lint", "ci:1"),
        ("\u{FEFF}- name: é\r\n  run: |\r\n\r\n    cd .\r\n\r\n    ruff check\r\n", "ci:6"),
        ("- run: >\n    ruff\n    check", "ci:2"),
        ("a: 1\n---\nscript: [make, ruff check]", "ci:3"),
        (".lint: &lint\n  - ruff check\njob:\n  script:\n    - *lint", "ci:2"),
        ("job:\n  steps:\n    - run: ruff check\n  continue-on-error: true # for now", "masked:3"),
        ("- run: |\n    ruff check\n    continue-on-error: true", "ci:2"),
    ] {
        check_wiring("ruff check", &[(WORKFLOW, steps)], expected);
    }
}

#[test]
fn aliases_are_not_expanded_and_nesting_is_not_recursed_into() {
    let mut bomb = "a0: &a0 [ruff check]\n".to_owned();
    for level in 1..100 {
        bomb += &format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1);
    }
    check_wiring("ruff check", &[(WORKFLOW, &(bomb + "script: *a99"))], "ci:1");
    check_wiring("ruff check", &[(WORKFLOW, "script: &loop [ruff check, *loop]")], "ci:1");
    check_wiring("ruff check", &[(WORKFLOW, &format!("{}run: ruff check", "- ".repeat(20_000)))], "ci:1");
}
