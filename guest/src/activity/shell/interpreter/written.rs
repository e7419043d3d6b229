//! Spells a simple command as it was written. The parser's positions are of no use inside a substitution, so the text
//! is put together from the command's parts, with one space between them.

use std::fmt::Write;

use rable::{Node, NodeKind};

/// The command's variables, words and redirections in their order, followed by the body of each heredoc.
pub fn command(assignments: &[Node], words: &[Node], redirects: &[Node]) -> String {
    let mut parts: Vec<_> = assignments.iter().chain(words).chain(redirects).collect();
    parts.sort_by_key(|part| part.span.start);
    let (mut text, mut bodies) = (String::new(), String::new());
    for part in parts {
        if !text.is_empty() {
            text.push(' ');
        }
        match &part.kind {
            NodeKind::Redirect { op, target, fd, .. } => push_redirection(&mut text, part, *fd, op, literal(target)),
            NodeKind::HereDoc { delimiter, content, strip_tabs, quoted, fd, .. } => {
                let quote = if *quoted { "'" } else { "" };
                let operator = if *strip_tabs { "<<-" } else { "<<" };
                push_redirection(&mut text, part, *fd, operator, &[quote, delimiter, quote].concat());
                bodies.extend(["\n", content, delimiter]);
            }
            _ => text += literal(part),
        }
    }
    text + &bodies
}

fn push_redirection(text: &mut String, node: &Node, descriptor: i32, operator: &str, target: &str) {
    if descriptor >= 0 {
        let _ = write!(text, "{descriptor}");
    }
    let has_space = node.span.end.saturating_sub(node.span.start) > operator.len() + target.chars().count();
    text.extend([operator, if has_space { " " } else { "" }, target]);
}

/// The text of a word as it was typed, with quotes and variables left in. Empty for any other node.
pub fn literal(node: &Node) -> &str {
    if let NodeKind::Word { value, .. } = &node.kind { value } else { "" }
}
