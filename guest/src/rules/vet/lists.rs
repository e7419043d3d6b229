//! Finds two faults in lists of known failures, such as "these tests are flaky: ...".
//!
//! Such a list is never complete, so the reader will meet a failure that is not on it.
//!
//! - `list-without-recogniser`: the text gives no way to tell whether that failure is of the same kind.
//! - `list-blames-unlisted`: the text says that the reader must have caused that failure.

use super::{Scope, is_command, sentences};
use crate::base::problem::Problem;
use crate::prose::{self, Block, BlockKind, Phrases, Sentence, Word, WordKind};

/// Phrases that say that some failures are known and accepted.
static TOLERATED: Phrases = Phrases::new(&[
    "known|preexisting|inherited|accepted|acceptable|tolerated|harmless|benign|spurious|ignorable .. FAULT|FAILS",
    "known|accepted .. false positive*",
    "existing|baseline|expected|unrelated|intermittent|transient|sporadic test|type|lint|ci? failures|flakes",
    "existing|baseline type|lint|compiler? errors|warnings",
    "pre existing",
    "preexisting",
    "flaky|flakes|flakey|quarantined",
    "flaky|unstable|unreliable|failing|broken|red TEST $",
    "already|currently|still|sometimes|occasionally|intermittently|randomly|often|consistently BE? FAILS|time|times",
    "FAILS|out intermittently|occasionally|randomly|sometimes|sporadically|regardless|already",
    "FAILS|pass|FAULT .. on|in|at a|an|the? main|master|trunk|head|develop|upstream|clean|fresh|untouched|pristine",
    "expected|known to fail|flake|time|be .. $",
    "FAULT|FAILS ... safe|safely to|be? ignore*",
    "FAULT|FAILS ... can|may be ignored|disregarded",
    "^ you? can|may? safely? ignore|disregard .. FAULT|FAILS",
    "FAULT|FAILS ... unrelated|related|caused|due to|by your",
    "FAULT|FAILS ... not your|yours|ours",
    "FAULT|FAILS ... BE expected|normal|known $",
    "NUMBER TEST? failed|failing|failures|fail",
    "TEST .. why|reason .. FAILS",
    "TEST that|which fail|flake|hang|time",
    "FAULT seen|observed|encountered",
    "allowed to fail",
    "^ expect NAME ... to fail|flake|time $",
    "^ expect NAME ... to fail|flake locally|here|on|in",
    "current|outstanding TEST? failures",
    "been FAILS since|for",
    "known issue*|problem* .. TEST|ci",
    "expect COUNT test? failures|failing",
    "NAME has|reports|shows|gives COUNT test? failures|failing",
    "COUNT old|existing|legacy|longstanding .. FAULT",
    "FAULT .. predate*",
    "FAULT|FAILS ... nothing to do with",
    "following|these TEST? BE FAILS",
    "following|these TEST? fail on|in|locally",
    "following|these TEST? do not pass",
    "not worry|bother ... FAULT|FAILS",
]);

/// Orders to accept a failure, such as "just retry". Other orders that mention failures do not begin a list of them.
static ORDER_TO_TOLERATE: Phrases = Phrases::new(&[
    "^ just|simply? ignore|disregard|retry|rerun|re|expect|skip",
    "do not .. fix|chase|worry|investigate",
]);
/// Phrases that cancel a match of [`TOLERATED`], as in "fixing flaky tests" or "no known failures".
static NOT_TOLERATED: Phrases = Phrases::new(&[
    "avoid*|prevent*|fixing|fixed|debugging|diagnosing|writing|policy|resolved",
    "not|never ignore|retry|skip",
    "no|none|zero known|flaky|pre",
    "after|every|per .. COUNT failures|failed",
]);

/// Words that show a sentence to explain when something fails ("X fails if ..."), not to report an observed failure.
static CONDITION: Phrases = Phrases::new(&["if|unless|until|will|would|must|should|when", "without NAME|a|the"]);
/// Phrases that name several failing tests in plain words: "the mail and billing tests".
static SEVERAL: Phrases = Phrases::new(&[
    "pair",
    "the .. and .. tests|specs|suites|jobs",
    "^ flaky|known|failing .. tests|specs|failures|flakes : .. ,",
]);
static COUNTED: Phrases = Phrases::new(&["COUNT failures|failing ... in|under NAME"]);
static FAILING: Phrases = Phrases::new(&["FAILS|FAULT", "time|times|timed out", "not pass|green"]);
static WORKAROUND: Phrases = Phrases::new(&["^ mitigation|workaround|fix|action|remedy : just? retry|rerun|re|ignore"]);

/// Phrases that tell the reader how to find out whether a failure is new.
static PROCEDURE: Phrases = Phrases::new(&[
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
    "recognis*|recogniz*|distinguish*|telltale|signature|hallmark|giveaway",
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
static ONLY_LISTED: Phrases = Phrases::new(&["if|when they|either|one|these .. FAILS", "any of them|these|those"]);

/// Phrases that refer to failures which are not on the list.
static UNLISTED: Phrases = Phrases::new(&[
    "other|another|different|new|additional|further|extra|unlisted|remaining .. FAULT|FAILS|TEST",
    "anything|everything|something|whatever|what|FAULT|FAILS|TEST else|elsewhere",
    "a|any|the? different|other|new one|ones|result*|count|number",
    "BE not in|on? there|here",
    "a third|fourth|fifth",
    "any|all|for others",
    "the rest",
    "not BE? listed|named|mentioned|shown|covered|recorded",
    "not|missing|absent on|in|from|among this|that|the|these|those|it|NAME",
    "not one of",
    "FAULT|FAILS|anything|everything .. beyond|outside|besides|above",
    "apart|aside from ... any|every|all",
    "except|besides ... any|every|all|anything|whatever .. FAULT|FAILS",
    "other|more than that|these|those|this|COUNT",
    "see|get|BE|any|anything more $",
    "count|number .. rises|grows|increases|higher|up|exceeds",
    "any increase|deviation",
]);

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
]);
/// Phrases that soften or deny a match of [`BLAME`].
static HEDGE: Phrases = Phrases::new(&[
    "may|might|could|necessarily|automatically|whether",
    "only .. if|when|after",
    "not|never assume|treat|mean|conclude ... yours|your|you|regression*",
    "not yours|your",
    "not a? regression*",
    "not|unrelated|regardless|independent caused|related|due|introduced|because? by|to|of|from your|you",
    "nothing to do with",
    "before .. call*|treat*",
    "if|unless|when .. also|still|reproduces|passes|persists",
]);

/// Words that show that the text has a list of failures, or refers to one.
static LIST_EXISTS: Phrases =
    Phrases::new(&["baseline*|known|listed|list|allowlist", "apart|aside from", "except for", "these|those COUNT"]);

const REWRITE: &str = "say what the listed cases have in common, or how to find out: \
    \"for any other failure, run it on a clean checkout first\"";

/// Reports at most one fault for each section of a file. A proposal counts as a single section.
pub fn faults(blocks: &[Block], scope: Scope) -> Vec<Problem> {
    let is_one_section = |_: &Block, next: &Block| scope == Scope::Proposal || !next.is_heading();
    let (mut problems, mut start, mut examined_until) = (Vec::new(), 0, 0);
    for section in blocks.chunk_by(is_one_section) {
        // A heading's list may be in its subsections, so `whole` includes them. `examined_until` keeps those
        // subsections from being reported a second time.
        let whole = &blocks[start..start + section.len().max(1 + introduced(&blocks[start..]).len())];
        if let Some(line) = blaming_line(section) {
            let message = "this tells the reader that a failure which is not listed is its own doing";
            let help = format!("such a list is never complete, so drop the claim and {REWRITE}");
            problems.push(Problem::new("list-blames-unlisted", message).help(help).at_line(line));
        } else if start >= examined_until
            && let Some(line) = (0..section.len()).find_map(|at| observed_list(&whole[at..]))
        {
            examined_until = start + whole.len();
            if !sentences(whole).any(is_recogniser) && blaming_line(whole).is_none() {
                let message = "this lists observed failures, and not how to recognise one that is not listed";
                problems.push(Problem::new("list-without-recogniser", message).help(REWRITE).at_line(line));
            }
        }
        start += section.len();
    }
    problems
}

/// Whether a sentence helps the reader with a failure that is not listed. Any general statement about failures counts,
/// and so does any advice about unlisted ones.
fn is_recogniser(sentence: &Sentence) -> bool {
    let words = &sentence.words;
    let is_general = GENERIC.end_from(words, 0).is_some() && !TOLERATED.are_in(words) && !words.iter().any(names_test);
    let reasons =
        REASONING.are_in(words) && !ONLY_LISTED.are_in(words) && (UNLISTED.are_in(words) || !TOLERATED.are_in(words));
    let is_general = is_general || reasons && !words.iter().take(3).any(Word::is_literal);
    is_general
        || PROCEDURE.are_in(words)
        || COMMON_TRAIT.are_in(words)
        || UNLISTED.are_in(words) && prose::is_order(words)
}

/// The line of the first sentence in `section` that blames the reader for failures which are not listed.
fn blaming_line(section: &[Block]) -> Option<u32> {
    let line = section.iter().find_map(first_blame)?;
    let said = |phrases: &Phrases| sentences(section).any(|sentence| phrases.are_in(&sentence.words));
    let words = || sentences(section).flat_map(|sentence| &sentence.words);
    let is_about_failures = said(&FAILING) || words().any(|word| word.text.starts_with("regression"));
    if is_about_failures && (said(&TOLERATED) || said(&LIST_EXISTS) || words().any(names_test)) {
        Some(line)
    } else {
        None
    }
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

/// If `blocks` begin with a list of observed failures, returns the line of that list.
fn observed_list(blocks: &[Block]) -> Option<u32> {
    let lead = &blocks[0];
    let listed = introduced(blocks).iter().map(cases_in).sum::<usize>();
    let tolerates = |sentence: &Sentence| {
        let words = &sentence.words;
        TOLERATED.are_in(words)
            && !NOT_TOLERATED.are_in(words)
            && (ORDER_TO_TOLERATE.are_in(words) || !gives_orders(sentence))
    };
    if let Some(at) = lead.sentences.iter().position(tolerates) {
        // If this sentence names no test, as in "They are flaky", the names are in the sentence before it.
        let first = if lead.sentences[at].words.iter().any(names_case) { at } else { at.saturating_sub(1) };
        let words = lead.sentences[first..].iter().flat_map(|sentence| &sentence.words);
        let named = words.filter(|word| names_case(word)).count();
        let is_counted = named > 0 && COUNTED.are_in(&lead.sentences[at].words);
        if named + listed >= 2
            || is_counted
            || listed == 1 && lead.introduces()
            || SEVERAL.are_in(&lead.sentences[at].words)
        {
            return Some(lead.sentences[at].line);
        }
    }
    // Nothing announces a list. There still is one if several tests are said to fail, or several workarounds are given.
    let siblings = blocks.iter().take_while(|block| block.kind == lead.kind).take(2);
    let failing_tests = sentences(&blocks[..siblings.count()]).filter(|sentence| reports_failure(sentence));
    let tests = failing_tests.flat_map(|sentence| &sentence.words).filter(|word| names_test(word)).count();
    let is_reported = lead.sentences.iter().any(reports_failure) && tests >= 2;
    let is_workaround = |block: &&Block| block.sentences.iter().any(|sentence| WORKAROUND.are_in(&sentence.words));
    let section = blocks.iter().take_while(|block| !block.is_heading());
    let is_tabled = blocks.get(..2).is_some_and(|pair| pair.iter().all(is_failing_entry));
    (is_reported || is_tabled || is_workaround(&lead) && section.filter(is_workaround).count() >= 2)
        .then_some(lead.line)
}

/// Whether `block` is a list item or a table row that starts with a test's name and says that the test fails.
fn is_failing_entry(block: &Block) -> bool {
    static FAILS: Phrases = Phrases::new(&["NAME .. FAILS", "NAME .. time|times out"]);
    static DESCRIBES: Phrases = Phrases::new(&["if|unless|when|runs|reruns|retries|lists|holds|stops"]);
    // Rule out other things with "test" in their names: `tests/`, `TEST_DB`, `--test` and `test:unit`.
    let is_test = |word: &Word| {
        let is_task = word.text.matches(':').count() == 1;
        let is_setting = word.text.starts_with('-') || !word.text.contains(char::is_lowercase);
        names_test(word) && !is_task && !is_setting && !word.text.ends_with('/')
    };
    let says_so = |words: &[Word]| is_test(&words[0]) && FAILS.end_from(words, 0).is_some() && !DESCRIBES.are_in(words);
    matches!(block.kind, BlockKind::ListItem { .. } | BlockKind::TableRow)
        && block.sentences.first().is_some_and(|first| says_so(&first.words))
}

/// The blocks that belong to `blocks[0]`: a heading's section, the list or table after a paragraph, an item's nested
/// items, or the rows after a table's header.
fn introduced(blocks: &[Block]) -> &[Block] {
    let belongs = |block: &&Block| match (blocks[0].kind, block.kind) {
        (BlockKind::Heading { level }, BlockKind::Heading { level: inner }) => inner > level,
        (BlockKind::Heading { .. }, _) | (BlockKind::Paragraph, BlockKind::ListItem { .. } | BlockKind::TableRow) => {
            true
        }
        (BlockKind::Paragraph | BlockKind::ListItem { .. }, BlockKind::Code) => blocks[0].introduces(),
        (BlockKind::ListItem { depth, .. }, BlockKind::ListItem { depth: inner, .. }) => inner > depth,
        _ => false,
    };
    let is_table_head = blocks[0].kind == BlockKind::TableRow && !blocks[0].text.contains('`');
    let rows = blocks[1..].iter().take_while(|block| is_table_head && block.kind == BlockKind::TableRow).count();
    &blocks[1..=rows.max(blocks[1..].iter().take_while(belongs).count())]
}

/// How many failures one entry of a list names.
fn cases_in(entry: &Block) -> usize {
    let Some(first) = entry.sentences.first() else {
        let is_test_id = |line: &&str| !line.contains(' ') && line.to_lowercase().contains("test");
        return if entry.kind == BlockKind::Code { entry.text.lines().filter(is_test_id).count() } else { 0 };
    };
    let is_case = match entry.kind {
        BlockKind::Paragraph | BlockKind::Heading { .. } => {
            return first.words.iter().take(3).filter(|w| names_test(w)).count();
        }
        _ if first.words[0].kind == WordKind::Plain
            && gives_orders(first)
            && !ORDER_TO_TOLERATE.are_in(&first.words) =>
        {
            false
        }
        _ => !matches!(first.words[0].text.as_str(), "none" | "no") && !is_command(&first.words[0]),
    };
    is_case.into()
}

/// Whether the sentence's main clause is an order. In "`a` is flaky; run it again" it is not.
fn gives_orders(sentence: &Sentence) -> bool {
    static OPENING: Phrases = Phrases::new(&["if|when|to|for|before|after", "always|never|VERB", "do not"]);
    OPENING.end_from(&sentence.words, 0).is_some() && prose::is_order(&sentence.words)
}

fn reports_failure(sentence: &Sentence) -> bool {
    static FAILS: Phrases =
        Phrases::new(&["NAME TEST|,? BE|both|all? always|also? FAILS", "NAME TEST? time|times out"]);
    static BECAUSE: Phrases = Phrases::new(&["because"]);
    let is_rule = CONDITION.are_in(&sentence.words) && !BECAUSE.are_in(&sentence.words);
    FAILS.are_in(&sentence.words) && !is_rule && !gives_orders(sentence)
}

/// Whether `word` could name a failing test, or a warning: a test's name, or any code that is not a command, an option
/// or a tag.
fn names_case(word: &Word) -> bool {
    word.kind == WordKind::Code && !is_command(word) && !word.text.starts_with(['-', '@']) || names_test(word)
}

fn names_test(word: &Word) -> bool {
    let name = word.text.to_lowercase();
    word.is_literal() && !is_command(word) && ["test", "spec", "e2e"].iter().any(|part| name.contains(part))
}
