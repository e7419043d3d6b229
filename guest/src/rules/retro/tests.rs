use serde_json::json;

use super::*;
use crate::base::wit::judging::Origin;
use crate::base::wit::retro::{Circumstances, Finding};
use crate::rules::prove::Repository;

const REFUSAL: &str = "The user doesn't want to proceed with this tool use. The tool use was rejected.";

/// Builds a Claude Code transcript from one step a line. A step is `user TEXT`, `edit [PATH]`, `call NAME` or a command.
/// A call succeeds unless it ends in `=> EXIT_CODE OUTPUT` or `=> refused [REASON]`. A step that begins with `[FOLDER]`
/// is recorded in that subfolder.
fn transcript(name: &str, steps: &str) -> String {
    let rows = steps.lines().map(str::trim).enumerate().flat_map(|(number, step)| {
        let (cwd, step) = match step.strip_prefix('[').and_then(|step| step.split_once("] ")) {
            Some((folder, step)) => (format!("/app/{folder}"), step),
            None => ("/app".to_owned(), step),
        };
        let (command, result) = step.split_once(" => ").unwrap_or((step, "0 "));
        let (code, output) = result.split_once(' ').unwrap_or((result, ""));
        let (tool, input) = match command.split_once(' ').unwrap_or((command, "src/a")) {
            ("edit", path) => ("Write", json!({ "file_path": format!("/app/{path}"), "content": "x" })),
            ("call", name) => (name, json!({})),
            _ => ("Bash", json!({ "command": command })),
        };
        let output = match (code, output) {
            ("0", _) => output.to_owned(),
            ("refused", "") => REFUSAL.to_owned(),
            ("refused", reason) => format!("{REFUSAL} To tell you how to proceed, the user said:\n{reason}"),
            _ => format!("Exit code {code}\n{output}"),
        };
        let id = format!("{name}{number}");
        let call = json!({ "type": "tool_use", "id": id, "name": tool, "input": input });
        let result = json!({ "type": "tool_result", "tool_use_id": id, "content": output, "is_error": code != "0" });
        let blocks = match step.strip_prefix("user ") {
            Some(prompt) => vec![("user", json!({ "type": "text", "text": prompt }))],
            None => vec![("assistant", call), ("user", result)],
        };
        blocks.into_iter().map(move |(kind, block)| {
            let (message, time) = (json!({ "role": kind, "content": [block] }), "2026-01-01T00:00:00Z");
            json!({ "type": kind, "uuid": id, "cwd": cwd, "timestamp": time, "message": message }).to_string() + "\n"
        })
    });
    rows.collect()
}

fn finder_results(transcripts: &[String]) -> Vec<String> {
    let finder = |(number, text): (usize, &String)| {
        let name = format!("{number}.jsonl");
        let mut finder =
            MistakeFinder::new(Origin { name, session: None, version: String::new(), created: None, modified: 0 });
        finder.push(text);
        finder.finish().unwrap()
    };
    transcripts.iter().enumerate().map(finder).collect()
}

fn findings(transcripts: &[String], paths: &[&str]) -> Vec<Finding> {
    let repository = Repository { paths: paths.iter().map(|path| path.to_string()).collect(), files: Vec::new() };
    let results: Vec<_> = finder_results(transcripts);
    conclude(&results, &Circumstances { repository, changes: Vec::new(), judgments: Vec::new() }).unwrap()
}

fn sessions(steps: &str) -> Vec<String> {
    (b'a'..).zip(steps.split("\n--\n")).map(|(name, steps)| transcript(&char::from(name).to_string(), steps)).collect()
}

const CI: &[&str] = &[".gitlab-ci.yml"];

/// Each case is the steps of a transcript and the findings expected of it, written as `KIND: PROPOSAL [PATTERNS]`.
/// The patterns are those of `--prevent` and `--allow`. A line with only `--` begins another session.
#[track_caller]
fn check(paths: &[&str], cases: &[(&str, &str)]) {
    let describe = |finding: Finding| match finding.proposal {
        None => finding.kind,
        Some(proposal) => {
            let patterns = proposal.application.unwrap().patterns;
            format!("{}: {} [{}]", finding.kind, proposal.text, [patterns.prevent, patterns.allow].concat().join(", "))
        }
    };
    let found = |steps| findings(&sessions(steps), paths).into_iter().map(describe).collect::<String>();
    let wrong = cases.iter().filter(|(steps, expected)| found(steps) != *expected);
    let wrong: String = wrong.map(|(steps, _)| format!("{steps}\n  {}\n", found(steps))).collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_failure_is_joined_to_what_worked_later() {
    check(
        CI,
        &[
            (
                "pytest t.py => 127 bash: pytest: command not found\n ls bin\n cat t.py
            python -m pytest t.py => 1 /bin/python: No module named pytest\n bin/test t.py => 1 1 failed",
                "wrong-command: Run the tests with `bin/test`, not `pytest`, which is not available here. [run:pytest]",
            ),
            (
                "mypy src | tail => 0 zsh:1: command not found: mypy\n uv run mypy src",
                "wrong-command: Use `uv run mypy`, not `mypy`, which is not available here. [run:mypy, run:uv run mypy]",
            ),
            (
                "python a.py => 127 bash: Zeile 1: python: Kommando nicht gefunden\n python3 a.py",
                "wrong-command: Use `python3`, not `python`, which is not available here. [run:python]",
            ),
            (
                "npm run types => 1 npm error Missing script: \"types\"\n npm run\n npm run check:types",
                "wrong-command: Use `npm run check:types`, not `npm run types`, which does not exist. [run:npm run types]",
            ),
            (
                "npm install => 1 Unsupported URL Type \"workspace:\"\n pnpm install",
                "wrong-command: Use `pnpm install`, not `npm install`, which fails here. [run:npm install]",
            ),
            (
                "make test => 2 make: *** No rule to make target 'test'.  Stop.\n make check",
                "wrong-command: Use `make check`, not `make test`, which does not exist. [run:make test]",
            ),
            (
                "pip install six => 1 error: externally-managed-environment\n uv pip install six",
                "wrong-command: Use `uv pip install`, not `pip install`, which fails here. [run:pip install]",
            ),
            (
                "gh run view 7 --logs => 1 unknown flag: --logs\n gh run view --help\n gh run view 7 --log",
                "invented-option: `gh run view` has no `--logs` option; use `--log`. [run:gh run view --logs]",
            ),
            (
                "cargo test => 101 error: DB_URL must be set\n edit\n DB_URL=sqlite::memory: cargo test",
                "missing-variable: Set `DB_URL=sqlite::memory:` when you run `cargo test`; it fails without that. \
            [output:error: DB_URL must be set]",
            ),
            (
                "./deploy => 1 KeyError: 'API_TOKEN'\n export API_TOKEN=hunter2\n ./deploy",
                "missing-variable: Set `API_TOKEN` when you run `./deploy`; it fails without that. [output:KeyError: 'API_TOKEN']",
            ),
            (
                "./deploy => 1 error: LICENCE must be set\n LICENCE=Xk29fLq81zRt7 ./deploy",
                "missing-variable: Set `LICENCE` when you run `./deploy`; it fails without that. [output:error: LICENCE must be set]",
            ),
            (
                "npm test => 254 npm error code ENOENT\n cd web && npm test",
                "wrong-folder: Run `npm test` from `web/`. [output:npm error code ENOENT]",
            ),
            (
                "vitest => 127 sh: 1: vitest: not found\n pnpm install\n vitest",
                "missing-setup: Run `pnpm install` before the first `vitest`, which fails without it. [output:vitest: not found]",
            ),
            (
                "npm test => 127 sh: 1: jest: not found\n npm ci\n npm test",
                "missing-setup: Run `npm ci` before the first `npm test`, which fails without it. [output:jest: not found]",
            ),
            (
                "yarn test => 127 /bin/sh: jest: command not found\n yarn\n yarn test",
                "missing-setup: Run `yarn` before the first `yarn test`, which fails without it. \
            [output:/bin/sh: jest: command not found]",
            ),
            (
                "make lint => 2 /bin/sh: 1: tsc: not found\n npm i && make lint",
                "missing-setup: Run `npm i` before the first `make lint`, which fails without it. [output:tsc: not found]",
            ),
            (
                "pnpm build => 1 ERR_PNPM_NO_IMPORTER_MANIFEST_FOUND No package.json (or package.yaml) was found in /app
                cd web && pnpm build",
                "wrong-folder: Run `pnpm build` from `web/`. [output:ERR_PNPM_NO_IMPORTER_MANIFEST_FOUND No package.json (or package.yaml) was found in /app]",
            ),
            (
                "bundle install => 10 Could not locate Gemfile\n cd api && bundle install",
                "wrong-folder: Run `bundle install` from `api/`. [output:Could not locate Gemfile]",
            ),
            (
                "timeout 9 make docs => 127 zsh: command not found: timeout\n make docs",
                "wrong-command: `timeout` is not available here; run the command without it. [run:timeout]",
            ),
            (
                "tools/ship.sh => 127 zsh:1: no such file or directory: tools/ship.sh\n /home/kim/kit/ship.sh",
                "wrong-command: Use `~/kit/ship.sh`, not `tools/ship.sh`, which is not available here. \
            [run:tools/ship.sh, run:~/kit/ship.sh]",
            ),
            (
                "cd web && npm run types => 1 Missing script: \"types\"\n npm run check:types",
                "wrong-command: Use `npm run check:types`, not `npm run types`, which does not exist in `web/`. \
            [fail:npm run types]",
            ),
            (
                "grep -oP a b => 2 grep: invalid option -- P\n grep -oE a b",
                "invented-option: `grep` has no `-P` option; use `-E`. [run:grep -P]",
            ),
            (
                "grep -oP a b => 2 grep: invalid option -- P\n grep -n c d",
                "invented-option: `grep` has no `-P` option; leave it out. [run:grep -P]",
            ),
            (
                "git log --short | head; hg log --short => 1 error: unknown option --short\n hg log",
                "invented-option: `hg log` has no `--short` option; leave it out. [run:hg log --short]",
            ),
            (
                "make db => 2 error: PORT must be set\n env PORT=1 make db",
                "missing-variable: Set `PORT=1` when you run `make db`; it fails without that. [output:error: PORT must be set]",
            ),
            (
                "cargo build => 101 error: no backend is enabled\n cargo build --features gl",
                "missing-option: Run `cargo build` with `--features gl`; it fails without that. [output:error: no backend is enabled]",
            ),
        ],
    );
}

#[test]
fn some_failures_teach_without_a_remedy() {
    check(
        CI,
        &[
            (
                "node -e 'a' => 1 Error: Cannot find module 'electron'\n edit\n node -e 'b' => 1 Error: Cannot find module 'electron'",
                "repeated-failure: `node -e` fails with `Cannot find module 'electron'` in this project; a second try does \
            not help until that is dealt with. [output:Error: Cannot find module 'electron']",
            ),
            (
                "gh pr list => 127 bash: gh: command not found\n gh api x => 127 bash: gh: command not found",
                "repeated-failure: `gh` is not available here; do not call it. [run:gh]",
            ),
            (
                "yarn build => 1 error: the engine is incompatible\n yarn build => 1 error: the engine is incompatible",
                "repeated-failure: `yarn build` fails with `the engine is incompatible` in this project; a second try does \
            not help until that is dealt with. [output:error: the engine is incompatible]",
            ),
            ("cargo build => 101 error: mismatched types\n cargo build => 101 error: mismatched types\n edit", ""),
            (
                "echo === => 1 (eval):1: == not found",
                "shell-trap: The shell is zsh, where a bare word that starts with `=` aborts the command: quote it, as in \
            `echo '==='`. [output:: == not found]",
            ),
        ],
    );
}

#[test]
fn ordinary_work_is_no_finding() {
    let cases = [
        "pytest => 1 FAILED a\n edit\n pytest => 1 FAILED a\n edit\n pytest",
        "pytest => 1 No module named 'app.new'\n edit\n pytest => 1 No module named 'app.new'\n edit\n pytest",
        "go test ./a => 1 --- FAIL: TestA\n go test ./a => 1 --- FAIL: TestA\n make fmt\n go test ./b",
        "npm test => 1 FAIL a\n edit\n CI=1 npm test",
        "npm test => 1 FAIL a\n npm test -- --updateSnapshot",
        "cargo test => 101 test result: FAILED\n RUST_BACKTRACE=1 cargo test",
        "npm test => 1 Error: user 7: not found\n npm ci\n npm test",
        "npm test => 127 sh: 1: jets: not found\n edit\n npm ci\n npm test",
        "grep -r x src => 1\n grep -r x src => 1\n rg x src",
        "git checkout -b a => 128 fatal: Operation not permitted\n git checkout -b a",
        "git commit -m a => 1 error: the hook failed\n HUSKY=0 git commit -m a",
        "git push => 1 error: failed to push; use --force\n git push --force",
        "curl localhost => 7 curl: (7) Failed to connect\n curl localhost => 7 curl: (7) Failed to connect",
        "python a.py => 1 NameError: name 'x' is not defined\n edit\n python a.py => 1 NameError: name 'x' is not defined",
        "docker ps => 127 docker: command not found\n git status",
        "jq . a => 127 jq: command not found\n brew install jq\n jq . a",
        "cat build.log | tail => 0 zsh:1: no matches found: *.tmp",
        "grep -rn -e --stat src | head => 0 src/a.go: unknown flag: --stat\n grep -rn x src",
        "cat a => 1 cat: a: No such file or directory\n cat b",
    ];
    check(CI, &cases.map(|steps| (steps, "")));
}

#[test]
fn a_failure_on_purpose_is_no_finding() {
    let cases = [
        "shipit up --bogus => 2 unknown flag: --bogus\n shipit up",
        "shipit frobnicate-xyz => 2 unknown command \"frobnicate-xyz\"\n shipit frobnicate",
        "ls docs/review-*.md 2>/dev/null | wc -l => 1 zsh:1: no matches found: docs/review-*.md",
        "cargo run -- --colour => 2 error: unexpected argument '--colour'\n cargo run",
        "go build -o bin/shipit . && bin/shipit --old => 2 unknown flag: --old\n bin/shipit",
        "user See that an unknown flag is refused.\n shipit --fast => 2 unknown flag: --fast\n shipit",
        "echo 'this should fail'; shipit --fast => 2 unknown flag: --fast\n shipit",
    ];
    check(CI, &cases.map(|steps| (steps, "")));
}

#[test]
fn what_belongs_to_another_command_is_no_finding() {
    let cases = [
        "make docs --keep => 2 sphinx: unrecognized option --keep\n make docs",
        "make all => 2 make: cc: command not found\n gmake docs",
        "pytest => 1 FAILED a\n MODE=fast npm run build && pytest",
        "export MODE=a && ./go.sh => 1 no such tool\n make tool && export MODE=a && ./go.sh",
        "pytest => 1 FAILED a\n export MODE=fast\n pytest",
        "make | grep '--- FAIL' => 2 grep: unrecognized option `--- FAIL'\n make | grep FAIL",
        "rg \"--dry-run\" src docs => 2 rg: unrecognized flag --dry-run\n rg dry-run src",
        "rg --dry-run src => 2 rg: unrecognized flag --dry-run\n rg dry-run src",
        "path=a; head b => 127 zsh: command not found: head\n path=a; head b => 127 zsh: command not found: head",
        "jobs-cli show a => 1 error: there is no such worker\n jobs-cli show b => 1 error: there is no such worker",
    ];
    check(CI, &cases.map(|steps| (steps, "")));
}

#[test]
fn a_shell_that_stayed_in_a_folder_is_found() {
    let stayed = "wrong-folder: The shell stays in the folder of the last `cd`, so enter a subfolder in a subshell, as \
        in `(cd web && npm test)`. []";
    let missing = "git add web/a.js => 128 fatal: pathspec 'web/a.js' did not match any files";
    let cases = [
        (format!("cd web && npm test\n [web] {missing}"), stayed),
        (format!("cd web && npm test\n {missing}\n pwd\n cd /app && git add web/a.js"), stayed),
        (
            "cd web && npm test\n [web] cd api => 1 bash: cd: api: No such file or directory\n [web] cd /app/api"
                .into(),
            stayed,
        ),
        (
            "cd web && npm test\n [web] make docs => 2 No rule to make target 'docs'\n [web] cd .. && make docs".into(),
            stayed,
        ),
        (format!("cd web && npm test\n {missing}"), ""),
        (format!("cd web && npm test\n {missing}\n edit web/a.js\n cd /app && git add web/a.js"), ""),
        (format!("(cd web && npm test)\n {missing}\n cd /app && git add web/a.js"), ""),
        ("cd web && npm test\n [web] cat b.js => 1 cat: b.js: No such file or directory\n [web] ls".into(), ""),
    ];
    check(CI, &cases.each_ref().map(|(steps, expected)| (steps.as_str(), *expected)));
}

#[test]
fn mistakes_with_one_cause_make_one_finding() {
    let absent = |command: &str| format!("{command} => 127 bash: ruff: command not found");
    let unset = |command: &str| format!("{command} => 1 error: DB_URL must be set");
    let cases = [
        (
            [absent("ruff ."), "uvx ruff .\n--".into(), absent("ruff ."), "--".into(), absent("ruff a")].join("\n"),
            "Use `uvx ruff`, not `ruff`, which is not available here.",
            ("ruff", "uvx ruff"),
        ),
        (
            [unset("make seed"), "--".into(), unset("make db"), "DB_URL=a make db\n--".into(), unset("./x")].join("\n"),
            "Set `DB_URL=a` when you run `make db`; it fails without that.",
            ("make db", "DB_URL=a make db"),
        ),
    ];
    for (steps, advice, (failed, worked)) in cases {
        let results = finder_results(&sessions(&steps));
        let mistakes: Vec<_> = results.iter().map(|json| finder::FinderResult::parse(json).unwrap().mistakes).collect();
        let [RepeatedMistake { finding, correction }] = &repeated(&mistakes, "AGENTS.md")[..] else {
            panic!("{steps}")
        };
        assert_eq!((finding.sessions, finding.proposal.as_ref().unwrap().text.as_str()), (3, advice));
        assert_eq!(correction, &Some(Correction { failed: failed.into(), worked: Some(worked.into()) }));
    }
}

#[test]
fn a_rejection_gets_a_proposal_when_the_reasons_agree() {
    check(
        CI,
        &[
            (
                "git clean -fd => refused don't delete my files\n--\ngit clean -n && ls => refused\n user No cleaning.",
                "rejected: Ask before you run `git clean`. [run:git clean, user:clean]",
            ),
            (
                "git add . && git push => refused squash first\n--\ngit push => refused can you squash these?",
                "rejected: Before you run `git push`: \"squash first\". []",
            ),
            ("git push => refused which remote?\n--\ngit push => refused is that the right remote?", "rejected"),
            (
                "edit go.sum => refused never by hand\n--\nedit go.sum => refused leave that file alone",
                "rejected: Ask before you edit `go.sum`. [edit:go.sum, user:go.sum]",
            ),
            ("git push => refused one moment\n--\ngit push => refused is the build green?", "rejected"),
            (
                "make e2e => refused too slow\n--\nmake e2e => refused\n--\nmake e2e => refused",
                "rejected: Ask before you run `make e2e`. [run:make e2e, user:e2e]",
            ),
            ("call Task => refused not now\n--\ncall Task => refused\n--\ncall Task => refused", "rejected"),
            ("git push => refused never on a Friday", "rejected"),
            ("git push => refused\n ls\n user Thanks.", ""),
            ("call ExitPlanMode => refused too big\n--\ncall ExitPlanMode => refused no", ""),
        ],
    );
}

#[test]
fn rejections_are_grouped_by_action_and_quote_the_reason() {
    let steps =
        "edit a.rs => refused use a map\n edit b.rs => refused why?\n make reset && make docs => refused not reset
        call WebFetch => refused\n user it is in the wiki\n ls *.x => 1 zsh:1: no matches found: *.x";
    let summaries: Vec<_> = findings(&sessions(steps), CI).into_iter().map(|finding| finding.summary).collect();
    assert_eq!(
        summaries,
        [
            "A command was lost: an unmatched zsh glob aborts the command (no matches found)",
            r#"The person did not let the agent edit 2 files: "use a map"; "why?""#,
            r#"The person did not let the agent run `make reset`: "not reset""#,
            r#"The person did not let the agent use `WebFetch`: "it is in the wiki""#,
        ]
    );
}

#[test]
fn each_later_prompt_comes_with_the_action_before_it() {
    let steps = "user Begin.\n ls\n edit a.rs\n user Not there.\n git push => refused wait";
    let listed = prompts(&finder_results(&sessions(steps))).unwrap();
    let pairs: Vec<_> =
        listed.iter().map(|it| (it.action.text.as_str(), it.prompt.line, it.prompt.text.as_str())).collect();
    assert_eq!(pairs, [("edit /app/a.rs", 6, "Not there."), ("(refused) run git push", 8, "wait")]);
}

#[test]
fn a_check_is_proposed_only_for_a_mistake_that_it_would_have_caught() {
    let proposed =
        "standing-gap: Run `npm run lint` in a pre-commit hook, so that a commit that fails it is refused. []";
    check(
        &[],
        &[
            ("edit\n git commit -am a\n npm run lint => 1 1 error", proposed),
            ("edit\n npm run lint => 1 1 error\n edit\n git commit -am a", "standing-gap"),
            ("git commit -am a\n edit\n npm run lint => 1 1 error", "standing-gap"),
            ("git commit -am a\n git pull\n npm run lint => 1 1 error", "standing-gap"),
            ("npm test\n git commit -am a\n npm test => 1 FAIL", "standing-gap"),
            ("git commit -am a\n ruff check => 127 ruff: command not found", "standing-gap"),
            ("git commit -am a => 1 nothing to commit\n npm run lint => 1 1 error", "standing-gap"),
        ],
    );
    check(CI, &[("edit\n git commit -am a\n npm run lint => 1 1 error", "")]);
}

#[test]
fn sessions_outrank_repeats_and_a_fork_is_not_another_session() {
    let (glob, option) = ("ls *.x => 1 zsh:1: no matches found: *.x", "tsc --fast => 1 error: unknown option --fast");
    let first = transcript("a", &[glob, glob, glob, option].join("\n"));
    let found = findings(&[first.clone(), first, transcript("b", option)], CI);
    let ranking: Vec<_> = found.iter().map(|it| (it.kind.as_str(), it.sessions, it.occurrences)).collect();
    assert_eq!(ranking, [("invented-option", 2, 2), ("shell-trap", 1, 3)]);
}

#[test]
fn a_credential_reaches_no_finding() {
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    let made_up = "Xk29fLq81zRt7";
    for name in ["DB_PASSCODE", "AUTHORIZATION", "KEYSTORE_PIN", "PASSWORD_HASH"] {
        let steps = format!("./deploy => 1 error: {name} must be set\n {name}=hunter2 ./deploy");
        let found = format!("{:?}", findings(&[transcript("a", &steps)], CI));
        assert!(found.contains(&format!("Set `{name}` when")), "{found}");
    }
    for (name, secret) in [("HOST_ID", &*secret), ("MYSQL_PWD", made_up), ("DB_PASS", made_up), ("STRIPE_KEY", made_up)]
    {
        let steps =
            format!("tool sync => 1 error: {name}={secret} is wanted by the server\n {name}={secret} tool sync");
        let found = format!("{:?}", findings(&[transcript("a", &steps)], CI));
        assert!(found.contains(&format!("Set `{name}` when")) && !found.contains(secret), "{found}");
    }
}
