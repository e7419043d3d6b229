//! Settings that make a client skip installed hooks without telling anyone, and helpers for reading such settings.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use crate::edit::hook_file;
use crate::edit::part::split_byte_order_mark;

/// Why installed hooks do not run.
#[derive(Debug)]
pub struct Obstacle {
    /// A stable name, such as `hook-not-trusted`.
    pub code: &'static str,
    pub message: String,
    pub fix: &'static str,
    /// The file that holds, or lacks, the setting at fault.
    pub file: PathBuf,
}

/// Reports a hook file that is not strict JSON. Some clients ignore such a file.
pub(crate) fn not_strict_json(hook_file: &Path) -> Option<Obstacle> {
    let error = serde_json::from_slice::<Value>(&fs::read(hook_file).ok()?).err()?;
    Some(Obstacle {
        code: "not-strict-json",
        message: format!("the client ignores a hook file that is not strict JSON: {error}"),
        fix: "remove its comments, trailing commas and byte-order mark",
        file: hook_file.to_owned(),
    })
}

/// Reads a JSON settings file. A missing or damaged file reads as null, since the client gets nothing from it either.
pub(crate) fn read_json(file: &Path) -> Value {
    parse_json(&fs::read_to_string(file).unwrap_or_default())
}

/// Parses settings that may have comments. Returns null if they are not valid.
pub(crate) fn parse_json(text: &str) -> Value {
    let (_, text) = split_byte_order_mark(text);
    match hook_file::parse(text) {
        Ok(tree) => tree.to_serde_value().unwrap_or_default(),
        Err(_) => Value::Null,
    }
}

/// Reads a TOML settings file. A missing or damaged file reads as empty.
pub(crate) fn read_toml(file: &Path) -> DocumentMut {
    fs::read_to_string(file).unwrap_or_default().parse().unwrap_or_default()
}

/// The item that this chain of keys leads to.
pub(crate) fn toml_at<'a>(document: &'a DocumentMut, keys: &[&str]) -> Option<&'a Item> {
    keys.iter().try_fold(document.as_item(), |item, key| item.get(key))
}
