//! Recognises the commands and paths that a sentence mentions, and turns them into patterns and globs.

use crate::activity::event::{CallResult, Dialect};
use crate::activity::shell::{SimpleCommand, UNKNOWN_TEXT, is_option};
use crate::activity::{shell, tools};
use crate::prose::{Block, BlockKind, Word, WordKind};
use crate::rules::pattern::{Pattern, Term};

/// Keywords of programming languages. A code span that starts with one is source code, not a command.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "import", "from", "export", "const", "let", "var", "def", "fn", "func", "function", "class", "type", "interface",
    "pub", "use", "as", "new", "return", "async", "await", "unsafe", "else", "if", "for", "while", "try", "catch",
    "select", "impl", "mut", "dyn", "static", "public", "private", "except", "raise", "throw", "assert", "with", "lambda",
    "require", "include", "enum", "struct", "extern", "defer", "yield", "goto", "switch", "case", "void", "del",
];
/// Programs whose names are also everyday words. Without backticks, they count only in a phrase like "run make test".
const ALSO_ENGLISH: &[&str] = &[
    "make", "just", "go", "find", "time", "command", "source", "task", "watch", "env", "exec", "parallel", "coverage",
    "black", "trap", "nice", "bundle", "mix", "swift", "rails", "node", "python", "ruby", "php", "perl", "shell",
    "bash", "sh", "su", "op", "rye", "hatch", "ninja", "py", "ag",
];
/// Common programs that count as a command even when a code span holds nothing else.
const SYSTEM_PROGRAMS: &[&str] = &[
    "rm", "cat", "sed", "awk", "ls", "cd", "pkill", "killall", "kill", "chmod", "mv", "cp", "head", "tail", "echo",
    "sleep", "dd", "ssh", "scp", "rsync", "brew", "apt",
];
/// The words that are taken as a subcommand when they follow a program without backticks.
#[rustfmt::skip]
const SUBCOMMANDS: &[&str] = &[
    "add", "build", "check", "ci", "clean", "clippy", "commit", "fmt", "format", "install", "lint", "merge", "push",
    "rebase", "reset", "stash", "test", "typecheck", "vet",
];
/// The names of languages, each with its file extension.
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

/// A `run:` pattern for each command that the word at `index` mentions. A code span may hold several.
pub fn commands(words: &[Word], index: usize) -> Vec<Pattern> {
    let word = &words[index];
    let is_run = index > 0 && matches!(words[index - 1].text.as_str(), "run" | "running" | "execute" | "invoke");
    let has_subcommand = words.get(index + 1).is_some_and(|next| SUBCOMMANDS.contains(&next.text.as_str()));
    match word.kind {
        WordKind::Code => in_line(&word.text, is_run),
        WordKind::Name if is_script(&word.text) => vec![Pattern::run(&word.text)],
        WordKind::Plain
            if tools::is_known(&word.text)
                && (!ALSO_ENGLISH.contains(&word.text.as_str()) || is_run && has_subcommand) =>
        {
            without_backticks(&words[index..]).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

/// Like [`commands`], but empty if the pattern would match more than the word describes.
///
/// A ban needs this: `curl | sh` must not ban every `curl`, nor `HUSKY=0 git commit` every commit.
pub fn exact_command(words: &[Word], index: usize) -> Vec<Pattern> {
    let line = as_shell(&words[index].text);
    let is_whole = || match parse(&line).as_slice() {
        [only] => only.calls.first().is_some_and(|call| line.starts_with(call.program())),
        _ => false,
    };
    let is_exact = words[index].kind != WordKind::Code || is_whole() && !line.contains(['<', '>', '"', '\'']);
    if is_exact { commands(words, index) } else { Vec::new() }
}

/// The command that `words` begin with, when it is written as plain words: "git stash", "npm run lint".
fn without_backticks(words: &[Word]) -> Option<Pattern> {
    let (program, mut rest) = words.split_first()?;
    let mut command = vec![program.text.as_str()];
    match rest {
        [run, task, ..] if run.text == "run" && task.is_one_of(SUBCOMMANDS) => {
            return Some(Pattern::run(format!("{} run {}", program.text, task.text)));
        }
        [run, ..] if run.text == "run" => return None,
        [subcommand, after @ ..] if subcommand.is_one_of(SUBCOMMANDS) => {
            command.push(&subcommand.text);
            rest = after;
        }
        // A rule hardly ever means every use of these programs. It names an unknown subcommand, or a purpose.
        _ if program.is_one_of(&["git", "gh", "docker", "cargo"]) => return None,
        _ => {}
    }
    command.extend(rest.iter().map(|word| word.text.as_str()).take_while(|word| is_option(word)));
    // The author probably wrote "git add .", whose dot was taken for the end of the sentence.
    if command == ["git", "add"] { None } else { Some(Pattern::run(command.join(" "))) }
}

/// A `run:` pattern for each command that a block mentions, in its sentences or as its code.
pub fn in_block(block: &Block) -> Vec<Pattern> {
    if block.kind == BlockKind::Code {
        return shell_lines(&block.text).iter().flat_map(|line| in_line(line, true)).collect();
    }
    block.sentences.iter().flat_map(|sentence| in_words(&sentence.words)).collect()
}

/// A `run:` pattern for each command that `words` mention.
pub fn in_words(words: &[Word]) -> Vec<Pattern> {
    (0..words.len()).flat_map(|index| commands(words, index)).collect()
}

/// The command of each `run:` term of a pattern.
pub fn commands_of(pattern: &Pattern) -> impl Iterator<Item = &str> {
    pattern.terms().iter().filter_map(|term| match term {
        Term::Run(command) => Some(command.as_str()),
        _ => None,
    })
}

/// The lines of a code block, with each continued line joined to the next.
pub fn shell_lines(code: &str) -> Vec<String> {
    let lines: Vec<_> = code.lines().map(str::trim).collect();
    let joined = lines.chunk_by(|line, _| line.ends_with(['\\', '|']) || line.ends_with("&&"));
    joined.map(|parts| parts.iter().map(|part| part.trim_end_matches('\\')).collect::<Vec<_>>().join(" ")).collect()
}

/// A `run:` pattern for each command in a line of shell. Each pattern stops before the first placeholder or quoted
/// word.
///
/// `is_run` is true if the text says to run the line. Then even an unknown single word counts as a command.
pub fn in_line(line: &str, is_run: bool) -> Vec<Pattern> {
    let line = as_shell(line);
    let typed: Vec<_> = line.split([' ', ';', '&', '|', '(', ')', '<', '>']).collect();
    let is_literal = |word: &&str| {
        typed.contains(word)
            && !word.contains([UNKNOWN_TEXT, '[', '{', '…'])
            && *word != "..."
            && !word.contains("path/to")
    };
    // A program after `|` or `||`, or inside `$(...)`, only supports another command and gets no pattern.
    let is_main_command =
        |program: &str| line.match_indices(program).any(|(at, _)| !line[..at].trim_end().ends_with(['|', '(', '`']));
    let command = |simple: &SimpleCommand| {
        let words: Vec<_> = simple.calls.first()?.words().iter().map(String::as_str).take_while(is_literal).collect();
        let (&program, name) = (words.first()?, shell::program_name(words.first()?));
        let is_name =
            program.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-') && !is_option(program);
        let is_likely = is_run || words.len() > 1 || tools::is_known(name) || SYSTEM_PROGRAMS.contains(&name);
        let is_code = words.contains(&"=") || KEYWORDS.contains(&program);
        let is_command = is_script(program) || is_run && program.contains('/') || is_name && is_likely;
        if !is_command || is_code || program == "cd" || !is_main_command(program) {
            return None;
        }
        Some(Pattern::run(words.join(" ")))
    };
    parse(&line).iter().filter_map(command).collect()
}

/// Prepares a documented command for the shell parser. Drops a `$ ` prompt, and replaces each `<placeholder>` with
/// [`UNKNOWN_TEXT`], because the parser would read its brackets as redirections.
fn as_shell(line: &str) -> String {
    let line = line.trim().trim_start_matches("$ ").replace(char::is_whitespace, " ");
    let mut pieces = line.split('<');
    let mut shell = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('>') {
            Some((name, rest)) if name.trim() == name => {
                shell.push(UNKNOWN_TEXT);
                shell.push_str(rest);
            }
            _ => shell.extend(["<", piece]),
        }
    }
    shell
}

fn parse(line: &str) -> Vec<SimpleCommand> {
    shell::parse(line, Dialect::Posix, &CallResult::default()).commands
}

fn is_script(word: &str) -> bool {
    let is_in_folder =
        ["./", "bin/", "scripts/", "script/", ".venv/bin/"].iter().any(|folder| word.starts_with(folder));
    (is_in_folder || word.ends_with(".sh")) && !word.ends_with('/') && !word.contains('*')
}

/// If `word` names a language, the glob for its files: "rust" gives `**/*.rs`.
pub fn language(word: &Word) -> Option<String> {
    LANGUAGES.iter().find(|(name, _)| *name == word.text).map(|(_, ending)| format!("**/*.{ending}"))
}

/// If `word` is a path or a file extension, the glob for its files: `dist/` gives `**/dist/**`.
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
