//! Expanding a parsed word as far as the line itself allows, and running what it substitutes.

use rable::{Node, NodeKind};

use super::posix::{Known, Walk};
use super::{SimpleCommand, UNKNOWN_TEXT};
use crate::activity::event::Dialect;

/// A variable that doubles itself in a loop would otherwise fill the memory.
const VALUE_LIMIT: usize = 4096;

#[derive(Default)]
struct Fields {
    done: Vec<String>,
    current: Option<String>,
    quote: Option<char>,
}

impl Fields {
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

impl Walk<'_> {
    /// The words that `node` becomes. `known` is about the commands that it substitutes.
    pub fn fields(&mut self, node: &Node, known: Known) -> Vec<String> {
        let (NodeKind::Word { value, .. } | NodeKind::CondTerm { value, .. }) = &node.kind else { return Vec::new() };
        if !value.bytes().any(|byte| matches!(byte, b'\'' | b'"' | b'\\' | b'$' | b'`' | b'(')) {
            return vec![value.clone()];
        }
        let NodeKind::Word { parts, .. } = &node.kind else {
            self.substitutions_in(value, known);
            return Vec::new();
        };
        let mut fields = Fields::default();
        for part in parts {
            self.expand(part, &mut fields, known);
        }
        fields.done.extend(fields.current);
        fields.done
    }

    /// The same as one word, for where nothing splits.
    pub fn text(&mut self, node: &Node, known: Known) -> String {
        self.fields(node, known).join(" ")
    }

    fn expand(&mut self, part: &Node, fields: &mut Fields, known: Known) {
        match &part.kind {
            NodeKind::WordLiteral { value } | NodeKind::BraceExpansion { content: value } => {
                self.unquote(value, fields, known);
            }
            NodeKind::AnsiCQuote { decoded: text, .. } | NodeKind::LocaleString { inner: text, .. } => {
                fields.push(text)
            }
            NodeKind::ParamExpansion { param, op: None, .. } if param == "@" => {
                fields.push_words(&self.variable(param))
            }
            NodeKind::ParamExpansion { param, op: None, .. } => fields.push_value(&self.variable(param)),
            NodeKind::CommandSubstitution { command, .. } | NodeKind::ProcessSubstitution { command, .. } => {
                let before = self.script.commands.len();
                self.in_subshell(|walk| walk.node(command, known));
                fields.push_value(&printed(&self.script.commands[before..]));
            }
            other => {
                if let NodeKind::ParamExpansion { arg: Some(default), .. } = other {
                    self.substitutions_in(default, known.perhaps());
                }
                fields.push(&UNKNOWN_TEXT.to_string());
            }
        }
    }

    /// The parser leaves backticks and deeply nested `$(` among the literal text.
    fn unquote(&mut self, mut text: &str, fields: &mut Fields, known: Known) {
        while let Some(character) = text.chars().next() {
            if fields.quote != Some('\'')
                && let Some((command, rest)) = substitution(text)
            {
                self.in_subshell(|walk| walk.source(command, Dialect::Posix, known));
                fields.push(&UNKNOWN_TEXT.to_string());
                text = rest;
                continue;
            }
            let mut length = character.len_utf8();
            match (fields.quote, character, text[length..].chars().next()) {
                (None, '\'' | '"', _) => {
                    fields.quote = Some(character);
                    fields.push("");
                }
                (Some(open), ..) if open == character => fields.quote = None,
                (None | Some('"'), '\\', Some('\n')) => length += 1,
                (None, '\\', Some(next)) | (Some('"'), '\\', Some(next @ ('$' | '`' | '"' | '\\'))) => {
                    length += next.len_utf8();
                    fields.push(&text[1..length]);
                }
                _ => {
                    let plain =
                        text[length..].bytes().take_while(|byte| !matches!(byte, b'\'' | b'"' | b'\\' | b'$' | b'`'));
                    length += plain.count();
                    fields.push(&text[..length]);
                }
            }
            text = &text[length..];
        }
    }

    /// Runs the substitutions in text that the parser keeps whole, such as a heredoc with an unquoted delimiter.
    pub fn substitutions_in(&mut self, mut text: &str, known: Known) {
        while let Some(start) = text.find(['\\', '$', '`']) {
            text = &text[start..];
            if let Some((command, rest)) = substitution(text) {
                self.in_subshell(|walk| walk.source(command, Dialect::Posix, known));
                text = rest;
            } else if text.starts_with("$(") && !text.starts_with("$((") {
                return;
            } else {
                text = &text[text.ceil_char_boundary(if text.starts_with('\\') { 2 } else { 1 })..];
            }
        }
    }

    pub fn assign(&mut self, assignment: &str) {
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

/// What is known of the text that a substitution's commands print.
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

/// The command of the substitution that `text` starts with, and the text after it.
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
