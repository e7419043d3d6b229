//! The project's instruction files, and how a finding quotes them.

use crate::base::wit::checkup::InstructionFile;
use crate::base::wit::judging::Evidence;
use crate::base::{secrets, text};

/// The most bytes that are quoted from one line.
const QUOTE_LIMIT: usize = 240;

impl InstructionFile {
    /// The folder that holds the file, relative to the project's root. Empty for the root itself.
    pub(super) fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    pub(super) fn is_loaded_by(&self, client: &str) -> bool {
        self.readers.iter().any(|reader| reader.client == client)
    }

    /// The line with this number, counted from 1, as evidence.
    pub(super) fn cite(&self, line: u32) -> Evidence {
        let quoted = self.text.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default();
        Evidence { file: self.path.clone(), line, text: excerpt(quoted) }
    }
}

/// Makes `source` fit to show: one short line, with credentials masked.
pub fn excerpt(source: &str) -> String {
    // Mask before the last cut, which could leave a part of a credential that is no longer recognised.
    let start = text::shorten(text::trim_line(source), QUOTE_LIMIT + 512);
    text::shorten(&text::unwrapped(&secrets::mask(&start)), QUOTE_LIMIT).into_owned()
}
