use super::*;

/// Each task of a file as `name|alias: line; line`.
fn listed(path: &str, text: &str) -> Vec<String> {
    let file = TaskFile::read(path, text).unwrap();
    assert_eq!(file.problem, None);
    let names = |task: &Task| [std::slice::from_ref(&task.name), &task.aliases].concat().join("|");
    file.definitions.tasks.iter().map(|task| format!("{}: {}", names(task), task.lines.join("; "))).collect()
}

#[test]
fn a_file_is_known_by_its_path() {
    for (path, expected) in [
        ("web/package.json", Some((Runner::Package, "web"))),
        ("GNUmakefile", Some((Runner::Make, ""))),
        (".config/mise/config.toml", Some((Runner::Mise, ""))),
        ("api/.mise/tasks/db/seed", Some((Runner::Mise, "api"))),
        (".cargo/config.toml", Some((Runner::Cargo, ""))),
        ("promise/config.toml", None),
        ("README.md", None),
    ] {
        assert_eq!(Runner::of_file(path), expected, "{path}");
    }
}

#[test]
fn package_scripts() {
    let text = "\u{feff}{\"scripts\": {\"pretest\": \"tsc\", \"test\": \"jest\", \"all\": \"run-s -l test lint:*\"}}";
    let expected = ["pretest: tsc", "test: npm run pretest; jest", "all: npm run 'test' && npm run 'lint:*'"];
    assert_eq!(listed("package.json", text), expected);
}

#[test]
fn make_targets() {
    let text = "PY ?= python\r\nLOOP = $(LOOP)\r\n.PHONY: all\r\nall: lint test ## Everything\r\n\
                test: V = 1\r\ntest:\r\n\t@$(PY) -m pytest $(ARGS) $$HOME\r\n\r\n\t-$(MAKE) -C $@\r\n\
                lint fmt: ; ruff $@ $(shell ls $(X)) $(LOOP)\r\n";
    let expected = [
        "all|: make lint; make test",
        "test: python -m pytest  $HOME; make -C test",
        "lint: ruff lint ${UNKNOWN} ${UNKNOWN}",
        "fmt: ruff fmt ${UNKNOWN} ${UNKNOWN}",
    ];
    assert_eq!(listed("Makefile", text), expected);
}

#[test]
fn just_recipes() {
    let text = "set shell := ['sh']\nflags := '--all'\nalias t := test\n\n[private]\nci: (test 'a') && tidy\n\
                # Tests.\n@test url='a:b' *rest:\n    @cargo test {{ flags }} {{url}} {{rest}}\n\n    echo {{os()}}\n";
    assert_eq!(
        listed("justfile", text),
        ["ci|: just test; just tidy", "test|t: cargo test --all a:b ; echo ${UNKNOWN}"]
    );
}

#[test]
fn mise_tasks() {
    let text =
        "[tasks]\nfmt = 'gofmt -w .'\n[tasks.ci]\nalias = 'c'\ndepends = ['fmt']\nrun = ['go vet', { task = 'x' }]";
    assert_eq!(listed("mise.toml", text), ["fmt: gofmt -w .", "ci|c: mise run fmt; go vet; mise run x"]);
    let script = "#MISE depends=['db:up']";
    assert_eq!(listed("mise-tasks/db/_default", script), [format!("db: mise run db:up; {script}")]);
}

#[test]
fn taskfile_tasks() {
    let text = "vars: {P: ./...}\ntasks:\n  vet: go vet {{.P}}\n  default:\n    deps: [vet]\n    cmds:\n      \
                - task: doc\n      - cmd: go test {{.CLI_ARGS}}\n";
    assert_eq!(listed("Taskfile.yml", text), ["vet: go vet ./...", "default|: task vet; task doc; go test "]);
}

#[test]
fn cargo_aliases() {
    let text = "[alias]\nlint = 'clippy --all'\nt = ['test', 'a b']";
    assert_eq!(listed(".cargo/config.toml", text), ["lint: cargo clippy --all", "t: cargo test 'a b'"]);
}

#[test]
fn a_list_of_tasks_is_whole_only_when_every_file_is_understood() {
    for (path, text, runner, expected) in [
        ("Makefile", "a:\n", Runner::Make, true),
        ("Makefile", "a:\n", Runner::Just, false),
        ("Makefile", "include b.mk\na:\n", Runner::Make, false),
        ("Makefile", "test-%:\n", Runner::Make, false),
        ("justfile", "import 'b.just'\n", Runner::Just, false),
        ("package.json", "{", Runner::Package, false),
    ] {
        assert_eq!(Tasks::read([(path, text)]).knows_all(runner), expected, "{text}");
    }
}

#[test]
fn a_command_names_its_tasks() {
    for (command, expected) in [
        ("make -j 4 V=1 lint test", Some("lint test")),
        ("make", Some("")),
        ("make -n test", None),
        ("npm run -s lint -- --fix", Some("lint")),
        ("npm lint", None),
        ("pnpm --filter web test", Some("test")),
        ("pnpm install", None),
        ("yarn workspace web run build", Some("build")),
        ("bun test", None),
        ("mise run -q fmt ::: lint", Some("fmt lint")),
        ("just --list", None),
        ("cargo +nightly lint --fix", Some("lint")),
    ] {
        let words = shlex::split(command).unwrap();
        assert_eq!(TaskCall::parse(&words).map(|call| call.names.join(" ")).as_deref(), expected, "{command}");
    }
}
