//! Walks a parsed line, and infers from its exit status which commands ran and how they ended.

use std::collections::BTreeMap;
use std::rc::Rc;

use rable::{ListItem, ListOperator, Node, NodeKind};

use super::{ProgramCall, Script, UNKNOWN_TEXT, bounds, powershell};
use crate::activity::event::{Dialect, Outcome};

/// Shells within shells, and functions within functions.
const NESTING_LIMIT: usize = 12;
/// Loops and functions are unrolled, so a short line can stand for very many commands.
const STEP_LIMIT: usize = 20_000;
/// A `for` over more words than this is walked once.
const UNROLL_LIMIT: usize = 16;

/// Commands that prepare for the real one. Unless the output has their complaint they are taken to succeed, so that
/// the `pytest` of a failed `cd app && pytest` is known to have run.
const PREPARATIONS: &[&str] = &[
    "cd", "pushd", "popd", "export", "unset", "set", "source", ".", "echo", "printf", "true", ":", "mkdir", "sleep",
    "pwd", "date", "clear",
];

/// What is known of a part of the line.
#[derive(Clone, Copy)]
pub struct Known {
    pub ran: bool,
    /// If it ran.
    pub outcome: Outcome,
}

impl Known {
    pub fn masked(self) -> Self {
        self.ended(Outcome::Unknown)
    }

    pub fn perhaps(self) -> Self {
        Self { ran: false, ..self }
    }

    fn ended(self, outcome: Outcome) -> Self {
        Self { outcome, ..self }
    }
}

/// The state of one shell process.
#[derive(Clone, Default)]
pub struct Shell {
    pub folder: String,
    pub previous_folder: String,
    pub variables: BTreeMap<String, String>,
    pub functions: BTreeMap<String, Rc<Node>>,
    pub within: Rc<[ProgramCall]>,
    pub errexit: bool,
    pub pipefail: bool,
    /// The shell may have left by now with a failure.
    pub may_have_failed: bool,
    /// It may have left by now, or skipped ahead, with any status.
    pub may_have_left: bool,
}

pub struct Walk<'o> {
    pub script: Script,
    pub shell: Shell,
    /// What the previous command of a pipeline printed, when that is known.
    pub piped: Option<String>,
    output: &'o str,
    nesting: usize,
    steps: usize,
}

impl<'o> Walk<'o> {
    pub fn new(output: &'o str) -> Self {
        Self { script: Script::default(), shell: Shell::default(), piped: None, output, nesting: 0, steps: 0 }
    }

    pub fn source(&mut self, source: &str, dialect: Dialect, known: Known) {
        let understood = bounds::is_tractable(source)
            && self.nested(|walk| match dialect {
                Dialect::Posix => rable::parse(source, true).map(|nodes| walk.sequence(nodes.iter(), known)).is_ok(),
                Dialect::PowerShell => powershell::walk(walk, source, known),
            });
        if !understood {
            self.script.unparsed.push(source.to_owned());
        }
    }

    /// Returns false when `walk` does, or when a limit kept it from seeing everything.
    pub fn nested(&mut self, walk: impl FnOnce(&mut Self) -> bool) -> bool {
        if self.nesting == NESTING_LIMIT {
            self.steps = STEP_LIMIT;
        }
        self.nesting += 1;
        let understood = self.steps < STEP_LIMIT && walk(self);
        self.nesting -= 1;
        understood && self.steps < STEP_LIMIT
    }

    pub fn in_subshell(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = self.shell.clone();
        walk(self);
        self.shell = outer;
    }

    pub fn node(&mut self, node: &Node, known: Known) {
        self.steps += 1;
        if self.steps >= STEP_LIMIT {
            return;
        }
        match &node.kind {
            NodeKind::Command { assignments, words, redirects } => self.command(assignments, words, redirects, known),
            NodeKind::Pipeline { commands, .. } => self.pipeline(commands, known),
            NodeKind::List { items } => self.list(items, known),
            NodeKind::Negation { pipeline } => self.node(pipeline, known.ended(opposite(known.outcome))),
            NodeKind::Time { pipeline, .. } => {
                let timer =
                    self.shell.within.iter().cloned().chain(ProgramCall::new(vec!["time".to_owned()])).collect();
                let outer = std::mem::replace(&mut self.shell.within, timer);
                self.node(pipeline, known);
                self.shell.within = outer;
            }
            NodeKind::Subshell { body, redirects } => {
                self.command(&[], &[], redirects, known.masked());
                self.in_subshell(|walk| walk.node(body, known));
            }
            NodeKind::BraceGroup { body, redirects } => {
                self.command(&[], &[], redirects, known.masked());
                self.node(body, known);
            }
            NodeKind::Function { name, body } => {
                drop(self.shell.functions.insert(name.clone(), Rc::new((**body).clone())))
            }
            NodeKind::Coproc { command, .. } => self.node(command, known.masked()),
            _ => self.control(node, known.masked()),
        }
    }

    fn control(&mut self, node: &Node, known: Known) {
        match &node.kind {
            NodeKind::If { condition, then_body, else_body, redirects } => {
                self.command(&[], &[], redirects, known);
                self.node(condition, known);
                std::iter::once(then_body).chain(else_body).for_each(|body| self.node(body, known.perhaps()));
            }
            NodeKind::While { condition, body, redirects } | NodeKind::Until { condition, body, redirects } => {
                self.command(&[], &[], redirects, known);
                self.node(condition, known);
                self.loop_body(body, if self.succeeds(condition) { known } else { known.perhaps() });
            }
            NodeKind::For { var, words, body, redirects } | NodeKind::Select { var, words, body, redirects } => {
                self.command(&[], &[], redirects, known);
                let mut values: Vec<_> = words.iter().flatten().flat_map(|word| self.fields(word, known)).collect();
                let runs = values.iter().any(|value| !value.starts_with(UNKNOWN_TEXT));
                if values.is_empty() || values.len() > UNROLL_LIMIT {
                    values = vec![UNKNOWN_TEXT.to_string()];
                }
                for value in values {
                    self.shell.variables.insert(var.clone(), value);
                    self.loop_body(body, if runs { known } else { known.perhaps() });
                }
            }
            NodeKind::ForArith { body, .. } => self.loop_body(body, known.perhaps()),
            NodeKind::Case { word, patterns, .. } => {
                self.fields(word, known);
                patterns.iter().flat_map(|case| &case.body).for_each(|body| self.node(body, known.perhaps()));
            }
            NodeKind::ArithmeticCommand { raw_content, .. } => self.substitutions_in(raw_content, known),
            NodeKind::ConditionalExpr { body: operand, .. }
            | NodeKind::UnaryTest { operand, .. }
            | NodeKind::CondNot { operand }
            | NodeKind::CondParen { inner: operand } => self.node(operand, known),
            NodeKind::BinaryTest { left, right, .. } => [left, right].iter().for_each(|side| self.node(side, known)),
            NodeKind::CondAnd { left, right } | NodeKind::CondOr { left, right } => {
                self.node(left, known);
                self.node(right, known.perhaps());
            }
            _ => drop(self.fields(node, known)),
        }
    }

    /// A `break` or `continue` skips the rest of the body, and nothing after the loop.
    fn loop_body(&mut self, body: &Node, known: Known) {
        let outer = self.shell.may_have_left;
        let before = self.script.commands.len();
        self.node(body, known);
        let mut calls = self.script.commands[before..].iter().flat_map(|command| &command.calls);
        if !calls.any(|call| matches!(call.name(), "exit" | "return")) {
            self.shell.may_have_left = outer;
        }
    }

    fn pipeline(&mut self, commands: &[Node], known: Known) {
        for (index, command) in commands.iter().enumerate() {
            let is_last = index + 1 == commands.len();
            let has_status = if self.shell.pipefail { known.outcome == Outcome::Ok } else { is_last };
            let first = self.script.commands.len();
            self.in_subshell(|walk| walk.node(command, if has_status { known } else { known.masked() }));
            self.script.commands.get_mut(first).into_iter().for_each(|simple| simple.is_piped_to |= index > 0);
        }
        self.piped = None;
    }

    fn list(&mut self, items: &[ListItem], known: Known) {
        match items {
            _ if is_chain(items) => self.chain(items, known),
            [ListItem { command, operator: Some(ListOperator::Background) }, rest @ ..] => {
                self.in_subshell(|walk| walk.node(command, known.masked()));
                self.sequence(rest.iter().map(|item| &item.command), known);
            }
            _ => self.sequence(statements(items).into_iter(), known),
        }
    }

    /// Commands that follow each other whatever their status, unless the shell leaves between them.
    fn sequence<'n>(&mut self, nodes: impl ExactSizeIterator<Item = &'n Node>, known: Known) {
        let (count, succeeded) = (nodes.len(), known.outcome == Outcome::Ok);
        for (index, node) in nodes.enumerate() {
            let reached = !self.shell.may_have_left && (succeeded || !self.shell.may_have_failed);
            let is_checked =
                self.shell.errexit && !matches!(node.kind, NodeKind::List { .. } | NodeKind::Negation { .. });
            let has_status = index + 1 == count || is_checked && succeeded;
            let known = Known { ran: known.ran && reached, ..if has_status { known } else { known.masked() } };
            self.piped = None;
            self.node(node, known);
            self.shell.may_have_failed |= self.shell.errexit && !self.succeeds(node);
        }
    }

    /// `a && b || c`, which the parser nests to the left. What is known of the whole is passed back link by link.
    fn chain(&mut self, mut items: &[ListItem], mut known: Known) {
        let mut links = Vec::new();
        let first = loop {
            let (left, right) = (&items[0].command, &items[1].command);
            // The status of `left` that lets `right` run.
            let gate = if items[0].operator == Some(ListOperator::And) { Outcome::Ok } else { Outcome::Failed };
            let right_is = |outcome| if outcome == Outcome::Ok { self.succeeds(right) } else { fails(right) };
            let left_outcome = match known.outcome {
                outcome if outcome == gate => gate,
                outcome if outcome == opposite(gate) && right_is(gate) => outcome,
                _ => Outcome::Unknown,
            };
            links.push((right, known, gate, left_outcome));
            known = known.ended(left_outcome);
            match &left.kind {
                NodeKind::List { items: inner } if is_chain(inner) => items = inner,
                _ => break left,
            }
        };
        self.node(first, known);
        let mut left_succeeds = self.succeeds(first);
        for (node, known, gate, left_outcome) in links.into_iter().rev() {
            let left_outcome =
                if left_succeeds && left_outcome == Outcome::Unknown { Outcome::Ok } else { left_outcome };
            self.piped = None;
            if left_outcome == gate {
                self.node(node, known);
            } else if left_outcome == Outcome::Unknown {
                self.node(node, known.perhaps());
            } else {
                // A branch that seems not to be taken is still listed, but its `exit` or `cd` has no effect.
                self.in_subshell(|walk| walk.node(node, known.perhaps().masked()));
            }
            let succeeds = self.succeeds(node);
            left_succeeds = if gate == Outcome::Ok { left_succeeds && succeeds } else { left_succeeds || succeeds };
        }
    }

    fn succeeds(&self, node: &Node) -> bool {
        let complains = |name: &str| !name.is_empty() && self.output.contains(&format!("{name}:"));
        let NodeKind::Command { assignments, words, .. } = &node.kind else {
            return matches!(node.kind, NodeKind::Function { .. } | NodeKind::Comment { .. } | NodeKind::Empty);
        };
        match words.first().map(literal) {
            Some(name @ ("source" | ".")) => !complains(words.get(1).map_or(name, literal)) && !complains("source"),
            Some(name) => PREPARATIONS.contains(&name) && !complains(name),
            None => assignments.iter().map(literal).all(|word| !word.contains("$(") || word.contains("$(mktemp")),
        }
    }
}

fn is_chain(items: &[ListItem]) -> bool {
    matches!(items, [ListItem { operator: Some(ListOperator::And | ListOperator::Or), .. }, _])
}

/// The commands of `a; b; c`, which the parser nests to the left.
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

fn fails(node: &Node) -> bool {
    let NodeKind::Command { words, .. } = &node.kind else { return false };
    match &words[..] {
        [name] => literal(name) == "false",
        [name, status] => literal(name) == "exit" && is_failure(literal(status)),
        _ => false,
    }
}

pub fn is_failure(status: &str) -> bool {
    status.parse::<u8>().is_ok_and(|status| status != 0)
}

/// A word as it was typed.
fn literal(node: &Node) -> &str {
    if let NodeKind::Word { value, .. } = &node.kind { value } else { "" }
}

fn opposite(outcome: Outcome) -> Outcome {
    match outcome {
        Outcome::Ok => Outcome::Failed,
        Outcome::Failed => Outcome::Ok,
        other => other,
    }
}
