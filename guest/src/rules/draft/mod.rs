//! Finds the rules in an instruction file such as `AGENTS.md`, and drafts patterns for those that can be judged.
//!
//! [`rules`] returns a [`FoundRule`] for each sentence or list that gives an order. A rule that names commands or paths also
//! gets a draft, whose patterns are built as [`DraftPatterns`]. Two forms of rule are understood:
//!
//! | Form | Example | Patterns |
//! |---|---|---|
//! | `ban` | Use `pnpm`, not `npm`. | `--when run:pnpm --prevent run:npm` |
//! | `duty` | Run `make` before pushing. | `--when "run:git push" --require run:make --since edit:**` |
//!
//! `series`, `banned` and `git` read what a ban forbids. `mentions` recognises commands and paths, and `limits`
//! recognises conditions. A wrong draft would accuse an agent falsely, so a rule that is only partly understood gets no
//! draft.

mod ban;
mod banned;
mod duty;
mod git;
mod limits;
mod mentions;
mod patterns;
mod series;
#[cfg(test)]
mod tests;

use patterns::DraftPatterns;

use crate::base::wit::findings::{Application, Patterns};
use crate::base::wit::retro::Rule as FoundRule;
use crate::base::{input, secrets, text};
use crate::prose::{self, Block, BlockKind, Sentence};
use crate::rules::registry::{self, Observation, Rule};

/// The most bytes of a rule's wording that go into its signal, the one-line summary in the registry.
const SIGNAL_LIMIT: usize = 200;

/// The rules in the Markdown `source` of `file`. `changes` are the rules that the registry already has.
pub fn rules(file: &str, source: &str, changes: &[Rule]) -> Vec<FoundRule> {
    let blocks = prose::blocks(source);
    let lines: Vec<_> = source.lines().collect();
    let mut rules = Vec::new();
    let mut next = 0;
    while let Some(block) = blocks.get(next) {
        next += 1;
        let item_count = blocks[next..].iter().take_while(|item| is_listed_under(block, item)).count();
        let items = &blocks[next..next + item_count];
        let always_holds = !limits::is_under_condition(&blocks[..next]);

        if always_holds && let Some(last) = items.last() {
            let bans = ban::of_list(block, items);
            if let Some(patterns) = duty::of_checklist(block, items).or_else(|| ban::joined(&bans)) {
                let whole = lines[block.line as usize - 1..lines.len().min(last.last_line as usize)].join("\n");
                rules.push(rule(file, block.line, whole.trim(), Some(patterns), changes));
                next += item_count;
                continue;
            }
            // Some item has no patterns, so one draft cannot cover the list. Make each item a rule of its own.
            if !bans.is_empty()
                && let Some(title) = block.sentences.last()
            {
                for (item, patterns) in bans {
                    rules.push(with_title(&title.text, rule(file, item.line, &item.text, patterns, changes)));
                }
                next += item_count;
                continue;
            }
        }

        if block.is_heading() {
            continue;
        }
        for sentence in &block.sentences {
            let patterns = if always_holds { sentence_patterns(sentence, block) } else { None };
            if patterns.is_some() || is_rule(block, sentence) {
                rules.push(rule(file, sentence.line, &sentence.text, patterns, changes));
            }
        }
    }
    rules
}

fn sentence_patterns(sentence: &Sentence, block: &Block) -> Option<DraftPatterns> {
    let ban = ban::of_sentence(&sentence.words, &block.sentences);
    if ban.is_none() && prose::is_order(&sentence.words) { duty::of_sentence(&sentence.words) } else { ban }
}

/// Whether `item` can be part of a list that `lead` introduces.
fn is_listed_under(lead: &Block, item: &Block) -> bool {
    match (lead.kind, item.kind) {
        (BlockKind::ListItem { depth, .. }, BlockKind::ListItem { depth: inner, .. }) => inner > depth,
        (BlockKind::Heading { .. }, BlockKind::Paragraph) => duty::only_says_what_to_run(item),
        (_, kind) => matches!(kind, BlockKind::ListItem { .. } | BlockKind::Code),
    }
}

/// Whether a sentence without patterns is still worth listing as a rule.
fn is_rule(block: &Block, sentence: &Sentence) -> bool {
    block.kind != BlockKind::TableRow && sentence.words.len() >= 3 && prose::is_order(&sentence.words)
}

/// Puts a list's title before the text of one of its items. Without "Never:", the item "run `git stash`" would say the
/// opposite of what its author meant.
fn with_title(title: &str, mut rule: FoundRule) -> FoundRule {
    let title = format!("{}: ", title.trim_matches([':', '*', '_']));
    rule.text.insert_str(0, &title);
    if let Some(draft) = &mut rule.draft {
        draft.observation.signal.insert_str(0, &title);
    }
    rule
}

/// Builds the rule that is worded as `wording` from `line` on. It has a draft only if the registry would accept it.
fn rule(file: &str, line: u32, wording: &str, patterns: Option<DraftPatterns>, changes: &[Rule]) -> FoundRule {
    let last_line = line + wording.matches('\n').count() as u32;
    let location = if last_line == line { format!("{file}:{line}") } else { format!("{file}:{line}-{last_line}") };
    let signal = text::shorten(&text::unwrapped(wording).replace("**", ""), SIGNAL_LIMIT).into_owned();
    let observation = Observation { signal, source_id: None, location: Some(location), producer: None };
    let draft = match patterns.map(Patterns::from) {
        Some(patterns)
            if registry::check_patterns(&patterns.flagged()).is_ok() && input::text("it", wording).is_ok() =>
        {
            Some(Application { observation, text: Some(wording.to_owned()), at: None, patterns })
        }
        _ => None,
    };
    let has_same_wording = |change: &Rule| {
        change.text.as_deref().is_some_and(|text| text::unwrapped(text).contains(&*text::unwrapped(wording)))
    };
    let recorded = changes.iter().find(|change| !change.ended && has_same_wording(change));
    let text = secrets::mask(wording).into_owned();
    FoundRule { line, last_line, text, draft, change: recorded.map(|change| change.id.clone()) }
}
