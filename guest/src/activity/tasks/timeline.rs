//! A project's tasks as they were at any time.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Expander, TaskFile, Tasks};
use crate::base::time::{DAY, Timestamp};
use crate::base::wit::history::FileVersion;

/// People use a new task before they commit it, so a task counts from this long before the version that adds it.
const TIME_TO_COMMIT: Timestamp = DAY;

/// The versions of a project's task files. A version is parsed only when its tasks are first asked for.
#[derive(Default)]
pub struct TaskTimeline {
    /// Oldest first.
    versions: Vec<(FileVersion, OnceCell<Option<Rc<TaskFile>>>)>,
    /// Keyed by the number of versions that had been made, and the number that were soon to be.
    expanders: RefCell<BTreeMap<[usize; 2], Rc<Expander>>>,
}

impl TaskTimeline {
    pub fn new(mut versions: Vec<FileVersion>) -> Self {
        versions.sort_by_key(|version| version.time);
        Self { versions: versions.into_iter().map(|version| (version, OnceCell::new())).collect(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.versions.is_empty()
    }

    pub fn at(&self, time: Timestamp) -> Rc<Expander> {
        let counts = [time, time.saturating_add(TIME_TO_COMMIT)]
            .map(|time| self.versions.partition_point(|(version, _)| version.time <= time));
        let read = || {
            // The first file to define a task wins, so the later versions can only add tasks.
            let mut files = self.files_among(0..counts[0]);
            files.extend(self.files_among(counts[0]..counts[1]));
            Rc::new(Expander::new(Tasks { files }))
        };
        self.expanders.borrow_mut().entry(counts).or_insert_with(read).clone()
    }

    /// The latest version of each file among some versions.
    fn files_among(&self, range: std::ops::Range<usize>) -> Vec<Rc<TaskFile>> {
        let latest: BTreeMap<_, _> = self.versions[range].iter().map(|entry| (&entry.0.path, entry)).collect();
        let mut files = Vec::new();
        for (version, parsed) in latest.into_values() {
            let parse = || TaskFile::read(&version.path, version.text.as_deref()?).map(Rc::new);
            files.extend(parsed.get_or_init(parse).clone());
        }
        files
    }
}
