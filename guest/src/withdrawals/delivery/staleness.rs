//! Queues a notice when something that a session loaded is out of date: an instruction file has changed or repeats a
//! withdrawn claim, or the plugin has been replaced.

use super::launch_snapshot::{LaunchSnapshot, OutdatedPlugin, changed_files};
use super::mark_record::{FileChange, MarkRecord};
use super::open_mark::OpenMark;
use super::saved_texts::SavedTexts;
use super::staleness_notice;
use crate::base::problem::Result;
use crate::base::wit::sessions::Surroundings;
use crate::withdrawals::scan::Claims;

/// What led to the check.
#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    /// A new session began.
    FreshStart,
    /// The client was restarted on an existing context, and read its files again.
    Relaunch,
    /// The client replaced the context with a summary.
    Compaction,
    /// The user sent a prompt.
    Prompt,
}

/// Compares `current`, which is what a new session would load, with the mark, and queues a notice for each difference.
pub fn queue_notices(open: &mut OpenMark<'_>, current: &Surroundings, trigger: Trigger) -> Result<()> {
    record_launch(open, current, trigger)?;
    if trigger != Trigger::Prompt {
        queue_withdrawn_claims(open, current)?;
    }
    if matches!(trigger, Trigger::Prompt | Trigger::Compaction) {
        queue_file_changes(open, current)?;
        queue_outdated_plugin(open, current)?;
    }
    Ok(())
}

/// Gives the mark a launch snapshot if it needs one. If no hook ran when the session began, we assume that it loaded
/// the files as they are now, and leave its commit unknown.
fn record_launch(open: &mut OpenMark<'_>, current: &Surroundings, trigger: Trigger) -> Result<()> {
    let commit = if trigger == Trigger::FreshStart { current.commit.clone() } else { None };
    let launch = LaunchSnapshot::of(current, commit);
    let record = match &open.mark.launch {
        None => MarkRecord::Launched(launch),
        Some(_) if trigger == Trigger::Relaunch => MarkRecord::Relaunched(launch),
        // A client may run one hook from its settings and one from the plugin. Only the plugin's hook knows the
        // plugin's version, and it may be the second to run.
        Some(known) if known.plugin.is_none() && launch.plugin.is_some() => MarkRecord::Launched(launch),
        Some(_) => return Ok(()),
    };
    save_new_texts(open, current)?;
    open.append(&record)
}

/// Saves the text of each file whose hash is new to the mark. Call this before recording those hashes, or another hook
/// could read a hash and find no text for it.
fn save_new_texts(open: &OpenMark<'_>, current: &Surroundings) -> Result<()> {
    let saved_texts = SavedTexts::of(open.platform, &open.file);
    let hashes = current.file_hashes();
    for (name, text) in current.frozen_files() {
        if open.mark.reported_files.get(name) != hashes.get(name) {
            saved_texts.add(text)?;
        }
    }
    Ok(())
}

fn queue_withdrawn_claims(open: &mut OpenMark<'_>, current: &Surroundings) -> Result<()> {
    if current.files.is_empty() {
        return Ok(());
    }
    let claims = Claims::new(open.whole_ledger(), &[]);
    for file in &current.files {
        if let Some(text) = staleness_notice::withdrawn_claims(file, &claims.find(&file.text)) {
            queue_once(open, text)?;
        }
    }
    Ok(())
}

fn queue_file_changes(open: &mut OpenMark<'_>, current: &Surroundings) -> Result<()> {
    save_new_texts(open, current)?;
    let saved_texts = SavedTexts::of(open.platform, &open.file);
    let (before, after) = (open.mark.reported_files.clone(), current.file_hashes());
    for name in changed_files(&before, &after) {
        let (from, to) = (before.get(name).copied(), after.get(name).copied());
        let old_text = match from {
            Some(hash) => saved_texts.find(hash)?,
            None => Some(String::new()),
        };
        let new_text = current.frozen_files().find(|(file, _)| *file == name).map_or("", |(_, text)| text);
        let text = staleness_notice::file_change(name, old_text.as_deref(), new_text);
        open.append(&MarkRecord::FileChanged(FileChange { file: name.clone(), from, to, text }))?;
    }
    Ok(())
}

fn queue_outdated_plugin(open: &mut OpenMark<'_>, current: &Surroundings) -> Result<()> {
    if let Some(LaunchSnapshot { plugin: Some(loaded), .. }) = &open.mark.launch
        && let Some(plugin) = &current.plugin
        && let Some(outdated) = OutdatedPlugin::detect(loaded, plugin)
    {
        queue_once(open, staleness_notice::outdated_plugin(loaded, outdated))?;
    }
    Ok(())
}

fn queue_once(open: &mut OpenMark<'_>, text: String) -> Result<()> {
    if !open.mark.has_staleness_notice(&text) {
        open.append(&MarkRecord::StalenessNoticeQueued { text })?;
    }
    Ok(())
}
