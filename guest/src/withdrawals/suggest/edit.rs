//! Works out what the files that a tool has changed held before its call.

use crate::activity::event::{Action, Replacement};
use crate::activity::transcript::live;
use crate::base::wit::guards::ToolCall;
use crate::base::wit::suggestions::{EditedFile, RevisedFile};

/// The revision that `call` made. A file whose earlier text cannot be known is left out.
///
/// `loaded` gives the text that the agent's session loaded for a path.
pub fn revision(call: &ToolCall, files: &[EditedFile], loaded: impl Fn(&str) -> Option<String>) -> Vec<RevisedFile> {
    let mut revised = Vec::new();
    let mut edits = Vec::new();
    for event in live::call(&call.name, &call.input, call.folder.as_deref().unwrap_or_default(), None) {
        let Action::Edit { path, added, change, .. } = event.action else { continue };
        if files.iter().any(|file| file.spelling == path) {
            edits.extend(change.replacements.into_iter().map(|replacement| (path.clone(), replacement)));
        } else {
            revised.push(RevisedFile { path, before: String::new(), after: Some(added), holds_instructions: false });
        }
    }
    for file in files {
        let own: Vec<_> = edits.iter().filter(|(path, _)| *path == file.spelling).map(|(_, edit)| edit).collect();
        let text = with_line_feeds(&file.text);
        let texts = match &file.original {
            Some(original) => Some((original.clone(), text)),
            None => {
                let earlier = loaded(&file.path).into_iter().chain(file.committed.clone());
                before_and_after(&own, text, earlier.map(|earlier| with_line_feeds(&earlier)))
            }
        };
        if let Some((before, after)) = texts {
            revised.push(RevisedFile { path: file.path.clone(), before, after: Some(after), holds_instructions: true });
        }
    }
    revised
}

/// Two texts that differ by `replacements`, and have whole sentences around them. `text` is the file as it is now, and
/// `earlier` has texts that it held at some time before.
fn before_and_after(
    replacements: &[&Replacement],
    text: String,
    mut earlier: impl Iterator<Item = String>,
) -> Option<(String, String)> {
    let part = |text: &str| with_line_feeds(text).trim_end_matches('\n').to_owned();
    let mut parts = Vec::new();
    for Replacement { before, after } in replacements {
        // The call overwrote the file.
        let Some(before) = before else { return Some((earlier.next()?, text)) };
        parts.push((part(before), part(after)));
    }
    // The call failed, or the file has changed since.
    if !text.contains(&parts.last()?.1) {
        return None;
    }
    if let Some(before) = undo(&parts, &text) {
        return Some((before, text));
    }
    if let Some((after, before)) = earlier.find_map(|before| Some((redo(&parts, &before)?, before))) {
        return Some((before, after));
    }
    let (old, new): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
    Some((old.join("\n\n"), new.join("\n\n")))
}

/// Puts each old part back. `None` if a new part does not show where, because it is empty or occurs twice.
fn undo(parts: &[(String, String)], text: &str) -> Option<String> {
    parts.iter().rev().try_fold(text.to_owned(), |text, (old, new)| {
        if text.matches(new).take(2).count() == 1 { Some(text.replacen(new, old, 1)) } else { None }
    })
}

/// Puts each new part in. `None` if `text` lacks an old one.
fn redo(parts: &[(String, String)], text: &str) -> Option<String> {
    let mut replacements = parts.iter().filter(|(old, _)| !old.is_empty());
    replacements.try_fold(text.to_owned(), |text, (old, new)| text.contains(old).then(|| text.replace(old, new)))
}

fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n")
}
