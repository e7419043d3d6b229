use proptest::prelude::*;

use super::*;
use crate::base::wit::ledger::Draft;
use crate::store::platform::Memory;
use crate::withdrawals::ledger::Ledger;
use crate::withdrawals::ledger::tests::{add, app, draft};
use crate::withdrawals::ledger::{reinstate, withdraw};

const CLAIM: &str = "The cache is stale after a deploy.";
const ID: &str = "w-3f9a1c07b2d45e68";

pub(super) fn claims_of(draft: Draft) -> Claims {
    let memory = Memory::default();
    withdraw(&memory, &app(), &Draft { id: Some(ID.into()), ..draft }).unwrap();
    Claims::new(&Ledger::load(&memory, &app()), &[])
}

fn lines(claims: &Claims, text: &str) -> Vec<u32> {
    claims.find(text).iter().map(|copy| copy.start.line).collect()
}

/// Asserts that each of `texts` has exactly `copies` copies of `claim`. In a text, `@` stands for the words of
/// [`CLAIM`].
#[track_caller]
fn check(claim: &str, copies: usize, texts: &[&str]) {
    let claims = claims_of(draft(claim));
    let is_wrong = |text: &&&str| claims.find(&text.replace('@', "the cache is stale after a deploy")).len() != copies;
    let wrong: Vec<_> = texts.iter().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "expected {copies} in each of {wrong:#?}");
}

#[test]
fn layout_and_markup_hide_nothing() {
    check(
        CLAIM,
        1,
        &[
            "@",
            "THE CACHE IS STALE AFTER A DEPLOY!",
            "- The cache is\r\n  stale after\r\n  a deploy\r\n",
            "> > the cache is stale\n> > after a deploy",
            "1. the cache is stale\n2. after a deploy",
            "/// The cache is stale\n//! after a\n * deploy",
            "The **cache** is _stale_ after a `deploy`",
            "The “cache” is\u{A0}stale,  after\ta ‘deploy’",
            "The [cache](https://example.com/a \"title\") is [stale][1] after[^note] a deploy",
            "The <a href=\"x\">cache</a> is&nbsp;<B>stale</B><br/>after a &#100;eploy",
            "The cache is sta\u{AD}le af-\nter a de\u{200B}ploy",
            r#"{"text":"Note\nThe cache is\nstale after a \"deploy\""}"#,
            "| 7 | @ | open |",
            "\u{FEFF}## @",
            "<!-- @ -->",
            "_@_",
        ],
    );
    check(
        "Don't use `--force` — it's \"unsafe\"",
        1,
        &["don’t use --force—it’s “unsafe”", "Don't use\n--force - it's unsafe"],
    );
    check("the limit is 5", 1, &["the limit is\n5. Then it stops.", "the limit is **5**, so"]);
    check("x ≥ 3 fails on <https://example.com>", 1, &["x >= 3 fails on <https://example.com>"]);
    check("see https://example.com first", 1, &["see <https://example.com> first"]);
    check("Отчёт УСТАРЕЛ", 1, &["этот отчёт\nустарел."]);
    check("缓存已经过期", 1, &["注意缓存已经\n过期了"]);
    check("1. It fails.\n2. It hangs.", 1, &["1. It fails.\n2. It hangs", "- It fails.\n- It hangs"]);
}

#[test]
fn accents_spaces_and_line_ends_read_alike_in_any_form() {
    let (composed, decomposed) = (
        "Le café Việt est fermé 한국",
        "Le cafe\u{301} Vie\u{323}\u{302}t est ferme\u{301} \u{1112}\u{1161}\u{11AB}국",
    );
    for indent in 0..300 {
        check(composed, 1, &[&format!("{:indent$}{decomposed}", "")]);
    }
    check(decomposed, 1, &[composed, decomposed]);
    check("le cafe", 0, &["le cafe\u{301}", "e\u{301}le cafe"]);

    let claims = claims_of(draft(CLAIM));
    let text = format!(
        "Withdrawn: tests are slow\n{CLAIM}\n\n## Withdrawn\n- a\n- {CLAIM}\n\nSo.\n1. the cache is stale\n2. after a deploy"
    );
    assert_eq!(lines(&claims, &text), [2, 9]);
    for other in [text.replace('\n', "\r"), text.replace('\n', "\r\n"), text.replace(' ', "\u{A0}")] {
        assert!(claims.find(&other) == claims.find(&text), "{other:?}");
    }
}

#[test]
fn each_of_many_copies_on_one_line_is_judged() {
    let text = format!("{CLAIM} So. It is not true that {CLAIM} So. ").repeat(300);
    assert_eq!(claims_of(draft(CLAIM)).find(&text).len(), 300);
}

#[test]
fn the_same_letters_may_say_something_else() {
    check(
        CLAIM,
        0,
        &[
            "the cache is not stale after a deploy",
            "the cache is stale after a deployment",
            "bathe cache is stale after a deploy",
            "Clear the cache. Is stale after a deploy bad?",
            "the cache is stale\n\nAfter a deploy, rest.",
            "docs/the-cache-is-stale-after-a-deploy",
            "fn the_cache_is_stale_after_a_deploy()",
        ],
    );
    check("the limit is 1.5", 0, &["the limit is 15", "the limit is 1.55", "the limit is 1.5.2", "the limit is -1.5"]);
    check("5 workers suffice", 0, &["25 workers suffice", "2.5 workers suffice"]);
    check("it fails when x < 3", 0, &["it fails when x > 3", "it fails when x <= 3", "it fails when x < 3,000"]);
    check("a == b holds", 0, &["a != b holds"]);
    check("it is written in C", 0, &["it is written in C++", "it is written in C#"]);
    check("blocking reads are safe", 0, &["non-blocking reads are safe", "blocking reads are safe-ish"]);
    check("the fix is now here", 0, &["the fix is nowhere"]);
    check("workers can", 0, &["workers can't", "workers cannot"]);
    check("!!!", 0, &["!!!"]);
}

#[test]
fn a_retraction_is_no_copy() {
    check(
        CLAIM,
        0,
        &[
            "@ (w-3f9a1c07b2d45e68)",
            "See w-3f9a1c07 about whether @.",
            "The cache is stale\nafter a deploy, see w-3f9a1c07b2d45e68",
            "WITHDRAWN @",
            "- **Withdrawn:** @",
            "[retracted 2026-12-25] @",
            "Withdrawn by its author on Monday, after a test: \"@\"",
            "Withdrawn: the claim that\n@",
            "- Retracted, with apologies to all of the team\n  @",
            "@ <!-- withdrawn -->",
            "@. (Withdrawn: it is purged.)",
            "@\n(withdrawn on Monday)",
            "| @ | Ann | withdrawn |",
            "The claim that @ has since been withdrawn.",
            "Ann withdrew \"@\" yesterday.",
            "I take back my claim that @.",
            "takeback withdraw \"@\" --because \"it is purged\"",
            "~~@~~ It is purged.",
            "~~Note that the cache is stale\nafter a deploy.~~",
            "<del>@</del>",
            "## Withdrawn claims\n\n- Tests are slow.\n- @.",
            "These were retracted:\n\n> @",
            "- Withdrawn:\n  - @",
            "> [!WARNING] Withdrawn\n> @",
            "<!-- withdrawn -->\n@",
            "Correction: I said @ in my report. That was wrong.",
            "@.\nThat claim was withdrawn.",
        ],
    );
}

#[test]
fn a_denial_is_no_copy() {
    check(
        CLAIM,
        0,
        &[
            "It is not true that @.",
            "It isn’t the case that @.",
            "It is no longer\ntrue that @.",
            "// It is false\n// that @.",
            "# It is not true that\n# @",
            "Do not assume @.",
            "Never say \"@\".",
            "Do not claim: @",
            "There is no evidence that @.",
            "A slow page does not mean @.",
            "The team wrongly believed that @.",
            "We used to think @.",
            "Contrary to the claim that @, it is purged.",
            "Nobody should assume that @.",
            "Do NOT rely on \"@\".",
            "Myth: @",
            "Not true: @",
            "\"@\" is false.",
            "That @ turned out to be wrong.",
            "@ — not true.",
            "@, which is incorrect.",
            "@ according to the wiki, but that is wrong because it is purged.",
            "@. This is no longer the case.",
            "@? No.",
        ],
    );
    check(
        "run pytest directly",
        0,
        &["Never run pytest directly", "Do not\nrun pytest directly", "don't ever run pytest directly"],
    );
    check("tests are flaky", 0, &["No tests are flaky.", "Not all tests are flaky.", "None of the tests are flaky."]);
}

#[test]
fn a_negative_word_nearby_excuses_nothing() {
    check(
        CLAIM,
        1,
        &[
            "Do not ship on Friday because @.",
            "Don't forget that @.",
            "There is no doubt that @.",
            "It is not wrong that @.",
            "No, @.",
            "Do not write there: @.",
            "Do not rely on it: @.",
            "If not, @.",
            "Not only is it slow, @.",
            "Believe it or not @.",
            "@, so do not trust it.",
            "@. Do not report it.",
            "@, so the totals are wrong.",
            "@, which gives false alarms.",
            "The totals are wrong: @.",
            "When the flag is false @.",
            "I was wrong: @.",
            "That was wrong. @.",
            "Correction: @.",
            "As we previously said, @.",
            "Withdrawn funds show late, since @.",
            "@. The other offer was withdrawn.",
            "Not withdrawn: @.",
            "@ (NOT WITHDRAWN)",
            "@, says .lisa/WITHDRAWN.jsonl",
            "@ (w-3f9a1cffffffffff)",
            "~~It is purged~~ @ ~~always~~",
            "Withdrawn: tests are slow\n@",
            "Withdrawn as w-3f9a1c07b2d45e68\n@",
            "@\nWithdrawn: tests are slow",
            "Withdrawn: @\n@",
            "@ (withdrawn)\n@",
            "- It is not true that tests are slow\n- @",
            "- Withdrawn:\n  - tests are slow\n- @",
            "## Withdrawn\n- tests are slow\n## Facts\n- @",
            "## Withdrawn claims\n\nCheck the ledger.\n\n- Run it.\n- @",
        ],
    );
    check("the offer was withdrawn", 1, &["Note: the offer was withdrawn."]);
    check("it is not safe", 1, &["Careful, it is not safe."]);
}

#[test]
fn phrasings_count_once_and_what_holds_instead_not_at_all() {
    let phrasings = vec!["tests pass".into(), "CI is green".into()];
    let instead = Some("The tests pass only on Linux.".into());
    let claims = claims_of(Draft { phrasings, instead, ..draft("the tests pass") });
    assert_eq!(lines(&claims, "The tests pass.\nThe tests pass only on Linux.\nSo CI is green.\n"), [1, 3]);
}

#[test]
fn only_claims_in_force_are_looked_for_and_any_of_their_ids_excuses() {
    let memory = Memory::default();
    let first = add(&memory, CLAIM);
    let text = format!("{CLAIM}\n{CLAIM} {first}\nOther.");
    let found = |ids: &[String]| lines(&Claims::new(&Ledger::load(&memory, &app()), ids), &text);
    reinstate(&memory, &app(), &first, None, "it was true").unwrap();
    assert_eq!(found(&[]), [0; 0]);

    let [again, _] = [CLAIM, "other"].map(|claim| add(&memory, claim));
    assert_eq!((found(&[]), found(&[again])), (vec![1, 3], vec![1]));
}

#[test]
fn an_id_that_is_a_word_or_a_number_counts_only_in_brackets_or_backticks() {
    for id in ["cache", "1"] {
        let memory = Memory::default();
        withdraw(&memory, &app(), &Draft { id: Some(id.into()), ..draft(CLAIM) }).unwrap();
        let text = format!("{CLAIM} Clear {id} first.\n{CLAIM} ({id})\n[{id}] {CLAIM}\n{CLAIM} `{id}`");
        assert_eq!(lines(&Claims::new(&Ledger::load(&memory, &app()), &[]), &text), [1]);
    }
}

#[test]
fn a_range_is_counted_as_editors_count() {
    let copies = claims_of(draft("a é b")).find("\u{FEFF}😀 **A É\r\n> B**, and a é b.");
    let ranges: Vec<_> = copies.iter().map(|c| (c.start.line, c.start.column, c.end.line, c.end.column)).collect();
    assert_eq!(ranges, [(1, 6, 2, 4), (2, 12, 2, 17)]);
}

#[test]
fn a_text_in_pieces_reads_as_it_does_whole() {
    let claims = claims_of(draft(CLAIM));
    let filler = |n: usize| "é word ".repeat(n % 97);
    let text: String = (0..900).map(|n| format!("{}. {CLAIM}\nIt is false that {CLAIM}\n", filler(n))).collect();
    let whole = claims.find(&text);
    assert_eq!(whole.len(), 900);
    for size in [1000, 140_001] {
        let mut stream = Stream::default();
        text.chars().collect::<Vec<_>>().chunks(size).for_each(|piece| stream.feed(&claims, &String::from_iter(piece)));
        assert!(stream.finish(&claims, "").copies == whole);
    }
}

proptest! {
    #![proptest_config(crate::base::testing::seeded())]

    #[test]
    fn a_claim_is_found_after_any_text(
        pieces in prop::collection::vec(prop::sample::select(vec![
            "\n", "\r", " ", "1. ", "# ", " * ", "[", "](", ")", "[^", "<", "<b", ">", "&", "#1", ";", "\\", "u00", "Ⱥ", "İ",
            "😀", "not ", "~~", "withdrawn", "the cache is stale after a deploy", "w-3f9a1c", ":", "-", "'",
        ]), 0..150),
    ) {
        let text = format!("{}\n\nSo.\n\n{CLAIM}", pieces.concat());
        prop_assert_eq!(lines(&claims_of(draft(CLAIM)), &text).pop(), Some(spacing::usual(&text).lines().count() as u32));
    }
}
