//! A file that is all ours, until the user edits it.

use super::block::with_line_ends_of;
use super::{EditError, seal};

/// Marks a whole file as ours, and is followed by its seal. Any other file of the same name is left alone.
pub(super) const SIGNATURE: &str = "Written by `takeback install`";

/// `ours` has the signature in it, and no seal yet.
pub(super) fn add_to(text: &str, ours: &str) -> Result<String, EditError> {
    match text {
        _ if !text.is_empty() && !text.contains(SIGNATURE) => Err(EditError::Foreign),
        _ if is_edited(text) || seal_in(text) == Some(&seal::of(ours)) => Ok(text.to_owned()),
        _ => Ok(with_line_ends_of(text, &ours.replacen(SIGNATURE, &format!("{SIGNATURE} {}", seal::of(ours)), 1))),
    }
}

pub(super) fn remove_from(text: &str) -> Option<String> {
    (!text.contains(SIGNATURE) || is_edited(text)).then(|| text.to_owned())
}

pub(super) fn is_edited(text: &str) -> bool {
    seal_in(text).is_some_and(|sealed| sealed != seal::of(&text.replacen(sealed, "", 1)))
}

fn seal_in(text: &str) -> Option<&str> {
    text.split_once(SIGNATURE)?.1.split_whitespace().next().filter(|word| seal::is_one(word))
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
