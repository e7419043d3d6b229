//! Gives no-break spaces and lone carriage returns their usual forms, so that no later step has to know of them. Each
//! becomes one other UTF-16 unit, which leaves columns as they were.

const NO_BREAK_SPACES: [char; 3] = ['\u{A0}', '\u{2007}', '\u{202F}'];

/// Appends `piece` to `text`. Carriage returns at the very end stay, since the next piece may begin with a line feed.
pub fn append(text: &mut String, piece: &str) {
    let undecided = text.split_off(text.trim_end_matches('\r').len());
    if undecided.is_empty() && piece.is_ascii() && !piece.contains('\r') {
        return text.push_str(piece);
    }
    for line in (undecided + piece).split_inclusive('\n') {
        let (words, ending) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
        text.extend([&words.replace('\r', "\n").replace(NO_BREAK_SPACES, " "), ending]);
    }
}

pub fn usual(piece: &str) -> String {
    let mut text = String::new();
    append(&mut text, piece);
    text
}
