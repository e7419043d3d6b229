//! Presumes from the project's history whether a session had a rule, for transcripts that do not record it.

use std::cell::OnceCell;

use super::wording::{Wording, flatten};
use crate::base::paths;
use crate::base::time::Timestamp;
use crate::base::wit::history::{ClientLoad, InstructionHistory};

/// Folders whose files reach an agent by other ways than instructions do, and at times that nobody records.
const ON_DEMAND_FOLDERS: [&str; 8] =
    ["skills", "agents", "commands", "prompts", "chatmodes", "workflows", "output-styles", "agent-memory"];

/// What the history says of one rule, for one client at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presumption {
    /// The client loads the wording, from a file that has had its text since this time.
    Loaded {
        since: Timestamp,
    },
    /// The rule is in a file that the client never loads, or past the point where it cuts the file off.
    OutOfReach,
    Unknown,
}

/// An [`InstructionHistory`], with what has been presumed from it so far. It must always be asked about the same rules.
#[derive(Default)]
pub struct Presumptions {
    texts: Vec<String>,
    loads: Vec<(ClientLoad, OnceCell<Vec<Presumption>>)>,
}

/// A loaded file, prepared for searching.
struct FlatFile<'h> {
    rule_files: &'h [String],
    written: Timestamp,
    is_on_demand: bool,
    loaded_text: String,
    /// The whole text of a file that the client cuts off.
    whole_text: Option<String>,
}

impl Presumptions {
    pub fn new(InstructionHistory { texts, loads }: InstructionHistory) -> Self {
        Self { texts, loads: loads.into_iter().map(|load| (load, OnceCell::new())).collect() }
    }

    /// A presumption for each of `wordings`, in a session of `client` that began at `time`. There are none if nothing is
    /// known of that client.
    pub fn at(&self, client: &str, time: Timestamp, wordings: &[Wording]) -> &[Presumption] {
        let mut loads = self.loads.iter().rev();
        let Some((load, presumed)) = loads.find(|(load, _)| load.client == client && load.since <= time) else {
            return &[];
        };
        presumed.get_or_init(|| {
            let files = self.flat_files(load);
            wordings.iter().map(|wording| self.presume(wording, &files)).collect()
        })
    }

    fn flat_files<'h>(&self, load: &'h ClientLoad) -> Vec<FlatFile<'h>> {
        let mut files = Vec::new();
        for file in &load.files {
            let text = self.texts.get(file.text as usize).map_or("", String::as_str);
            let loaded_bytes = file.loaded_bytes.map_or(text.len(), |bytes| text.floor_char_boundary(bytes as usize));
            files.push(FlatFile {
                rule_files: &file.rule_files,
                written: file.written,
                is_on_demand: file.on_demand,
                loaded_text: flatten(&text[..loaded_bytes]),
                whole_text: file.loaded_bytes.map(|_| flatten(text)),
            });
        }
        files
    }

    fn presume(&self, wording: &Wording, files: &[FlatFile]) -> Presumption {
        if !wording.is_prose {
            return Presumption::Unknown;
        }
        let holders: Vec<_> = files.iter().filter(|file| wording.is_in(&file.loaded_text)).collect();
        if let Some(since) = holders.iter().filter(|file| !file.is_on_demand).map(|file| file.written).min() {
            return Presumption::Loaded { since };
        }
        let is_cut_off = files.iter().filter_map(|file| file.whole_text.as_deref()).any(|text| wording.is_in(text));
        let is_in_foreign_file = wording.file.as_ref().is_some_and(|file| self.is_never_loaded(file, files));
        if holders.is_empty() && (is_cut_off || is_in_foreign_file) {
            Presumption::OutOfReach
        } else {
            Presumption::Unknown
        }
    }

    /// Whether `path` is a file of instructions that is not among `files`, and to which none of them links.
    fn is_never_loaded(&self, path: &String, files: &[FlatFile]) -> bool {
        let name = paths::file_name(path);
        let has_it = |file: &FlatFile| file.rule_files.contains(path) || links_to(&file.loaded_text, name);
        if files.iter().any(has_it) {
            return false;
        }
        let mut of_any_client = self.loads.iter().flat_map(|(load, _)| &load.files);
        if of_any_client.any(|file| file.rule_files.contains(path)) {
            return true;
        }
        // A path outside the project may be that of an instruction file on another person's machine.
        let is_in_project = !paths::is_absolute(path) && !path.starts_with('~') && !path.starts_with("..");
        let is_on_demand = name == "SKILL.md"
            || path.starts_with('.') && path.split('/').any(|folder| ON_DEMAND_FOLDERS.contains(&folder));
        is_in_project && !is_on_demand && (name.ends_with(".md") || name.starts_with('.') && name.ends_with("rules"))
    }
}

/// Whether `text` has a Markdown link to a file with this name.
fn links_to(text: &str, name: &str) -> bool {
    let mut targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#', ' ']).next());
    targets.any(|target| paths::file_name(target) == name && !target.contains("://"))
}
