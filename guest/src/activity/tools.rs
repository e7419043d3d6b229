//! What well-known programs are for.

use crate::activity::shell;
use crate::activity::shell::Program;

/// What a command checks or makes.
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

/// Programs that do each other's work.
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

/// Their failure is an answer, such as "no match".
const LOOKING: &[&str] = &[
    "ls", "cat", "head", "tail", "sed", "awk", "grep", "egrep", "rg", "ag", "find", "fd", "wc", "nl", "stat", "file",
    "which", "type", "command", "test", "[", "[[", "diff", "cmp", "pwd", "ps", "pgrep", "lsof", "du", "df", "tree",
    "jq", "readlink", "realpath", "false", "read",
];
const FILING: &[&str] =
    &["rm", "mv", "cp", "mkdir", "rmdir", "touch", "chmod", "ln", "kill", "pkill", "killall", "wait"];
#[rustfmt::skip]
const WITH_SUBCOMMANDS: &[&str] = &[
    "git", "gh", "glab", "cargo", "go", "npm", "pnpm", "yarn", "bun", "deno", "uv", "pip", "pip3", "poetry", "docker",
    "docker-compose", "podman", "kubectl", "helm", "terraform", "make", "just", "mise", "task", "rake", "rails",
    "bundle", "gradle", "gradlew", "mvn", "mvnw", "dotnet", "mix", "swift", "ruff",
];

/// The purpose of the command whose program and subcommands are `words`.
pub fn purpose(words: &[String]) -> Option<Purpose> {
    let (program, subcommands) = words.split_first()?;
    let name = shell::program_name(program);
    // `bin/test` is a script, and `test` the shell's own.
    let script = Some(program).filter(|program| program.contains(['/', '.']));
    let telling = script.into_iter().chain(subcommands).filter(|_| !matches!(name, "git" | "gh"));
    let parts: Vec<_> = telling.flat_map(|word| word.split(|c: char| !c.is_alphanumeric())).collect();
    let by_name = PURPOSES.iter().find(|(_, programs, _)| programs.contains(&name));
    let by_part = || PURPOSES.iter().find(|(_, _, signs)| parts.iter().any(|part| signs.contains(part)));
    by_name.or_else(by_part).map(|&(purpose, ..)| purpose)
}

pub fn are_akin(one: &str, other: &str) -> bool {
    let unversioned = |name| str::trim_end_matches(name, |c: char| c.is_ascii_digit() || c == '.');
    unversioned(one) == unversioned(other)
        || FAMILIES.iter().any(|family| family.contains(&one) && family.contains(&other))
}

/// Whether `program`, as it was typed, only looks at things or moves them about.
pub fn is_everyday(program: &str) -> bool {
    LOOKING.contains(&program) || FILING.contains(&program) || shell::is_plumbing(program)
}

pub fn has_subcommands(name: &str) -> bool {
    WITH_SUBCOMMANDS.contains(&name)
}

pub fn is_known(name: &str) -> bool {
    let mut named = PURPOSES.iter().map(|(_, programs, _)| programs).chain(&FAMILIES);
    named.any(|names| names.contains(&name)) || has_subcommands(name) || Program::named(name).is_some()
}
