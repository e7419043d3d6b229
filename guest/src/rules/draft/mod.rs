//! The rules that an instruction file already has, with patterns for those that name commands or paths.

mod ban;
mod banned;
mod duty;
mod git;
mod limits;
mod mentions;
mod series;
#[cfg(test)]
mod tests;

use crate::base::wit::retro::Rule;
use crate::base::{input, secrets, text};
use crate::prose::{self, Block, BlockKind, Sentence};
use crate::rules::registry::{Application, Change, Observation, Patterns};

const SIGNAL_LIMIT: usize = 200;

pub fn rules(file: &str, source: &str, changes: &[Change]) -> Vec<Rule> {
    let (blocks, lines) = (prose::blocks(source), source.lines().collect::<Vec<_>>());
    let (mut rules, mut rest) = (Vec::new(), blocks.as_slice());
    while let Some((block, after)) = rest.split_first() {
        let steps = &after[..after.iter().take_while(|step| is_step_of(block, step)).count()];
        let always_holds = !limits::is_under_condition(&blocks[..blocks.len() - after.len()]);
        let bans = ban::of_list(block, steps).filter(|bans| always_holds && !bans.is_empty());
        let of_list = duty::of_checklist(block, steps).or_else(|| ban::joined(bans.as_ref()?));
        if let (Some(patterns), Some(last)) = (of_list.filter(|_| always_holds), steps.last()) {
            let whole = lines[block.line as usize - 1..lines.len().min(last.last_line as usize)].join("\n");
            rules.push(rule(file, block.line, whole.trim(), Some(patterns), changes));
            rest = &after[steps.len()..];
            continue;
        }
        // One draft would not cover the list, so each item is a rule of its own.
        if let (Some(bans), Some(title)) = (bans, block.sentences.last()) {
            let items = bans.into_iter().map(|(item, patterns)| rule(file, item.line, &item.text, patterns, changes));
            rules.extend(items.map(|item| under(&title.text, item)));
            rest = &after[steps.len()..];
            continue;
        }
        for sentence in block.sentences.iter().filter(|_| !block.is_heading()) {
            let duty = || duty::of_sentence(&sentence.words).filter(|_| prose::is_order(&sentence.words));
            let patterns = ban::of_sentence(&sentence.words, &block.sentences).or_else(duty).filter(|_| always_holds);
            if patterns.is_some() || is_rule(block, sentence) {
                rules.push(rule(file, sentence.line, &sentence.text, patterns, changes));
            }
        }
        rest = after;
    }
    rules
}

fn is_step_of(lead: &Block, step: &Block) -> bool {
    match (lead.kind, step.kind) {
        (BlockKind::ListItem { depth, .. }, BlockKind::ListItem { depth: inner, .. }) => inner > depth,
        (BlockKind::Heading { .. }, BlockKind::Paragraph) => duty::is_step(step),
        (_, kind) => matches!(kind, BlockKind::ListItem { .. } | BlockKind::Code),
    }
}

fn is_rule(block: &Block, sentence: &Sentence) -> bool {
    block.kind != BlockKind::TableRow && sentence.words.len() >= 3 && prose::is_order(&sentence.words)
}

/// An item of a list says the opposite without its `title`.
fn under(title: &str, mut rule: Rule) -> Rule {
    let title = format!("{}: ", title.trim_matches([':', '*', '_']));
    rule.text.insert_str(0, &title);
    if let Some(draft) = &mut rule.draft {
        draft.observation.signal.insert_str(0, &title);
    }
    rule
}

fn rule(file: &str, line: u32, wording: &str, patterns: Option<Patterns>, changes: &[Change]) -> Rule {
    let last_line = line + wording.matches('\n').count() as u32;
    let location = if last_line == line { format!("{file}:{line}") } else { format!("{file}:{line}-{last_line}") };
    let signal = text::shorten(&text::unwrapped(wording).replace("**", ""), SIGNAL_LIMIT).into_owned();
    let observation = Observation { signal, source_id: None, location: Some(location), producer: None };
    let can_be_stored = |patterns: &Patterns| patterns.check().is_ok() && input::text("it", wording).is_ok();
    let records = |change: &&Change| {
        change.text.as_deref().is_some_and(|text| text::unwrapped(text).contains(&*text::unwrapped(wording)))
    };
    Rule {
        line,
        last_line,
        text: secrets::mask(wording).into_owned(),
        draft: patterns.filter(can_be_stored).map(|patterns| Application {
            observation,
            text: Some(wording.to_owned()),
            at: None,
            patterns,
        }),
        change: changes.iter().filter(|change| !change.ended).find(records).map(|change| change.id.clone()),
    }
}
