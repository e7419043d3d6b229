//! Finds the commands in a shell script, one line at a time, so that each has a line number.

/// The commands of a script, each with the number of lines before it. Lines that end in `\` are joined to the next.
pub fn commands(script: &str) -> Vec<(u32, String)> {
    let lines: Vec<_> = (0..).zip(script.lines()).collect();
    let mut commands = Vec::new();
    for parts in lines.chunk_by(|(_, line), _| line.ends_with('\\')) {
        let joined: String = parts.iter().map(|(_, line)| line.trim_end_matches('\\')).collect();
        let mut command = joined.trim();
        // The line `if X; then` does not parse without the rest of its statement, so keep only X.
        if let Some(condition) = command.strip_prefix("if ").and_then(|rest| rest.strip_suffix("; then")) {
            command = condition.trim_start_matches("! ");
        }
        if !command.is_empty() && !command.starts_with('#') {
            commands.push((parts[0].0, command.to_owned()));
        }
    }
    commands
}

/// The command that a ready-made pre-commit hook runs, guessed from its id: `ruff-check` runs `ruff check`.
pub fn command_of_hook(id: &str) -> String {
    if id == "ruff" { "ruff check".to_owned() } else { id.replacen('-', " ", 1) }
}
