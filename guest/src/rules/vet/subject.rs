//! Tells what an instruction is about, from its keywords.

use crate::prose::Word;

/// A topic that an instruction can be about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Tests,
    Lint,
    Setup,
    Build,
    Data,
    Generated,
    Release,
    Git,
    Docs,
    Style,
    Secrets,
    Shell,
    Logging,
    Interface,
    Api,
    Team,
    Infrastructure,
}

impl Subject {
    /// Whether rules on this subject apply to every task, so that one is unlikely to be the next step of another rule.
    pub fn is_convention(self) -> bool {
        matches!(self, Self::Git | Self::Style | Self::Logging | Self::Interface | Self::Api | Self::Team)
    }
}

/// The keywords of each subject, with spaces between them. `test*` matches any word that starts with `test`.
const SUBJECTS: [(Subject, &str); 17] = [
    (
        Subject::Tests,
        "test* pytest jest vitest rspec spec specs suite* coverage tox playwright fixture* snapshot* mock*",
    ),
    (
        Subject::Lint,
        "lint* format* unformatted fmt gofmt rustfmt clippy eslint prettier ruff flake8 black isort rubocop mypy tsc \
        typecheck* pyright golangci biome shellcheck",
    ),
    (
        Subject::Setup,
        "install* dependenc* deps npm pnpm yarn pip poetry uv venv virtualenv python* lockfile nvm conda audit crate crates gem gems \
        cargo gradle* mvn* bazel",
    ),
    (Subject::Build, "build* rebuild compil* cmake bundler docker container* server port"),
    (Subject::Data, "migrat* database db schema* sql postgres* seed* mysql sqlite redis prisma alembic query queries"),
    (Subject::Generated, "generat* regenerat* gen codegen proto* openapi"),
    (Subject::Release, "releas* deploy* publish* version* bump"),
    (Subject::Git, "commit commits pr prs pull branch* rebase squash merge push pushing reviewer* git gpg"),
    (
        Subject::Docs,
        "changelog readme docs document* docstring* comment* jsdoc javadoc kdoc rustdoc godoc spelling english \
        diagram* notes guide adr licence license copyright",
    ),
    (
        Subject::Style,
        "tabs depth* naming camel* snake* semicolon* annotation* hints imports exports emoji* functions \
        variables const kebab* pascal* indent* abbreviat* alphabetic* async await unwrap interfaces enums",
    ),
    (Subject::Shell, "shell zsh bash glob* pager sandbox* powershell"),
    (Subject::Secrets, "secret* credential* password* token tokens vault env"),
    (Subject::Logging, "logging logger println console telemetry metrics tracing slog"),
    (
        Subject::Interface,
        "css tailwind* styling color* colour* accessib* aria alt button* icon* svg png webp font* translat* i18n \
        image images figures screenshot* localis* localiz* ui",
    ),
    (Subject::Api, "endpoint* paginat* graphql rest json timestamps iso"),
    (Subject::Team, "slack jira ticket* channel standup ping notify oncall approval meeting* calendar wiki roadmap"),
    (Subject::Infrastructure, "terraform kubectl kubernetes helm aws bucket* cluster* staging production prod"),
];

/// The subjects that `word` shows. A package manager that only launches something else shows none: `npm test` is about
/// tests, not setup.
pub fn all_in(word: &Word) -> Vec<Subject> {
    let parts = word.text.split(|character: char| !character.is_alphanumeric());
    let mut subjects: Vec<_> = parts.filter_map(|part| of_keyword(&part.to_lowercase())).collect();
    if let [Subject::Setup, _, ..] = subjects[..] {
        subjects.remove(0);
    }
    subjects
}

fn of_keyword(part: &str) -> Option<Subject> {
    let shows = |sign: &str| sign.strip_suffix('*').map_or(sign == part, |start| part.starts_with(start));
    SUBJECTS.iter().find(|(_, signs)| signs.split(' ').any(shows)).map(|&(subject, _)| subject)
}
