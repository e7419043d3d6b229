//! Drafts patterns for rules that name only the right way, where the wrong ways follow from it: "always pass `--locked`"
//! and "use pnpm for dependencies".

use super::patterns::{DraftPatterns, distinct};
use super::{limits, mentions};
use crate::activity::shell::is_option;
use crate::prose::{Phrases, Sentence, Word};
use crate::rules::pattern::Pattern;

static ALWAYS_USE: Phrases = Phrases::new(&["always use|pass the? NAME flag|option?"]);
static USE: Phrases = Phrases::new(&["we? always|only? use only?"]);
static FOR_PACKAGES: Phrases =
    Phrases::new(&["for all? package|packages|dependency|dependencies", "as the package manager"]);

/// The package managers of JavaScript, each with its commands that write a lock file.
const PACKAGE_MANAGERS: [(&str, &[&str]); 4] = [
    ("npm", &["install", "i", "ci"]),
    ("pnpm", &["install", "add"]),
    ("yarn", &["install", "add"]),
    ("bun", &["install", "add"]),
];

/// The patterns for "always use `git commit --signoff`", or for "always pass `--signoff`" in a `paragraph` that shows the
/// command.
pub fn required_option(words: &[Word], paragraph: &[Sentence]) -> Option<DraftPatterns> {
    let end = ALWAYS_USE.end_from(words, 0)?;
    if limits::narrow_the_rule(&words[end..]) {
        return None;
    }
    let named = words.iter().position(Word::is_literal)?;
    let mut forms = mentions::exact_command(words, named);
    if is_option(&words[named].text) {
        let shown = paragraph.iter().flat_map(|sentence| mentions::in_words(&sentence.words));
        forms = distinct(shown.filter_map(|command| up_to_option(&command, &words[named].text)));
    }
    let [form] = forms.as_slice() else { return None };
    let (command, option) = form.command()?.rsplit_once(' ')?;
    // A safer way to force is not owed by a call that does not force, and a bare `install` adds no package.
    let is_owed_by_every_call = !option.contains("force") && !command.ends_with("install");
    if !is_option(option) || command.split(' ').count() != 2 || command.contains(" -") || !is_owed_by_every_call {
        return None;
    }
    let any_call = vec![Pattern::run(command)];
    let title = Some(format!("Always pass `{option}` to `{command}`"));
    Some(DraftPatterns { title, when: any_call.clone(), prevent: any_call, allow: forms, ..DraftPatterns::default() })
}

/// The start of `command`, up to and including `option`.
fn up_to_option(command: &Pattern, option: &str) -> Option<Pattern> {
    let words: Vec<_> = command.command()?.split(' ').collect();
    Some(Pattern::run(words[..=words.iter().position(|&word| word == option)?].join(" ")))
}

/// The patterns for "use pnpm for dependencies", which rules out installing with another package manager. One that the
/// file has `mentioned` in such a command may serve some part of the project, and is left alone.
pub fn package_manager(words: &[Word], mentioned: &[Pattern]) -> Option<DraftPatterns> {
    let named = USE.end_from(words, 0)?;
    let (chosen, _) =
        PACKAGE_MANAGERS.iter().find(|(name, _)| words.get(named).is_some_and(|word| word.text == *name))?;
    if limits::has_condition(&words[FOR_PACKAGES.end_from(words, named + 1)?..]) {
        return None;
    }
    let mut prevent = Vec::new();
    for (rival, subcommands) in PACKAGE_MANAGERS.iter().filter(|(name, _)| name != chosen) {
        let installs: Vec<_> =
            subcommands.iter().map(|subcommand| Pattern::run(format!("{rival} {subcommand}"))).collect();
        if !installs.iter().any(|install| mentioned.contains(install)) {
            prevent.extend(installs.into_iter().reduce(Pattern::or));
        }
    }
    Some(DraftPatterns {
        title: Some(format!("Install packages with `{chosen}` only")),
        when: vec![Pattern::run(*chosen)],
        prevent,
        allow: vec![Pattern::run("* -g").or(Pattern::run("* --global"))],
        ..DraftPatterns::default()
    })
}
