//! The commands and paths that a sentence names.

use crate::activity::event::{CallResult, Dialect};
use crate::activity::shell::{SimpleCommand, UNKNOWN_TEXT, is_option};
use crate::activity::{shell, tools};
use crate::prose::{Word, WordKind};

/// Words of programming languages, and programs whose names are also everyday English.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "import", "from", "export", "const", "let", "var", "def", "fn", "func", "function", "class", "type", "interface",
    "pub", "use", "as", "new", "return", "async", "await", "unsafe", "else", "if", "for", "while", "try", "catch",
    "select", "impl", "mut", "dyn", "static", "public", "private",
];
const ENGLISH: &[&str] = &[
    "make", "just", "go", "find", "time", "command", "source", "task", "watch", "env", "exec", "parallel", "coverage",
    "black", "trap", "nice", "bundle", "mix", "swift", "rails", "node", "python", "ruby", "php", "perl", "shell",
    "bash", "sh", "su", "op", "rye", "hatch", "ninja", "py", "ag",
];
const SYSTEM: &[&str] = &[
    "rm", "cat", "sed", "awk", "ls", "cd", "pkill", "killall", "kill", "chmod", "mv", "cp", "head", "tail", "echo",
    "sleep", "dd", "ssh", "scp", "rsync", "brew", "apt",
];
#[rustfmt::skip]
const SUBCOMMANDS: &[&str] = &[
    "add", "build", "check", "ci", "clean", "clippy", "commit", "fmt", "format", "install", "lint", "merge", "push",
    "rebase", "reset", "stash", "test", "typecheck", "vet",
];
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
    let has_subcommand = words.get(index + 1).is_some_and(|next| SUBCOMMANDS.contains(&next.text.as_str()));
    match word.kind {
        WordKind::Code => in_line(&word.text, is_run),
        WordKind::Name if is_script(&word.text) => vec![format!("run:{}", word.text)],
        WordKind::Plain
            if tools::is_known(&word.text) && (!ENGLISH.contains(&word.text.as_str()) || is_run && has_subcommand) =>
        {
            bare(&words[index..]).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

/// The same, unless that would match more than the word names: `curl | sh` is not every `curl`, nor `HUSKY=0 git commit`
/// every commit.
pub fn whole_command(words: &[Word], index: usize) -> Vec<String> {
    let line = as_shell(&words[index].text);
    let is_whole = || match parse(&line).as_slice() {
        [only] => only.calls.first().is_some_and(|call| line.starts_with(call.program())),
        _ => false,
    };
    let is_exact = words[index].kind != WordKind::Code || is_whole() && !line.contains(['<', '>', '"', '\'']);
    if is_exact { commands(words, index) } else { Vec::new() }
}

/// `git stash` and `cargo test --all`, written without backticks.
fn bare(words: &[Word]) -> Option<String> {
    if let [program, run, task, ..] = words
        && run.text == "run"
    {
        return SUBCOMMANDS.contains(&task.text.as_str()).then(|| format!("run:{} run {}", program.text, task.text));
    }
    let subcommand = words.get(1).filter(|word| SUBCOMMANDS.contains(&word.text.as_str()));
    let options = words[1 + usize::from(subcommand.is_some())..].iter().take_while(|word| is_option(&word.text));
    // "Never use git to ..." is about some use of it, and so is a subcommand that we do not know.
    let is_whole = subcommand.is_some() || !matches!(words[0].text.as_str(), "git" | "gh" | "docker" | "cargo");
    let spelled: Vec<_> = words[..1].iter().chain(subcommand).chain(options).map(|word| word.text.as_str()).collect();
    // The dot of "git add ." reads as the end of the sentence.
    (is_whole && spelled != ["git", "add"] && words.get(1).is_none_or(|next| next.text != "run"))
        .then(|| format!("run:{}", spelled.join(" ")))
}

/// A pattern for each command of a fenced block.
pub fn in_block(block: &str) -> Vec<String> {
    let lines: Vec<_> = block.lines().map(str::trim).collect();
    let joined = lines.chunk_by(|line, _| line.ends_with(['\\', '|']) || line.ends_with("&&"));
    let whole = |parts: &[&str]| parts.iter().map(|part| part.trim_end_matches('\\')).collect::<Vec<_>>().join(" ");
    joined.flat_map(|parts| in_line(&whole(parts), true)).collect()
}

/// A pattern for each command of a line of shell, cut short at its first placeholder or quoted word. `is_run` when it
/// is said to be run.
fn in_line(line: &str, is_run: bool) -> Vec<String> {
    let line = as_shell(line);
    let typed: Vec<_> = line.split([' ', ';', '&', '|', '(', ')', '<', '>']).collect();
    let is_literal = |word: &&str| {
        typed.contains(word)
            && !word.contains([UNKNOWN_TEXT, '[', '{', '…'])
            && *word != "..."
            && !word.contains("path/to")
    };
    // What a pipe, a fallback or a substitution runs only serves another command.
    let leads =
        |program: &str| line.match_indices(program).any(|(at, _)| !line[..at].trim_end().ends_with(['|', '(', '`']));
    let command = |simple: &SimpleCommand| {
        let words: Vec<_> = simple.calls.first()?.words().iter().map(String::as_str).take_while(is_literal).collect();
        let (&program, name) = (words.first()?, shell::program_name(words.first()?));
        let is_name =
            program.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-') && !is_option(program);
        let is_likely = is_run || words.len() > 1 || tools::is_known(name) || SYSTEM.contains(&name);
        let is_code = words.contains(&"=") || KEYWORDS.contains(&program);
        let is_command = is_script(program) || is_run && program.contains('/') || is_name && is_likely;
        (is_command && !is_code && program != "cd" && leads(program)).then(|| format!("run:{}", words.join(" ")))
    };
    parse(&line).iter().filter_map(command).collect()
}

/// `line` without its prompt, and with a hole for each `<placeholder>`, which would read as two redirections.
fn as_shell(line: &str) -> String {
    let line = line.trim().trim_start_matches("$ ").replace(char::is_whitespace, " ");
    let mut pieces = line.split('<');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |shell, piece| match piece.split_once('>') {
        Some((name, rest)) if name.trim() == name => format!("{shell}{UNKNOWN_TEXT}{rest}"),
        _ => format!("{shell}<{piece}"),
    })
}

fn parse(line: &str) -> Vec<SimpleCommand> {
    shell::parse(line, Dialect::Posix, &CallResult::default()).commands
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
    let is_folder = path.ends_with('/') || !crate::base::paths::file_name(path).contains(['.', '*']);
    let below = if is_folder { "/**" } else { "" };
    Some(format!("{anywhere}{}{below}", path.trim_matches('/')))
}
