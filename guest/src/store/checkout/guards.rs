//! Which files of the repository tier must not be written, and when its outbox can be trusted.

use super::discovery::{join, own_git_dir};
use super::{Decision, Facts};
use crate::base::problem::Result;
use crate::base::wit::checkouts::{Probe, Question, Refusal};
use crate::store::layout::ROW_FILE_ENDING;
use crate::store::platform::{File, Platform, Tier};
use crate::store::tiers::{LogKind, OUTBOX};

/// The repository tier's folder in a checkout.
pub(super) const TIER_FOLDER: &str = ".lisa";

const LEFT_OUT: &str = "the sparse checkout leaves it out; run `git sparse-checkout add .lisa`";
const MAYBE_LEFT_OUT: &str =
    "the sparse checkout may leave it out, and git failed when asked; run `git sparse-checkout add .lisa`";

/// The files of the repository tier that git tracks and a sparse checkout leaves out, and their row folders.
pub fn find_refusals(facts: Facts<'_>, root: &str) -> Decision<Vec<Refusal>> {
    if !facts.exists(&join(&own_git_dir(facts, root)?, "info/sparse-checkout"))? {
        return Ok(Vec::new());
    }
    // The tier may be a link to another folder of the project. Git then tracks the files under that folder's name.
    let real_tier = facts.real_path(&join(root, TIER_FOLDER))?;
    let below_root = real_tier.and_then(|tier| tier.strip_prefix(root)?.strip_prefix(['/', '\\']));
    let folder = below_root.unwrap_or(TIER_FOLDER).replace('\\', "/") + "/";

    let list_files = Question::git(root, &["ls-files", "-z", "-t", "--", &format!(":(literal){folder}")]);
    let (mut names, reason): (Vec<&str>, _) = match facts.text(list_files)? {
        Some(listed) => {
            // The tag `S` marks a file that git skips in the work tree.
            let skipped = listed.split('\0').filter_map(|entry| entry.strip_prefix("S ")?.strip_prefix(&folder));
            (skipped.collect(), LEFT_OUT)
        }
        // Without git's answer, the best sign that the checkout includes the tier is that its folder is there.
        None if real_tier.is_some() => return Ok(Vec::new()),
        None => {
            let logs = LogKind::ALL.map(|kind| kind.name(Tier::Repository));
            (logs.into_iter().chain([".gitattributes"]).collect(), MAYBE_LEFT_OUT)
        }
    };

    // Nobody asks for a row file that is absent by its name, so its whole folder is refused.
    let mut refusals = Vec::new();
    for row_folder in LogKind::ALL.map(LogKind::row_folder) {
        let is_row_file = |name: &mut &str| {
            name.split_once('/').is_some_and(|(folder, file)| folder == row_folder && file.ends_with(ROW_FILE_ENDING))
        };
        if names.extract_if(.., is_row_file).count() > 0 {
            refusals.push(Refusal { name: row_folder.to_owned(), reason: reason.to_owned() });
        }
    }

    let presence = |name: &str| Question::about(Probe::RealPath, &join(root, &format!("{folder}{name}")));
    facts.ask_together(names.iter().map(|name| presence(name)))?;
    for name in names {
        if !facts.answer(presence(name))?.succeeded {
            refusals.push(Refusal { name: name.to_owned(), reason: reason.to_owned() });
        }
    }
    Ok(refusals)
}

/// Whether any row waits in the outbox.
pub fn outbox_has_rows(platform: &dyn Platform) -> Result<bool> {
    let files = File::new(platform, Tier::Repository, OUTBOX).children()?;
    Ok(files.iter().any(|(_, entry)| entry.name.ends_with(".json")))
}

/// Whether the outbox was written in this checkout. If not, a cloned repository could put rows into the machine tier.
pub fn is_own_outbox(facts: Facts<'_>, root: &str) -> Decision<bool> {
    let outbox = format!("{TIER_FOLDER}/{OUTBOX}");
    // Behind a link, git could track the outbox under another name.
    if facts.is_link(&join(root, TIER_FOLDER))? || facts.is_link(&join(root, &outbox))? {
        return Ok(false);
    }
    // Case is ignored, as it is by the file systems of macOS and Windows.
    let list_files = Question::git(root, &["ls-files", "-z", "--", &format!(":(icase){TIER_FOLDER}")]);
    let Some(tracked) = facts.text(list_files)? else {
        return Ok(!facts.exists(&join(root, ".git"))?);
    };
    // Git lists the tier's folder itself when that is a submodule.
    Ok(!tracked.to_lowercase().split('\0').any(|name| name == TIER_FOLDER || name.starts_with(&outbox)))
}
