//! Supplies the long outputs that Claude Code keeps in files beside a transcript.
//!
//! The transcript has only a preview of such an output, and the file's path. The component cannot open that file, so its
//! text is added to the preview's line as a second JSON object. The lines keep their numbers.

use std::path::{Path, PathBuf};

use memchr::memmem;
use serde_json::json;

use super::layout;
use crate::failure::Result;
use crate::sys::decode;

/// How a preview begins in JSON. The same text inside another output has no plain quote before it.
const PREVIEW_START: &str = r#""<persisted-output>"#;
/// A larger file is not supplied, and a longer line is not searched. The output then counts as only partly known.
const SIZE_LIMIT: usize = 8 << 20;

/// Adds saved outputs to a transcript's text as it streams past.
pub struct SavedOutputs {
    folder: PathBuf,
    /// The start of a line whose end has not arrived.
    held: String,
}

impl SavedOutputs {
    /// `None` when the session of the transcript at `path` has saved no output.
    pub fn of(path: &Path) -> Option<Self> {
        let folder = layout::saved_outputs_folder(path);
        if folder.is_dir() { Some(Self { folder, held: String::new() }) } else { None }
    }

    /// Takes the next chunk of the transcript, and passes its whole lines on to `take`.
    pub fn push(&mut self, chunk: &str, take: &mut impl FnMut(&str) -> Result<()>) -> Result<()> {
        let end = match chunk.rfind('\n') {
            Some(at) => at + 1,
            None if self.held.len() > SIZE_LIMIT => chunk.len(),
            None => 0,
        };
        if end > 0 {
            self.held.push_str(&chunk[..end]);
            self.pass_on(take)?;
            self.held.clear();
        }
        self.held.push_str(&chunk[end..]);
        Ok(())
    }

    /// Passes on a last line that has no line break.
    pub fn finish(self, take: &mut impl FnMut(&str) -> Result<()>) -> Result<()> {
        take(&self.held)
    }

    fn pass_on(&self, take: &mut impl FnMut(&str) -> Result<()>) -> Result<()> {
        let (text, mut passed) = (&self.held, 0);
        for start in memmem::find_iter(text.as_bytes(), PREVIEW_START) {
            if start >= passed
                && let Some((rest_of_line, _)) = text[start..].split_once('\n')
                && let Some(content) = self.read(rest_of_line)
            {
                let end = start + rest_of_line.len();
                take(&text[passed..end])?;
                take(&json!({"type": "saved-output", "content": content}).to_string())?;
                passed = end;
            }
        }
        take(&text[passed..])
    }

    /// The text of the file that `preview` names. Only a plain file in the session's own folder is read, because the
    /// transcript may come from another machine, or from somebody else.
    fn read(&self, preview: &str) -> Option<String> {
        let (_, path) = preview.split_once("saved to: ")?;
        let (_, name) = path.split_once(layout::SAVED_OUTPUTS)?;
        let is_name = |character: char| character.is_ascii_alphanumeric() || "._-".contains(character);
        let name = name.trim_start_matches(['/', '\\']).split(|character| !is_name(character)).next()?;
        let file = self.folder.join(name);
        let metadata = file.symlink_metadata().ok()?;
        if metadata.is_file() && metadata.len() <= SIZE_LIMIT as u64 { decode::file(&file).ok() } else { None }
    }
}
