use proptest::prelude::*;

use super::*;

/// Each rule's flags, or `judgment`.
fn drafts(text: &str) -> String {
    let flags = |rule: Rule| {
        let Some(draft) = rule.draft else { return "judgment".to_owned() };
        let lists = draft.patterns.lists().into_iter().filter(|(flag, list)| *flag != "consult" && !list.is_empty());
        lists.map(|(flag, list)| format!("{flag} {}", list.join(", "))).collect::<Vec<_>>().join("; ")
    };
    rules("AGENTS.md", text, &[]).into_iter().map(flags).collect::<Vec<_>>().join(" | ")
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
        ("Always use `uv`, not `pip`.", "when run:uv; prevent run:pip; allow run:uv"),
        ("Run tests with `bin/test`. `pytest` is not installed.", "judgment | when run:bin/test; prevent run:pytest"),
    ]);
}

#[test]
fn something_never_to_do() {
    check(&[
        ("**Never** run `git push --force`.", "when run:git push; prevent run:git push --force"),
        ("Never use git stash.", "when run:git; prevent run:git stash"),
        ("Do not force-push.", "when run:git push; prevent run:git push --force, run:git push -f"),
        ("Never push directly to `main`.", "when run:git push; prevent run:git push * main"),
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
        ("Do not read `.env`.", "when read:**; prevent read:**/.env"),
    ]);
}

#[test]
fn something_to_do_before_or_after() {
    let commit = "when run:git commit; require run:cargo fmt, run:cargo test; since edit:**";
    check(&[
        ("Run `cargo fmt && cargo test` before committing.", commit),
        ("Before every commit, run `cargo fmt` and `cargo test`.", commit),
        ("Never commit without running `cargo fmt` and `cargo test`.", commit),
        ("## Before you commit\n1. `cargo fmt`\n2. Run `cargo test`\n3. If you can, run `cargo doc`", commit),
        (
            "Before committing:\n```sh\ncd app\ncargo fmt # all of it\ncargo test\n```",
            "when run:git commit; require run:cargo fmt, run:cargo test; since edit:**",
        ),
        (
            "Run `make lint` or `make all` before pushing.",
            "when run:git push; require run:make lint or run:make all; since edit:**",
        ),
        ("Run `npm ci` before `npm test`.", "when run:npm test; require run:npm ci"),
        (
            "Do not run `terraform apply` without running `terraform plan` first.",
            "when run:terraform apply; require run:terraform plan",
        ),
        ("After editing `*.proto`, run `make gen`.", "when edit:**/*.proto; then run:make gen"),
        ("Always run `mypy` before you finish.", "when edit:**; then run:mypy"),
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
        ("The server listens on port 80.\n\n```\nnever run `rm`\n```", ""),
    ]);
}

#[test]
fn a_rule_keeps_its_place_and_its_words() {
    let rule = rules("web/AGENTS.md", "# Rules\n\nIt is big. Use `pnpm`,\nnot `npm`.\n", &[]).remove(0);
    assert_eq!(rule.text, "Use `pnpm`,\nnot `npm`.");
    assert_eq!(rule.draft.unwrap().observation.location.unwrap(), "web/AGENTS.md:3-4");
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn any_text_gives_rules_that_can_be_recorded(
        text in "(never |run |before |commit |push |to |edit |not |or |git |`npm i` |`a/` |`--a-b` |`` |:\n|\n- |```\n|, |\\. ){0,24}"
    ) {
        for rule in rules("AGENTS.md", &text, &[]) {
            prop_assert!(rule.draft.is_none_or(|draft| draft.patterns.check().is_ok()));
        }
    }
}
