//! Compares a session's surroundings with what it was launched with, and makes it owed what is stale.

use super::launch_snapshot::{LaunchSnapshot, Texts, differing};
use super::mark::{Change, Record};
use super::{Visit, staleness_notice};
use crate::base::problem::Result;
use crate::base::wit::sessions::Surroundings;
use crate::withdrawals::scan::Claims;

/// When the surroundings were looked at.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Birth,
    /// The client was started again, and read its files anew.
    Relaunch,
    Compaction,
    Prompt,
}

impl Visit<'_> {
    pub(super) fn watch(&mut self, now: &Surroundings, occasion: Occasion) -> Result<()> {
        self.equip(now, occasion)?;
        if occasion != Occasion::Prompt {
            self.remark_on_copies(now)?;
        }
        if matches!(occasion, Occasion::Prompt | Occasion::Compaction) {
            self.remark_on_changes(now)?;
            self.remark_on_plugin(now)?;
        }
        Ok(())
    }

    /// A session that was not seen to begin is taken to have the files that are first seen, and no known commit.
    fn equip(&mut self, now: &Surroundings, occasion: Occasion) -> Result<()> {
        let outfit = LaunchSnapshot::of(now, now.commit.clone().filter(|_| occasion == Occasion::Birth));
        match &self.mark.outfit {
            Some(_) if occasion == Occasion::Relaunch => {
                self.keep_texts(now)?;
                self.record(&Record::Relaunched(outfit))
            }
            // Of a plugin's hook and a settings hook, only the first knows the plugin.
            Some(known) if known.plugin.is_some() || outfit.plugin.is_none() => Ok(()),
            _ => {
                self.keep_texts(now)?;
                self.record(&Record::Launched(outfit))
            }
        }
    }

    /// Stores the texts that are not stored yet. This comes before any record of their digests.
    fn keep_texts(&self, now: &Surroundings) -> Result<()> {
        let (texts, digests) = (Texts::of(self.platform, &self.log), now.digests());
        let mut new = now.frozen().filter(|(name, _)| self.mark.described.get(*name) != digests.get(*name));
        new.try_for_each(|(_, text)| texts.add(text))
    }

    fn remark_on_copies(&mut self, now: &Surroundings) -> Result<()> {
        if now.files.is_empty() {
            return Ok(());
        }
        let claims = Claims::new(self.whole_ledger(), &[]);
        let mut remarks = now.files.iter().filter_map(|file| staleness_notice::copies(file, &claims.find(&file.text)));
        remarks.try_for_each(|text| self.remark(text))
    }

    fn remark_on_changes(&mut self, now: &Surroundings) -> Result<()> {
        self.keep_texts(now)?;
        let (texts, before, after) = (Texts::of(self.platform, &self.log), self.mark.described.clone(), now.digests());
        for name in differing(&before, &after) {
            let (from, to) = (before.get(name).copied(), after.get(name).copied());
            let old = from.map_or(Ok(Some(String::new())), |digest| texts.find(digest))?;
            let new = now.frozen().find(|(file, _)| *file == name).map_or("", |(_, text)| text);
            let text = staleness_notice::change(name, old.as_deref(), new);
            self.record(&Record::Changed(Change { file: name.clone(), from, to, text }))?;
        }
        Ok(())
    }

    fn remark_on_plugin(&mut self, now: &Surroundings) -> Result<()> {
        let loaded = self.mark.outfit.as_ref().and_then(|outfit| outfit.plugin.as_ref());
        let text =
            loaded.and_then(|loaded| Some(staleness_notice::plugin(loaded, now.plugin.as_ref()?.outdates(loaded)?)));
        text.map_or(Ok(()), |text| self.remark(text))
    }

    fn remark(&mut self, text: String) -> Result<()> {
        if self.mark.has_remark(&text) { Ok(()) } else { self.record(&Record::Remarked { text }) }
    }
}
