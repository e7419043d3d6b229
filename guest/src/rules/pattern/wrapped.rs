//! Finds the commands that an unknown program may run. `mytool git push` may push, whereas `echo git push` does not.

use crate::activity::shell::{ProgramCall, is_option};
use crate::activity::tools;

/// A command is looked for among this many arguments. A wrapper has only its own options before it.
const SEARCHED_ARGUMENTS: usize = 32;

/// Programs that only mention the commands in their arguments, apart from those that [`tools`] knows.
#[rustfmt::skip]
const MENTIONING_PROGRAMS: &[&str] = &[
    "takeback", "man", "info", "help", "tldr", "whatis", "whereis", "where", "hash", "alias", "unalias", "local",
    "declare", "readonly", "basename", "dirname", "pidof", "fgrep", "ack", "bat", "more", "tac", "yq", "gsed", "gawk",
    "chown", "tar", "zip", "unzip", "rsync", "scp", "patch", "apply_patch", "vim", "vi", "nano", "code", "open", "shfmt",
    "brew", "apt", "apt-get", "apt-cache", "dpkg", "dnf", "yum", "apk", "pacman", "gem", "choco", "winget", "scoop",
    "sqlite3", "psql", "mysql", "logger", "say", "findstr", "dir", "claude", "codex", "gemini", "copilot",
];
/// The verbs of the PowerShell cmdlets that run nothing.
const MENTIONING_VERBS: &[&str] =
    &["get", "write", "select", "test", "set", "add", "new", "remove", "copy", "move", "out", "stop"];
/// Subcommands of well-known programs that run a command from their arguments.
const RUNNING_SUBCOMMANDS: &[(&str, &[&str])] =
    &[("git", &["bisect", "submodule", "rebase"]), ("cargo", &["watch"]), ("yarn", &["workspace", "workspaces"])];
/// After these words, the arguments are names of packages.
const PACKAGE_VERBS: &[&str] = &["install", "uninstall", "add", "remove", "update", "upgrade", "search", "help"];

/// Each call that starts at one of the arguments of `call`, or inside a quoted one. Empty when the program is known not
/// to run its arguments.
pub fn possible_calls(call: &ProgramCall) -> Vec<ProgramCall> {
    let mut calls = Vec::new();
    if !may_run_arguments(call) {
        return calls;
    }
    for (index, word) in call.arguments().iter().enumerate().take(SEARCHED_ARGUMENTS) {
        if PACKAGE_VERBS.contains(&word.as_str()) {
            break;
        }
        let text = if is_option(word) { word.split_once('=').map_or("", |(_, value)| value) } else { word };
        if text.contains(' ') {
            for command in text.split([';', '&', '|', '\n']) {
                let words = command.split_whitespace().skip_while(|word| word.contains('='));
                calls.extend(ProgramCall::new(words.map(str::to_owned).collect()));
            }
        } else if !is_option(word) {
            calls.extend(call.starting_at(index));
        }
    }
    calls
}

fn may_run_arguments(call: &ProgramCall) -> bool {
    let name = call.name();
    if let Some((_, subcommands)) = RUNNING_SUBCOMMANDS.iter().find(|(program, _)| *program == name) {
        return call.arguments().first().is_some_and(|word| subcommands.contains(&word.as_str()));
    }
    let is_mentioning_cmdlet = call.ignores_case()
        && name.split_once('-').is_some_and(|(verb, _)| MENTIONING_VERBS.contains(&verb.to_lowercase().as_str()));
    !(tools::is_everyday(name) || tools::is_known(name) || MENTIONING_PROGRAMS.contains(&name) || is_mentioning_cmdlet)
}
