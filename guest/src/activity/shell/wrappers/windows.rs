//! The launchers of Windows: `cmd /c`, `Start-Process`, and PowerShell itself. Their options ignore case.

use super::Target;
use crate::activity::event::Dialect;
use crate::activity::shell::{ProgramCall, UNKNOWN_TEXT, is_option};

/// The parameters of `Start-Process` that take a value, apart from the program and its arguments.
const START_PARAMETERS: &[&str] = &[
    "-workingdirectory",
    "-windowstyle",
    "-verb",
    "-credential",
    "-environment",
    "-erroraction",
    "-redirectstandardinput",
    "-redirectstandardoutput",
    "-redirectstandarderror",
];
const START_SWITCHES: &[&str] = &["-wait", "-nonewwindow", "-nnw", "-passthru", "-argumentlist", "-args"];

/// What `cmd /c` or `cmd /k` runs. Git Bash writes the option as `//c`.
pub fn cmd_target(call: &ProgramCall) -> Option<Target> {
    let is_command_option = |word: &String| matches!(word.to_lowercase().as_str(), "/c" | "//c" | "/k" | "//k");
    let start = call.arguments().iter().position(is_command_option)? + 1;
    let quoted =
        |word: &String| if word.contains(' ') { format!("'{}'", word.replace('\'', "")) } else { word.clone() };
    let line = match &call.arguments()[start..] {
        [line] => line.clone(),
        words => words.iter().map(quoted).collect::<Vec<_>>().join(" "),
    };
    // Apart from `&` between commands, a simple line of cmd reads like one of PowerShell.
    let line = line.replace("2>&1", "");
    let chained: Vec<_> = line.split("&&").map(|part| part.replace('&', ";")).collect();
    Some(Target::Line(format!("& {}", chained.join("&&")), Dialect::PowerShell))
}

/// The program that `Start-Process` starts. Its exit status does not become the launcher's.
pub fn started_process(call: &ProgramCall) -> Option<Target> {
    let (mut program, mut arguments) = (None, Vec::new());
    let names_program = call.arguments().iter().any(|word| word.eq_ignore_ascii_case("-filepath"));
    let mut words = call.arguments().iter();
    while let Some(word) = words.next() {
        let parameter = word.to_lowercase();
        if parameter == "-filepath" {
            program = words.next();
        } else if START_PARAMETERS.contains(&parameter.as_str()) {
            words.next();
        } else if START_SWITCHES.contains(&parameter.as_str()) {
            continue;
        } else if program.is_none() && !is_option(word) && !names_program {
            program = Some(word);
        } else {
            arguments.extend(word.split([',', ' ']).filter(|part| !part.is_empty()).map(str::to_owned));
        }
    }
    arguments.insert(0, program?.clone());
    Some(Target::Each(vec![ProgramCall::on_windows(arguments)?]))
}

/// What `pwsh` or `powershell` runs: a script file, a line, or a line in base64. `first_operand` is the index of the
/// first argument that is not an option.
pub fn powershell_target(call: &ProgramCall, first_operand: usize) -> Option<Target> {
    let words = call.arguments();
    for (index, word) in words.iter().enumerate().take(first_operand) {
        let option = word.to_lowercase();
        let abbreviates = |long: &str| option.len() > 1 && long.starts_with(&option);
        if abbreviates("-file") {
            return call.starting_at(index + 1).map(Target::Call);
        }
        if abbreviates("-encodedcommand") || option == "-ec" {
            let line = decode(words.get(index + 1)?).unwrap_or(UNKNOWN_TEXT.into());
            return Some(Target::Line(line, Dialect::PowerShell));
        }
    }
    let is_command_option = |word: &String| word.eq_ignore_ascii_case("-command") || word.eq_ignore_ascii_case("-c");
    let start = words.iter().position(is_command_option).map_or(first_operand, |index| index + 1);
    Some(Target::Line(words.get(start..)?.join(" "), Dialect::PowerShell))
}

fn decode(base64: &str) -> Option<String> {
    let bytes = base64_simd::STANDARD.decode_to_vec(base64).ok()?;
    let units: Vec<_> = bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
    String::from_utf16(&units).ok()
}
