//! The one line that a client shows the person when their agent is sent a notice.

use crate::base::text::shorten;
use crate::base::wit::sessions::Notice;

/// The most bytes of the notice that are repeated.
const ROOM: usize = 200;

/// Repeats the notice's first new row or, if it has none, its first sentence. Both are already safe to show, since a
/// notice quotes whatever it takes from a ledger or a file.
pub fn headline(notice: &Notice) -> String {
    let first_row = notice.text.lines().find_map(|line| line.strip_prefix("- "));
    let (gist, rest) = match (first_row, notice.ids.len()) {
        (Some(row), 1) => (row, String::new()),
        (Some(row), rows @ 2..) => (row, format!(" (and {} more)", rows - 1)),
        _ => {
            let opening = notice.text.lines().next().unwrap_or_default().trim_start_matches("takeback: ");
            (opening.split_inclusive(". ").next().unwrap_or_default().trim_end(), String::new())
        }
    };
    format!("takeback told the agent: {}{rest}", shorten(gist, ROOM))
}
