//! The rule inside an instruction file that belongs to the user.
//!
//! Several clients may read one file, so the first marker lists those it was installed for, and the block stays until
//! the last of them is uninstalled. The marker also has the seal of the text below it.

use std::collections::BTreeSet;

use super::table::RULE;
use super::{EditError, seal};
use crate::Surface;

const BEGIN: &str = "<!-- begin takeback for ";
const END: &str = "<!-- end takeback -->";

/// A file, cut around a block.
struct Cut<'a> {
    before: &'a str,
    owners: BTreeSet<&'a str>,
    seal: Option<&'a str>,
    body: &'a str,
    after: &'a str,
}

impl<'a> Cut<'a> {
    /// Going from the last block to the first, one that lost its end cannot borrow the next one's.
    fn last(text: &'a str) -> Result<Option<Self>, EditError> {
        let mut starts = text.rmatch_indices(BEGIN).map(|(start, _)| start);
        let Some(start) = starts.find(|&start| start == 0 || text[..start].ends_with('\n')) else { return Ok(None) };
        let (marker, rest) = text[start + BEGIN.len()..].split_once('\n').ok_or(EditError::Unterminated)?;
        let (body, after) = rest.split_once(END).ok_or(EditError::Unterminated)?;
        let words = marker.split_whitespace().filter(|word| *word != "-->");
        let (seals, owners): (BTreeSet<_>, _) = words.partition(|word| seal::is_one(word));
        let (before, after) = (&text[..start], without_line_end(after));
        Ok(Some(Self { before, owners, seal: seals.first().copied(), body, after }))
    }

    fn is_edited(&self) -> bool {
        self.seal.is_some_and(|sealed| sealed != seal::of(self.body))
    }

    fn join(&self, like: &str) -> String {
        let words = Vec::from_iter(self.owners.iter().copied().chain(self.seal)).join(" ");
        let block = with_line_ends_of(like, &format!("{BEGIN}{words} -->\n{}{END}\n", self.body));
        format!("{}{block}{}", self.before, self.after)
    }

    /// The file with neither the block nor the gap above it.
    fn without_block(&self) -> String {
        let without_gap = self.before.strip_suffix("\r\n").or(self.before.strip_suffix('\n'));
        let before = without_gap.filter(|rest| rest.is_empty() || rest.ends_with('\n')).unwrap_or(self.before);
        format!("{before}{}", self.after)
    }
}

/// Passes `text` through `edit` once for each block, since a merge may leave several.
fn rewrite(text: &str, edit: &impl Fn(Cut<'_>) -> String) -> Result<String, EditError> {
    let Some(cut) = Cut::last(text)? else { return Ok(text.to_owned()) };
    let before = rewrite(cut.before, edit)?;
    Ok(edit(Cut { before: &before, ..cut }))
}

fn blocks_of(text: &str, owner: Surface) -> impl Iterator<Item = Cut<'_>> {
    let all = std::iter::successors(Cut::last(text).ok().flatten(), |cut| Cut::last(cut.before).ok()?);
    all.filter(move |cut| cut.owners.contains(owner.name()))
}

/// `hides` names a file that some client stops reading once this one exists.
pub(super) fn add_to(text: &str, owner: Surface, hides: Option<&str>) -> Result<String, EditError> {
    let fill = |mut cut: Cut<'_>| {
        cut.owners.insert(owner.name());
        let body = match hides {
            Some(hidden) if cut.before.is_empty() && cut.after.is_empty() => format!(
                "The other instructions are in `{hidden}`. Read that file first, unless you already have it.\n\n{RULE}"
            ),
            _ => RULE.to_owned(),
        };
        let seal = seal::of(&body);
        if cut.is_edited() || cut.seal == Some(&seal) {
            return cut.join(text);
        }
        Cut { seal: Some(&seal), body: &body, ..cut }.join(text)
    };
    if Cut::last(text)?.is_some() {
        return rewrite(text, &fill);
    }
    let gap = match text {
        "" => "",
        _ if text.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    let spaced = format!("{text}{}", with_line_ends_of(text, gap));
    Ok(fill(Cut { before: &spaced, owners: BTreeSet::new(), seal: None, body: "", after: "" }))
}

/// An edited block stays with its last owner.
pub(super) fn remove_from(text: &str, owner: Surface) -> Result<Option<String>, EditError> {
    let rest = rewrite(text, &|mut cut| {
        let is_last = cut.owners.iter().eq([&owner.name()]);
        if !is_last {
            cut.owners.remove(owner.name());
        }
        if is_last && !cut.is_edited() { cut.without_block() } else { cut.join(text) }
    })?;
    // Joining tidies a marker, which is no reason to touch the file.
    Ok(if blocks_of(text, owner).next().is_none() { Some(text.to_owned()) } else { (!rest.is_empty()).then_some(rest) })
}

pub(super) fn is_edited_in(text: &str, owner: Surface) -> bool {
    blocks_of(text, owner).any(|cut| cut.is_edited())
}

/// `text` with the lines of the block that `takeback install` added left blank, so that the others keep their numbers.
pub fn without_own_rule(text: &str) -> String {
    let mut is_inside = false;
    let blank = |line: &'_ str| {
        is_inside |= line.starts_with(BEGIN);
        let kept = if is_inside { "\n" } else { line }.to_owned();
        is_inside &= !line.starts_with(END);
        kept
    };
    text.split_inclusive('\n').map(blank).collect()
}

/// `text`, with the line ends that `model` uses.
pub(super) fn with_line_ends_of(model: &str, text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    if model.contains("\r\n") { text.replace('\n', "\r\n") } else { text }
}

fn without_line_end(text: &str) -> &str {
    text.strip_prefix("\r\n").or(text.strip_prefix('\n')).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removing_undoes_adding() {
        for text in
            ["# Rules\n", "# Rules\r\n\r\nBe kind.\r\n", "# Rules\n\n\n", "Say `<!-- begin takeback for x -->`.\n"]
        {
            let added = add_to(text, Surface::Codex, None).unwrap();
            assert!(added.starts_with(text) && added.contains("takeback list"), "{added}");
            assert_eq!(added.contains("\r\n"), added.matches('\n').count() == added.matches("\r\n").count());
            assert_eq!(add_to(&added, Surface::Codex, None).unwrap(), added);
            assert_eq!(remove_from(&added, Surface::Codex).unwrap().as_deref(), Some(text));
        }
    }

    #[test]
    fn a_shared_block_stays_until_its_last_owner_leaves() {
        let one = add_to("", Surface::OpenCode, None).unwrap();
        let both = add_to(&one, Surface::Codex, None).unwrap();
        assert_eq!(both.matches("takeback list").count(), 1);
        assert_eq!(remove_from(&both, Surface::Codex).unwrap(), Some(one.clone()));
        assert_eq!(remove_from(&one, Surface::Codex).unwrap(), Some(one.clone()));
        assert_eq!(remove_from(&one, Surface::OpenCode).unwrap(), None);
    }

    fn block(body: &str) -> String {
        format!("{BEGIN}codex {} -->\n{body}{END}\n", seal::of(body))
    }

    #[test]
    fn an_old_block_is_replaced_where_it_stands() {
        let around = |body| format!("Above.\n\n{}\nBelow.\n", block(body));
        assert_eq!(add_to(&around("Old.\n"), Surface::Codex, None).unwrap(), around(RULE));
        assert_eq!(remove_from(&around("Old.\n"), Surface::Codex).unwrap().unwrap(), "Above.\n\nBelow.\n");
    }

    #[test]
    fn an_edited_block_changes_only_its_owners() {
        let edited = block("Old.\n").replace("Old.", "Mine.");
        let shared = add_to(&edited, Surface::OpenCode, None).unwrap();
        assert_eq!(shared, edited.replace("codex", "codex opencode"));
        assert_eq!(remove_from(&shared, Surface::OpenCode).unwrap().unwrap(), edited);
        assert_eq!(remove_from(&edited, Surface::Codex).unwrap().unwrap(), edited);
        assert!(is_edited_in(&edited, Surface::Codex) && !is_edited_in(&edited, Surface::OpenCode));
        assert!(!is_edited_in(&block("Old.\n").replace('\n', "\r\n\r\n"), Surface::Codex));
    }

    #[test]
    fn each_copy_of_a_block_is_updated_and_removed() {
        let twice = |body, between| [block(body), block(body)].join(between);
        assert_eq!(add_to(&twice("Old.\n", "Mine.\n"), Surface::Codex, None).unwrap(), twice(RULE, "Mine.\n"));
        for (between, rest) in [("", None), ("\n", None), ("Mine.\n\n", Some("Mine.\n"))] {
            assert_eq!(remove_from(&twice(RULE, between), Surface::Codex).unwrap().as_deref(), rest);
        }
    }

    #[test]
    fn a_block_without_an_end_is_refused() {
        let (torn, whole) = (format!("{BEGIN}codex -->\nThe user's own words.\n"), block(RULE));
        for text in [format!("{torn}{whole}"), format!("{whole}{torn}"), torn] {
            assert!(matches!(add_to(&text, Surface::Codex, None), Err(EditError::Unterminated)));
            assert!(matches!(remove_from(&text, Surface::Codex), Err(EditError::Unterminated)));
        }
    }

    #[test]
    fn only_a_file_of_our_making_points_to_the_one_it_hides() {
        assert!(add_to("", Surface::Codex, Some("CLAUDE.md")).unwrap().contains("`CLAUDE.md`"));
        assert!(!add_to("Mine.\n", Surface::Codex, Some("CLAUDE.md")).unwrap().contains("CLAUDE.md"));
    }
}
