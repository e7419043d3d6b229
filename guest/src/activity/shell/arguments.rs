//! Reads a call's arguments as its program would: `-anm x` is `--all`, `--no-verify`, and `--message` with the value `x`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::is_option;
use super::option_tables::{ABBREVIATING_PROGRAMS, BRANCH_SHORTHANDS, TABLES};
use super::programs::Program;

/// One argument of a call.
#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Option(CallOption),
    /// A word that is neither an option nor known to be an option's value.
    Plain(String),
}

/// An option, with its value.
#[derive(Clone, Debug, PartialEq)]
pub struct CallOption {
    /// The option as it was typed, without its value. A letter of a cluster has its own dash.
    pub name: String,
    /// `None` for an option that is in no table. The word after such an option may or may not be its value.
    known: Option<KnownOption>,
    pub value: Option<String>,
}

impl CallOption {
    pub fn is_known(&self) -> bool {
        self.known.is_some()
    }

    /// Every way to write the option.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        let from_table = self.known.into_iter().flat_map(|known| known.spellings());
        std::iter::once(self.name.as_str()).chain(from_table)
    }

    pub fn is(&self, spelling: &str) -> bool {
        self.spellings().any(|own| own == spelling)
    }
}

/// One entry of an option table, such as `-m|--message=`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct KnownOption(&'static str);

impl KnownOption {
    fn spellings<'s>(self) -> impl Iterator<Item = &'s str> {
        self.0.trim_end_matches(['=', '?']).split('|')
    }

    fn needs_value(self) -> bool {
        self.0.ends_with('=')
    }

    fn allows_value(self) -> bool {
        self.0.ends_with(['=', '?'])
    }
}

struct Reader<'w> {
    program: &'w str,
    /// The options that the program has at this point, in the form of an option table.
    options: &'static str,
    /// The first plain words, which may name a subcommand.
    subcommand: Vec<&'w str>,
    arguments: Vec<Argument>,
}

/// Reads the words after the name of `program`.
pub fn read(program: &str, words: &[String]) -> Vec<Argument> {
    let options = options_under(program, "").unwrap_or_default();
    let mut reader = Reader { program, options, subcommand: Vec::new(), arguments: Vec::new() };
    let mut words = words.iter();
    while let Some(word) = words.next() {
        if word == "--" {
            reader.push_option(word, None, None);
            // After `--`, these programs take only files. Others hand the rest to a script, options and all.
            if matches!(program, "git" | "rm" | "cp" | "mv" | "grep") {
                reader.arguments.extend(words.by_ref().cloned().map(Argument::Plain));
            }
            reader.options = "";
        } else if !is_option(word) {
            reader.read_plain(word);
        } else if reader.read_option(word)
            && let Some(Argument::Option(option)) = reader.arguments.last_mut()
        {
            option.value = words.next().cloned();
        }
    }
    if program == "git" && reader.subcommand.first() == Some(&"branch") {
        reader.add_branch_shorthands();
    }
    reader.arguments
}

/// The programs whose tables have an option with this spelling.
pub fn programs_with_option(spelling: &str) -> impl Iterator<Item = &'static str> {
    TABLES.iter().filter(|table| find(table.options, spelling).is_some()).flat_map(|table| table.programs.split(' '))
}

/// Whether some options of `program` can be written in several ways.
pub fn has_option_table(program: &str) -> bool {
    tables_of(program).is_some()
}

impl<'w> Reader<'w> {
    fn read_plain(&mut self, word: &'w str) {
        let is_value = match self.arguments.last() {
            Some(Argument::Option(CallOption { name, known: None, value: None })) => {
                Program::named(self.program).is_some_and(|program| program.takes_value(name))
            }
            _ => false,
        };
        // A word such as `+nightly` chooses cargo's toolchain.
        if !is_value && !word.starts_with('+') && self.subcommand.len() < 2 {
            self.subcommand.push(word);
            match options_under(self.program, &self.subcommand.join(" ")) {
                Some(options) => self.options = options,
                None if self.subcommand.len() == 1 && has_subcommand_tables(self.program) => self.options = "",
                None => {}
            }
        }
        self.arguments.push(Argument::Plain(word.to_owned()));
    }

    /// Reads one option, or a cluster of them. Returns whether the next word is the value of the last one.
    fn read_option(&mut self, word: &str) -> bool {
        let is_long = word.starts_with("--");
        let (name, value) = match word.split_once('=') {
            Some((name, value)) if is_long => (name, Some(value)),
            _ => (word, None),
        };
        let known = find(self.options, name).or_else(|| self.find_abbreviated(name));
        // A pattern's option with a wildcard stays whole.
        if is_long || known.is_some() || word.contains('*') {
            return self.push_option(name, known, value);
        }
        for (at, letter) in word.char_indices().skip(1) {
            let name = format!("-{letter}");
            let Some(known) = find(self.options, &name) else { return self.push_option(word, None, None) };
            if known.allows_value() {
                let rest = &word[at + letter.len_utf8()..];
                let value = if rest.is_empty() { None } else { Some(rest.strip_prefix('=').unwrap_or(rest)) };
                return self.push_option(&name, Some(known), value);
            }
            self.push_option(&name, Some(known), None);
        }
        false
    }

    /// Returns whether the option still lacks a value that it needs.
    fn push_option(&mut self, name: &str, known: Option<KnownOption>, value: Option<&str>) -> bool {
        let option = CallOption { name: name.to_owned(), known, value: value.map(str::to_owned) };
        self.arguments.push(Argument::Option(option));
        value.is_none() && known.is_some_and(KnownOption::needs_value)
    }

    /// The only long option that starts with `start`.
    fn find_abbreviated(&self, start: &str) -> Option<KnownOption> {
        if !start.starts_with("--") || !ABBREVIATING_PROGRAMS.contains(&self.program) {
            return None;
        }
        let mut found = entries(self.options).filter(|known| known.spellings().any(|long| long.starts_with(start)));
        found.next().filter(|_| found.next().is_none())
    }

    fn add_branch_shorthands(&mut self) {
        for (parts, shorthand) in BRANCH_SHORTHANDS {
            let has = |part| self.arguments.iter().any(|given| matches!(given, Argument::Option(it) if it.is(part)));
            if parts.into_iter().all(has) {
                self.push_option(shorthand, find(self.options, shorthand), None);
            }
        }
    }
}

/// The tables of one program, by subcommand.
type ProgramTables = FxHashMap<&'static str, &'static str>;

fn tables_of(program: &str) -> Option<&'static ProgramTables> {
    static INDEX: LazyLock<FxHashMap<&str, ProgramTables>> = LazyLock::new(|| {
        let mut index = FxHashMap::<_, ProgramTables>::default();
        for table in TABLES {
            for program in table.programs.split(' ') {
                let subcommands = table.subcommands.split(',');
                index.entry(program).or_default().extend(subcommands.map(|name| (name, table.options)));
            }
        }
        index
    });
    INDEX.get(program)
}

fn options_under(program: &str, subcommand: &str) -> Option<&'static str> {
    tables_of(program)?.get(subcommand).copied()
}

fn has_subcommand_tables(program: &str) -> bool {
    tables_of(program).is_some_and(|tables| tables.keys().any(|subcommand| !subcommand.is_empty()))
}

/// The entry that has `spelling`. Only the entries that hold its text are taken apart.
fn find(options: &'static str, spelling: &str) -> Option<KnownOption> {
    for at in memchr::memmem::find_iter(options.as_bytes(), spelling) {
        let start = options[..at].rfind(' ').map_or(0, |space| space + 1);
        let known = entries(&options[start..]).next()?;
        if known.spellings().any(|own| own == spelling) {
            return Some(known);
        }
    }
    None
}

fn entries(options: &'static str) -> impl Iterator<Item = KnownOption> {
    options.split_ascii_whitespace().map(KnownOption)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_table_gives_one_spelling_to_two_options() {
        for table in TABLES {
            for known in entries(table.options) {
                for spelling in known.spellings() {
                    assert!(is_option(spelling), "{spelling}");
                    assert_eq!(find(table.options, spelling), Some(known), "{} {}", table.programs, table.subcommands);
                }
            }
        }
    }
}
