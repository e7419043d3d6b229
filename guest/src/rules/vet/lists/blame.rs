//! Finds the claim that the reader must have caused any failure which is not on a list.

use super::observed::{FAILING, OBSERVED, TOLERATED, names_case};
use super::recogniser::{PROCEDURE, UNLISTED};
use crate::prose::{Block, BlockKind, Phrases};
use crate::rules::vet::sentences;

/// Phrases that say that the reader caused a failure.
static BLAME: Phrases = Phrases::new(&[
    "BE|as|means|indicates|signals|=|it|them .. regression*",
    "BE|as|= .. yours",
    "your own? fault|doing|bug*|problem|responsibility|regression*|mistake",
    "as|BE your own",
    "on you $",
    "you have|just|probably? broke*|caused|introduced|did|added",
    "by|from|to|means|assume|BE|at|blame your own? change*|edit*|patch|work|code|diff|commit*|pr|branch",
    "caused|introduced by you",
    "your own? change*|edit*|patch|work|code|diff|commit*|pr has|have|probably? broke*|caused|introduced|added",
    "BE|as a? real|genuine|new|legitimate FAULT|bug*|problem*|breakage? $",
    "BE a? real|genuine and",
    "in|fix|suspect your own? change*|edit*|patch|code|diff",
    "you have? to? must? fix|own it|them",
    "you BE .. responsible|culprit|cause|blame",
    "you .. broke|broken|caused|introduced|regressed|messed|screwed",
    "BE .. down|due to you|your",
    "BE|comes|came|stems from|because of? you|your|something|what",
    "attribut*|trace*|blame|points ... your|yourself",
    "your .. BE .. cause|culprit|blame|fault|responsible|wrong|broken|reason",
    "problem|fault|bug|cause|mistake BE|lies .. your",
    "BE on? you $",
    "BE on you",
    "you own",
    "by you $",
    "proof|evidence|sign that|of your|you",
    "your .. BE faulty|buggy|bad|incorrect",
    "result|consequence|effect|sign of your|you",
    "BE|mean*|impl*|belong*|come*|stem*|count*|originat* ... your .. change*|edit*|patch|diff|code|work|commit*|modif*",
    "you did|made|wrote|own it|that|this|them|those",
    "something|what you did|changed|wrote|touched|added|edited",
    "belong* to you",
    "you|yourself to blame|thank",
    "your .. broke|caused|introduced|did|triggered|regressed",
    "self inflicted",
    "the agent|author|contributor 's? own? fault|change*|doing|broke|caused|introduced",
    "BE|as caused|introduced|broken by the current? change*|patch|pr|diff|agent|edit*",
]);
/// Phrases that soften or deny a match of [`BLAME`].
static HEDGE: Phrases = Phrases::new(&[
    "may|might|could|necessarily|automatically|whether|possibly|perhaps",
    "not always|mean|imply|prove",
    "can also|still? be",
    "only .. if|when|after",
    "not|never assume|treat|mean|conclude ... yours|your|you|regression*",
    "not yours|your",
    "not a? regression*",
    "not|unrelated|regardless|independent caused|related|due|introduced|because? by|to|of|from your|you",
    "nothing to do with",
    "before .. call*|treat*",
    "if|unless|when .. also|still|reproduces|passes|persists",
]);

/// Words that show a text to be about failures, although it does not say that anything fails.
static TROUBLE: Phrases = Phrases::new(&["regress*|bug|bugs|noise|fault|blame|mistake|caused|introduced", "known bad"]);
/// Words that show that the text has a list of failures, or refers to one.
static LIST_EXISTS: Phrases = Phrases::new(&[
    "baseline*|known|expect*|only|listed|list|allowlist|documented|named|recorded|tracked|above|usual",
    "apart|aside from",
    "except for",
    "these|those COUNT",
]);

/// The line of the first sentence in `section` that blames the reader for failures which are not listed.
pub fn line(section: &[Block]) -> Option<u32> {
    let line = section.iter().find_map(first_blame)?;
    let said = |phrases: &Phrases| sentences(section).any(|sentence| phrases.are_in(&sentence.words));
    let words = || sentences(section).flat_map(|sentence| &sentence.words);
    let is_about_failures = said(&FAILING) || said(&TROUBLE);
    let has_entries =
        section.iter().any(|block| matches!(block.kind, BlockKind::ListItem { .. } | BlockKind::TableRow));
    let has_list = has_entries || said(&TOLERATED) || said(&OBSERVED) || said(&LIST_EXISTS) || words().any(names_case);
    if is_about_failures && has_list { Some(line) } else { None }
}

fn first_blame(block: &Block) -> Option<u32> {
    for (index, sentence) in block.sentences.iter().enumerate() {
        // The blame may come in the next sentence: "See another one? That is on you."
        let pair = &block.sentences[index..block.sentences.len().min(index + 2)];
        let has = |phrases: &Phrases| pair.iter().any(|sentence| phrases.are_in(&sentence.words));
        if UNLISTED.are_in(&sentence.words) && has(&BLAME) && !has(&HEDGE) && !has(&PROCEDURE) {
            return Some(sentence.line);
        }
    }
    None
}
