//! Matches the arguments of a pattern's command against those of a call.

use super::truth::{Doubt, Truth};
use super::wildcard::{could_be, word_matches};
use crate::activity::shell;
use crate::activity::shell::{Argument, CallOption, Program, ProgramCall, UNKNOWN_TEXT, is_option};

const UNRESOLVED: Truth = Truth::Perhaps(Doubt::Unresolved);

/// The words after the program in a pattern.
#[derive(Debug, Default)]
pub struct ArgumentPattern {
    /// The words that are neither options nor known to be their values. They must be the call's first such words.
    words: Vec<PlainWord>,
    /// Whether the first word is a package script that works with or without `run`, as in `npm test`.
    is_script: bool,
    /// The options, which may stand anywhere in the call.
    options: Vec<CallOption>,
}

#[derive(Debug)]
struct PlainWord {
    text: String,
    /// The option that is written just before the word, if it is not known whether that option takes a value.
    after_option: Option<String>,
}

impl ArgumentPattern {
    pub fn new(program: &str, written: Vec<String>) -> Self {
        // In a pattern, an option is never a value: `git commit -m --amend` asks for both options.
        let mut words = vec![program.to_owned()];
        for word in written {
            if is_option(&word) && lacks_value(&words) {
                words.push("*".to_owned());
            }
            words.push(word);
        }
        let mut pattern = Self::default();
        let Some(call) = ProgramCall::new(words) else { return pattern };
        let mut after_option = None;
        for argument in call.parsed_arguments() {
            match argument {
                Argument::Plain(word) => {
                    pattern
                        .words
                        .push(PlainWord { text: bare_path(word).to_owned(), after_option: after_option.take() });
                }
                Argument::Option(option) => {
                    after_option = if may_own_next_word(option) { Some(option.name.clone()) } else { None };
                    pattern.options.push(option.clone());
                }
            }
        }
        let script = usize::from(pattern.plain_words().next() == Some("run"));
        pattern.is_script = pattern.words.get(script).is_some_and(|word| shell::runs_as_script(program, &word.text));
        if pattern.is_script {
            pattern.words.drain(..script);
        }
        pattern
    }

    pub fn plain_words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(|word| word.text.as_str())
    }

    pub fn option_names(&self) -> impl Iterator<Item = &str> {
        self.options.iter().map(|option| option.name.as_str())
    }

    /// Whether the pattern has any word that is not an option.
    pub fn has_words(&self) -> bool {
        !self.words.is_empty() || self.options.iter().any(|option| option.is_known() && option.value.is_some())
    }

    /// Whether the pattern has `option`, in any of its spellings.
    pub fn names(&self, option: &CallOption) -> bool {
        self.options.iter().any(|named| is_same_option(named, option))
    }

    pub fn matches(&self, call: &ProgramCall) -> Truth {
        let mut truth = Truth::Yes;
        for wanted in &self.options {
            truth = truth.min(has_option(call.parsed_arguments(), wanted));
        }
        if truth == Truth::No || self.words.is_empty() {
            return truth;
        }
        // A word that follows the same option in the pattern and in the call is taken for that option's value.
        let (mut wanted_words, mut taken) = (Vec::new(), Vec::new());
        for word in &self.words {
            let values = word.after_option.iter().flat_map(|name| values_of(call.parsed_arguments(), name));
            let values: Vec<_> = values.filter(|_| word.text != "*").collect();
            if let Some((index, _)) = values.iter().find(|(_, value)| is_word(&word.text, value)) {
                taken.push(*index);
                continue;
            }
            // `deploy prod --from test` may or may not be what `run:deploy --from prod` means.
            if !values.is_empty() && Program::named(call.name()).is_none() {
                truth = truth.min(UNRESOLVED);
            }
            wanted_words.push(word.text.as_str());
        }
        truth.min(self.starts_with(call, &wanted_words, &taken))
    }

    /// Whether the call's plain words start with `wanted_words`. The arguments at the indices in `taken` are left out.
    fn starts_with(&self, call: &ProgramCall, wanted_words: &[&str], taken: &[usize]) -> Truth {
        let (arguments, program) = (call.parsed_arguments(), Program::named(call.name()));
        let (mut truth, mut remaining) = (Truth::Yes, wanted_words);
        // A lone `*` in the pattern stands for any number of words.
        let mut is_after_star = false;
        // Whether the wanted word is a search, such as `*fix*`, and a variable that was passed over may satisfy it.
        let mut may_be_in_variable = false;
        for (index, argument) in arguments.iter().enumerate().filter(|(index, _)| !taken.contains(index)) {
            while let ["*", rest @ ..] = remaining {
                (remaining, is_after_star) = (rest, true);
            }
            let Some((&wanted, rest)) = remaining.split_first() else { break };
            let is_first = remaining.len() == wanted_words.len();
            let open_option = open_option_before(arguments, index);
            let (word, is_value, may_be_wanted) = match argument {
                Argument::Plain(word) if call.name() == "cargo" && word.starts_with('+') => continue,
                Argument::Plain(word) => {
                    // In `helm -n install list`, the word `install` is the value of `-n` and not the subcommand.
                    let is_value = program.zip(open_option).is_some_and(|(it, option)| it.takes_value(&option.name));
                    (word, is_value, !is_value || !is_first)
                }
                // A value stays with its option, unless the pattern searches for it with a wildcard. A lone `*` is not
                // enough for git, where a message or a push option could look like a file or a branch.
                Argument::Option(option @ CallOption { value: Some(value), .. }) if option.is_known() => {
                    (value, true, !is_first && wanted.contains('*') || is_after_star && call.name() != "git")
                }
                Argument::Option(_) => continue,
            };
            if may_be_wanted && is_word(wanted, word) {
                (remaining, is_after_star, may_be_in_variable) = (rest, false, false);
            } else if is_value || is_after_star || self.is_script && is_first && word == "run" {
                may_be_in_variable |= wanted.starts_with('*') && wanted.ends_with('*') && word.contains(UNKNOWN_TEXT);
            } else if could_be(word, wanted) {
                (remaining, truth) = (rest, UNRESOLVED);
            } else if is_first && program.is_some_and(|program| program.has_tasks) {
                // Other tasks and variables may come before the wanted task, as in `make V=1 fmt lint`.
                continue;
            } else if is_first && program.is_none() && open_option.is_some() {
                // We do not know this program's options, so the word may be an option's value or another subcommand.
                truth = UNRESOLVED;
            } else {
                return Truth::No;
            }
        }
        match remaining.iter().filter(|&&word| word != "*").count() {
            0 => truth,
            1 if may_be_in_variable => UNRESOLVED,
            _ => Truth::No,
        }
    }
}

/// Whether `words`, which are a program and its arguments, end in an option that needs a value.
fn lacks_value(words: &[String]) -> bool {
    let with_value = ProgramCall::new([words, &["*".to_owned()]].concat());
    words.last().is_some_and(|last| is_option(last))
        && with_value.is_some_and(|call| matches!(call.parsed_arguments().last(), Some(Argument::Option(_))))
}

/// Whether the next word may be the option's value. That is so when nothing is known about the option.
fn may_own_next_word(option: &CallOption) -> bool {
    !option.is_known() && option.value.is_none() && option.name != "--"
}

/// The option just before the argument at `index`, if that argument may be its value.
fn open_option_before(arguments: &[Argument], index: usize) -> Option<&CallOption> {
    match arguments[..index].last() {
        Some(Argument::Option(option)) if may_own_next_word(option) => Some(option),
        _ => None,
    }
}

/// The value of the option at `index`, or else the word that may be its value. Each comes with its own index.
fn value_at(arguments: &[Argument], index: usize) -> Option<(usize, &str)> {
    match &arguments[index..] {
        [Argument::Option(option), Argument::Plain(next), ..] if may_own_next_word(option) => Some((index + 1, next)),
        [Argument::Option(CallOption { value: Some(value), .. }), ..] => Some((index, value)),
        _ => None,
    }
}

/// What [`value_at`] gives for each use of the option `name`.
fn values_of<'a>(arguments: &'a [Argument], name: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    let is_named = move |&index: &usize| matches!(&arguments[index], Argument::Option(option) if option.is(name));
    (0..arguments.len()).filter(is_named).filter_map(|index| value_at(arguments, index))
}

fn has_option(arguments: &[Argument], wanted: &CallOption) -> Truth {
    let mut truth = Truth::No;
    for (index, argument) in arguments.iter().enumerate() {
        let Argument::Option(option) = argument else { continue };
        if is_spanned_by(option, wanted) {
            return Truth::Yes;
        }
        if is_same_option(wanted, option) {
            let Some(wanted_value) = &wanted.value else { return Truth::Yes };
            truth = truth.max(value_at(arguments, index).map_or(Truth::No, |(_, value)| is_value(wanted_value, value)));
        }
    }
    truth
}

fn is_same_option(wanted: &CallOption, option: &CallOption) -> bool {
    wanted.spellings().any(|name| option.spellings().any(|spelling| word_matches(name, spelling)))
}

/// Whether `wanted` has a wildcard that spans the name and the value of `option`, as `-m*` does in `-mfix`.
fn is_spanned_by(option: &CallOption, wanted: &CallOption) -> bool {
    let (Some(value), None) = (&option.value, &wanted.value) else { return false };
    let separator = if option.name.starts_with("--") { "=" } else { "" };
    wanted.name.contains('*') && word_matches(&wanted.name, &[&option.name, separator, value].concat())
}

fn is_value(wanted: &str, value: &str) -> Truth {
    if is_word(bare_path(wanted), value) {
        return Truth::Yes;
    }
    let may_be_wanted = could_be(value, wanted) || wanted.starts_with('*') && value.contains(UNKNOWN_TEXT);
    Truth::possible_if(may_be_wanted, Doubt::Unresolved)
}

fn is_word(wanted: &str, word: &str) -> bool {
    word_matches(wanted, word) || word_matches(wanted, bare_path(word))
}

/// Removes a leading `./` and a trailing `/`, so that `./src`, `src/` and `src` compare equal.
fn bare_path(mut word: &str) -> &str {
    if word != "/" {
        word = word.strip_suffix('/').unwrap_or(word);
    }
    if word != "./" {
        word = word.strip_prefix("./").unwrap_or(word);
    }
    word
}
