//! Decides whether a text helps the reader with a failure that is not on its list.

use super::observed::{FAILING, OBSERVED, TOLERATED, names_test};
use crate::prose::{self, Block, BlockKind, Phrases, Sentence, Word};

/// Phrases that tell the reader how to find out whether a failure is new.
pub static PROCEDURE: Phrases = Phrases::new(&[
    "bisect*|compare|comparing|reproduce",
    "^ git? stash|diff",
    "and|then stash|diff",
    "to|can tell|spot|identify|decide",
    "see|check|confirm|verify|determine|know whether|if|that|it",
    "in isolation",
    "run*|rerun*|pass*|fail* .. alone|individually|serially",
    "on its|their own",
    "by itself",
    "run|rerun|try|check|repeat|retest .. on|against|at a|an|the? main|master|base*|clean|head|untouched|parent|NAME",
    "get|take|establish|record|capture a|the? fresh? baseline",
    "before .. assum*|conclud*|blam*|decid*|editing|changing|start*",
    "listed .. or not",
]);

/// Phrases that describe what the listed failures have in common.
static COMMON_TRAIT: Phrases = Phrases::new(&[
    "recognis*|recogniz*|distinguish*|identifiable|identified|telltale|signature|hallmark|giveaway",
    "the tell|sign|clue",
    "any|every|all|other|whichever .. that|which|whose|with|marked|tagged|using|touching|needing|under ... FAILS|same",
    "a|any|every|anything TEST|FAULT? that|which|whose|with|mentioning|matching|containing|showing",
    "TEST|FAULT that|which|whose ... such|e.g|like|example",
    "TEST that|which need*|use|uses|touch*|depend*|hit*|call*|reach*|bind*|open*|require*|rely|relies",
    "the? same way|symptom*|error|message|pattern|sign|trace|problem|kind|cause|reason",
    "like this|these|that",
    "this|that kind|class|sort",
    "in general",
    "of thumb",
    "if|when|whenever .. see|sees|shows|says|mentions|contains|includes|prints|reports|ends|passes|moves",
    "look|watch|grep for",
    "not|never assume",
]);

/// Openings of a statement about failures in general, such as "any test that ...".
static GENERIC: Phrases = Phrases::new(&[
    "a|an|any|anything|every|most|such|similar|whatever",
    "FAULT|TEST with|without|that|which|in|from|under|like|of",
    "if|when|whenever|for a|an|any|another|you|something|anything|unsure",
]);

/// Words that compare kinds of failure, or that generalise beyond the listed ones.
static REASONING: Phrases = Phrases::new(&[
    "if|whether|unless|otherwise|whereas|means|indicates|suggests|usually|typically|likely|probably",
    "any|anything|other|others|another|else|new|similar|same|real|genuine|unlisted|unfamiliar",
    "common|share|shares|pattern|examples|exhaustive|incomplete",
]);
/// Phrases that limit a sentence to the listed failures, such as "if any of these fails".
static ONLY_LISTED: Phrases = Phrases::new(&[
    "if|when they|either|one|these .. FAILS",
    "any|one|either of them|these|those",
    "any|one|either of the above|following",
    "see|hit|get|meet|encounter|into them|these|those|either",
    "if|when they|these|those|either",
]);

/// Phrases that refer to failures which are not on the list.
pub static UNLISTED: Phrases = Phrases::new(&[
    "other|another|different|new|additional|further|extra|unlisted|remaining .. FAULT|FAILS|TEST",
    "anything|everything|something|whatever|what|FAULT|FAILS|TEST else|elsewhere",
    "a|any|the? different|other|new one|ones|result*|count|number",
    "BE not in|on? there|here",
    "a third|fourth|fifth",
    "any|all|for|the others",
    "beyond|outside|besides|excluding|barring of? these|those|this|that",
    "^ apart|aside|except|besides|barring|excluding|save ... a|any|every FAILS|FAULT",
    "not on|in the|this|that|our .. list|table|set",
    "off the|this|that list",
    "unlisted|undocumented|unmentioned",
    "the rest",
    "not BE? listed|named|mentioned|shown|covered|recorded",
    "not|missing|absent on|in|from|among this|that|the|these|those|it|NAME",
    "not one of",
    "FAULT|TEST BE not NAME",
    "we|i have|did? not list*|name*|mention*",
    "nothing|none else",
    "^ otherwise",
    "FAULT|FAILS|anything|everything .. beyond|outside|besides|above",
    "apart|aside from ... any|every|all",
    "except|besides ... any|every|all|anything|whatever .. FAULT|FAILS",
    "other|more than that|these|those|this|COUNT",
    "see|get|BE|any|anything more $",
    "count|number .. rises|grows|increases|higher|up|exceeds",
    "any increase|deviation",
    "anything|everything|something|FAULT|FAILS|TEST .. not .. list|listed|above|here|table",
    "not|never appear*|show*|match* .. list|above|here|table|these|those",
    "FAULT|FAILS|TEST|anything .. other than",
    "anywhere else",
    "FAULT|FAILS in|from|on any? other|another",
    "any non .. FAULT|FAILS",
    "^ beyond|outside|past of? these|those|that|this",
    "anything|something new|different|further|more",
    "list|set|table BE complete|exhaustive",
    "BE the full|complete|whole|entire|exhaustive list|set",
]);

/// Whether any sentence of `blocks` is a recogniser. Any general statement about failures counts, and so does any advice
/// about unlisted ones.
pub fn is_in(blocks: &[Block]) -> bool {
    for block in blocks {
        let is_entry = matches!(block.kind, BlockKind::ListItem { .. } | BlockKind::TableRow);
        for (index, sentence) in block.sentences.iter().enumerate() {
            let words = &sentence.words;
            let is_about_unlisted = UNLISTED.are_in(words);
            if PROCEDURE.are_in(words) || is_about_unlisted && prose::is_order(words) {
                return true;
            }
            if ONLY_LISTED.are_in(words) && !is_about_unlisted {
                continue;
            }
            // An entry's first sentence describes one listed failure, whatever words it uses.
            let is_one_case = is_entry && index == 0 && !is_about_unlisted && !speaks_of_any(words);
            if COMMON_TRAIT.are_in(words) || !is_one_case && is_general(sentence) {
                return true;
            }
        }
    }
    false
}

fn speaks_of_any(words: &[Word]) -> bool {
    static ANY: Phrases = Phrases::new(&["if|any|anything|every|otherwise"]);
    ANY.end_from(words, 0).is_some()
}

fn is_general(sentence: &Sentence) -> bool {
    let words = &sentence.words;
    let lists_cases = TOLERATED.are_in(words) || OBSERVED.are_in(words) && FAILING.are_in(words);
    let opens_generally = GENERIC.end_from(words, 0).is_some() && !lists_cases && !words.iter().any(names_test);
    let reasons = REASONING.are_in(words) && (UNLISTED.are_in(words) || !lists_cases);
    opens_generally || reasons && !words.iter().take(4).any(Word::is_literal)
}
