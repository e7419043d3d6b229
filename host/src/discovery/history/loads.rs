//! Finds which instruction files each client loaded, at each time in the project's history.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use takeback_adapters::Surface;
use takeback_adapters::instructions::FileTree;

use super::log::FileLog;
use super::snapshot::Snapshot;
use super::texts::Texts;
use crate::discovery::instructions::{self, File, SearchableTree};
use crate::failure::Result;
use crate::runtime::wit::history::{ClientLoad, InstructionHistory, LoadedFile};
use crate::runtime::wit::types::Timestamp;
use crate::runtime::workspace::Workspace;

/// What each client loaded in a session at the root, and which of `rule_files` it would load in other sessions.
pub fn loads(workspace: &Workspace, log: &FileLog, texts: &Texts, rule_files: &[String]) -> Result<InstructionHistory> {
    let mut search = Search { workspace, log, texts, rule_files, numbers_by_text: HashMap::new() };
    let mut loads = Vec::new();
    for surface in Surface::ALL {
        loads.extend(search.loads_of(surface)?);
    }
    let mut texts: Vec<_> = search.numbers_by_text.into_iter().collect();
    texts.sort_by_key(|&(_, number)| number);
    Ok(InstructionHistory { texts: texts.into_iter().map(|(text, _)| text).collect(), loads })
}

struct Search<'a> {
    workspace: &'a Workspace,
    log: &'a FileLog,
    texts: &'a Texts<'a>,
    rule_files: &'a [String],
    numbers_by_text: HashMap<String, u32>,
}

impl<'a> Search<'a> {
    /// Looks at the project at the start of its history, and again whenever a file that the client consulted changes.
    fn loads_of(&mut self, surface: Surface) -> Result<Vec<ClientLoad>> {
        let mut loads = Vec::new();
        let (mut root_paths, mut elsewhere, mut elsewhere_until) = (Vec::new(), Vec::new(), Some(0));
        let mut next = Some(0);
        while let Some(time) = next {
            let snapshot = self.snapshot(time);
            let at_root = self.loadable(&snapshot, surface, self.workspace.root());
            let mut files: Vec<_> = at_root.iter().map(|file| self.describe(&snapshot, file)).collect();
            let consulted = snapshot.finish()?;

            // Most changes are edits of a file at the root, which leave the answer for the other files as it was.
            let paths: Vec<_> = at_root.into_iter().map(|file| file.path).collect();
            if paths != root_paths || elsewhere_until == Some(time) {
                let mut snapshot = self.snapshot(time);
                elsewhere = self.loaded_elsewhere(&mut snapshot, surface, &files);
                elsewhere_until = self.log.next_change(&(&snapshot.finish()? - &consulted), time);
                root_paths = paths;
            }
            files.extend(elsewhere.iter().cloned());
            loads.push(ClientLoad { client: surface.name().to_owned(), since: time, files });
            next = self.log.next_change(&consulted, time).into_iter().chain(elsewhere_until).min();
        }
        Ok(loads)
    }

    /// The rules' files that are not `at_root`, but that the client would load in their own folder, or once they exist.
    fn loaded_elsewhere(
        &mut self,
        snapshot: &mut Snapshot,
        surface: Surface,
        at_root: &[LoadedFile],
    ) -> Vec<LoadedFile> {
        let root = self.workspace.root();
        let mut files = Vec::new();
        for name in self.rule_files {
            if at_root.iter().any(|file| file.rule_files.iter().any(|loaded| loaded == name)) {
                continue;
            }
            let path = self.locate(name);
            let folder = path.parent().filter(|folder| folder.starts_with(root)).unwrap_or(root);
            let resolved = snapshot.resolved(&path);
            snapshot.assumed = Some(resolved.clone());
            if self.loadable(snapshot, surface, folder).iter().any(|file| snapshot.resolved(&file.path) == resolved) {
                let (rule_files, text) = (vec![name.to_owned()], self.number(String::new()));
                files.push(LoadedFile { rule_files, text, written: 0, loaded_bytes: None, on_demand: true });
            }
        }
        files
    }

    fn describe(&mut self, snapshot: &Snapshot, file: &File) -> LoadedFile {
        let resolved = snapshot.resolved(&file.path);
        let rule_files = self.rule_files.iter().filter(|name| snapshot.resolved(&self.locate(name)) == resolved);
        LoadedFile {
            rule_files: rule_files.cloned().collect(),
            text: self.number(snapshot.read(&file.path).unwrap_or_default()),
            written: snapshot.written(&file.path),
            loaded_bytes: file.cut.and_then(|cut| cut.loaded_bytes.try_into().ok()),
            on_demand: file.is_on_demand,
        }
    }

    fn snapshot(&self, time: Timestamp) -> Snapshot<'a> {
        Snapshot::new(self.workspace.root(), self.log, self.texts, time)
    }

    fn loadable(&self, snapshot: &Snapshot, surface: Surface, folder: &Path) -> Vec<File> {
        instructions::loadable(snapshot, &self.workspace.environment, &self.workspace.project, surface, folder)
    }

    /// The path of a rule's file.
    fn locate(&self, name: &str) -> PathBuf {
        match (name.strip_prefix("~/"), &self.workspace.environment.home) {
            (Some(below_home), Some(home)) => home.join(below_home),
            _ => self.workspace.root().join(name),
        }
    }

    /// The index that `text` will have in the history's texts.
    fn number(&mut self, text: String) -> u32 {
        let next = self.numbers_by_text.len() as u32;
        *self.numbers_by_text.entry(text).or_insert(next)
    }
}
