//! Finds a list of observed failures, whether it is written as a list, as a table or as running prose.

use crate::prose::{self, Block, BlockKind, Phrases, Sentence, Word, WordKind};
use crate::rules::vet::{is_command, sentences};

/// Phrases that say that some failures are known and accepted.
pub static TOLERATED: Phrases = Phrases::new(&[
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
    "FAULT|FAILS ... safe|safely to|be? ignore*|skip*|disregard*",
    "FAULT|FAILS ... can|may be? ignore*|disregard*",
    "^ FAULT|TEST to ignore|disregard $",
    "^ you? can|may? safely? ignore|disregard .. FAULT|FAILS",
    "FAULT|FAILS ... unrelated|related|caused|due to|by your",
    "FAULT|FAILS ... not your|yours|ours",
    "FAULT|FAILS ... BE expected|normal|known $",
    "NUMBER TEST? failed|failing|failures|fail",
    "TEST .. why|reason .. FAILS",
    "TEST that|which fail|flake|hang|time",
    "FAULT seen|observed|encountered",
    "allowed to fail",
    "normal|expected|fine|ok|okay|common for ... to fail|flake|time|hang|crash",
    "FAULT .. we live|tolerate|accept|ignore",
    "TEST BE hit or|and miss",
    "^ expect NAME ... to fail|flake|time $",
    "^ expect NAME ... to fail|flake locally|here|on|in",
    "current|outstanding TEST? failures",
    "been FAILS since|for",
    "known issue*|problem* .. TEST|ci",
    "expect COUNT test? failures|failing",
    "NAME has|reports|shows|gives COUNT test? failures|failing",
    "reports|shows|gives|produces|see|get|expect some|COUNT? failures in|from NAME",
    "COUNT old|existing|legacy|longstanding .. FAULT",
    "FAULT .. predate*",
    "FAULT|FAILS ... nothing to do with",
    "following|these TEST? BE FAILS",
    "following|these TEST? fail on|in|locally",
    "following|these TEST? do not pass",
    "not worry|bother ... FAULT|FAILS",
    "not be alarmed|surprised|concerned|fooled|distracted",
    "not .. green $",
    "none .. BE new|yours $",
    "BE nothing new",
    "been there|around|like .. ages|forever|months|years|while",
    "^ intermittent|unstable|broken|failing|failures|red :",
    "FAULT|FAILS ... BE .. noise",
]);

/// Phrases that wave away something which was named before, as in "just rerun them".
static DISMISSAL: Phrases = Phrases::new(&[
    "ignore|disregard|skip|retry|rerun|retrigger them|those|these|both",
    "re run|trigger them|those|these|both",
    "just|simply retry|rerun|re|retrigger|ignore",
    "not|never worry|bother|mind|chase|panic",
    "no need to fix|worry|investigate|debug|chase",
    "not waste|spend .. time",
    "pay no attention|mind",
    "leave them|those|these|both alone|be",
    "that|this|these|those|they|both|all|which BE all|both? expected|normal|known|harmless|fine|unrelated",
    "move|carry|press on regardless|anyway? $",
    "^ just? kick|restart|retry|rerun|retrigger the? job|build|pipeline|ci|workflow",
    "BE not real|genuine|new|important|blocking|blockers",
    "not a|your|our concern|problem|blocker",
    "false alarm*|positive*",
    "nothing to worry|fix|see",
    "nobody|one has fixed|looked|cares",
    "merge|proceed|continue|ship anyway|regardless",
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
    "^ for each|every",
    "no|none|zero known|flaky|pre",
    "after|every|per .. COUNT failures|failed",
]);

/// Words that show a sentence to explain when something fails ("X fails if ..."), not to report an observed failure.
static CONDITION: Phrases = Phrases::new(&["if|unless|until|will|would|must|should|when", "without NAME|a|the"]);
/// Words that show a sentence to tell what a program is made to do: "`parse` returns an error if ...".
static BY_DESIGN: Phrases = Phrases::new(&["if|unless|when|must|should", "return*|throw*|raise*"]);
/// Phrases that name several failing tests in plain words: "the mail and billing tests".
static SEVERAL: Phrases = Phrases::new(&[
    "pair",
    "the .. and .. tests|specs|suites|jobs",
    "^ flaky|known|failing .. tests|specs|failures|flakes : .. ,",
]);
/// Phrases that join several things in one sentence.
static SERIES: Phrases = Phrases::new(&[
    ", ... , and|or",
    ": ... , ... and|or",
    "NAME ,? and|or|, the? NAME",
    "and .. BE .. , and",
    "on|in|for|: the? * , the? * and|or",
    "^ the? * , the? * and the? * TEST? often|sometimes|all? FAILS|time",
    "TEST|snapshots|builds for|of|in .. and .. FAILS",
    "^ the .. and .. TEST|builds|steps .. FAILS|time",
]);
static COUNTED: Phrases = Phrases::new(&["COUNT failures|failing ... in|under NAME"]);
/// Phrases that say that something fails, in any way.
pub static FAILING: Phrases = Phrases::new(&[
    "FAILS|FAULT|broke|break|crashed|crashing|hung|hanging|segfault*|panic*|deadlock*|stall*|dies|died|dying|oom*",
    "flaps|flapping|wedges|freezes|stumbles|glitch*|erratic|finicky|fragile|brittle",
    "chokes|choked|misbehav*|offenders|culprits|troublemakers|wobbly|temperamental|flaked|bitten|busted|borked|xfail*",
    "time|times|timed|timing|bombs|bombed|errored|craps out",
    "blow*|blew|act*|play* up",
    "fall*|fell over",
    "run*|ran out of memory|disk",
    "gone|goes|went wrong",
    "not|never pass|passes|passing|green",
    "not work|working on|in|under|locally|here",
    "hit or|and miss",
    "trouble|problems|issues with NAME",
    "error|errors out",
]);
/// Phrases that present a failure as something that was seen to happen, and not as what a program is made to do.
pub static OBSERVED: Phrases = Phrases::new(&[
    "we|i|people|agents have|had? also? seen|saw|hit|noticed|observed|encountered|had",
    "run|ran into",
    "seen|observed|encountered|spotted",
    "has|have also|both|all|each? been? FAILS|broken|timed|timing|crashed|hung|flaked|gone|bitten|died",
    "so far",
    "to date",
    "in the past",
    "lately|recently|historically|sometimes|occasionally|intermittently|sporadically|randomly|periodically|frequently",
    "past|previous|recent|earlier ci|test|build? FAULT|runs|sessions",
    "now and then|again",
    "time to time",
    "in a while",
    "every so often",
    "tend|tends|like|likes|known to",
    "keep|keeps FAILS|timing|crashing|hanging|breaking",
    "usual|repeat|frequent suspects|offenders|culprits",
    "one|once run|time? in COUNT",
    "keep|keeps|kept hitting|seeing|getting|running",
    "every few|other|COUNT run*|build*",
    "we|i have? know|collected|recorded|logged",
    "often|regularly|routinely|commonly|repeatedly",
    "last|past week|month|sprint|quarter",
]);
/// Titles that announce failures without saying more, such as "CI failures" or "Things that break".
static TITLE: Phrases = Phrases::new(&[
    "failures|flakes|flakiness|breakages|crashes|offenders",
    "failing|broken|unstable|unreliable|flaky",
    "red on|in|TEST|builds",
    "that|what has|have|can? FAILS|break|broke|time",
    "went|gone wrong",
    "^ fails|hangs|timeouts|timing out? on|in|under|locally|offline",
    "not pass|passing|green",
    "seen|observed|encountered|noisy|problematic|troublesome|fragile|brittle|bad .. FAULT|TEST",
    "known bad",
    "skip|ignore|quarantine|xfail|flake list",
    "FAULT .. seen|saw|hit|observed|encountered",
    "TEST|ci|build problems|issues|trouble",
    "trouble*|problem*|issues .. ci|TEST|pipeline|builds|nightly",
]);
/// Titles that announce failures only if the entries under them tell of some.
static VAGUE_TITLE: Phrases = Phrases::new(&["known|current|open|outstanding .. issues|problems", "ignore|disregard"]);
/// Words that make a [`TITLE`] the start of advice or of a reference.
static ADVICE_TITLE: Phrases =
    Phrases::new(&["handling|reporting|investigating|triaging|triage|troubleshooting|dealing|how|when|if|on"]);
static WORKAROUND: Phrases = Phrases::new(&["^ mitigation|workaround|fix|action|remedy : just? retry|rerun|re|ignore"]);

/// If `blocks` begin with a list of observed failures, returns the line of that list.
pub fn list(blocks: &[Block]) -> Option<u32> {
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
        let has_series = lead.sentences.iter().any(|it| FAILING.are_in(&it.words) && SERIES.are_in(&it.words));
        if named + listed >= 2
            || has_series
            || is_counted
            || listed == 1 && lead.introduces()
            || SEVERAL.are_in(&lead.sentences[at].words)
        {
            return Some(lead.sentences[at].line);
        }
    }
    let announced = list_in_prose(lead, listed)
        .or_else(|| list_under_title(blocks))
        .or_else(|| list_after_label(lead))
        .or_else(|| list_before_summary(blocks));
    if announced.is_some() {
        return announced;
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

/// The line of a sentence that tells of failures which were seen or are waved away, if `block` and the `listed` entries
/// after it hold several of them.
fn list_in_prose(block: &Block, listed: usize) -> Option<u32> {
    let tells_of_failure = |sentence: &&Sentence| {
        FAILING.are_in(&sentence.words) && !gives_orders(sentence) && !NOT_TOLERATED.are_in(&sentence.words)
    };
    let reports: Vec<_> = block.sentences.iter().filter(tells_of_failure).collect();
    let is_dismissed = block.sentences.iter().any(|sentence| dismisses(&sentence.words));
    let first = reports
        .iter()
        .find(|sentence| OBSERVED.are_in(&sentence.words) || is_dismissed && !BY_DESIGN.are_in(&sentence.words))?;
    let cases: usize = reports.iter().map(|sentence| cases_in_sentence(&sentence.words)).sum();
    if cases + listed >= 2 { Some(first.line) } else { None }
}

fn dismisses(words: &[Word]) -> bool {
    static FORBIDDEN: Phrases = Phrases::new(&["not|never|than just|simply? ignore|disregard|skip|retry|rerun|re"]);
    DISMISSAL.are_in(words) && !FORBIDDEN.are_in(words)
}

/// How many failures a sentence tells of: the tests that it names, the items of its series, or its failing clauses.
fn cases_in_sentence(words: &[Word]) -> usize {
    let clauses = words.split(|word| word.kind == WordKind::Punctuation || word.text == "and");
    let failing = clauses.filter(|clause| FAILING.are_in(clause) && clause.len() > 2).count();
    let in_series = if SERIES.are_in(words) || SEVERAL.are_in(words) { 2 } else { 1 };
    let named = words.iter().filter(|word| names_test(word)).count();
    in_series.max(named).max(if words.iter().any(names_case) { failing } else { 0 })
}

/// The line of `blocks[0]`, if it is a short title about failures and its entries only name some. Entries that give a
/// remedy make a guide, which is useful as it is.
fn list_under_title(blocks: &[Block]) -> Option<u32> {
    const LONGEST_TITLE: usize = 9;
    let [title] = &blocks[0].sentences[..] else { return None };
    let is_title = blocks[0].introduces() || blocks[0].kind == BlockKind::Paragraph && title.text.ends_with("**");
    let (words, entries) = (&title.words, introduced(blocks));
    let failing_entries = sentences(entries).filter(|it| FAILING.are_in(&it.words) && !BY_DESIGN.are_in(&it.words));
    let is_about_failures = TITLE.are_in(words) || VAGUE_TITLE.are_in(words) && failing_entries.count() >= 2;
    let opens_advice = ADVICE_TITLE.end_from(words, 0).is_some() || gives_orders(title) || NOT_TOLERATED.are_in(words);
    if !is_title || words.len() > LONGEST_TITLE || !is_about_failures || opens_advice || CONDITION.are_in(words) {
        return None;
    }
    let gives_remedy = |it: &Sentence| prose::is_order(&it.words) && !ORDER_TO_TOLERATE.are_in(&it.words);
    let cases: usize = entries.iter().map(cases_in).sum();
    let named = sentences(entries).flat_map(|it| &it.words).filter(|word| names_test(word)).count();
    if cases.max(named) >= 2 && !sentences(entries).any(gives_remedy) { Some(title.line) } else { None }
}

/// The line of a sentence that is a title and its list in one, such as "Broken on ARM: `a`, `b`".
fn list_after_label(block: &Block) -> Option<u32> {
    static LABEL: Phrases = Phrases::new(&[
        "FAILS|failures|timeouts on|in|under|since|locally|offline",
        "time|times|timing out",
        "not pass|passing|green",
        "ci|test|build|nightly|local|recent|observed|seen failures|failing|breakages",
    ]);
    let is_labelled_list = |sentence: &&Sentence| {
        let Some(colon) = sentence.words.iter().position(|word| word.text == ":") else { return false };
        let (label, entries) = (&sentence.words[..colon], prose::first_statement(&sentence.words[colon + 1..]));
        let has_several = entries.iter().filter(|word| names_case(word)).count() >= 2;
        has_several && names_case(&entries[0]) && LABEL.end_from(label, 0).is_some() && !CONDITION.are_in(label)
    };
    block.sentences.iter().find(is_labelled_list).map(|sentence| sentence.line)
}

/// The line of `blocks[0]`, if it begins a list or a table which the next paragraph calls known failures.
fn list_before_summary(blocks: &[Block]) -> Option<u32> {
    const LONGEST_LIST: usize = 30;
    static REFERS_BACK: Phrases = Phrases::new(&["these|those|they|all|both|none", "the above"]);
    let is_entry = |block: &&Block| matches!(block.kind, BlockKind::ListItem { .. } | BlockKind::TableRow);
    let entries = blocks.iter().take(LONGEST_LIST).take_while(is_entry).count();
    let words = &blocks.get(entries).filter(|_| entries >= 2)?.sentences.first()?.words;
    let is_known =
        TOLERATED.are_in(words) && !NOT_TOLERATED.are_in(words) || OBSERVED.are_in(words) && FAILING.are_in(words);
    if is_known && REFERS_BACK.end_from(words, 0).is_some() { Some(blocks[0].line) } else { None }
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
    let says_so = |words: &[Word]| match words {
        [name, _] => names_case(name) && FAILING.are_in(words),
        _ => is_test(&words[0]) && FAILS.end_from(words, 0).is_some() && !DESCRIBES.are_in(words),
    };
    matches!(block.kind, BlockKind::ListItem { .. } | BlockKind::TableRow)
        && block.sentences.first().is_some_and(|first| says_so(&first.words))
}

/// The blocks that belong to `blocks[0]`: a heading's section, the list or table after a paragraph, an item's nested
/// items, or the rows after a table's header.
pub fn introduced(blocks: &[Block]) -> &[Block] {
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
    static FAILS: Phrases = Phrases::new(&[
        "NAME TEST|,? BE|both|all|goes|go? always|also|just? FAILS|segfaults|panics|deadlocks|stalls|dies|crashed|hung",
        "NAME TEST? time|times|timed|errors out",
        "NAME TEST? runs|ran out of",
        "so do|does|did NAME",
        "NAME and|or NAME ... fail|failed|failing|flake|flaky|red|broken|hang|crash|unstable|unreliable",
        "FAILS|failures .. NAME ,|and NAME",
    ]);
    static BECAUSE: Phrases = Phrases::new(&["because"]);
    let is_rule = CONDITION.are_in(&sentence.words) && !BECAUSE.are_in(&sentence.words);
    FAILS.are_in(&sentence.words) && !is_rule && !gives_orders(sentence)
}

/// Whether `word` could name a failing test, or a warning: a test's name, or any code or snake_case name that is not a
/// command, an option or a tag.
pub fn names_case(word: &Word) -> bool {
    let is_snake_case = word.text.contains('_') && word.text.contains(char::is_lowercase);
    let is_code = word.kind == WordKind::Code || word.kind == WordKind::Name && is_snake_case;
    is_code && !is_command(word) && !word.text.starts_with(['-', '@']) || names_test(word)
}

pub fn names_test(word: &Word) -> bool {
    let name = word.text.to_lowercase();
    word.is_literal() && !is_command(word) && ["test", "spec", "e2e"].iter().any(|part| name.contains(part))
}
