//! Expands the quotes, variables and command substitutions in a word. Values that the line itself does not show become
//! [`UNKNOWN_TEXT`]. Substituted commands are added to the script.

use rable::{Node, NodeKind};

use super::{Execution, Interpreter};
use crate::activity::event::Dialect;
use crate::activity::shell::limits::MAX_BYTES;
use crate::activity::shell::{SimpleCommand, UNKNOWN_TEXT};

/// The longest value, in bytes, that a variable keeps. Without a limit, `x=$x$x` in a loop would fill the memory.
const VALUE_LIMIT: usize = 4096;

/// The words that one typed word expands to, while they are being built.
#[derive(Default)]
struct ExpandedWords {
    done: Vec<String>,
    current: Option<String>,
    /// The quote that is open at this point.
    quote: Option<char>,
}

impl ExpandedWords {
    fn push(&mut self, text: &str) {
        self.current.get_or_insert_default().push_str(text);
    }

    /// Adds an expansion's value, which splits at spaces unless it is quoted.
    fn push_value(&mut self, value: &str) {
        if self.quote.is_some() { self.push(value) } else { self.push_words(value) }
    }

    fn push_words(&mut self, value: &str) {
        for (index, piece) in value.split_whitespace().enumerate() {
            self.done.extend(self.current.take_if(|_| index > 0));
            self.push(piece);
        }
    }
}

impl Interpreter<'_> {
    /// The words that `node` expands to. `execution` applies to the commands that are substituted in it.
    pub(super) fn expand_word(&mut self, node: &Node, execution: Execution) -> Vec<String> {
        let (NodeKind::Word { value, .. } | NodeKind::CondTerm { value, .. }) = &node.kind else { return Vec::new() };
        if !value.bytes().any(|byte| matches!(byte, b'\'' | b'"' | b'\\' | b'$' | b'`' | b'(')) {
            return vec![value.clone()];
        }
        let NodeKind::Word { parts, .. } = &node.kind else {
            self.expand_text(value, execution);
            return Vec::new();
        };
        let mut expanded = ExpandedWords::default();
        for part in parts {
            self.expand_part(part, &mut expanded, execution);
        }
        // The parser does not take apart the substitutions inside `$((…))`.
        if let Some((_, arithmetic)) = value.split_once("$((")
            && parts.iter().any(|part| matches!(part.kind, NodeKind::ArithmeticExpansion { .. }))
        {
            self.expand_text(arithmetic, execution);
        }
        expanded.done.extend(expanded.current);
        expanded.done
    }

    /// Expands `node` to a single text, for places where the shell does not split words, such as an assignment.
    pub(super) fn expand_unsplit(&mut self, node: &Node, execution: Execution) -> String {
        self.expand_word(node, execution).join(" ")
    }

    fn expand_part(&mut self, part: &Node, expanded: &mut ExpandedWords, execution: Execution) {
        if let NodeKind::WordLiteral { value } = &part.kind
            && let Some(command) = whole_substitution(value, expanded.quote)
        {
            self.in_subshell(|interpreter| interpreter.source(command, Dialect::Posix, execution));
            return expanded.push(&UNKNOWN_TEXT.to_string());
        }
        match &part.kind {
            NodeKind::WordLiteral { value } | NodeKind::BraceExpansion { content: value } => {
                self.unquote(value, expanded, execution);
            }
            NodeKind::AnsiCQuote { decoded: text, .. } | NodeKind::LocaleString { inner: text, .. } => {
                expanded.push(text)
            }
            NodeKind::ParamExpansion { param, op: None, .. } if param == "@" => {
                expanded.push_words(&self.variable(param))
            }
            NodeKind::ParamExpansion { param, op: None, .. } => expanded.push_value(&self.variable(param)),
            NodeKind::CommandSubstitution { command, .. } | NodeKind::ProcessSubstitution { command, .. } => {
                let before = self.script.commands.len();
                self.in_subshell(|interpreter| interpreter.node(command, execution));
                let commands = &self.script.commands[before..];
                let is_cat =
                    matches!(commands, [command] if command.calls.first().is_some_and(|call| call.name() == "cat"));
                // `"$(cat <<EOF …)"` is how a long message is given, and its text is the heredoc.
                match self.piped.take() {
                    Some(text) if is_cat && matches!(part.kind, NodeKind::CommandSubstitution { .. }) => {
                        expanded.push_value(text.trim_end_matches('\n'));
                    }
                    _ => expanded.push_value(&printed(commands)),
                }
            }
            other => {
                if let NodeKind::ParamExpansion { arg: Some(default), .. } = other {
                    self.expand_text(default, execution.conditional());
                }
                expanded.push(&UNKNOWN_TEXT.to_string());
            }
        }
    }

    /// Removes quotes and escapes from literal text. It also walks the substitutions that the parser leaves in it as
    /// text, such as those in backticks or in an array.
    fn unquote(&mut self, mut text: &str, expanded: &mut ExpandedWords, execution: Execution) {
        while let Some(character) = text.chars().next() {
            if expanded.quote != Some('\'')
                && let Some((command, rest)) = substitution(text)
            {
                self.in_subshell(|interpreter| interpreter.source(command, Dialect::Posix, execution));
                expanded.push(&UNKNOWN_TEXT.to_string());
                text = rest;
                continue;
            }
            let mut length = character.len_utf8();
            match (expanded.quote, character, text[length..].chars().next()) {
                (None, '\'' | '"', _) => {
                    expanded.quote = Some(character);
                    expanded.push("");
                }
                (Some(open), ..) if open == character => expanded.quote = None,
                (None | Some('"'), '\\', Some('\n')) => length += 1,
                (None, '\\', Some(next)) | (Some('"'), '\\', Some(next @ ('$' | '`' | '"' | '\\'))) => {
                    length += next.len_utf8();
                    expanded.push(&text[1..length]);
                }
                _ => {
                    let plain =
                        text[length..].bytes().take_while(|byte| !matches!(byte, b'\'' | b'"' | b'\\' | b'$' | b'`'));
                    length += plain.count();
                    expanded.push(&text[..length]);
                }
            }
            text = &text[length..];
        }
    }

    /// Expands the variables and command substitutions in text that the parser does not take apart, such as the body of
    /// a heredoc. Quotes are ordinary text there.
    pub(super) fn expand_text(&mut self, mut text: &str, execution: Execution) -> String {
        let mut expanded = String::new();
        while let Some(start) = text.find(['\\', '$', '`']) {
            expanded += &text[..start];
            text = &text[start..];
            if let Some((command, rest)) = substitution(text) {
                self.in_subshell(|interpreter| interpreter.source(command, Dialect::Posix, execution));
                expanded.push(UNKNOWN_TEXT);
                text = rest;
            } else if text.starts_with("$(") && !text.starts_with("$((") {
                self.script.unparsed.push(text.to_owned());
                break;
            } else if let Some((name, rest)) = variable_reference(text) {
                // Beyond this length, values are left out so that a long heredoc cannot fill the memory.
                expanded += &if expanded.len() < MAX_BYTES { self.variable(name) } else { UNKNOWN_TEXT.to_string() };
                text = rest;
            } else {
                let is_escape = text.starts_with('\\') && text[1..].starts_with(['\\', '$', '`']);
                let length = 1 + usize::from(is_escape);
                expanded += &text[length - 1..length];
                text = &text[length..];
            }
        }
        expanded + text
    }

    /// Sets a variable from `NAME=value`. Appended values, arrays and overlong values are stored as unknown.
    pub(super) fn assign(&mut self, assignment: &str) {
        if let Some((name, value)) = assignment.split_once('=') {
            let is_known = !name.ends_with('+') && !value.starts_with('(') && value.len() <= VALUE_LIMIT;
            let value = if is_known { value.to_owned() } else { UNKNOWN_TEXT.to_string() };
            self.shell.variables.insert(name.trim_end_matches('+').to_owned(), value);
        }
    }

    fn variable(&self, name: &str) -> String {
        match (self.shell.variables.get(name), name) {
            (Some(value), _) => value.clone(),
            (None, "HOME") => "~".to_owned(),
            (None, "TMPDIR" | "TMP" | "TEMP") => "/tmp".to_owned(),
            (None, "PWD") if self.shell.folder.is_empty() => ".".to_owned(),
            _ => UNKNOWN_TEXT.to_string(),
        }
    }
}

/// The output of a substitution's commands. It is unknown except for a few commands that print a path.
fn printed(commands: &[SimpleCommand]) -> String {
    let [SimpleCommand { calls, folder, .. }] = commands else { return UNKNOWN_TEXT.to_string() };
    let words: Vec<_> = calls.first().iter().flat_map(|call| call.words()).map(String::as_str).collect();
    match words[..] {
        ["mktemp", ..] => format!("/tmp/tmp.{UNKNOWN_TEXT}"),
        ["pwd"] | ["git", "rev-parse", "--show-toplevel"] if folder.is_empty() => ".".to_owned(),
        ["which", program] | ["command", "-v", program] => program.to_owned(),
        _ => UNKNOWN_TEXT.to_string(),
    }
}

/// The command in a part of a word that is `$(…)`, `<(…)` or `>(…)`. The parser leaves such a part as text from the
/// third level of nesting on. `quote` is the quote that is open before the part.
fn whole_substitution(part: &str, quote: Option<char>) -> Option<&str> {
    let command = match (part.split_at_checked(2)?, quote) {
        (("$(", rest), None | Some('"')) if !rest.starts_with('(') => rest,
        (("<(" | ">(", rest), None) => rest,
        _ => return None,
    };
    command.strip_suffix(')')
}

/// If `text` starts with `$NAME` or `${`, returns the name and the text after it. The name is empty for an expansion
/// such as `${NAME:-x}`, whose inside is left in the text.
fn variable_reference(text: &str) -> Option<(&str, &str)> {
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let rest = text.strip_prefix('$')?;
    let inside = rest.strip_prefix('{');
    let start = inside.unwrap_or(rest);
    let (name, after) = start.split_at(start.find(|character| !is_in_name(character)).unwrap_or(start.len()));
    match inside {
        Some(_) => Some(after.strip_prefix('}').map_or(("", after), |after| (name, after))),
        None if name.is_empty() => None,
        None => Some((name, after)),
    }
}

/// If `text` starts with a backtick or `$(`, returns the substituted command and the text after the substitution.
fn substitution(text: &str) -> Option<(&str, &str)> {
    if let Some(rest) = text.strip_prefix('`') {
        return rest.split_once('`');
    }
    let rest = text.strip_prefix("$(").filter(|rest| !rest.starts_with('('))?;
    let mut depth = 1;
    let end = rest.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    })?;
    Some((&rest[..end], &rest[end + 1..]))
}
