//! Drafts patterns for a row of a table. The row forbids something by its last cell, or by the title of a column.

use super::patterns::DraftPatterns;
use super::{ban, limits};
use crate::prose::{Block, Phrases, Word, WordKind};

static FORBIDDEN: Phrases = Phrases::new(&["blocked|forbidden|banned|prohibited|never $", "not allowed|permitted $"]);
static WRONG_COLUMN: Phrases =
    Phrases::new(&["never|avoid|forbidden use|run? $", "do not use|run? $", "instead of $", "not this? $"]);
static RIGHT_COLUMN: Phrases = Phrases::new(&["always? use|do|run this? instead? $", "instead $"]);
/// Titles of a column that does not say when a row applies.
static REMARK_COLUMN: Phrases = Phrases::new(&["why|reason|because $"]);

pub fn of_row(header: &Block, row: &Block) -> Option<DraftPatterns> {
    let (titles, cells) = (cells(header), cells(row));
    if cells.iter().any(|cell| limits::has_exception(cell)) {
        return None;
    }
    forbidden_by_last_cell(&titles, &cells).or_else(|| forbidden_by_column(&titles, &cells))
}

/// The patterns for `| Force push | Forbidden |`.
fn forbidden_by_last_cell(titles: &[Vec<Word>], cells: &[Vec<Word>]) -> Option<DraftPatterns> {
    // With more columns, the last may be one of several cases, such as one branch or one role.
    static DECISIVE: Phrases = Phrases::new(&["override|policy|rule|status|allowed"]);
    let [action, .., ruling] = cells else { return None };
    let end = FORBIDDEN.end_from(ruling, 0)?;
    if limits::narrow_the_rule(&ruling[end..]) || cells.len() > 2 && !DECISIVE.are_in(titles.last()?) {
        return None;
    }
    let patterns = ban::of_item(action)?;
    let names: Vec<_> =
        patterns.prevent.iter().map(|banned| Some(format!("`{}`", banned.command()?))).collect::<Option<_>>()?;
    Some(DraftPatterns { title: Some(format!("Never run {}", names.join(", "))), ..patterns })
}

/// The patterns for ``| `pnpm add` | `npm install` |`` under `| Use | Not |`.
fn forbidden_by_column(titles: &[Vec<Word>], cells: &[Vec<Word>]) -> Option<DraftPatterns> {
    let (mut right, mut wrong) = (None, None);
    for (title, cell) in titles.iter().zip(cells) {
        if WRONG_COLUMN.end_from(title, 0).is_some() {
            wrong = Some(cell);
        } else if RIGHT_COLUMN.end_from(title, 0).is_some() {
            right = Some(cell);
        } else {
            REMARK_COLUMN.end_from(title, 0)?;
        }
    }
    let (right, wrong) = (right?.as_slice(), wrong?.as_slice());
    let ([Word { text: right_name, .. }], [Word { text: wrong_name, .. }]) = (right, wrong) else { return None };
    let sentence = [&[Word::plain("use")], right, &[Word::plain("instead"), Word::plain("of")], wrong].concat();
    let title = Some(format!("Use `{right_name}`, not `{wrong_name}`"));
    Some(DraftPatterns { title, ..ban::of_sentence(&sentence, &[])? })
}

fn cells(row: &Block) -> Vec<Vec<Word>> {
    let words: Vec<_> = row.sentences.iter().flat_map(|sentence| sentence.words.clone()).collect();
    words.split(|word| word.kind == WordKind::Punctuation && word.text == "|").map(<[Word]>::to_vec).collect()
}
