//! Where a block stands in its file: under which headings, in which list and in which table.
//!
//! The place can narrow a rule as much as its own words can. "Never use `make`" under "On Windows" gets no draft.

use super::limits;
use crate::prose::{Block, BlockKind, Phrases, Word};

/// Topics of a heading whose rules apply only to some tasks or some systems, or are not meant as rules.
static SPECIAL_TOPIC: Phrases = Phrases::new(&["releas*|windows|macos|troubleshooting|example|examples|hotfix*"]);
/// Topics of a heading whose rules are about all of a project's code.
static GENERAL_TOPIC: Phrases = Phrases::new(&[
    "style|convention*|rule*|guideline*|standard*|quality|practice*|principle*|general|important|critical",
    "logging|error|errors|rust|typescript|javascript",
]);
static PART_OF_PROJECT: Phrases = Phrases::new(&["NAME|test*|frontend|backend|server|client|ui|api|library|cli"]);

pub struct Place<'b> {
    /// The path of the file from the project's root.
    file: &'b str,
    front_matter: &'b str,
    /// The headings above the block, outermost first, each with its level.
    headings: Vec<(usize, &'b Block)>,
    /// The paragraph that introduces the block's list, and the items that the block is nested in.
    leads: Vec<&'b Block>,
    table_header: Option<&'b Block>,
    current: Option<&'b Block>,
}

impl<'b> Place<'b> {
    pub fn at_start_of(file: &'b str) -> Self {
        Self { file, front_matter: "", headings: Vec::new(), leads: Vec::new(), table_header: None, current: None }
    }

    /// Moves on to `block`, which must be the next one of the file.
    pub fn enter(&mut self, block: &'b Block) {
        let previous = self.current.replace(block);
        match previous.map(|previous| (previous.kind, previous)) {
            Some((BlockKind::Code, code)) if code.line == 1 => self.front_matter = &code.text,
            Some((BlockKind::Heading { level }, heading)) => self.headings.push((level, heading)),
            Some((BlockKind::TableRow, row)) => self.table_header = self.table_header.or(Some(row)),
            Some((BlockKind::Paragraph, paragraph)) if paragraph.introduces() => self.leads.push(paragraph),
            Some((BlockKind::ListItem { .. }, item)) => self.leads.push(item),
            _ => {}
        }
        if block.kind != BlockKind::TableRow {
            self.table_header = None;
        }
        match block.kind {
            BlockKind::Heading { level } => {
                self.headings.retain(|&(outer, _)| outer < level);
                self.leads.clear();
            }
            BlockKind::ListItem { depth, .. } => {
                self.leads
                    .retain(|lead| !matches!(lead.kind, BlockKind::ListItem { depth: outer, .. } if outer >= depth));
            }
            BlockKind::Paragraph => {
                self.leads.retain(|lead| previous.is_some_and(|it| it.line == lead.line && it.introduces()))
            }
            BlockKind::TableRow | BlockKind::Code | BlockKind::Comment => {}
        }
    }

    /// The header of the table, if the block is a row below one.
    pub fn table_header(&self) -> Option<&'b Block> {
        self.table_header
    }

    /// Whether a heading or a line that introduces the block gives a condition.
    pub fn has_condition(&self) -> bool {
        let is_special = |words: &[Word]| limits::open_with_condition(words) || SPECIAL_TOPIC.are_in(words);
        // The title of the whole file counts only for the text right below it, since it often holds the project's name.
        let is_below_title = self.headings.len() == 1 && self.current.is_some_and(|block| !block.is_heading());
        let sections = self.headings.iter().filter(|(level, _)| *level > 1 || is_below_title);
        let titles = sections.map(|(_, heading)| heading).chain(&self.leads);
        titles.filter_map(|title| title.sentences.last()).any(|last| is_special(&last.words))
    }

    /// The folder whose code the file is about, with a final slash unless it is the root. `None` if the front matter
    /// limits the file to some paths.
    pub fn code_folder(&self) -> Option<&'b str> {
        let limits_paths = |line: &str| ["paths:", "globs:", "applyTo:"].iter().any(|key| line.starts_with(key));
        if self.front_matter.lines().any(limits_paths) {
            return None;
        }
        let folder = &self.file[..self.file.rfind('/').map_or(0, |slash| slash + 1)];
        // A client's own folder, such as `.claude/rules/`, holds rules for the folder above it.
        let outside_hidden = folder.split_inclusive('/').take_while(|name| !name.starts_with('.'));
        Some(&folder[..outside_hidden.map(str::len).sum()])
    }

    /// Whether the headings leave a rule about code general. Under "Dashboard" it may be about one part only.
    pub fn is_about_all_code(&self) -> bool {
        let sections = self.headings.iter().filter(|(level, _)| *level > 1);
        let mut titles = sections.flat_map(|(_, heading)| &heading.sentences);
        titles.all(|title| GENERAL_TOPIC.are_in(&title.words) && !PART_OF_PROJECT.are_in(&title.words))
    }
}
