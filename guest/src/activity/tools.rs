//! What well-known programs are for.

use crate::activity::shell;
use crate::activity::shell::Program;

/// The kind of work that a command does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Test,
    Lint,
    Build,
}

#[rustfmt::skip]
const TEST_RUNNERS: &[&str] = &[
    "pytest", "unittest", "nose2", "nosetests", "tox", "nox", "jest", "vitest", "mocha", "ava", "rspec", "phpunit",
    "ctest", "playwright", "cypress", "bats",
];
#[rustfmt::skip]
const LINTERS: &[&str] = &[
    "eslint", "prettier", "biome", "oxlint", "ruff", "flake8", "pylint", "black", "isort", "mypy", "pyright", "tsc",
    "rubocop", "golangci-lint", "gofmt", "rustfmt", "shellcheck", "markdownlint", "markdownlint-cli2", "stylelint",
    "ktlint", "swiftlint", "phpstan",
];
const COMPILERS: &[&str] = &["gcc", "g++", "clang", "javac", "rustc", "webpack", "ninja", "xcodebuild"];

/// Each purpose, the programs that have only that purpose, and the words that show it in a subcommand or a script's name.
const PURPOSES: [(Purpose, &[&str], &[&str]); 3] = [
    (Purpose::Test, TEST_RUNNERS, &["test", "tests", "nextest", "spec", "e2e", "runtests"]),
    (Purpose::Lint, LINTERS, &["lint", "clippy", "fmt", "format", "check", "typecheck", "vet", "verify"]),
    (Purpose::Build, COMPILERS, &["build", "compile"]),
];

/// Groups of programs that can stand in for each other.
const FAMILIES: [&[&str]; 12] = [
    &["python", "python3", "py"],
    &["pip", "pip3", "uv", "poetry", "pipenv", "conda"],
    &["npm", "pnpm", "yarn", "bun"],
    &["npx", "bunx", "pnpx"],
    &["grep", "rg", "ag", "ggrep"],
    &["find", "fd", "fdfind"],
    &["docker", "docker-compose", "podman"],
    &["make", "gmake", "just"],
    &["gradle", "gradlew"],
    &["mvn", "mvnw"],
    &["sha256sum", "shasum"],
    &["curl", "wget"],
];

/// Programs that only look at things. When one fails, that is usually an answer, such as "no match".
const INSPECTING_PROGRAMS: &[&str] = &[
    "ls", "cat", "head", "tail", "sed", "awk", "grep", "egrep", "rg", "ag", "find", "fd", "wc", "nl", "stat", "file",
    "which", "type", "command", "test", "[", "[[", "diff", "cmp", "pwd", "ps", "pgrep", "lsof", "du", "df", "tree",
    "jq", "readlink", "realpath", "false", "read",
];
/// Programs that manage files and processes.
const HOUSEKEEPING_PROGRAMS: &[&str] =
    &["rm", "mv", "cp", "mkdir", "rmdir", "touch", "chmod", "ln", "kill", "pkill", "killall", "wait"];
#[rustfmt::skip]
const WITH_SUBCOMMANDS: &[&str] = &[
    "git", "gh", "glab", "cargo", "go", "npm", "pnpm", "yarn", "bun", "deno", "uv", "pip", "pip3", "poetry", "docker",
    "docker-compose", "podman", "kubectl", "helm", "terraform", "make", "just", "mise", "task", "rake", "rails",
    "bundle", "gradle", "gradlew", "mvn", "mvnw", "dotnet", "mix", "swift", "ruff",
];

/// The purpose of a command. `words` holds its program, followed by its subcommands.
pub fn purpose(words: &[String]) -> Option<Purpose> {
    let (program, subcommands) = words.split_first()?;
    let name = shell::program_name(program);
    // A script's path can show its purpose, as in `bin/test`. A bare name cannot: `test` is a shell builtin.
    let script = if program.contains(['/', '.']) { Some(program) } else { None };
    let descriptive = script.into_iter().chain(subcommands).filter(|_| !matches!(name, "git" | "gh"));
    let parts: Vec<_> = descriptive.flat_map(|word| word.split(|c: char| !c.is_alphanumeric())).collect();
    let by_name = PURPOSES.iter().find(|(_, programs, _)| programs.contains(&name));
    let by_part = || PURPOSES.iter().find(|(_, _, signs)| parts.iter().any(|part| signs.contains(part)));
    by_name.or_else(by_part).map(|&(purpose, ..)| purpose)
}

/// Whether two programs do the same work: they differ only in version, or belong to one family.
pub fn are_akin(one: &str, other: &str) -> bool {
    let unversioned = |name| str::trim_end_matches(name, |c: char| c.is_ascii_digit() || c == '.');
    unversioned(one) == unversioned(other)
        || FAMILIES.iter().any(|family| family.contains(&one) && family.contains(&other))
}

/// Whether `program` is a basic utility, such as `ls`, `mv` or `cd`, and so no part of a project's own tooling.
pub fn is_everyday(program: &str) -> bool {
    INSPECTING_PROGRAMS.contains(&program) || HOUSEKEEPING_PROGRAMS.contains(&program) || shell::is_plumbing(program)
}

/// Whether the program's first argument selects what it does, as in `git push`.
pub fn has_subcommands(name: &str) -> bool {
    WITH_SUBCOMMANDS.contains(&name)
}

/// Whether `name` is a development tool or a wrapper that takeback knows.
pub fn is_known(name: &str) -> bool {
    let mut named = PURPOSES.iter().map(|(_, programs, _)| programs).chain(&FAMILIES);
    named.any(|names| names.contains(&name)) || has_subcommands(name) || Program::named(name).is_some()
}
