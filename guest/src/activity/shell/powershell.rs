//! Splits a PowerShell line into statements.
//!
//! This is not a full parser. It follows quotes, brackets and separators, which is enough to tell which words are
//! commands and which are only text.

use super::{UNKNOWN_TEXT, WriteMode};

const KEYWORDS: &[&str] = &[
    "if", "elseif", "else", "foreach", "for", "while", "do", "until", "switch", "function", "param", "try", "catch",
    "finally", "throw", "in",
];

/// One command or expression.
#[derive(Default)]
pub struct Statement {
    /// The statement's text.
    pub written: String,
    /// The program and its arguments. Empty for an expression.
    pub words: Vec<String>,
    /// The files that `>` and `>>` write to.
    pub output_files: Vec<(String, WriteMode)>,
    /// Whether it may have been skipped: it stands in braces, or after `&&` or `||`.
    pub conditional: bool,
    /// Whether it began with a value or a keyword. Its words are then no command, unless an `=` follows: `$x = git
    /// log`.
    is_expression: bool,
    /// Whether it began with the call operator `&`, which makes the next word a program even when it is quoted.
    is_invoked: bool,
    /// Set when the last token was `>` or `>>`, so that the next word is a file.
    next_write: Option<WriteMode>,
}

struct Parser<'s> {
    rest: &'s str,
    statements: Vec<Statement>,
}

/// The statements of `source`, in the order that they end. `None` when a quote or a bracket does not close.
pub fn parse(source: &str) -> Option<Vec<Statement>> {
    let mut parser = Parser { rest: source, statements: Vec::new() };
    parser.block(None, false)?;
    Some(parser.statements)
}

impl<'s> Parser<'s> {
    /// Skips `prefix` if the remaining text starts with it, and returns whether it did.
    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else { return false };
        self.rest = rest;
        true
    }

    /// Reads statements up to the bracket `close`, or to the end of the text when `close` is `None`.
    fn block(&mut self, close: Option<char>, conditional: bool) -> Option<()> {
        let mut statement = Statement { conditional, ..Statement::default() };
        let mut start = self.rest;
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
            let written = &start[..start.len() - self.rest.len()];
            let next = self.rest.chars().next();
            if next == close {
                self.rest = &self.rest[next.map_or(0, char::len_utf8)..];
                self.end(statement, written);
                return Some(());
            }
            let next_is_conditional = match next? {
                _ if self.eat("&&") || self.eat("||") => true,
                _ if self.eat("|") => statement.conditional,
                _ if self.eat(";") || self.eat("\n") => conditional,
                _ => {
                    self.token(&mut statement)?;
                    continue;
                }
            };
            self.end(statement, written);
            start = self.rest;
            statement = Statement { conditional: next_is_conditional, ..Statement::default() };
        }
    }

    fn end(&mut self, statement: Statement, written: &str) {
        if statement.is_expression || !statement.words.is_empty() {
            self.statements.push(Statement { written: written.trim().to_owned(), ..statement });
        }
    }

    /// Reads one comment, operator or word into `statement`.
    fn token(&mut self, statement: &mut Statement) -> Option<()> {
        let first = self.rest.chars().next()?;
        let redirection = self.rest.trim_start_matches(['1', '2', '*']);
        if self.eat("<#") {
            self.until("#>")?;
        } else if first == '#' {
            self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
        } else if self.eat("`\n") || self.eat("`\r\n") || self.eat("2>&1") {
            // A line continuation or a merge of output streams changes nothing about the statement.
        } else if redirection.starts_with('>') {
            self.rest = redirection.trim_start_matches('>');
            statement.next_write =
                Some(if redirection.starts_with(">>") { WriteMode::Append } else { WriteMode::Overwrite });
        } else if self.eat("&") {
            statement.is_invoked = true;
        } else if statement.is_expression && self.eat("=") {
            statement.is_expression = false;
        } else {
            let is_null = self.rest.starts_with("$null");
            let word = self.word(statement)?;
            if let Some(mode) = statement.next_write.take() {
                if !is_null {
                    statement.output_files.push((word, mode));
                }
            } else if statement.words.is_empty() && !statement.is_expression {
                let starts_name = first.is_alphabetic() || first == UNKNOWN_TEXT || "./\\~".contains(first);
                let is_name = starts_name && !KEYWORDS.contains(&word.as_str());
                statement.is_expression = !is_name && !statement.is_invoked;
                if !statement.is_expression {
                    statement.words.push(word);
                }
            } else if !statement.is_expression {
                statement.words.push(word);
            }
        }
        Some(())
    }

    /// Reads one word and removes its quotes. Brackets in it are read as statements, and leave [`UNKNOWN_TEXT`].
    fn word(&mut self, statement: &Statement) -> Option<String> {
        let (mut word, length) = (String::new(), self.rest.len());
        while let Some(character) = self.rest.chars().next() {
            let is_assignment = character == '=' && statement.words.is_empty() && self.rest.len() < length;
            if character.is_whitespace() || ";|&)}>".contains(character) || is_assignment {
                break;
            }
            self.rest = &self.rest[character.len_utf8()..];
            match character {
                '@' if self.eat("'") => word += self.until("\n'@")?,
                '@' if self.eat("\"") => word += self.until("\n\"@")?,
                '\'' => word += self.until("'")?,
                '"' => self.double_quoted(&mut word, statement.conditional)?,
                '(' => word.push(self.block(Some(')'), statement.conditional).map(|()| UNKNOWN_TEXT)?),
                '{' => word.push(self.block(Some('}'), true).map(|()| UNKNOWN_TEXT)?),
                _ => self.character(character, &mut word),
            }
        }
        if self.rest.len() < length { Some(word) } else { None }
    }

    fn double_quoted(&mut self, word: &mut String, conditional: bool) -> Option<()> {
        while !self.eat("\"") {
            if self.eat("$(") {
                word.push(self.block(Some(')'), conditional).map(|()| UNKNOWN_TEXT)?);
            } else {
                let character = self.rest.chars().next()?;
                self.rest = &self.rest[character.len_utf8()..];
                self.character(character, word);
            }
        }
        Some(())
    }

    /// Adds `character` to `word`, along with the escape or variable that it begins.
    fn character(&mut self, character: char, word: &mut String) {
        match character {
            '`' => {
                let (escaped, rest) = self.rest.split_at(self.rest.ceil_char_boundary(1));
                *word += escaped;
                self.rest = rest;
            }
            '$' if self.eat("env:TEMP") => *word += "/tmp",
            '$' => {
                self.rest = self.rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_' || c == ':');
                word.push(UNKNOWN_TEXT);
            }
            _ => word.push(character),
        }
    }

    /// Returns the text before the next `end`, and moves past both.
    fn until(&mut self, end: &str) -> Option<&'s str> {
        let (text, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(text)
    }
}
