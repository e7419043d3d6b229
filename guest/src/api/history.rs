//! Exports the `history` interface.

use super::Component;
use crate::activity::tasks;
use crate::base::time::Timestamp;
use crate::base::wit::history::{FileVersion, Guest};
use crate::rules::dating;

impl Guest for Component {
    fn task_file_globs() -> Vec<String> {
        tasks::file_globs()
    }

    fn first_appearances(wordings: Vec<String>, versions: Vec<FileVersion>) -> Vec<Option<Timestamp>> {
        dating::first_appearances(&wordings, &versions)
    }
}
