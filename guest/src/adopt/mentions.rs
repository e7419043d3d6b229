//! The commands and paths that a sentence names.

use crate::prose::{Kind, Word};
use crate::shell::{self, is_option, lists};
use crate::tools;

/// Words of programming languages, and programs whose names are also everyday English.
const KEYWORDS: &str = "import from export const let var def fn func function class type interface pub use as new \
    return async await unsafe else if for while try catch select impl mut dyn static public private";
const ENGLISH: &str = "make just go find time command source task watch env exec parallel coverage black trap nice \
    bundle mix swift rails node python ruby php perl shell bash sh su op rye hatch ninja py ag";
const SYSTEM: &str =
    "rm cat sed awk ls cd pkill killall kill chmod mv cp head tail echo sleep dd ssh scp rsync brew apt";
const SUBCOMMANDS: &str =
    "add build check ci clean clippy commit fmt format install lint merge push rebase reset stash test typecheck vet";
/// Languages, and how the names of their files end.
const LANGUAGES: [(&str, &str); 8] = [
    ("rust", "rs"),
    ("go", "go"),
    ("python", "py"),
    ("ruby", "rb"),
    ("java", "java"),
    ("swift", "swift"),
    ("proto", "proto"),
    ("markdown", "md"),
];

/// A pattern for each command in the word at `index`.
pub fn commands(words: &[Word], index: usize) -> Vec<String> {
    let word = &words[index];
    let is_run = index > 0 && matches!(words[index - 1].text.as_str(), "run" | "running" | "execute" | "invoke");
    let has_subcommand = words.get(index + 1).is_some_and(|next| lists(SUBCOMMANDS, &next.text));
    match word.kind {
        Kind::Code => in_line(&word.text, is_run),
        Kind::Name if is_script(&word.text) => vec![format!("run:{}", word.text)],
        Kind::Plain if tools::is_known(&word.text) && (!lists(ENGLISH, &word.text) || is_run && has_subcommand) => {
            bare(&words[index..]).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

/// `git stash` and `cargo test --all`, written without backticks.
fn bare(words: &[Word]) -> Option<String> {
    if let [program, run, task, ..] = words
        && run.text == "run"
    {
        return lists(SUBCOMMANDS, &task.text).then(|| format!("run:{} run {}", program.text, task.text));
    }
    let subcommand = words.get(1).filter(|word| lists(SUBCOMMANDS, &word.text));
    let options = words[1 + usize::from(subcommand.is_some())..].iter().take_while(|word| is_option(&word.text));
    // "Never use git to ..." is about some use of it, and so is a subcommand that we do not know.
    let is_whole = subcommand.is_some() || !matches!(words[0].text.as_str(), "git" | "gh" | "docker" | "cargo");
    let spelled: Vec<_> = words[..1].iter().chain(subcommand).chain(options).map(|word| word.text.as_str()).collect();
    // The dot of "git add ." reads as the end of the sentence.
    (is_whole && spelled != ["git", "add"] && words.get(1).is_none_or(|next| next.text != "run"))
        .then(|| format!("run:{}", spelled.join(" ")))
}

/// A pattern for each command of a line of shell, cut short at its first placeholder. `is_run` when it is said to be run.
pub fn in_line(line: &str, is_run: bool) -> Vec<String> {
    let line = line.trim_start_matches("$ ").split(['#', '|']).next().unwrap_or_default();
    let command = |part: &str| {
        let words =
            part.split_whitespace().skip_while(|word| word.contains('=') && word.starts_with(char::is_uppercase));
        let is_placeholder = |word: &str| {
            word.contains(['<', '>', '[', '{', '$', '"', '\'', '…']) || word == "..." || word.contains("path/to")
        };
        let words: Vec<_> = words.take_while(|word| !is_placeholder(word)).collect();
        let (&program, name) = (words.first()?, shell::program_name(words.first()?));
        let is_name =
            program.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-') && !is_option(program);
        let is_likely = is_run || words.len() > 1 || tools::is_known(name) || lists(SYSTEM, name);
        let is_code = part.contains(['(', ')']) || words.contains(&"=") || lists(KEYWORDS, program);
        (!is_code && (is_script(program) || is_run && program.contains('/') || is_name && is_likely))
            .then(|| format!("run:{}", words.join(" ")))
    };
    line.split(['&', ';']).filter(|part| !part.trim_start().starts_with("cd ")).filter_map(command).collect()
}

fn is_script(word: &str) -> bool {
    let is_in_folder =
        ["./", "bin/", "scripts/", "script/", ".venv/bin/"].iter().any(|folder| word.starts_with(folder));
    (is_in_folder || word.ends_with(".sh")) && !word.ends_with('/') && !word.contains('*')
}

/// The glob for the files of the language that a word names.
pub fn language(word: &Word) -> Option<String> {
    LANGUAGES.iter().find(|(name, _)| *name == word.text).map(|(_, ending)| format!("**/*.{ending}"))
}

/// The glob for the files that a word names.
pub fn glob(word: &Word) -> Option<String> {
    if LANGUAGES.iter().any(|&(_, ending)| word.text.strip_prefix('.') == Some(ending)) {
        return Some(format!("**/*{}", word.text));
    }
    let path = word.text.trim_start_matches("./");
    let is_path = path.contains(['/', '.']) && !path.contains([' ', '(', '<', ':', '+']) && path != "/";
    if !word.is_literal() || !is_path || is_option(path) {
        return None;
    }
    let anywhere = if path.trim_end_matches('/').contains('/') { "" } else { "**/" };
    let is_folder = path.ends_with('/') || !crate::paths::file_name(path).contains(['.', '*']);
    let below = if is_folder { "/**" } else { "" };
    Some(format!("{anywhere}{}{below}", path.trim_matches('/')))
}
