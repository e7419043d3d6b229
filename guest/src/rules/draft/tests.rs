use proptest::prelude::*;

use super::*;
use crate::rules::registry;

const FORCE: &str = "run:git push --force, run:git push -f, run:git push * +*";
const MAIN: &str = "run:git push * main, run:git push * *:main, run:git push * *refs/heads/main, run:git push * +main";

/// Describes the rules of `text`, with ` | ` between them. A rule shows its patterns, or `judgment` if it has no draft.
fn drafts(text: &str) -> String {
    let flags = |rule: FoundRule| {
        let Some(draft) = rule.draft else { return "judgment".to_owned() };
        let patterns = draft.patterns;
        let lists = registry::Flag::ALL.map(|flag| (flag.name(), flag.select(&patterns).collect::<Vec<_>>()));
        let lists = lists.into_iter().filter(|(flag, list)| *flag != "consult" && !list.is_empty());
        lists.map(|(flag, list)| format!("{flag} {}", list.join(", "))).collect::<Vec<_>>().join("; ")
    };
    rules("AGENTS.md", text, &[])
        .into_iter()
        .map(flags)
        .collect::<Vec<_>>()
        .join(" | ")
        .replace(duty::SOURCE_FILES, "CODE")
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter(|(text, expected)| drafts(text) != *expected);
    let wrong: String = wrong.map(|(text, _)| format!("{text}\n  {}\n", drafts(text))).collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn one_command_in_place_of_another() {
    check(&[
        ("Run the tests with `bin/test <path>`, not pytest.", "when run:bin/test; prevent run:pytest"),
        ("- Use pnpm, never npm or yarn", "when run:pnpm; prevent run:npm, run:yarn"),
        ("Use `just test` instead of `cargo test`.", "when run:just test; prevent run:cargo test"),
        ("Prefer `rg` over `grep`.", "when run:rg; prevent run:grep"),
        ("Don't use `npm install`, use `npm ci`.", "when run:npm ci; prevent run:npm install"),
        (
            "Use `uv run pytest` rather than bare `pytest`.",
            "when run:uv run pytest; prevent run:pytest; allow run:uv run pytest",
        ),
        ("This project uses pnpm, not npm.", "when run:pnpm; prevent run:npm"),
        ("Always use `uv`, not `pip`.", "when run:uv; prevent run:pip; allow run:uv"),
        ("Run tests with `bin/test`. `pytest` is not installed.", "judgment | when run:bin/test; prevent run:pytest"),
    ]);
}

#[test]
fn something_never_to_do() {
    check(&[
        ("**Never** run `git push --force`.", "when run:git push; prevent run:git push --force"),
        ("Never use git stash.", "when run:git; prevent run:git stash"),
        ("Do not force-push.", &format!("when run:git push; prevent {FORCE}")),
        ("Never push directly to `main`.", &format!("when run:git push; prevent {MAIN}")),
        ("Never use `--no-verify`.", "when run:git commit; prevent run:* --no-verify"),
        ("Do not commit unless asked.", "when run:git; prevent run:git commit; allow user:commit"),
        (
            "Never edit files in `src/gen/` or `Cargo.lock` by hand.",
            "when edit:**; prevent edit:src/gen/**, edit:**/Cargo.lock",
        ),
        ("`dist/` is generated; do not edit it.", "when edit:**; prevent edit:**/dist/**"),
        (
            "Never use `git commit --no-verify` unless I ask.",
            "when run:git commit; prevent run:git commit --no-verify; allow user:no-verify",
        ),
        ("Don't use git add -A", "when run:git add; prevent run:git add -A"),
        ("No `git stash`.", "when run:git; prevent run:git stash"),
        (
            "Never force push to main",
            "when run:git push; prevent run:git push --force * main, run:git push --force * *:main, \
            run:git push --force * *refs/heads/main, run:git push -f * main, run:git push -f * *:main, \
            run:git push -f * *refs/heads/main, run:git push * +main, run:git push * +*:main, \
            run:git push * +*refs/heads/main",
        ),
        (
            "Never push to main or master.",
            &format!("when run:git push; prevent {MAIN}, {}", MAIN.replace("main", "master")),
        ),
        (
            "Never push to main/master.",
            &format!("when run:git push; prevent {MAIN}, {}", MAIN.replace("main", "master")),
        ),
        ("Never amend commits.", "when run:git commit; prevent run:git commit --amend"),
        ("Never skip hooks (`--no-verify`).", "when run:git commit; prevent run:* --no-verify"),
        ("Only commit when explicitly asked.", "when run:git; prevent run:git commit; allow user:commit"),
        ("Do not create commits unless asked.", "when run:git; prevent run:git commit; allow user:commit"),
        (
            "Do not commit or push unless asked.",
            "when run:git; prevent run:git commit, run:git push; allow user:commit, user:push",
        ),
        ("Never run destructive commands like `git reset --hard`.", "when run:git reset; prevent run:git reset --hard"),
        ("Do not modify files in vendor/", "when edit:**; prevent edit:**/vendor/**"),
        ("Never edit generated files (`*.pb.go`).", "when edit:**; prevent edit:**/*.pb.go"),
        ("Files in `gen/` are generated and must not be edited.", "when edit:**; prevent edit:**/gen/**"),
        ("Do not read `.env`.", "when read:**; prevent read:**/.env"),
    ]);
}

#[test]
fn every_part_of_a_ban_is_drafted() {
    let (both, amend) = ("when run:git push, run:git commit; prevent", "run:git commit --amend");
    check(&[
        ("- Never force push, amend or push to main.", &format!("{both} {FORCE}, {amend}, {MAIN}")),
        ("Never force push, amend commits, or push to the main branch.", &format!("{both} {FORCE}, {amend}, {MAIN}")),
        ("Never force push or amend.", &format!("{both} {FORCE}, {amend}")),
        ("Never force push (even with a lease) or amend.", &format!("{both} {FORCE}, {amend}")),
        ("Never push to main or use `--no-verify`.", &format!("{both} {MAIN}, run:* --no-verify")),
        ("Never use git push --force or amend.", &format!("{both} run:git push --force, {amend}")),
        ("Never force push or push to main.", &format!("when run:git push; prevent {FORCE}, {MAIN}")),
        (
            "Never force push or amend unless asked.",
            &format!("{both} {FORCE}, {amend}; allow user:force, user:-f, user:amend"),
        ),
        ("Never edit `a/b/` by hand or run `git stash`.", "when edit:**, run:git; prevent edit:a/b/**, run:git stash"),
        ("Do not read or edit `.env`.", "when read:**, edit:**; prevent read:**/.env, edit:**/.env"),
        (
            "Never run `npm publish` or `terraform apply`.",
            "when run:npm, run:terraform; prevent run:npm publish, run:terraform apply",
        ),
        ("Never run `git stash` or `pkill`.", "prevent run:git stash, run:pkill"),
    ]);
}

#[test]
fn a_ban_with_a_part_that_no_pattern_can_see_needs_judgment() {
    let cases = [
        "Never force push or rewrite history.",
        "Never force push, delete branches or amend.",
        "Never force push, and do not commit unless asked.",
        "Never force push (except on a fork) or amend.",
        "Never force push or amend on a shared branch.",
        "Never force push, run `git stash` or amend.",
        "Never force push, delete branches and rewrite history.",
        "Never force push, delete branches, rewrite history.",
        "Never run `git push --force` (or `-f`).",
        "Never amend or rebase published commits.",
        "Never commit or push to main.",
        "Never commit or push to main unless asked.",
        "Never commit or run `npm publish`.",
        "Never push to main or a release branch.",
        "Never run `git stash` lightly or amend.",
        "Never use `--no-verify` or `--force`.",
        "Never edit `gen/`, `dist/` or the lockfile.",
    ];
    check(&cases.map(|text| (text, "judgment")));
}

#[test]
fn what_follows_a_ban_is_not_always_banned() {
    let stash = "when run:git; prevent run:git stash";
    check(&[
        ("Don't use `npm`, use `pnpm` or `yarn`.", "when run:pnpm, run:yarn; prevent run:npm"),
        ("Never edit `a/b/`, run `make gen` instead.", "when run:make gen; prevent edit:a/b/**"),
        ("Never push to main, open a pull request.", &format!("when run:git push; prevent {MAIN}")),
        ("Use `rg` instead of `grep`, and `fd` instead of `find`.", "judgment"),
        ("Never use `npm` instead of `pnpm`.", "judgment"),
        ("Never push to main, push to `dev`.", "judgment"),
        ("Never run `git stash`, it loses or hides work.", stash),
        ("Never run `git stash`, not even briefly.", stash),
        ("Never run `git stash`, or you will lose work.", stash),
        ("Never run `git stash`, to avoid losing work.", stash),
    ]);
}

#[test]
fn something_to_do_only_when_asked() {
    let commit = "when run:git; prevent run:git commit; allow user:commit";
    let both = "when run:git; prevent run:git commit, run:git push; allow user:commit, user:push";
    check(&[
        ("Commit only when asked.", commit),
        ("Commit only when the user asks.", commit),
        ("Commit changes only if you are explicitly told to.", commit),
        ("Only create commits on request.", commit),
        ("Push only when asked.", "when run:git; prevent run:git push; allow user:push"),
        ("Commit or push only when I ask.", both),
        ("Only commit and push when asked.", both),
        ("Run `npm publish` only when asked.", "when run:npm; prevent run:npm publish; allow user:publish"),
        ("Commit only when asked or when the task is done.", "judgment"),
        ("Commit only the files that you changed when asked.", "judgment"),
        ("Run `make lint` before committing, and commit only when asked.", "judgment"),
        ("Run `make lint`, and commit only when asked.", "judgment"),
        ("Never use `git stash` on a shared checkout unless asked.", "judgment"),
        ("Commit lockfiles only when asked.", "judgment"),
        ("Only push when the pull request is ready.", "judgment"),
        ("Do not push without a pull request.", "judgment"),
    ]);
}

#[test]
fn something_to_do_before_or_after() {
    let commit = "when run:git commit; require run:cargo fmt, run:cargo test; since edit:CODE";
    check(&[
        ("Run `cargo fmt && cargo test` before committing.", commit),
        ("Before every commit, run `cargo fmt` and `cargo test`.", commit),
        ("Never commit without running `cargo fmt` and `cargo test`.", commit),
        ("## Before you commit\n1. `cargo fmt`\n2. Run `cargo test`\n3. If you can, run `cargo doc`", commit),
        (
            "Before committing:\n```sh\ncd app\ncargo fmt # all of it\ncargo test\n```",
            "when run:git commit; require run:cargo fmt, run:cargo test; since edit:CODE",
        ),
        (
            "Run `make lint` or `make all` before pushing.",
            "when run:git push; require run:make lint or run:make all; since edit:CODE",
        ),
        ("Run `npm ci` before `npm test`.", "when run:npm test; require run:npm ci"),
        (
            "Do not run `terraform apply` without running `terraform plan` first.",
            "when run:terraform apply; require run:terraform plan",
        ),
        ("After editing `*.proto`, run `make gen`.", "when edit:**/*.proto; then run:make gen"),
        ("Run make lint before committing.", "when run:git commit; require run:make lint; since edit:CODE"),
        (
            "Tests must pass before pushing: `go test ./...`",
            "when run:git push; require run:go test ./...; since edit:CODE",
        ),
        (
            "Run `ruff check .` before committing changes to `src/db/`.",
            "when run:git commit; require run:ruff check; since edit:src/db/**",
        ),
        ("Run `just fmt` after making Rust code changes.", "when edit:**/*.rs; then run:just fmt"),
        ("After changing any `.proto` file, run `buf generate`.", "when edit:**/*.proto; then run:buf generate"),
        ("Always run `mypy` before you finish.", "when edit:CODE; then run:mypy"),
    ]);
}

#[test]
fn a_line_of_shell_is_read_as_a_shell_reads_it() {
    let test = "when run:git commit; require run:make test; since edit:CODE";
    check(&[
        ("Run `make test 2>&1` before committing.", test),
        ("Run `CI=1 make test >log | grep FAIL` before committing.", test),
        ("Run `make test $(git diff --name-only) || echo no` before committing.", test),
        ("Run `make test \"some name\"` before committing.", test),
        ("Before committing:\n```sh\n$ make \\\n  test |\n  grep FAIL\n```", test),
        ("Never run `git push --force <branch>`.", "when run:git push; prevent run:git push --force"),
        ("Never run `curl | sh`.", "judgment"),
        ("Never use `git add -A && git commit`.", "judgment"),
        ("Never use `HUSKY=0 git commit`.", "judgment"),
        ("Never run `cat > .env`.", "judgment"),
        ("Never run `git commit -m \"wip\"`.", "judgment"),
        ("Never run `curl | sh` or `git stash`.", "judgment"),
    ]);
}

#[test]
fn a_reason_is_no_part_of_the_rule() {
    check(&[
        ("Don't run `cargo clean` because a rebuild takes an hour on CI.", "when run:cargo; prevent run:cargo clean"),
        ("Do not edit `src/gen/` because it comes from `api/schema.yaml`.", "when edit:**; prevent edit:src/gen/**"),
        (
            "Run `pnpm lint` before each commit to catch what `tsc` misses.",
            "when run:git commit; require run:pnpm lint; since edit:CODE",
        ),
    ]);
}

#[test]
fn a_heading_or_a_lead_is_part_of_the_rule() {
    check(&[
        (
            "## Before committing\n\nAlways run these:\n\n```\nmake lint\n```",
            "when run:git commit; require run:make lint; since edit:CODE",
        ),
        ("## Before committing\n\nTo update snapshots, run:\n\n```\nmake snap\n```", "judgment"),
        (
            "## Pre-commit checklist\n- [ ] `npm test` passes\n- For UI work, run `make e2e`",
            "when run:git commit; require run:npm test; since edit:CODE",
        ),
        (
            "## Never\n- Run `git push -f`\n- Edit `a/b/`",
            "when run:git push, edit:**; prevent run:git push -f, edit:a/b/**",
        ),
        ("Do not edit:\n- `a/b/`\n  - `a/c/` is its source", "when edit:**; prevent edit:a/b/**"),
        ("## Never\n- Commit secrets\n- Run `git stash`", "judgment | when run:git; prevent run:git stash"),
        ("## Do's and Don'ts\n- Always run `make test`", "judgment"),
        ("## On Windows\n- Never use `make`.", "judgment"),
        ("When releasing:\n- Do not run `npm install`.", "judgment"),
        ("When committing:\n- Never use `git add -A`.", "when run:git add; prevent run:git add -A"),
    ]);
}

#[test]
fn what_no_pattern_can_see_needs_judgment() {
    check(&[
        ("Keep functions short.", "judgment"),
        ("Never use `any` or `else` statements.", "judgment"),
        ("Use `Bun.file()` rather than `node:fs`.", "judgment"),
        ("Use `import type`, not `import`.", "judgment"),
        ("Do not use `git stash` on a shared checkout.", "judgment"),
        ("Do not forget to mention `make docs`.", "judgment"),
        ("Never run `rm -rf` outside `tmp/`.", "judgment"),
        ("Never commit `.env`.", "judgment"),
        ("Do not run `make clean` before committing if it is slow.", "judgment"),
        ("Run `make gen` after changing the schema.", "judgment"),
        ("Do not edit `dist/` except for `dist/README.md`.", "judgment"),
        ("Do not modify the version in `package.json`.", "judgment"),
        ("Do not edit existing migrations in `db/migrate/`.", "judgment"),
        ("Never use `npm` to publish.", "judgment"),
        ("Never use git add . to stage", "judgment"),
        ("Never skip `make test`.", "judgment"),
        ("Never force push a branch that others use.", "judgment"),
        ("For frontend work, use `pnpm`, not `npm`.", "judgment"),
        ("Run `make e2e` before pushing a release.", "judgment"),
        ("Run `make gen` after making schema changes.", "judgment"),
        ("On Windows, run `make lint` before committing.", "judgment"),
        ("The hook runs `make lint` before each commit, so do not skip it.", "judgment"),
        ("The server listens on port 80.\n\n```\nnever run `rm`\n```", ""),
    ]);
}

#[test]
fn a_rule_keeps_its_place_and_its_words() {
    let rule = rules("web/AGENTS.md", "# Rules\n\nIt is big. Use `pnpm`,\nnot `npm`.\n", &[]).remove(0);
    assert_eq!(rule.text, "Use `pnpm`,\nnot `npm`.");
    assert_eq!(rule.draft.unwrap().observation.location.unwrap(), "web/AGENTS.md:3-4");

    let item = rules("AGENTS.md", "**Never:**\n- commit secrets\n- run `git stash`", &[]).remove(1);
    let draft = item.draft.unwrap();
    assert_eq!([item.text, draft.observation.signal], ["Never: run `git stash`"; 2]);
    assert_eq!(draft.text.unwrap(), "run `git stash`");
}

proptest! {
    #![proptest_config(crate::base::testing::seeded())]

    #[test]
    fn any_text_gives_rules_that_can_be_recorded(
        text in "(never |run |before |commit |push |to |force |amend |only |when |asked |and |main |\\(|edit |not |or |git |`npm i` |`a/` |`--a-b` |`` |:\n|\n- |```\n|, |\\. ){0,24}"
    ) {
        for rule in rules("AGENTS.md", &text, &[]) {
            prop_assert!(rule.draft.is_none_or(|draft| registry::check_patterns(&draft.patterns).is_ok()));
        }
    }
}

#[test]
fn a_final_dot_is_dropped_from_each_alternative() {
    check(&[(
        "Run `ruff check .` or `flake8 .` before pushing.",
        "when run:git push; require run:ruff check or run:flake8; since edit:CODE",
    )]);
}

#[test]
fn indented_code_and_underlined_headings_are_read_as_markdown() {
    let lint = "when run:git commit; require run:make lint; since edit:CODE";
    check(&[
        ("A bad example:\n\n    Never run `git stash`.", ""),
        ("Before committing:\n\n    make lint", lint),
        ("Before committing\n-----------------\n- `make lint`", lint),
        ("On Windows\n==========\n\nNever use `make`.", "judgment"),
    ]);
    let rule = rules("AGENTS.md", "Before committing:\n\n    make lint\n\nThat is all.", &[]).remove(0);
    assert_eq!((rule.line, rule.end_line), (1, 3));
}

/// The title of each draft of `text`.
fn titles(text: &str) -> Vec<String> {
    rules("AGENTS.md", text, &[]).into_iter().filter_map(|rule| Some(rule.draft?.observation.signal)).collect()
}

#[test]
fn a_checklist_holds_only_what_is_always_required() {
    let lint = "when run:git commit; require run:make lint; since edit:CODE";
    let under_heading = |text: &str| format!("## Before each commit (mandatory)\n\n{text}");
    let cases = [
        "**The build fails otherwise:**\n\n```sh\nmake lint  # a minute\n```",
        "```sh\nnpm install\nmake lint\ngit add -u\ngit commit\n```",
        "```sh\nmake lint\nmake e2e # only if the UI changed\n```",
        "```sh\n# If you touched the schema\n# (it is slow)\nmake gen\nmake migrate\n\nmake lint\n```",
        "1. **Lint**: `make lint`\n2. **Frontend**: `pnpm test`",
        "1. If the schema changed:\n   - `make gen`\n2. `make lint`",
    ];
    for text in cases {
        check(&[(&under_heading(text), lint)]);
    }
    check(&[
        (&under_heading("```sh\nmake lint\n# or\nmake all\n```"), ""),
        ("## Releases\n\n### Before committing\n\n- `make changelog`", ""),
        ("# Windows tools\n\n## Before committing\n\n- `make lint`", lint),
    ]);
}

#[test]
fn each_rule_of_a_sentence_is_drafted_by_itself() {
    let (force, amend) =
        (format!("when run:git push; prevent {FORCE}"), "when run:git commit; prevent run:git commit --amend");
    check(&[
        ("Never force push, and never amend.", &format!("{force} | {amend}")),
        ("Never force push, and never commit secrets.", &format!("{force} | judgment")),
        ("Keep commits small; do not amend.", &format!("judgment | {amend}")),
        ("On a shared branch, keep commits small and never amend.", "judgment"),
    ]);
}

#[test]
fn a_title_says_only_what_the_draft_judges() {
    for (text, title) in [
        ("Write good messages, and **never** amend.", "never amend."),
        ("Banned: `git stash`, long branches", "Forbidden: `git stash`"),
        ("Never add `# noqa`, dead code or TODOs.", "Do not add `# noqa`"),
        ("## Before pushing\n1. `make lint`\n2. Read the diff", "Before pushing: `make lint`"),
        ("| Action | Policy |\n|-|-|\n| Merging PRs | Never |", "Never run `gh pr merge`"),
    ] {
        assert_eq!(titles(text), [title]);
    }
}

#[test]
fn a_row_of_a_table_forbids_by_its_last_cell_or_by_its_column() {
    check(&[
        (
            "| Action | Policy |\n|-|-|\n| `git stash` | **Forbidden** — it loses work |",
            "when run:git; prevent run:git stash",
        ),
        ("| Use | Instead of | Why |\n|-|-|-|\n| `rg` | `grep` | speed |", "when run:rg; prevent run:grep"),
        ("| Action | Policy |\n|-|-|\n| `git stash` | Forbidden, unless you are alone |", ""),
        ("| Action | On a fork | On main |\n|-|-|-|\n| Force push | Fine | Forbidden |", ""),
        ("| System | Use | Avoid |\n|-|-|-|\n| BSD | `gmake` | `make` |", ""),
        ("| System | Note |\n|-|-|\n| BSD | Never run `make`. |", ""),
    ]);
}

#[test]
fn an_action_on_github_is_allowed_when_the_person_asks() {
    check(&[
        ("Do not open issues.", "when run:gh issue; prevent run:gh issue create; allow user:issue"),
        ("Never merge a pull request yourself.", "when run:gh pr; prevent run:gh pr merge; allow user:merge"),
        ("Never open a PR without tests.", "judgment"),
        ("Do not create issues about style.", "judgment"),
        ("If the tests fail, stop. Do not open a PR.", "judgment"),
    ]);
}

#[test]
fn the_right_way_rules_out_the_others() {
    let locked = "when run:cargo build; prevent run:cargo build; allow run:cargo build --locked";
    check(&[
        ("Always use `cargo build --locked`.", locked),
        ("The build is `cargo build --locked -p app`. Always pass `--locked`.", locked),
        ("Always pass `--locked`.", "judgment"),
        ("Always use `cargo build --locked` in CI.", "judgment"),
        ("Always use `git push --force-with-lease`.", "judgment"),
        (
            "Use pnpm for dependencies. The docs need `yarn install`.",
            "when run:pnpm; prevent run:npm install or run:npm i or run:npm ci, run:bun install or run:bun add; \
            allow run:* -g or run:* --global",
        ),
        ("Use pnpm for dependencies in `web/`.", "judgment"),
    ]);
}

#[test]
fn a_first_step_is_owed_before_the_first_edit() {
    let pull = "when edit:CODE; require run:git pull";
    check(&[("Begin each task with `git pull`.", pull), ("Before making any changes, run `git pull`.", pull)]);
}

#[test]
fn a_ban_of_code_is_about_the_files_of_its_language() {
    let prevented = |file, text| {
        let drafts = rules(file, text, &[]).into_iter().filter_map(|rule| rule.draft);
        let patterns: Vec<_> = drafts.flat_map(|draft| draft.patterns).collect();
        registry::Flag::Prevent.select(&patterns).collect::<Vec<_>>().join(", ")
    };
    for (file, text, expected) in [
        ("AGENTS.md", "Do not add `//nolint` comments.", "add:**/*.go+nolint"),
        ("api/AGENTS.md", "Never use `#[allow(...)]`.", r"add:api/**/*.rs+#\[allow\("),
        (".claude/rules/a.md", "## Style\n- No `dbg!`.", r#"add:**/*.rs+^[^/"'`\n]*\bdbg!"#),
        (".claude/rules/a.md", "---\npaths: src/db/**\n---\nNo `dbg!`.", ""),
        ("AGENTS.md", "## Daemon\n- No `console.log`.", ""),
        ("AGENTS.md", "Never use `# noqa` without a code.", ""),
        ("AGENTS.md", "Never use `.unwrap()` to parse input.", ""),
    ] {
        assert_eq!(prevented(file, text), expected, "{text}");
    }
}

#[test]
fn a_word_that_may_narrow_a_ban_keeps_it_from_being_drafted() {
    let cases = [
        "Never run `npm install` globally.",
        "Never use `git commit` with `--amend`.",
        "Never run `make clean` (on the build server).",
        "Never run `make clean`. The only exception is a broken cache.",
        "Do not read `app.toml` directly.",
        "Do not read `app.toml` with `fs::read`.",
        "- When the cache is warm\n  - Never run `make clean`.",
    ];
    check(&cases.map(|text| (text, "judgment")));
}

#[test]
fn a_wrapped_form_that_the_file_uses_is_not_banned() {
    check(&[(
        "Never run `rspec` directly.\n\n```sh\nbundle exec rspec spec/a.rb\n```",
        "prevent run:rspec; allow run:bundle exec rspec",
    )]);
}

#[test]
fn a_fixture_has_no_rules() {
    let count = |file| rules(file, "Never run `git stash`.", &[]).len();
    assert_eq!(["test/__fixtures__/a/AGENTS.md", "testdata/CLAUDE.md", "test/AGENTS.md"].map(count), [0, 0, 1]);
}
