//! Shows the lines of a transcript that a verdict rests on.

use std::env;
use std::path::Path;

use super::text::one_line;
use crate::runtime::wit::judging::Evidence;

/// The evidence, cut into runs of lines that come from one transcript.
pub fn by_transcript(evidence: &[Evidence]) -> impl Iterator<Item = &[Evidence]> {
    evidence.chunk_by(|a, b| a.file == b.file)
}

/// The evidence as lines of text.
///
/// A relative path was typed by the user, and starts each line. An absolute path is long, so it stands once, above the
/// lines that come from it.
pub fn lines(evidence: &[Evidence]) -> Vec<String> {
    let mut lines = Vec::new();
    for run in by_transcript(evidence) {
        if Path::new(&run[0].file).is_absolute() {
            lines.push(place(run));
            lines.extend(run.iter().map(|cited| format!("{:>6}: {}", cited.line, one_line(&cited.text))));
        } else {
            for Evidence { file, line, text } in run {
                lines.push(format!("{}:{line}: {}", one_line(file), one_line(text)));
            }
        }
    }
    lines
}

/// Where a run of evidence ends, as `FILE:LINE`, with `~` for the home folder.
pub fn place(run: &[Evidence]) -> String {
    let Some(Evidence { file, line, .. }) = run.last() else { return String::new() };
    let below_home = env::home_dir().and_then(|home| Path::new(file).strip_prefix(home).ok());
    let path = below_home.map_or_else(|| file.into(), |rest| Path::new("~").join(rest));
    format!("{}:{line}", one_line(&path.to_string_lossy()))
}
