//! The `*** Begin Patch` format that OpenAI's models edit files with.

use super::{Action, CallResult};

/// One edit for each file that `patch` names.
pub fn edits(patch: &str) -> Vec<Action> {
    const HEADINGS: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
    let mut edits = Vec::new();
    for line in patch.lines() {
        if let Some(path) = HEADINGS.iter().find_map(|heading| line.strip_prefix(heading)) {
            edits.push(Action::Edit {
                path: path.trim().to_owned(),
                added: String::new(),
                result: CallResult::default(),
            });
        } else if let (Some(line), Some(Action::Edit { added, .. })) = (line.strip_prefix('+'), edits.last_mut()) {
            added.extend([line, "\n"]);
        }
    }
    edits
}
