//! Knows which files configure CI services, pre-commit tools and agent hooks.

use std::sync::LazyLock;

use globset::{Glob, GlobSet};

use super::Repository;

/// A kind of tool that runs commands automatically.
#[derive(Clone, Copy, PartialEq)]
pub enum System {
    Ci,
    PreCommit,
    AgentHooks,
}

pub const PACKAGE: &str = "package.json";
/// The keys of [`PACKAGE`] that configure git hooks.
pub const PACKAGE_HOOKS: [&str; 4] = ["husky", "simple-git-hooks", "gitHooks", "pre-commit"];

/// The globs for each system's files, with spaces between them. A `*` also matches `/`.
const FILES: [(System, &str); 3] = [
    (
        System::Ci,
        ".github/workflows/*.y*ml .gitea/workflows/*.y*ml .forgejo/workflows/*.y*ml .gitlab-ci.y*ml .gitlab/ci/*.y*ml \
        .circleci/config.y*ml Jenkinsfile* */Jenkinsfile azure-pipelines*.y*ml .azure-pipelines* .azuredevops/*.y*ml \
        .travis.yml bitbucket-pipelines.yml .buildkite/* buildkite.y*ml .drone.* .woodpecker* appveyor.yml \
        .appveyor.yml .cirrus.* cloudbuild.* buildspec.y*ml .teamcity/* .semaphore/* .build.yml .builds/* .tekton/* \
        .harness/* codemagic.yaml bitrise.yml .zuul.yaml zuul.d/* .taskcluster.yml .prow.yaml .ci/*",
    ),
    (
        System::PreCommit,
        ".git/hooks/pre-commit .pre-commit-config.y*ml prek.toml .husky/pre-commit .huskyrc* lefthook.* .lefthook.* \
        .config/lefthook.* .overcommit.yml .githooks/pre-commit .cargo-husky/hooks/pre-commit hk.pkl captainhook.json \
        grumphp.yml* .simple-git-hooks.* .rusty-hook.toml",
    ),
    (
        System::AgentHooks,
        ".claude/settings.json .claude/settings.local.json .codex/hooks.json .cursor/hooks.json .github/hooks/*.json \
        .agents/hooks.json .gemini/settings.json",
    ),
];

/// The paths in `repository` that configure a system, each with its system. [`PACKAGE`] is always included, because it
/// may hold the settings of a pre-commit tool.
pub fn files(repository: &Repository) -> impl Iterator<Item = (System, &str)> {
    repository.paths.iter().filter_map(|path| Some((system_of(path)?, path.as_str())))
}

fn system_of(path: &str) -> Option<System> {
    static GLOBS: LazyLock<[(System, GlobSet); 3]> = LazyLock::new(|| {
        FILES.map(|(system, globs)| {
            let globs = globs.split(' ').map(|glob| Glob::new(glob).expect("the built-in globs are valid"));
            (system, GlobSet::new(globs).expect("the built-in globs are valid"))
        })
    });
    if path == PACKAGE {
        return Some(System::PreCommit);
    }
    GLOBS.iter().find(|(_, globs)| globs.is_match(path)).map(|&(system, _)| system)
}

/// Whether the repository has CI or a pre-commit hook. Agent hooks do not count.
pub fn has_ci_or_pre_commit(repository: &Repository) -> bool {
    let package = repository.file(PACKAGE).and_then(|file| serde_json::from_str::<serde_json::Value>(&file.text).ok());
    package.is_some_and(|package| PACKAGE_HOOKS.iter().any(|key| package.get(key).is_some()))
        || files(repository).any(|(system, path)| system != System::AgentHooks && path != PACKAGE)
}
