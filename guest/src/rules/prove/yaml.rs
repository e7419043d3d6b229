//! Finds the command lines in the YAML settings of a CI service or a pre-commit tool.
//!
//! Aliases are never expanded into copies. An alias points at its anchor's node, and the search remembers the nodes
//! that it has visited, so a file of nested aliases (a "billion laughs" file) takes time in proportion to its size.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use saphyr_parser::{Event, Parser, ScalarStyle, ScanError};

use super::{CommandLine, script};

/// The keys whose value is a script or a list of scripts. So is any key that ends in `_script`.
const COMMAND_KEYS: [&str; 17] = [
    "run",
    "entry",
    "script",
    "scripts",
    "command",
    "commands",
    "cmd",
    "cmds",
    "bash",
    "sh",
    "pwsh",
    "powershell",
    "inlineScript",
    "args",
    "install",
    "before_install",
    "pre-commit",
];
/// The keys below which everything is data, even a key named `command`.
const DATA_KEYS: [&str; 5] = ["env", "environment", "variables", "outputs", "on"];
/// The keys that let a step or a job fail when they are `true`.
const MAY_FAIL_KEYS: [&str; 4] = ["continue-on-error", "allow_failure", "continueOnError", "soft_fail"];
/// The settings that switch a step or a job off.
const SWITCHED_OFF: [(&str, &str); 6] = [
    ("if", "false"),
    ("if", "${{ false }}"),
    ("when", "never"),
    ("condition", "false"),
    ("enabled", "false"),
    ("skip", "true"),
];

/// A position in [`Tree::nodes`].
type NodeId = usize;

enum Node<'t> {
    Scalar {
        text: Cow<'t, str>,
        line: u32,
        style: ScalarStyle,
    },
    Sequence(Vec<NodeId>),
    /// Keys and values in turn.
    Mapping(Vec<NodeId>),
}

/// A parsed YAML file.
#[derive(Default)]
struct Tree<'t> {
    nodes: Vec<Node<'t>>,
    /// The top node of each document in the file.
    roots: Vec<NodeId>,
}

/// What a node means, judging by the key above it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Script,
    /// The name of a GitHub action.
    Action,
    /// The list of hooks in pre-commit's settings, or one hook of that list.
    Hook,
    HookId,
    Other,
}

/// The command lines of a YAML file. A file that does not parse has none, since its system could not run it either.
pub fn command_lines(text: &str) -> Vec<CommandLine> {
    let Ok(tree) = Tree::parse(crate::base::text::without_byte_order_mark(text)) else { return Vec::new() };
    let mut found = Vec::new();
    let mut visited = BTreeSet::new();
    let mut to_visit: Vec<_> = tree.roots.iter().map(|&root| (root, Role::Other, false)).collect();
    while let Some((id, role, may_fail)) = to_visit.pop() {
        if !visited.insert((id, role, may_fail)) {
            continue;
        }
        match &tree.nodes[id] {
            Node::Scalar { text, line, style } => {
                for (offset, command) in commands_in_scalar(text, role) {
                    // A block's text begins on the line after its `|` or `>`. Only `|` keeps the line breaks.
                    let line = match style {
                        ScalarStyle::Literal => line + 1 + offset,
                        ScalarStyle::Folded => line + 1,
                        _ => *line,
                    };
                    found.push(CommandLine { line, command, may_fail });
                }
            }
            Node::Sequence(items) => to_visit.extend(items.iter().map(|&item| (item, role, may_fail))),
            Node::Mapping(children) => {
                let entries = children.as_chunks().0.iter().map(|&[key, value]| (tree.text(key), value));
                if entries.clone().any(|(key, value)| SWITCHED_OFF.contains(&(key, tree.text(value)))) {
                    continue;
                }
                let is_lenient = |(key, value)| MAY_FAIL_KEYS.contains(&key) && tree.text(value) == "true";
                let may_fail = may_fail || entries.clone().any(is_lenient);
                for (key, value) in entries {
                    if !DATA_KEYS.contains(&key) {
                        to_visit.push((value, role_below(key, role), may_fail));
                    }
                }
            }
        }
    }
    found
}

/// The role of the value of `key`, in a mapping whose own role is `parent`.
fn role_below(key: &str, parent: Role) -> Role {
    match key {
        "uses" => Role::Action,
        "hooks" => Role::Hook,
        "id" if parent == Role::Hook => Role::HookId,
        _ if COMMAND_KEYS.contains(&key) || key.ends_with("_script") => Role::Script,
        _ => Role::Other,
    }
}

/// The commands that a scalar stands for, each with the number of lines before it in the scalar.
fn commands_in_scalar(text: &str, role: Role) -> Vec<(u32, String)> {
    match role {
        Role::Script => script::commands(text),
        Role::Action if text.contains("pre-commit/action") => vec![(0, "pre-commit run".to_owned())],
        Role::HookId => vec![(0, script::command_of_hook(text))],
        Role::Action | Role::Hook | Role::Other => Vec::new(),
    }
}

impl<'t> Tree<'t> {
    fn parse(text: &'t str) -> Result<Self, ScanError> {
        let mut tree = Self::default();
        let mut anchors = BTreeMap::new();
        let mut open_collections = Vec::new();
        for event in Parser::new_from_str(text) {
            let (event, span) = event?;
            let parent = open_collections.last().copied();
            let (node, anchor) = match event {
                Event::Scalar(text, style, anchor, _) => {
                    (Node::Scalar { text, line: span.start.line() as u32, style }, anchor)
                }
                Event::SequenceStart(anchor, _) => (Node::Sequence(Vec::new()), anchor),
                Event::MappingStart(anchor, _) => (Node::Mapping(Vec::new()), anchor),
                Event::SequenceEnd | Event::MappingEnd => {
                    open_collections.pop();
                    continue;
                }
                Event::Alias(anchor) => {
                    let id = anchors.get(&anchor).ok_or_else(|| ScanError::new_str(span.start, "unknown anchor"))?;
                    tree.attach(*id, parent);
                    continue;
                }
                _ => continue,
            };
            let id = tree.nodes.len();
            if !matches!(node, Node::Scalar { .. }) {
                open_collections.push(id);
            }
            anchors.insert(anchor, id);
            tree.nodes.push(node);
            tree.attach(id, parent);
        }
        Ok(tree)
    }

    fn attach(&mut self, child: NodeId, parent: Option<NodeId>) {
        match parent.map(|parent| &mut self.nodes[parent]) {
            Some(Node::Sequence(children) | Node::Mapping(children)) => children.push(child),
            _ => self.roots.push(child),
        }
    }

    /// The text of a scalar, or an empty string for a collection.
    fn text(&self, id: NodeId) -> &str {
        match &self.nodes[id] {
            Node::Scalar { text, .. } => text,
            _ => "",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_that_is_switched_off_runs_nothing() {
        let count = |setting| command_lines(&format!("job:\n  {setting}\n  steps:\n    - run: make lint\n")).len();
        assert_eq!(["if: false", "if: ${{ false }}", "when: never", "if: success()"].map(count), [0, 0, 0, 1]);
    }
}
