//! The rule inside an instruction file that belongs to the user.
//!
//! Several clients may read one file, so the first marker lists those it was installed for, and the block stays until
//! the last of them is uninstalled.

use std::collections::BTreeSet;

use super::EditError;
use super::table::RULE;
use crate::Surface;

const BEGIN: &str = "<!-- begin takeback for ";
const END: &str = "<!-- end takeback -->";

/// A file, cut around its block.
struct Cut<'a> {
    before: &'a str,
    owners: BTreeSet<&'a str>,
    body: &'a str,
    after: &'a str,
}

impl<'a> Cut<'a> {
    fn find(text: &'a str) -> Result<Option<Self>, EditError> {
        let mut starts = text.match_indices(BEGIN).map(|(start, _)| start);
        let Some(start) = starts.find(|&start| start == 0 || text[..start].ends_with('\n')) else { return Ok(None) };
        let (owners, rest) = text[start + BEGIN.len()..].split_once('\n').ok_or(EditError::Unterminated)?;
        let (body, after) = rest.split_once(END).ok_or(EditError::Unterminated)?;
        Ok(Some(Self {
            before: &text[..start],
            owners: owners.split_whitespace().filter(|word| *word != "-->").collect(),
            body,
            after: without_line_end(after),
        }))
    }

    fn join(&self, like: &str) -> String {
        let owners = Vec::from_iter(self.owners.iter().copied()).join(" ");
        let block = with_line_ends_of(like, &format!("{BEGIN}{owners} -->\n{}{END}\n", self.body));
        format!("{}{block}{}", self.before, self.after)
    }
}

/// `hides` names a file that some client stops reading once this one exists.
pub(super) fn add_to(text: &str, owner: Surface, hides: Option<&str>) -> Result<String, EditError> {
    let gap = match text {
        "" => "",
        _ if text.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    let spaced = format!("{text}{}", with_line_ends_of(text, gap));
    let mut cut = Cut::find(text)?.unwrap_or(Cut { before: &spaced, owners: BTreeSet::new(), body: "", after: "" });
    let body = match hides {
        Some(hidden) if cut.before.is_empty() && cut.after.is_empty() => {
            format!(
                "The other instructions are in `{hidden}`. Read that file first, unless you already have it.\n\n{RULE}"
            )
        }
        _ => RULE.to_owned(),
    };
    cut.owners.insert(owner.name());
    Ok(Cut { body: &body, ..cut }.join(text))
}

pub(super) fn remove_from(text: &str, owner: Surface) -> Result<Option<String>, EditError> {
    let Some(mut cut) = Cut::find(text)? else { return Ok(Some(text.to_owned())) };
    if !cut.owners.remove(owner.name()) {
        return Ok(Some(text.to_owned()));
    }
    if !cut.owners.is_empty() {
        return Ok(Some(cut.join(text)));
    }
    let without_gap = cut.before.strip_suffix("\r\n").or(cut.before.strip_suffix('\n'));
    let before = without_gap.filter(|rest| rest.ends_with('\n')).unwrap_or(cut.before);
    Ok(Some(format!("{before}{}", cut.after)).filter(|rest| !rest.is_empty()))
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

    #[test]
    fn an_old_block_is_replaced_where_it_stands() {
        let text = format!("Above.\n\n{BEGIN}codex -->\nOld.\n{END}\n\nBelow.\n");
        assert_eq!(add_to(&text, Surface::Codex, None).unwrap(), text.replace("Old.\n", RULE));
        assert_eq!(remove_from(&text, Surface::Codex).unwrap().unwrap(), "Above.\n\nBelow.\n");
    }

    #[test]
    fn a_block_without_an_end_is_refused() {
        let text = format!("{BEGIN}codex -->\nThe user's own words.\n");
        assert!(matches!(add_to(&text, Surface::Codex, None), Err(EditError::Unterminated)));
        assert!(matches!(remove_from(&text, Surface::Codex), Err(EditError::Unterminated)));
    }

    #[test]
    fn only_a_file_of_our_making_points_to_the_one_it_hides() {
        assert!(add_to("", Surface::Codex, Some("CLAUDE.md")).unwrap().contains("`CLAUDE.md`"));
        assert!(!add_to("Mine.\n", Surface::Codex, Some("CLAUDE.md")).unwrap().contains("CLAUDE.md"));
    }
}
