//! Follows the control flow of a POSIX line, and infers from the line's exit status which commands ran and how they
//! ended.

use std::rc::Rc;

use rable::{ListItem, ListOperator, Node, NodeKind};

use super::written::literal;
use super::{DEPTH_LIMIT, Execution, Interpreter, STEP_LIMIT, is_failure};
use crate::activity::event::Outcome;
use crate::activity::shell::{ProgramCall, UNKNOWN_TEXT};

/// The body of a `for` over more words than this is walked only once, with an unknown value for its variable.
const UNROLL_LIMIT: usize = 16;

/// Commands that only prepare for the real work. They are assumed to succeed unless the output has an error message
/// from them. So when `cd app && pytest` fails, `pytest` is known to have run.
const SETUP_COMMANDS: &[&str] = &[
    "cd", "pushd", "popd", "export", "unset", "set", "source", ".", "echo", "printf", "true", ":", "mkdir", "sleep",
    "pwd", "date", "clear",
];

impl Interpreter<'_> {
    /// Walks any node of the syntax tree.
    pub(super) fn node(&mut self, node: &Node, execution: Execution) {
        self.steps = if self.depth < DEPTH_LIMIT { self.steps + 1 } else { STEP_LIMIT };
        if self.steps < STEP_LIMIT {
            self.depth += 1;
            self.node_within_limits(node, execution);
            self.depth -= 1;
        }
    }

    fn node_within_limits(&mut self, node: &Node, execution: Execution) {
        match &node.kind {
            NodeKind::Command { assignments, words, redirects } => {
                self.command(assignments, words, redirects, execution)
            }
            NodeKind::Pipeline { commands, .. } => self.pipeline(commands, execution),
            NodeKind::List { items } => self.list(items, execution),
            NodeKind::Negation { pipeline } => self.node(pipeline, execution.with_outcome(opposite(execution.outcome))),
            NodeKind::Time { pipeline, .. } => {
                let timer =
                    self.shell.within.iter().cloned().chain(ProgramCall::new(vec!["time".to_owned()])).collect();
                let outer = std::mem::replace(&mut self.shell.within, timer);
                self.node(pipeline, execution);
                self.shell.within = outer;
            }
            NodeKind::Subshell { body, redirects } => {
                self.command(&[], &[], redirects, execution.masked());
                self.in_subshell(|interpreter| interpreter.node(body, execution));
            }
            NodeKind::BraceGroup { body, redirects } => {
                self.command(&[], &[], redirects, execution.masked());
                self.node(body, execution);
            }
            NodeKind::Function { name, body } => {
                self.shell.functions.insert(name.clone(), Rc::new((**body).clone()));
            }
            NodeKind::Coproc { command, .. } => self.node(command, execution.masked()),
            _ => self.branch_or_loop(node, execution.masked()),
        }
    }

    /// Walks a branch, a loop or a test. The line's exit status says nothing about the commands inside these.
    fn branch_or_loop(&mut self, node: &Node, execution: Execution) {
        match &node.kind {
            NodeKind::If { condition, then_body, else_body, redirects } => {
                self.command(&[], &[], redirects, execution);
                self.node(condition, execution);
                for body in std::iter::once(then_body).chain(else_body) {
                    self.node(body, execution.conditional());
                }
            }
            NodeKind::While { condition, body, redirects } | NodeKind::Until { condition, body, redirects } => {
                self.command(&[], &[], redirects, execution);
                self.node(condition, execution);
                self.loop_body(body, if self.surely_succeeds(condition) { execution } else { execution.conditional() });
            }
            NodeKind::For { var, words, body, redirects } | NodeKind::Select { var, words, body, redirects } => {
                self.command(&[], &[], redirects, execution);
                let mut values: Vec<_> =
                    words.iter().flatten().flat_map(|word| self.expand_word(word, execution)).collect();
                let runs = values.iter().any(|value| !value.starts_with(UNKNOWN_TEXT));
                if values.is_empty() || values.len() > UNROLL_LIMIT {
                    values = vec![UNKNOWN_TEXT.to_string()];
                }
                for value in values {
                    self.shell.variables.insert(var.clone(), value);
                    self.loop_body(body, if runs { execution } else { execution.conditional() });
                }
            }
            NodeKind::ForArith { init, cond, incr, body, redirects } => {
                self.command(&[], &[], redirects, execution);
                self.expand_text(&[init.as_str(), cond, incr].join(";"), execution.conditional());
                self.loop_body(body, execution.conditional());
            }
            NodeKind::Case { word, patterns, redirects } => {
                self.command(&[], &[], redirects, execution);
                self.expand_word(word, execution);
                for body in patterns.iter().flat_map(|case| &case.body) {
                    self.node(body, execution.conditional());
                }
            }
            NodeKind::ArithmeticCommand { raw_content, .. } => drop(self.expand_text(raw_content, execution)),
            NodeKind::ConditionalExpr { body: operand, .. }
            | NodeKind::UnaryTest { operand, .. }
            | NodeKind::CondNot { operand }
            | NodeKind::CondParen { inner: operand } => self.node(operand, execution),
            NodeKind::BinaryTest { left, right, .. } => {
                self.node(left, execution);
                self.node(right, execution);
            }
            NodeKind::CondAnd { .. } | NodeKind::CondOr { .. } => self.joined_tests(node, execution),
            _ => drop(self.expand_word(node, execution)),
        }
    }

    /// Walks `[[ a && b || c ]]`, which the parser gives as `(a && b) || c`. Only the first test surely runs.
    fn joined_tests(&mut self, mut node: &Node, execution: Execution) {
        let mut later_tests = Vec::new();
        while let NodeKind::CondAnd { left, right } | NodeKind::CondOr { left, right } = &node.kind {
            later_tests.push(right);
            node = left;
        }
        self.node(node, execution);
        for test in later_tests.into_iter().rev() {
            self.node(test, execution.conditional());
        }
    }

    /// Walks a loop's body. A `break` or `continue` in it skips only the rest of the body, whereas an `exit` or
    /// `return` may also skip what follows the loop.
    fn loop_body(&mut self, body: &Node, execution: Execution) {
        let outer = self.shell.may_have_left;
        let before = self.script.commands.len();
        self.node(body, execution);
        let mut calls = self.script.commands[before..].iter().flat_map(|command| &command.calls);
        if !calls.any(|call| matches!(call.name(), "exit" | "return")) {
            self.shell.may_have_left = outer;
        }
    }

    /// Walks `a | b`. The exit status is the last command's. With `pipefail`, a success means that all succeeded, and a
    /// failure could be any command's.
    fn pipeline(&mut self, commands: &[Node], execution: Execution) {
        for (index, command) in commands.iter().enumerate() {
            let is_last = index + 1 == commands.len();
            let has_status = if self.shell.pipefail { execution.outcome == Outcome::Ok } else { is_last };
            let first = self.script.commands.len();
            self.in_subshell(|interpreter| {
                interpreter.node(command, if has_status { execution } else { execution.masked() })
            });
            if index > 0
                && let Some(simple) = self.script.commands.get_mut(first)
            {
                simple.is_piped_to = true;
            }
        }
        self.piped = None;
    }

    fn list(&mut self, items: &[ListItem], execution: Execution) {
        match items {
            _ if is_chain(items) => self.chain(items, execution),
            [ListItem { command, operator: Some(ListOperator::Background) }, rest @ ..] => {
                self.in_subshell(|interpreter| interpreter.node(command, execution.masked()));
                self.sequence(rest.iter().map(|item| &item.command), execution);
            }
            _ => self.sequence(statements(items).into_iter(), execution),
        }
    }

    /// Walks `a; b; c`. Each command runs whatever the status of the previous one, unless the shell has exited.
    pub(super) fn sequence<'n>(&mut self, nodes: impl ExactSizeIterator<Item = &'n Node>, execution: Execution) {
        let (count, succeeded) = (nodes.len(), execution.outcome == Outcome::Ok);
        for (index, node) in nodes.enumerate() {
            let reached = !self.shell.may_have_left && (succeeded || !self.shell.may_have_failed);
            // Under `set -e`, a line that succeeded shows that each plain command in it succeeded.
            let is_checked =
                self.shell.errexit && !matches!(node.kind, NodeKind::List { .. } | NodeKind::Negation { .. });
            let has_status = index + 1 == count || is_checked && succeeded;
            let execution =
                Execution { ran: execution.ran && reached, ..if has_status { execution } else { execution.masked() } };
            self.piped = None;
            self.node(node, execution);
            self.shell.may_have_failed |= self.shell.errexit && !self.surely_succeeds(node);
        }
    }

    /// Walks `a && b || c`, which the parser gives as `(a && b) || c`.
    ///
    /// The first pass goes from right to left, and infers the outcome of each left side from the outcome of the whole.
    /// The second pass goes from left to right, and uses those outcomes to tell which commands ran.
    fn chain(&mut self, mut items: &[ListItem], mut execution: Execution) {
        let mut links = Vec::new();
        let first = loop {
            let (left, right) = (&items[0].command, &items[1].command);
            // The outcome of `left` that makes `right` run: success for `&&`, failure for `||`.
            let trigger = if items[0].operator == Some(ListOperator::And) { Outcome::Ok } else { Outcome::Failed };
            let right_is =
                |outcome| if outcome == Outcome::Ok { self.surely_succeeds(right) } else { surely_fails(right) };
            let left_outcome = match execution.outcome {
                outcome if outcome == trigger => trigger,
                outcome if outcome == opposite(trigger) && right_is(trigger) => outcome,
                _ => Outcome::Unknown,
            };
            links.push((right, execution, trigger, left_outcome));
            execution = execution.with_outcome(left_outcome);
            match &left.kind {
                NodeKind::List { items: inner } if is_chain(inner) => items = inner,
                _ => break left,
            }
        };
        self.node(first, execution);
        let mut left_succeeds = self.surely_succeeds(first);
        for (node, execution, trigger, left_outcome) in links.into_iter().rev() {
            let left_outcome =
                if left_succeeds && left_outcome == Outcome::Unknown { Outcome::Ok } else { left_outcome };
            self.piped = None;
            if left_outcome == trigger {
                self.node(node, execution);
            } else if left_outcome == Outcome::Unknown {
                self.node(node, execution.conditional());
            } else {
                // This branch seems to have been skipped. Its commands are still listed as possible, but an `exit` or
                // `cd` in it must not affect the rest of the line.
                self.in_subshell(|interpreter| interpreter.node(node, execution.conditional().masked()));
            }
            let succeeds = self.surely_succeeds(node);
            left_succeeds = if trigger == Outcome::Ok { left_succeeds && succeeds } else { left_succeeds || succeeds };
        }
    }

    /// Whether `node` can be assumed to succeed: it is a definition, a plain assignment or one of [`SETUP_COMMANDS`].
    fn surely_succeeds(&self, node: &Node) -> bool {
        let complains = |name: &str| !name.is_empty() && self.output.contains(&format!("{name}:"));
        let NodeKind::Command { assignments, words, .. } = &node.kind else {
            return matches!(node.kind, NodeKind::Function { .. } | NodeKind::Comment { .. } | NodeKind::Empty);
        };
        match words.first().map(literal) {
            Some(name @ ("source" | ".")) => !complains(words.get(1).map_or(name, literal)) && !complains("source"),
            Some(name) => SETUP_COMMANDS.contains(&name) && !complains(name),
            None => assignments.iter().map(literal).all(|word| !word.contains("$(") || word.contains("$(mktemp")),
        }
    }
}

/// Whether the list is two commands joined by `&&` or `||`.
fn is_chain(items: &[ListItem]) -> bool {
    matches!(items, [ListItem { operator: Some(ListOperator::And | ListOperator::Or), .. }, _])
}

/// Flattens `a; b; c`, which the parser gives as `(a; b); c`, into its commands.
fn statements(mut items: &[ListItem]) -> Vec<&Node> {
    let mut statements = Vec::new();
    while let Some((first, rest)) = items.split_first() {
        statements.extend(rest.iter().rev().map(|item| &item.command));
        match &first.command.kind {
            NodeKind::List { items: inner }
                if inner.first().is_some_and(|item| item.operator == Some(ListOperator::Semi)) =>
            {
                items = inner;
            }
            _ => {
                statements.push(&first.command);
                break;
            }
        }
    }
    statements.reverse();
    statements
}

/// Whether `node` is `false`, or `exit` with a status other than zero.
fn surely_fails(node: &Node) -> bool {
    let NodeKind::Command { words, .. } = &node.kind else { return false };
    match &words[..] {
        [name] => literal(name) == "false",
        [name, status] => literal(name) == "exit" && is_failure(literal(status)),
        _ => false,
    }
}

fn opposite(outcome: Outcome) -> Outcome {
    match outcome {
        Outcome::Ok => Outcome::Failed,
        Outcome::Failed => Outcome::Ok,
        other => other,
    }
}
