//! Recognises the known ways in which a shell or a system differs from the bash and GNU tools that models expect.

pub struct ShellPitfall {
    /// Text that the error message always contains. `advice` must not contain it, or an agent that prints the
    /// instruction file would seem to make the mistake again.
    pub sign: &'static str,
    /// The error message begins with one of these.
    line_prefixes: &'static [&'static str],
    pub description: &'static str,
    pub advice: &'static str,
}

const ZSH: &[&str] = &["zsh:", "(eval):"];
const SHELL_PITFALLS: [ShellPitfall; 5] = [
    ShellPitfall {
        sign: "no matches found:",
        line_prefixes: ZSH,
        description: "an unmatched zsh glob aborts the command (no matches found)",
        advice: "The shell is zsh, where a glob that matches nothing aborts the command: quote any pattern or URL that \
            is meant for the program, and use `find` for files that may not exist.",
    },
    ShellPitfall {
        sign: ": == not found",
        line_prefixes: ZSH,
        description: "zsh takes a word that starts with = for a command's name",
        advice: "The shell is zsh, where a bare word that starts with `=` aborts the command: quote it, as in `echo '==='`.",
    },
    ShellPitfall {
        sign: "read-only variable: status",
        line_prefixes: ZSH,
        description: "zsh refuses an assignment to `status`",
        advice: "The shell is zsh, where `status` is read-only: give a variable another name, such as `code`.",
    },
    ShellPitfall {
        sign: "is not a valid statement separator",
        line_prefixes: &["The token"],
        description: "Windows PowerShell refuses && and ||",
        advice: "The shell is Windows PowerShell 5, which has no `&&`: write `a; if ($?) { b }`.",
    },
    ShellPitfall {
        sign: "invalid command code",
        line_prefixes: &["sed: 1:"],
        description: "BSD sed takes the script after -i for a suffix",
        advice: "`sed` is the BSD one here: edit in place with `sed -i ''`.",
    },
];

/// The pitfall that `command` ran into, and the line of output that shows it.
pub fn find<'l>(command: &str, lines: &'l [String]) -> Option<(&'static ShellPitfall, &'l str)> {
    for line in lines {
        let is_shown = |pitfall: &&ShellPitfall| {
            pitfall.line_prefixes.iter().any(|prefix| line.starts_with(prefix)) && line.contains(pitfall.sign)
        };
        let Some(pitfall) = SHELL_PITFALLS.iter().find(is_shown) else { continue };
        // The command may only have printed a log that holds an old error. So if the error names a glob, that glob
        // must be in this command.
        let unmatched = line.split_once("found: ").map_or("", |(_, path)| path);
        let glob = unmatched.rsplit('/').find(|part| part.contains(['*', '?', '[']));
        if glob.is_none_or(|glob| command.contains(glob) && !only_looks_for(command, glob)) {
            return Some((pitfall, line));
        }
    }
    None
}

/// Whether `command` has `ls GLOB 2>/dev/null`. That asks whether such files exist, and "no matches" is a right answer.
fn only_looks_for(command: &str, glob: &str) -> bool {
    let mut parts = command.split(['|', ';', '&', '(', '\n']).map(str::trim);
    parts.any(|part| part.starts_with("ls ") && part.contains(glob) && part.contains("2>/dev/null"))
}
