//! Exports the `drafting` interface: drafts from an instruction file's own form, and from a model.

use super::Component;
use super::imported::Imported;
use crate::base::problem::{Problem, Result};
use crate::base::wit::drafting::{CheckedDrafts, FoundRule, Guest, SourceFile};
use crate::rules::draft::{self, model};
use crate::rules::registry;
use crate::store::project::Project;

impl Guest for Component {
    fn find_rules(project: Project, files: Vec<SourceFile>) -> Vec<FoundRule> {
        draft::distinct_rules(&files, &registry::rules(&Imported, &project).rules)
    }

    fn task_files(paths: Vec<String>) -> Vec<String> {
        model::task_files(paths)
    }

    fn brief(project: Project, files: Vec<SourceFile>, task_files: Vec<SourceFile>) -> String {
        model::brief(&files, &task_files, &registry::rules(&Imported, &project).rules)
    }

    fn check_answers(project: Project, files: Vec<SourceFile>, answers: Vec<String>) -> Result<CheckedDrafts> {
        model::check_answers(&Imported, &files, &answers, &registry::rules(&Imported, &project).rules)
    }

    fn repair_brief(brief: String, answer: String, problems: Vec<Problem>) -> String {
        model::repair_brief(&brief, &answer, &problems)
    }
}
