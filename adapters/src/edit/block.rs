//! Takeback's rule, as a marked block inside an instruction file that belongs to the user.
//!
//! Several clients may read the same file. The opening marker therefore lists the block's owners, which are the clients
//! that it was installed for, and the block stays until the last owner is uninstalled. The marker also holds the
//! checksum of the block's text.

use std::collections::BTreeSet;

use super::checksum;
use super::error::EditError;

/// The rule that every session loads. It tells the agent how to read the ledger, and never copies any claim from it.
pub(crate) const RULE: &str = include_str!("../../rule.md");

/// The subcommands that the rule tells an agent to run. `install --permit` allows these, and no other.
pub const RULE_COMMANDS: [&str; 3] = ["list", "scan", "withdraw"];

const BEGIN: &str = "<!-- begin takeback for ";
const END: &str = "<!-- end takeback -->";
const POINTER: &str = "The other instructions are in ";

/// One block, with the text before and after it.
struct Block<'a> {
    before: &'a str,
    owners: BTreeSet<&'a str>,
    checksum: Option<&'a str>,
    body: &'a str,
    after: &'a str,
}

impl<'a> Block<'a> {
    /// Finds the last block in `text`.
    ///
    /// Callers work from the last block to the first, so a block that has lost its end marker is an error. In the other
    /// direction it would seem to run to the end of the next block, and swallow the user's text in between.
    fn last(text: &'a str) -> Result<Option<Self>, EditError> {
        let mut starts = text.rmatch_indices(BEGIN).map(|(start, _)| start);
        let Some(start) = starts.find(|&start| start == 0 || text[..start].ends_with('\n')) else { return Ok(None) };
        let (marker, rest) = text[start + BEGIN.len()..].split_once('\n').ok_or(EditError::Unterminated)?;
        let (body, after) = rest.split_once(END).ok_or(EditError::Unterminated)?;
        let words = marker.split_whitespace().filter(|word| *word != "-->");
        let (checksums, owners): (BTreeSet<_>, _) = words.partition(|word| checksum::is_checksum(word));
        let (before, after) = (&text[..start], without_line_end(after));
        Ok(Some(Self { before, owners, checksum: checksums.first().copied(), body, after }))
    }

    fn is_edited(&self) -> bool {
        self.checksum.is_some_and(|recorded| recorded != checksum::of(self.body))
    }

    /// The whole text, including the block. The block gets the line ends that `original` uses.
    fn text_with_block(&self, original: &str) -> String {
        let words = Vec::from_iter(self.owners.iter().copied().chain(self.checksum)).join(" ");
        let block = with_line_ends_of(original, &format!("{BEGIN}{words} -->\n{}{END}\n", self.body));
        format!("{}{block}{}", self.before, self.after)
    }

    /// The whole text, without the block and without the blank line above it.
    fn text_without_block(&self) -> String {
        let before = match self.before.strip_suffix("\r\n").or(self.before.strip_suffix('\n')) {
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => rest,
            _ => self.before,
        };
        format!("{before}{}", self.after)
    }
}

/// Applies `edit` to every block in `text`. A git merge can leave more than one block in a file.
fn edit_each_block(text: &str, edit: &impl Fn(Block<'_>) -> String) -> Result<String, EditError> {
    let Some(block) = Block::last(text)? else { return Ok(text.to_owned()) };
    let before = edit_each_block(block.before, edit)?;
    Ok(edit(Block { before: &before, ..block }))
}

/// The blocks in `text` that were installed for the client named `owner`.
fn blocks_of<'a>(mut text: &'a str, owner: &str) -> Vec<Block<'a>> {
    let mut blocks = Vec::new();
    while let Ok(Some(block)) = Block::last(text) {
        text = block.before;
        if block.owners.contains(owner) {
            blocks.push(block);
        }
    }
    blocks
}

/// Adds `owner` to the block and brings its text up to date. If there is no block, one is appended.
///
/// `hidden_files` are instruction files that some client stops reading once this file exists. If the block is all that
/// this file holds, the block tells the agent to read those as well.
pub(super) fn add_to(text: &str, owner: &'static str, hidden_files: &[String]) -> Result<String, EditError> {
    let update = |mut block: Block<'_>| {
        block.owners.insert(owner);
        let is_alone = block.before.trim().is_empty() && block.after.trim().is_empty();
        let body = if is_alone { pointer_to(hidden_files) + RULE } else { RULE.to_owned() };
        let checksum = checksum::of(&body);
        if block.is_edited() || block.checksum == Some(&checksum) {
            return block.text_with_block(text);
        }
        Block { checksum: Some(&checksum), body: &body, ..block }.text_with_block(text)
    };
    if Block::last(text)?.is_some() {
        return edit_each_block(text, &update);
    }
    let gap = match text {
        "" => "",
        _ if text.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    let spaced = format!("{text}{}", with_line_ends_of(text, gap));
    Ok(update(Block { before: &spaced, owners: BTreeSet::new(), checksum: None, body: "", after: "" }))
}

/// The paragraph that sends an agent to `files`. It is empty if there are none.
fn pointer_to(files: &[String]) -> String {
    let advice = match files {
        [] => return String::new(),
        [_] => "Read that file first, unless you already have it.",
        _ => "Read those files first, unless you already have them.",
    };
    format!("{POINTER}`{}`. {advice}\n\n", files.join("` and `"))
}

/// The files to which the block in `text` sends an agent.
pub(crate) fn files_pointed_to(text: &str) -> Vec<String> {
    let Ok(Some(block)) = Block::last(text) else { return Vec::new() };
    let pointer = block.body.lines().find(|line| line.starts_with(POINTER)).unwrap_or_default();
    pointer.split('`').skip(1).step_by(2).map(str::to_owned).collect()
}

/// Removes `owner` from the block. If it was the last owner, removes the block instead, unless the user has edited it.
/// Returns `None` if no text is left.
pub(super) fn remove_from(text: &str, owner: &str) -> Result<Option<String>, EditError> {
    let rest = edit_each_block(text, &|mut block| {
        let is_last_owner = block.owners.iter().eq([&owner]);
        if !is_last_owner {
            block.owners.remove(owner);
        }
        if is_last_owner && !block.is_edited() { block.text_without_block() } else { block.text_with_block(text) }
    })?;
    // Rewriting also tidies the markers of other clients' blocks. That alone is no reason to change the file.
    if blocks_of(text, owner).is_empty() {
        return Ok(Some(text.to_owned()));
    }
    Ok(if rest.is_empty() { None } else { Some(rest) })
}

pub(super) fn is_edited_in(text: &str, owner: &str) -> bool {
    blocks_of(text, owner).iter().any(|block| block.is_edited())
}

/// Blanks out the block that `takeback install` added to `text`. All other lines keep their line numbers.
pub fn without_own_rule(text: &str) -> String {
    let mut result = String::new();
    let mut is_in_block = false;
    for line in text.split_inclusive('\n') {
        if line.starts_with(BEGIN) {
            is_in_block = true;
        }
        result.push_str(if is_in_block { "\n" } else { line });
        if line.starts_with(END) {
            is_in_block = false;
        }
    }
    result
}

/// Converts `text` to the line ends, LF or CRLF, that `original` uses.
pub(super) fn with_line_ends_of(original: &str, text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    if original.contains("\r\n") { text.replace('\n', "\r\n") } else { text }
}

fn without_line_end(text: &str) -> &str {
    text.strip_prefix("\r\n").or(text.strip_prefix('\n')).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commands_are_those_of_the_rule() {
        let asked_for = RULE.split("`takeback ").skip(1).filter_map(|rest| rest.split([' ', '`']).next());
        assert_eq!(asked_for.collect::<BTreeSet<_>>(), RULE_COMMANDS.into());
    }

    #[test]
    fn removing_undoes_adding() {
        for text in
            ["# Rules\n", "# Rules\r\n\r\nBe kind.\r\n", "# Rules\n\n\n", "Say `<!-- begin takeback for x -->`.\n"]
        {
            let added = add_to(text, "codex", &[]).unwrap();
            assert!(added.starts_with(text) && added.contains("takeback list"), "{added}");
            assert_eq!(added.contains("\r\n"), added.matches('\n').count() == added.matches("\r\n").count());
            assert_eq!(add_to(&added, "codex", &[]).unwrap(), added);
            assert_eq!(remove_from(&added, "codex").unwrap().as_deref(), Some(text));
        }
    }

    #[test]
    fn a_shared_block_stays_until_its_last_owner_leaves() {
        let one = add_to("", "opencode", &[]).unwrap();
        let both = add_to(&one, "codex", &[]).unwrap();
        assert_eq!(both.matches("takeback list").count(), 1);
        assert_eq!(remove_from(&both, "codex").unwrap(), Some(one.clone()));
        assert_eq!(remove_from(&one, "codex").unwrap(), Some(one.clone()));
        assert_eq!(remove_from(&one, "opencode").unwrap(), None);
    }

    fn block(body: &str) -> String {
        format!("{BEGIN}codex {} -->\n{body}{END}\n", checksum::of(body))
    }

    #[test]
    fn an_old_block_is_replaced_where_it_stands() {
        let around = |body| format!("Above.\n\n{}\nBelow.\n", block(body));
        assert_eq!(add_to(&around("Old.\n"), "codex", &[]).unwrap(), around(RULE));
        assert_eq!(remove_from(&around("Old.\n"), "codex").unwrap().unwrap(), "Above.\n\nBelow.\n");
    }

    #[test]
    fn an_edited_block_changes_only_its_owners() {
        let edited = block("Old.\n").replace("Old.", "Mine.");
        let shared = add_to(&edited, "opencode", &[]).unwrap();
        assert_eq!(shared, edited.replace("codex", "codex opencode"));
        assert_eq!(remove_from(&shared, "opencode").unwrap().unwrap(), edited);
        assert_eq!(remove_from(&edited, "codex").unwrap().unwrap(), edited);
        assert!(is_edited_in(&edited, "codex") && !is_edited_in(&edited, "opencode"));
        assert!(!is_edited_in(&block("Old.\n").replace('\n', "\r\n\r\n"), "codex"));
    }

    #[test]
    fn each_copy_of_a_block_is_updated_and_removed() {
        let twice = |body, between| [block(body), block(body)].join(between);
        assert_eq!(add_to(&twice("Old.\n", "Mine.\n"), "codex", &[]).unwrap(), twice(RULE, "Mine.\n"));
        for (between, rest) in [("", None), ("\n", None), ("Mine.\n\n", Some("Mine.\n"))] {
            assert_eq!(remove_from(&twice(RULE, between), "codex").unwrap().as_deref(), rest);
        }
    }

    #[test]
    fn a_block_without_an_end_is_refused() {
        let (torn, whole) = (format!("{BEGIN}codex -->\nThe user's own words.\n"), block(RULE));
        for text in [format!("{torn}{whole}"), format!("{whole}{torn}"), torn] {
            assert!(matches!(add_to(&text, "codex", &[]), Err(EditError::Unterminated)));
            assert!(matches!(remove_from(&text, "codex"), Err(EditError::Unterminated)));
        }
    }

    #[test]
    fn only_a_file_of_our_making_points_to_the_one_it_hides() {
        assert!(add_to("", "codex", &["CLAUDE.md".into()]).unwrap().contains("`CLAUDE.md`"));
        assert!(!add_to("Mine.\n", "codex", &["CLAUDE.md".into()]).unwrap().contains("CLAUDE.md"));
    }
}
