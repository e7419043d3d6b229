//! Reads all that one tier holds of a log, whatever its [layout](super::layout).

use crate::base::problem::Problem;
use crate::base::time::{SECOND, Timestamp};
use crate::store::layout::RowFolder;
use crate::store::platform::{File, Platform, Tier};
use crate::store::pretty_printed;
use crate::store::tiers::LogKind;

/// The step of a file system's clock. A folder that changes twice within one step may keep its modification time.
const CLOCK_STEP: Timestamp = 10;
/// How long we expect git to take between creating a file and filling it, which does not change the folder again.
const FILLING_TIME: Timestamp = 5 * SECOND;

/// The unparsed rows of one log in one tier.
pub struct LogText {
    /// The log's own file. It is empty if it could not be read.
    pub lines: FileText,
    /// The rows that have a file of their own. Only the repository tier has any.
    pub row_files: Vec<FileText>,
    pub problems: Vec<Problem>,
    /// False if a file could not be read, or if row files are being written just now.
    pub is_whole: bool,
}

#[derive(Default)]
pub struct FileText {
    /// The name to show for the file.
    pub label: String,
    pub text: String,
}

impl LogText {
    pub fn read(platform: &dyn Platform, log: LogKind, tier: Tier) -> Self {
        let mut read = Self { lines: FileText::default(), row_files: Vec::new(), problems: Vec::new(), is_whole: true };
        // Folding appends to the log's file before it deletes row files. Reading in the other order never misses a row.
        let listed =
            if tier == Tier::Repository { RowFolder::new(platform, log.row_folder()).files() } else { Ok(Vec::new()) };
        for (file, entry) in listed.iter().flatten() {
            let row_file = read.file(file);
            let unrest = if row_file.text.ends_with('\n') { CLOCK_STEP } else { FILLING_TIME };
            read.is_whole &= (platform.now() - entry.modified).abs() >= unrest;
            read.row_files.push(row_file);
        }
        read.lines = read.file(&log.file(platform, tier));
        // If the log's file cannot be read either, the two have one cause, and one problem is enough.
        if let Err(error) = listed
            && read.is_whole
        {
            read.fail(error.into_problem());
        }
        read
    }

    pub fn files(&self) -> impl Iterator<Item = &FileText> {
        std::iter::once(&self.lines).chain(&self.row_files)
    }

    fn file(&mut self, file: &File<'_>) -> FileText {
        let stored = file.read_rows().map_err(|error| self.fail(error.into_problem())).unwrap_or_default();
        let (text, first_joined) = pretty_printed::join_lines(stored);
        let label = file.label();
        if let Some(line) = first_joined {
            let problem = Problem::new("pretty-printed", "rows are spread over several lines, from here on").help(
                "they still work here, but Lisa, older versions and merges need each on one line, as `jq -c` prints it",
            );
            self.problems.push(problem.in_file(&label).at_line(line));
        }
        FileText { label, text }
    }

    fn fail(&mut self, problem: Problem) {
        self.problems.push(problem);
        self.is_whole = false;
    }
}
