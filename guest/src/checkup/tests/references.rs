use serde_json::json;

use super::{World, diff, read, run};

const NO_FILE: Option<&str> = Some("<tool_use_error>File does not exist.</tool_use_error>");

fn project(instructions: &str) -> World {
    let listed =
        [".lint.yaml", "src/app/main.go", "src/util/clock.go", "scripts/release.sh", "docs/v2.md", "vendor/lib"];
    World {
        others: listed.map(|path| (path, "")).into(),
        deleted: vec![
            "src/app/old/a.go",
            "src/clock.go",
            "src/store.go",
            "bin/setup",
            "dist/a.js",
            "gen/a.go",
            "t/conf.json",
        ],
        ignored: vec!["./gen/", "./app/old"],
        ..World::with(instructions)
    }
}

#[test]
fn a_path_that_is_gone_or_misspelt_is_stale() {
    let gone = "was removed on 2026-03-10, and the instructions still name it =>";
    let see_commit = r#"Name what replaced it, or drop it. See commit abc1234, "Tidy up"."#;
    for (line, expected) in [
        ("Handlers live in `src/app/old/`.", format!("`src/app/old` {gone} {see_commit}")),
        ("- `app/old`: handlers", format!("`app/old` {gone} {see_commit}")),
        ("| `store.go` | the store |\n|-|-|", format!("`store.go` {gone} {see_commit}")),
        ("See src/store.go:12 first.", format!("`src/store.go` {gone} {see_commit}")),
        ("Never skip [the store](./src/store.go#L3).", format!("`src/store.go` {gone} {see_commit}")),
        ("    $ bin/setup --all", format!("`bin/setup` {gone} {see_commit}")),
        (
            "Time comes from `src/clock.go`.",
            format!("`src/clock.go` {gone} Write `src/util/clock.go` in its place, if that is what became of it."),
        ),
        ("See `.lint.yml`.", "`.lint.yml` does not exist, but `.lint.yaml` does => Write `.lint.yaml` in its place.".into()),
        (
            "Run `sh script/release.sh`.",
            "`script/release.sh` does not exist, but `scripts/release.sh` does => Write `scripts/release.sh` in its place."
                .into(),
        ),
    ] {
        assert_eq!(project(line).findings(), [format!("0 [CLAUDE.md:1] {expected}")], "{line}");
    }
}

#[test]
fn other_names_are_left_alone() {
    for text in [
        "Start at `src/app/main.go`, `app/main.go` or `main.go`.",
        "Rebase on `origin/main`, and call `os.Exit`.",
        "Keep files small, for example `src/store.go`.",
        "Examples:\n\n- `src/store.go`",
        "Name it `src/<name>.go` or `src/app/old/*.go`.",
        "`src/store.go` was removed.",
        "Do not bring back `src/store.go`.",
        "Read `.lint.yml` if it exists.",
        "The settings are in `.lint.yml` or `.lint.yaml`.",
        "The bundle is `dist/a.js`, and the stubs are in `gen/`.",
        "The user's settings are in `conf.json`.",
        "See `docs/v1.md`, `vendor/lib/a.go`, `/src/store.go`, `~/src/store.go` and `../src/store.go`.",
        "See [the site](https://example.com/src/store.go).",
        "<!-- `src/store.go` -->",
    ] {
        assert_eq!(project(text).findings(), [""; 0], "{text}");
    }
}

#[test]
fn one_name_in_several_files_is_one_finding() {
    let world = project("See `.lint.yml`.").file("src/AGENTS.md", "\nSee `.lint.yml`.", "codex");
    assert!(matches!(&world.findings()[..], [only] if only.starts_with("0 [CLAUDE.md:1 src/AGENTS.md:2]")));
}

#[test]
fn sessions_count_when_they_failed_on_it_after_it_was_removed() {
    let world = project("Handlers live in `app/old`.")
        .session(1, &[read("src/app/old/b.go", NO_FILE)])
        .session(11, &[read("src/app/old/a.go", NO_FILE), read("src/app/old/b.go", NO_FILE)])
        .session(12, &[run("ls src/app/old", Some("Exit code 1\nls: src/app/old: No such file or directory"))])
        .session(13, &[("Grep", json!({"pattern": "a"}), Some("Path does not exist: /app/src/app/old"))])
        .session(14, &[read("src/app/older/a.go", NO_FILE), run("grep -r app/old .", Some("Exit code 1"))]);
    assert!(matches!(&world.findings()[..], [only] if only.starts_with("3 [CLAUDE.md:1 s3:3 s2:3 s1:5]")));
}

#[test]
fn a_path_that_git_never_had_is_stale_only_if_it_always_fails() {
    let failing = || project("Read `NOTES.md` first.").session(1, &[read("NOTES.md", NO_FILE)]);
    assert_eq!(
        failing().findings(),
        [
            "1 [CLAUDE.md:1 s0:3] `NOTES.md` does not exist, and agents look for it in vain => Correct the name, or add what it names."
        ]
    );
    assert_eq!(failing().session(2, &[read("NOTES.md", None)]).findings(), [""; 0]);
    assert_eq!(project("Read `NOTES.md` first.").session(1, &[read("src/NOTES.md", NO_FILE)]).findings(), [""; 0]);
}

fn with_tasks(instructions: &str, makefile: &'static str) -> World {
    World {
        others: vec![("Makefile", makefile), ("web/package.json", r#"{"scripts": {"test:e2e": "x"}}"#)],
        diff: diff("Makefile", "-docs: check"),
        earlier_text: "lint:\n\tx\ndocs: check\n\tx\n",
        ..World::with(instructions)
    }
}

#[test]
fn a_task_that_is_gone_misspelt_or_failing_is_stale() {
    let summaries = |world: World| world.conclusion().findings.into_iter().map(|it| it.summary).collect::<Vec<_>>();
    let of = |text| with_tasks(text, "lint:\n\tx\n");
    assert_eq!(
        summaries(of("```sh\nmake lint && make docs  # and the manual\n```")),
        ["`make docs` was removed on 2026-03-10, and the instructions still name it"]
    );
    assert_eq!(
        summaries(of("Run `npm run test-e2e`.")),
        ["`npm run test-e2e` does not exist, but `npm run test:e2e` does"]
    );
    let failure = run("make check", Some("Exit code 2\nmake: *** No rule to make target 'check'.  Stop."));
    assert_eq!(
        summaries(of("Run `make check`.").session(1, &[failure])),
        ["`make check` does not exist, and agents look for it in vain"]
    );
}

#[test]
fn a_task_that_may_exist_is_left_alone() {
    for (text, makefile) in [
        ("Run `make lint`, `npm run test:e2e`, `pnpm outdated` and `just docs`.", "lint:\n\tx\n"),
        ("Run `make check`, which git never had.", "lint:\n\tx\n"),
        ("Run `make docs`.", "include more.mk\nlint:\n\tx\n"),
    ] {
        assert_eq!(with_tasks(text, makefile).findings(), [""; 0], "{text}");
    }
}

#[test]
fn a_search_that_finds_an_error_message_is_no_failure() {
    let search = run("git grep exist origin/main", Some("origin/main:a.go:3: the file does not exist"));
    assert_eq!(project("Branch from `origin/main`.").session(1, &[search]).findings(), [""; 0]);
}
