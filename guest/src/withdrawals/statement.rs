//! Takes a claim from a line of a file, so that its author need not type and quote it.

use crate::base::problem::{Problem, Result};
use crate::base::text::{count, trim_line, unwrapped};
use crate::prose::{self, Block, BlockKind, Sentence};

/// The statement on `line` of `text`, without its list, heading or quote marker.
pub fn at(text: &str, line: u32) -> Result<String> {
    let Some(written) = line.checked_sub(1).and_then(|index| text.lines().nth(index as usize)) else {
        let message = format!("there is no such line: the file has {}", count(text.lines().count(), "line"));
        return Err(Problem::new("no-such-line", message).help("lines are counted from 1").invalid());
    };
    let written = trim_line(written);
    let block = prose::blocks(text).into_iter().find(|block| (block.line..=block.last_line).contains(&line));
    let statement = match block {
        Some(Block { kind: BlockKind::Code, .. }) if written.starts_with("```") => String::new(),
        Some(Block { kind: BlockKind::Code | BlockKind::Comment, .. }) => {
            prose::list_item(written).map_or(written, |(_, item)| item).trim().to_owned()
        }
        Some(block) => in_prose(&block, line),
        None => String::new(),
    };
    if !statement.contains(char::is_alphanumeric) {
        let problem = Problem::new("no-statement", "this line states nothing");
        return Err(problem.help("check the line's number; the file may have been edited since").invalid());
    }
    Ok(statement)
}

/// The text of `block` on `line`. Half a sentence may mean something else than the whole, so a sentence that is wrapped
/// over other lines is completed.
fn in_prose(block: &Block, line: u32) -> String {
    let last_line = |sentence: &Sentence| sentence.line + sentence.text.matches('\n').count() as u32;
    let is_on_line = |sentence: &&Sentence| (sentence.line..=last_line(sentence)).contains(&line);
    let parts: Vec<_> = block.sentences.iter().filter(is_on_line).map(|it| lines_around(it, line, block)).collect();
    if parts.iter().any(|lines| lines.len() > 1) {
        unwrapped(&parts.concat().join("\n")).into_owned()
    } else {
        block.text.lines().nth((line - block.line) as usize).unwrap_or_default().to_owned()
    }
}

/// The lines of `sentence` that belong with `line`. Outside a list, what looks like one sentence may be several notes
/// without full stops.
fn lines_around<'s>(sentence: &'s Sentence, line: u32, block: &Block) -> Vec<&'s str> {
    let has_end = sentence.text.trim_end_matches(['*', '_', ')']).ends_with(['.', '!', '?', ':']);
    let lines: Vec<_> = (sentence.line..).zip(sentence.text.lines().map(str::trim)).collect();
    let mut runs = lines.chunk_by(|one, next| block.kind != BlockKind::Paragraph || goes_on(one.1, next.1, has_end));
    let own = runs.find(|run| run.iter().any(|(number, _)| *number == line));
    own.unwrap_or_default().iter().map(|(_, text)| *text).collect()
}

/// Whether the statement on `line` goes on in `next`. `has_end` says whether a full stop comes later.
fn goes_on(line: &str, next: &str, has_end: bool) -> bool {
    /// A line of this many characters was probably broken at the margin.
    const FULL_LINE: usize = 70;
    const OPEN_ENDS: &str = "a an the and or but nor of to in on at by for from with without into than that as is are \
        was were not if unless when because after before until via its their our your use uses need needs requires";
    let last_word = line.rsplit(' ').next().unwrap_or_default();
    let next = next.trim_start_matches(['*', '_']);
    let is_setting = next.split(' ').next().is_some_and(|key| key.ends_with(':')) || next.contains(" = ");
    line.ends_with([',', ';', '(', '—'])
        || OPEN_ENDS.split(' ').any(|word| word == last_word)
        || next.starts_with(char::is_lowercase) && !is_setting
        || next.starts_with(['(', '—'])
        || has_end && (!next.starts_with(char::is_uppercase) || line.chars().count() >= FULL_LINE)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(text: &str, line: u32) -> String {
        at(text, line).unwrap_or_else(|error| error.into_problem().code)
    }

    #[test]
    fn markers_are_left_out_and_the_rest_is_kept_as_written() {
        for marker in ["", "- ", "  * ", "+\t", "• ", "12. ", "1) ", "- [x] ", "> ", "> - ", "## ", "    - "] {
            for statement in ["Run `pwd`; it sets $DIR. It's **safe**", "--force is safe", "-1 means no limit"] {
                assert_eq!(outcome(&format!("\u{FEFF}Notes\r\n\r\n{marker}{statement}\r\n"), 3), statement, "{marker}");
            }
        }
    }

    #[test]
    fn a_wrapped_sentence_is_whole_and_its_neighbours_are_left_out() {
        let text = "- Use pnpm.\n  The cache is stale\n  unless it is purged\n- Next\n\nOne. Two goes\non. Three.\n\nA is up\nB is up";
        let cases = [
            (1, "Use pnpm."),
            (2, "The cache is stale unless it is purged"),
            (3, "The cache is stale unless it is purged"),
            (7, "Two goes on. Three."),
            (10, "B is up"),
        ];
        for (line, expected) in cases {
            assert_eq!(outcome(text, line), expected);
        }
    }

    #[test]
    fn lines_without_full_stops_are_joined_only_where_the_sentence_goes_on() {
        for (text, line, expected) in [
            ("Use pnpm\nThe tests are flaky\nNever push to main.", 2, "The tests are flaky"),
            ("Use pnpm\nThe tests are flaky\nNever push to main.", 3, "Never push to main."),
            ("It is safe to push\nonly after the freeze\nUse pnpm", 1, "It is safe to push only after the freeze"),
            ("Use pnpm\nThe tests are flaky on\nWindows", 3, "The tests are flaky on Windows"),
            ("Always run\n`make` first.", 1, "Always run `make` first."),
            ("retries: 3\ntimeout: 4", 1, "retries: 3"),
        ] {
            assert_eq!(outcome(text, line), expected);
        }
    }

    #[test]
    fn a_line_without_a_statement_is_refused() {
        let text = "a\n\n-\n\n---\n```sh\nmake all\n```\n";
        assert_eq!([2, 3, 5, 6, 8].map(|line| outcome(text, line)), ["no-statement"; 5]);
        assert_eq!([0, 9].map(|line| outcome(text, line)), ["no-such-line"; 2]);
        assert_eq!(outcome(text, 7), "make all");
    }
}
