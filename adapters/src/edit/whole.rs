//! A file that takeback writes in full. Once the user edits it, it is no longer updated or removed.

use super::block::with_line_ends_of;
use super::checksum;
use super::error::EditError;

/// The words that mark a file as takeback's. The checksum follows them. A file without them is never touched.
pub(super) const SIGNATURE: &str = "Written by `takeback install`";

/// Returns what the file should hold, given that it holds `text` now. `ours` contains the signature but no checksum.
pub(super) fn add_to(text: &str, ours: &str) -> Result<String, EditError> {
    match text {
        _ if !text.is_empty() && !text.contains(SIGNATURE) => Err(EditError::Foreign),
        _ if is_edited(text) || checksum_in(text) == Some(&checksum::of(ours)) => Ok(text.to_owned()),
        _ => Ok(with_line_ends_of(text, &ours.replacen(SIGNATURE, &format!("{SIGNATURE} {}", checksum::of(ours)), 1))),
    }
}

/// Returns `None` if the file is takeback's and unedited, so that it can be deleted. Otherwise returns `text` as it is.
pub(super) fn remove_from(text: &str) -> Option<String> {
    if text.contains(SIGNATURE) && !is_edited(text) { None } else { Some(text.to_owned()) }
}

pub(super) fn is_edited(text: &str) -> bool {
    checksum_in(text).is_some_and(|recorded| recorded != checksum::of(&text.replacen(recorded, "", 1)))
}

fn checksum_in(text: &str) -> Option<&str> {
    let (_, after_signature) = text.split_once(SIGNATURE)?;
    let word = after_signature.split_whitespace().next()?;
    if checksum::is_checksum(word) { Some(word) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_versions_text_is_replaced_and_the_users_is_not() {
        let [old, new] = ["Old.", "New."].map(|rule| format!("<!-- {SIGNATURE} -->\n{rule}\n"));
        let installed = add_to("", &old).unwrap();
        assert_eq!(add_to(&installed, &new).unwrap(), add_to("", &new).unwrap());
        assert_eq!(remove_from(&installed.replace('\n', "\r\n")), None);

        let formatted = installed.replace("Old.", "\n*Old*;");
        assert_eq!((&add_to(&formatted, &old).unwrap(), remove_from(&formatted)), (&formatted, None));

        for edited in [format!("Mine.\n{installed}"), installed.replace("Old", "Mine")] {
            assert_eq!(add_to(&edited, &new).unwrap(), edited);
            assert_eq!(remove_from(&edited), Some(edited));
        }
    }
}
