//! The files that CI services, pre-commit tools and agents take their commands from.

use super::Repository;
use crate::rules::pattern::word_matches;

#[derive(Clone, Copy, PartialEq)]
pub enum System {
    Ci,
    PreCommit,
    AgentHooks,
}

pub const PACKAGE: &str = "package.json";
/// The keys of [`PACKAGE`] that configure git hooks.
pub const PACKAGE_HOOKS: [&str; 4] = ["husky", "simple-git-hooks", "gitHooks", "pre-commit"];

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

/// Each file of `repository` that a system reads. [`PACKAGE`] is one that a pre-commit tool may.
pub fn files(repository: &Repository) -> impl Iterator<Item = (System, &str)> {
    let globs: Vec<_> =
        FILES.iter().flat_map(|&(system, all)| all.split(' ').map(move |glob| (system, glob))).collect();
    repository.paths.iter().filter_map(move |path| {
        let system = globs.iter().find(|(_, glob)| word_matches(glob, path)).map(|&(system, _)| system);
        Some((system.or((path == PACKAGE).then_some(System::PreCommit))?, path.as_str()))
    })
}

pub fn has_ci_or_pre_commit(repository: &Repository) -> bool {
    let package = repository.file(PACKAGE).and_then(|file| serde_json::from_str::<serde_json::Value>(&file.text).ok());
    package.is_some_and(|package| PACKAGE_HOOKS.iter().any(|key| package.get(key).is_some()))
        || files(repository).any(|(system, path)| system != System::AgentHooks && path != PACKAGE)
}
