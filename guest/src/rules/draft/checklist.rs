//! Drafts patterns for a checklist: a title such as "Before committing", and the commands listed under it.

use super::banned::BAN;
use super::patterns::{DraftPatterns, distinct};
use super::{duty, limits, mentions};
use crate::activity::tools;
use crate::prose::{self, Block, BlockKind, Phrases, Word};
use crate::rules::pattern::Pattern;

static PLAIN_ORDER: Phrases = Phrases::new(&["you? must|always? run NAME|these|the|all", "always? run $"]);
/// Phrases that only say how much the checklist matters.
static STRESS: Phrases = Phrases::new(&[
    "ci|build .. fail*|reject*|enforce*",
    "must all? pass|succeed",
    "BE all? required|mandatory",
    "ensure|sure|verify .. pass|passes",
]);
/// Words that mark a label as a kind of check, such as "Lint:". Any other label, such as "Frontend:", may be a condition,
/// so its item is treated as optional.
static KIND_OF_CHECK: Phrases = Phrases::new(&["run|format*|lint*|test*|type*|check*|build*|verif*|compil*"]);

/// The patterns for a `lead` such as "Before committing:" and the `items` under it. Optional items are left out.
pub fn of(lead: &Block, items: &[Block]) -> Option<DraftPatterns> {
    let title = lead.sentences.last().filter(|_| lead.introduces())?;
    let mut patterns = duty::duty(&title.words, required_commands(items))?;
    let names: Vec<_> = patterns.require.iter().chain(&patterns.then).map(name).collect();
    patterns.title = Some(format!("{}: {}", title.text.trim_matches([':', '*', '_']), names.join(", ")));
    Some(patterns)
}

/// Whether a paragraph under a heading leaves the checklist as the heading states it. "Always run these:" and "CI fails
/// without these:" do. "To update snapshots, run:" does not.
pub fn is_preamble(paragraph: &Block) -> bool {
    let Some(first) = paragraph.sentences.first() else { return false };
    let words = &first.words;
    if PLAIN_ORDER.end_from(words, 0).is_some() {
        return !duty::is_optional(words) && !BAN.are_in(words);
    }
    STRESS.are_in(words) && !limits::open_with_condition(words) && mentions::in_block(paragraph).is_empty()
}

fn required_commands(items: &[Block]) -> Vec<Pattern> {
    let mut commands = Vec::new();
    // The depth of the optional item that the present block belongs to, if there is one.
    let mut optional_depth = None;
    for item in items {
        if let BlockKind::ListItem { depth, .. } = item.kind
            && optional_depth.is_none_or(|optional| depth <= optional)
        {
            optional_depth = item.sentences.iter().any(|sentence| is_optional(&sentence.words)).then_some(depth);
        }
        match item.sentences.first() {
            _ if optional_depth.is_some() => {}
            Some(first) => commands.extend(duty::requested_commands(&first.words)),
            None => commands.extend(required_in_code(item)),
        }
    }
    commands.retain(is_check);
    distinct(commands)
}

fn is_optional(words: &[Word]) -> bool {
    let label = prose::first_clause(words);
    let has_label = words.get(label.len()).is_some_and(|word| word.text == ":");
    duty::is_optional(words) || has_label && !KIND_OF_CHECK.are_in(label)
}

/// The commands of a code block, without those that a comment makes optional. A comment on a line of its own speaks of
/// the lines up to the next blank one.
fn required_in_code(block: &Block) -> Vec<Pattern> {
    static ALTERNATIVE: Phrases = Phrases::new(&["^ or|alternative*"]);
    let (mut commands, mut is_in_optional_part) = (Vec::new(), false);
    for line in mentions::shell_lines(&block.text) {
        let (code, comment) = line.split_once('#').unwrap_or((&line, ""));
        let words: Vec<_> = prose::sentences(comment).into_iter().flat_map(|sentence| sentence.words).collect();
        if ALTERNATIVE.are_in(&words) {
            return Vec::new();
        }
        if code.trim().is_empty() {
            is_in_optional_part = duty::is_optional(&words) || is_in_optional_part && !comment.is_empty();
        } else if !is_in_optional_part && !duty::is_optional(&words) {
            commands.extend(mentions::in_line(&line, true));
        }
    }
    commands
}

/// Whether a command checks the work. A checklist may also show the steps around the checks, such as `git commit`.
fn is_check(command: &Pattern) -> bool {
    let words: Vec<_> = command.command().unwrap_or_default().split(' ').collect();
    !matches!(words[0], "git" | "gh") && !tools::is_everyday(words[0]) && !words.contains(&"install")
}

/// A pattern as a title shows it: "`make lint` or `make all`".
fn name(pattern: &Pattern) -> String {
    let commands: Vec<_> = mentions::commands_of(pattern).map(|command| format!("`{command}`")).collect();
    commands.join(" or ")
}
