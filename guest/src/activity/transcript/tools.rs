//! What a tool call does, from its name and arguments.
//!
//! There is one table for all clients: they copy each other's tools, and a benchmark's log may hold any of them.

use std::borrow::Cow;

use super::json::{Json, Members};
use crate::activity::edits;
use crate::activity::event::{Action, CallResult, Dialect};

/// A call whose result is still to come.
#[derive(Debug, Default)]
pub struct Call {
    pub actions: Vec<Action>,
    /// Where it runs, when the call says so.
    pub folder: Option<String>,
    /// The handle of a running command that it asks after.
    pub polls: Option<String>,
}

#[derive(Clone, Copy)]
enum Kind {
    Shell,
    PowerShell,
    Poll,
    Read,
    Edit,
    /// Reads or edits, as its `command` says.
    Editor,
    Patch,
}

fn kind(name: &str) -> Option<Kind> {
    Some(match name.to_ascii_lowercase().as_str() {
        "bash" | "shell" | "local_shell" | "container.exec" | "shell_command" | "exec_command" | "run_command"
        | "run_in_terminal" | "run_terminal_cmd" | "run_shell_command" | "execute_bash" | "bash_command"
        | "terminal" => Kind::Shell,
        "powershell" => Kind::PowerShell,
        "bashoutput" | "taskoutput" | "write_stdin" | "read_bash" | "write_bash" | "read_powershell"
        | "write_powershell" | "command_status" => Kind::Poll,
        "read" | "view" | "readfile" | "read_file" | "view_file" | "notebookread" => Kind::Read,
        "edit"
        | "multiedit"
        | "notebookedit"
        | "write"
        | "create"
        | "delete"
        | "strreplace"
        | "str_replace"
        | "write_file"
        | "create_file"
        | "replace"
        | "replace_string_in_file"
        | "write_to_file"
        | "replace_file_content"
        | "multi_replace_file_content" => Kind::Edit,
        "str_replace_editor" | "str_replace_based_edit_tool" | "file_editor" => Kind::Editor,
        "apply_patch" | "applypatch" | "patch" => Kind::Patch,
        _ => return None,
    })
}

// The names that clients give to one argument.
const COMMAND: &[&str] = &["command", "cmd", "CommandLine", "keystrokes"];
const FOLDER: &[&str] = &["workdir", "cwd", "Cwd", "working_directory"];
const HANDLE: &[&str] = &["task_id", "bash_id", "shellId", "session_id", "sessionId", "CommandId"];
const PATH: &[&str] = &["file_path", "filePath", "path", "notebook_path", "AbsolutePath", "TargetFile"];
const OLD_TEXT: &[&str] = &["old_string", "oldString", "old_str", "TargetContent"];
const NEW_TEXT: &[&str] = &["new_string", "newString", "new_str", "new_source", "ReplacementContent"];
const WHOLE_TEXT: &[&str] = &["content", "contents", "file_text", "CodeContent"];
const EDITS: &[&str] = &["edits", "ReplacementChunks"];
const PATCH: &[&str] = &["input", "patch", "patchText"];

type Arguments<'a> = Members<'a, Json<'a>>;

impl<'a> Arguments<'a> {
    fn get(&self, names: &[&str]) -> Json<'a> {
        let named = |name| self.0.iter().find(|(key, value)| key == name && value.is_some());
        names.iter().find_map(named).map(|&(_, value)| value).unwrap_or_default()
    }
}

impl Call {
    /// `input` is an object, or a string that holds one or a patch. `dialect` is that of the session's usual shell.
    pub fn of(name: &str, input: Json, dialect: Dialect) -> Self {
        let Some(kind) = kind(name) else { return Self::tool(name) };
        let encoded = input.string();
        let input = encoded.as_deref().map_or(input, |text| Json(text.trim_start()));
        let arguments: Arguments = input.parse();
        let call = match kind {
            Kind::Shell => shell(name, &arguments, dialect),
            Kind::PowerShell => shell(name, &arguments, Dialect::PowerShell),
            Kind::Poll => Some(Self::poll(name, arguments.get(HANDLE).word())),
            Kind::Read | Kind::Edit | Kind::Editor => file(kind, &arguments),
            Kind::Patch => Self::patch(&arguments.get(PATCH).string().unwrap_or(input.0.into())),
        };
        call.unwrap_or_else(|| Self::tool(name))
    }

    pub fn run(command: String, dialect: Dialect) -> Self {
        Action::Run { command, dialect, result: CallResult::default() }.into()
    }

    /// A program with its arguments, which most often is a shell with its script.
    pub fn argv(list: Json) -> Option<Self> {
        let words: Vec<_> = list.parse::<Vec<Json>>().into_iter().filter_map(Json::string).collect();
        let program = words.first()?.rsplit(['/', '\\']).next()?.trim_end_matches(".exe");
        let takes_script = |flag: &str| matches!(flag, "-c" | "-lc" | "-Command" | "-command");
        match (program, &words[..]) {
            ("apply_patch" | "applypatch", [_, patch]) => Self::patch(patch),
            ("sh" | "bash" | "zsh" | "dash" | "pwsh" | "powershell", [.., flag, script]) if takes_script(flag) => {
                Some(Self::run(script.to_string(), dialect_of(program)))
            }
            _ => Some(Self::run(words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" "), Dialect::Posix)),
        }
    }

    pub fn patch(patch: &str) -> Option<Self> {
        let edit = |(path, added): (&str, _)| Action::Edit { path: path.into(), added, result: CallResult::default() };
        let actions: Vec<_> = edits::in_patch(patch).into_iter().map(edit).collect();
        (!actions.is_empty()).then(|| Self { actions, ..Self::default() })
    }

    pub fn poll(name: &str, handle: &str) -> Self {
        Self { polls: Some(running(handle)), ..Self::tool(name) }
    }

    pub fn tool(name: &str) -> Self {
        Action::Tool { name: name.to_owned(), result: CallResult::default() }.into()
    }
}

impl From<Action> for Call {
    fn from(action: Action) -> Self {
        Self { actions: vec![action], ..Self::default() }
    }
}

/// The part of a call's arguments that says most about it, to cite its line.
pub fn subject(input: Json) -> Json {
    let arguments: Arguments = input.parse();
    arguments.get(PATH).or(arguments.get(COMMAND)).or(input)
}

/// The key of a command that outlived its call, from the name that its client gave it.
pub fn running(handle: &str) -> String {
    format!("running {handle}")
}

/// The dialect of the shell with this name or path.
pub fn dialect_of(shell: &str) -> Dialect {
    let shell = shell.to_ascii_lowercase();
    if shell.contains("powershell") || shell.contains("pwsh") { Dialect::PowerShell } else { Dialect::Posix }
}

/// The dialect of a client that takes the system's shell, told from a path on that system.
pub fn dialect_at(path: Option<&str>) -> Dialect {
    if path.is_some_and(|path| path.get(1..2) == Some(":")) { Dialect::PowerShell } else { Dialect::Posix }
}

fn shell(name: &str, arguments: &Arguments, dialect: Dialect) -> Option<Call> {
    // OpenHands types into a running program with the tool that runs commands.
    if arguments.get(&["is_input"]).0.contains("true") {
        return None;
    }
    let dialect = arguments.get(&["shell"]).string().map_or(dialect, |shell| dialect_of(&shell));
    let command = arguments.get(COMMAND);
    let call = match command.string() {
        Some(line) if line.trim().is_empty() => return None,
        // Keystrokes end in the Enter that runs them.
        Some(keys) if name == "bash_command" => Call::run(keys.trim().to_owned(), dialect),
        Some(line) => Call::run(line.into_owned(), dialect),
        None => Call::argv(command)?,
    };
    let folder = arguments.get(FOLDER).string().filter(|folder| !folder.is_empty());
    Some(Call { folder: folder.map(Cow::into_owned), ..call })
}

fn file(kind: Kind, arguments: &Arguments) -> Option<Call> {
    let (path, result) = (arguments.get(PATH).string()?.into_owned(), CallResult::default());
    if matches!((kind, arguments.get(COMMAND).word()), (Kind::Read, _) | (Kind::Editor, "view")) {
        return Some(Action::Read { path, result }.into());
    }
    let further: Vec<Arguments> = arguments.get(EDITS).parse();
    let parts: Vec<_> = std::iter::once(arguments).chain(&further).filter_map(added).collect();
    Some(Action::Edit { path, added: parts.join("\n"), result }.into())
}

fn added<'a>(edit: &Arguments<'a>) -> Option<Cow<'a, str>> {
    let new = edit.get(NEW_TEXT).or(edit.get(WHOLE_TEXT)).string()?;
    let Some(old) = edit.get(OLD_TEXT).string() else { return Some(new) };
    Some(edits::added(old.lines(), new.lines())).filter(|added| !added.is_empty()).map(Cow::from)
}

fn quote(word: &str) -> Cow<'_, str> {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-+=/.,:@%".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")).into() }
}
