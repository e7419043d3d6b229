//! Walks a Markdown file, and finds each passage that states a rule: a list, a row of a table, a sentence or a part of
//! a sentence.

use super::patterns::DraftPatterns;
use super::place::Place;
use super::{ban, checklist, choice, code, duty, limits, mentions, table};
use crate::prose::{self, Block, BlockKind, Phrases, Sentence, Word};
use crate::rules::pattern::Pattern;

/// A connective, and the first word of another rule in the same sentence.
static NEXT_RULE: Phrases =
    Phrases::new(&[",|;? and|but never|always|avoid", ",|;? and|but do not", "; never|always|avoid", "; do not"]);
static CONNECTIVE: Phrases = Phrases::new(&[",|;? and|but?"]);
/// The opening of a sentence that takes back a part of the one before.
static EXCEPTION: Phrases = Phrases::new(&["the? only|one|sole? exception|exceptions|except|unless|however"]);

pub struct Passage {
    pub line: u32,
    /// The rule as the file has it.
    pub wording: String,
    /// The title of the list that the rule is an item of. Without "Never", the item "run `git stash`" would say the
    /// opposite of what its author meant.
    pub list_title: Option<String>,
    /// `None` if no pattern can tell whether the rule was kept.
    pub patterns: Option<DraftPatterns>,
}

impl Passage {
    fn of(sentence: &Sentence, patterns: Option<DraftPatterns>) -> Self {
        Self { line: sentence.line, wording: sentence.text.clone(), list_title: None, patterns }
    }
}

/// The passages of the Markdown `source` of `file`, in the order in which they are written.
pub fn find(file: &str, source: &str) -> Vec<Passage> {
    let blocks = prose::blocks(source);
    let mut reader = Reader {
        lines: source.lines().collect(),
        mentioned: blocks.iter().flat_map(mentions::in_block).collect(),
        place: Place::at_start_of(file),
    };
    let (mut passages, mut next_unread) = (Vec::new(), 0);
    for (index, block) in blocks.iter().enumerate() {
        reader.place.enter(block);
        if index < next_unread {
            continue;
        }
        let after = &blocks[index + 1..];
        let items = &after[..after.iter().take_while(|item| is_listed_under(block, item)).count()];
        if let Some(listed) = reader.list(block, items) {
            passages.extend(listed);
            next_unread = index + 1 + items.len();
        } else if let Some(row) = reader.row(block) {
            passages.push(row);
        } else if !block.is_heading() {
            passages.extend((0..block.sentences.len()).flat_map(|index| reader.sentence(block, index)));
        }
    }
    for patterns in passages.iter_mut().filter_map(|passage| passage.patterns.as_mut()) {
        ban::allow_wrapped_forms(patterns, &reader.mentioned);
    }
    passages
}

struct Reader<'s> {
    lines: Vec<&'s str>,
    /// Every command that the file mentions.
    mentioned: Vec<Pattern>,
    place: Place<'s>,
}

impl Reader<'_> {
    /// The passages of a checklist or a list of bans. `None` if `lead` introduces neither.
    fn list(&self, lead: &Block, items: &[Block]) -> Option<Vec<Passage>> {
        let last = items.last().filter(|_| !self.place.has_condition())?;
        let bans = ban::of_list(lead, items);
        if let Some(patterns) = checklist::of(lead, items).or_else(|| ban::joined(&bans)) {
            return Some(vec![self.whole_lines(lead.line, last.last_line, patterns)]);
        }
        // Some item has no patterns, so one draft cannot cover the list. Each item becomes a rule of its own.
        let title = lead.sentences.last().filter(|_| !bans.is_empty())?.text.trim_matches([':', '*', '_']);
        let passage = |(item, patterns)| Passage { list_title: Some(title.to_owned()), ..Passage::of(item, patterns) };
        Some(bans.into_iter().map(passage).collect())
    }

    fn row(&self, row: &Block) -> Option<Passage> {
        let header = self.place.table_header().filter(|_| !self.place.has_condition())?;
        Some(self.whole_lines(row.line, row.last_line, table::of_row(header, row)?))
    }

    fn whole_lines(&self, line: u32, last_line: u32, patterns: DraftPatterns) -> Passage {
        let wording = self.lines[line as usize - 1..self.lines.len().min(last_line as usize)].join("\n");
        Passage { line, wording: wording.trim().to_owned(), list_title: None, patterns: Some(patterns) }
    }

    /// The passages of the sentence at `index` of `block`: none if it states no rule, and several if it joins rules.
    fn sentence(&self, block: &Block, index: usize) -> Vec<Passage> {
        let sentence = &block.sentences[index];
        // The other cells of a row may say when it applies.
        if block.kind == BlockKind::TableRow {
            return Vec::new();
        }
        if !self.place.has_condition() && !is_limited_by_neighbour(&block.sentences, index) {
            let parts = joined_rules(sentence);
            let passages: Vec<_> = parts.iter().map(|part| Passage::of(part, self.patterns(part, block))).collect();
            if passages.iter().any(|passage| passage.patterns.is_some()) {
                return passages;
            }
            if let Some(patterns) = self.patterns(sentence, block) {
                return vec![Passage::of(sentence, Some(patterns))];
            }
        }
        let is_rule = sentence.words.len() >= 3 && prose::is_order(&sentence.words);
        if is_rule { vec![Passage::of(sentence, None)] } else { Vec::new() }
    }

    fn patterns(&self, sentence: &Sentence, block: &Block) -> Option<DraftPatterns> {
        let words = without_label(&sentence.words);
        ban::of_labelled_line(sentence)
            .or_else(|| code::of_sentence(words, &self.place))
            .or_else(|| ban::of_sentence(&sentence.words, &block.sentences))
            .or_else(|| duty::of_sentence(&sentence.words).filter(|_| prose::is_order(&sentence.words)))
            .or_else(|| choice::required_option(words, &block.sentences))
            .or_else(|| choice::package_manager(words, &self.mentioned))
    }
}

/// Whether `item` can be part of a list that `lead` introduces.
fn is_listed_under(lead: &Block, item: &Block) -> bool {
    match (lead.kind, item.kind) {
        _ if !lead.introduces() => false,
        (BlockKind::ListItem { depth, .. }, BlockKind::ListItem { depth: inner, .. }) => inner > depth,
        (BlockKind::Heading { .. }, BlockKind::Paragraph) => checklist::is_preamble(item),
        (_, kind) => matches!(kind, BlockKind::ListItem { .. } | BlockKind::Code),
    }
}

/// Whether the sentence at `index` follows one that sets a condition ("If CI is red, stop."), or is followed by an
/// exception.
fn is_limited_by_neighbour(paragraph: &[Sentence], index: usize) -> bool {
    let follows_condition = index > 0 && limits::open_with_condition(&paragraph[index - 1].words);
    follows_condition || paragraph.get(index + 1).is_some_and(|next| EXCEPTION.end_from(&next.words, 0).is_some())
}

/// The rules that a sentence joins, as "keep commits small, and never force push" does.
///
/// Empty if it has only one, or if a condition at its start or an exception at its end may be meant for all of them.
fn joined_rules(sentence: &Sentence) -> Vec<Sentence> {
    let words = &sentence.words;
    let (mut parts, mut start) = (Vec::new(), 0);
    while let Some(found) = NEXT_RULE.find(&words[start..])
        && found.start > 0
        && let Some(next) = CONNECTIVE.end_from(words, start + found.start)
    {
        parts.push(sentence.part(start..start + found.start));
        start = next;
    }
    let stands_alone = |part: &Sentence| {
        let is_order = prose::is_order(&part.words) || part.words.last().is_some_and(|last| last.text == "only");
        is_order && !limits::open_with_condition(without_label(&part.words))
    };
    if parts.is_empty() || !parts.iter().all(stands_alone) || limits::has_exception(&words[start..]) {
        return Vec::new();
    }
    parts.push(sentence.part(start..words.len()));
    parts
}

/// The words after a label that only stresses them, such as "IMPORTANT:".
fn without_label(words: &[Word]) -> &[Word] {
    static LABEL: Phrases = Phrases::new(&["important|critical|note|rule|required :"]);
    &words[LABEL.end_from(words, 0).unwrap_or(0)..]
}
