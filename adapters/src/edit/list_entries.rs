//! Adds takeback's commands to an allow list in a JSON settings file, and removes them.
//!
//! An entry is a bare string, which cannot say who wrote it. So takeback's entries are added together, and only that
//! whole run is ever removed. A like entry of the user's own stays. The user may have written the whole run too, so
//! the caller has to remember whether it added it.

use jsonc_parser::cst::{CstArray, CstNode, CstObject};

use super::block::RULE_COMMANDS;
use super::error::EditError;
use super::hook_file::{holds_nothing, member, parse};

/// The layout of a list in a JSON settings file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ListFormat {
    /// The top-level key of an object, and the key of the list in that object.
    pub keys: [&'static str; 2],
    /// Builds the entry that allows one subcommand.
    pub entry: fn(&str) -> String,
}

pub(super) fn add_to(text: &str, format: ListFormat) -> Result<String, EditError> {
    let [object_key, list_key] = format.keys;
    let file = parse(text)?;
    let top = file.object_value_or_create().ok_or_else(|| EditError::Shape("its content".into(), "an object"))?;
    let object = member(&top, object_key, "an object", CstObject::object_value_or_create)?;
    let list = member(&object, list_key, "a list", CstObject::array_value_or_create)?;
    if our_entries(&list, format).is_none() {
        for entry in RULE_COMMANDS.map(format.entry) {
            list.append(entry.into());
        }
    }
    Ok(file.to_string())
}

/// Also removes any list or object that this leaves empty. Returns `None` if nothing is left.
pub(super) fn remove_from(text: &str, format: ListFormat) -> Result<Option<String>, EditError> {
    let [object_key, list_key] = format.keys;
    let file = parse(text)?;
    if let Some(top) = file.object_value()
        && let Some(object) = top.object_value(object_key)
        && let Some(list) = object.array_value(list_key)
        && let Some(entries) = our_entries(&list, format)
    {
        entries.into_iter().for_each(CstNode::remove);
        remove_if_empty(&object, list_key, &list.children());
        remove_if_empty(&top, object_key, &object.children());
        if file.to_string().split_whitespace().collect::<String>() == "{}" {
            return Ok(None);
        }
    }
    Ok(Some(file.to_string()))
}

fn our_entries(list: &CstArray, format: ListFormat) -> Option<Vec<CstNode>> {
    let ours = RULE_COMMANDS.map(|command| Some((format.entry)(command).into()));
    let is_ours = |run: &&[CstNode]| run.iter().map(CstNode::to_serde_value).eq(ours.clone());
    list.elements().windows(ours.len()).find(is_ours).map(<[_]>::to_vec)
}

/// Removes `key` from `parent` if its value, which has these `children`, holds nothing.
fn remove_if_empty(parent: &CstObject, key: &str, children: &[CstNode]) {
    if holds_nothing(children)
        && let Some(property) = parent.get(key)
    {
        property.remove();
    }
}
