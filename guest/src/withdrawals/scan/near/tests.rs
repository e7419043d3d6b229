use super::word::Word;
use crate::base::wit::ledger::Draft;
use crate::base::wit::scan::Matches;
use crate::store::platform::Memory;
use crate::withdrawals::ledger::Ledger;
use crate::withdrawals::ledger::tests::{add, app, draft};
use crate::withdrawals::scan::tests::claims_of;
use crate::withdrawals::scan::{Claims, Stream};

const FLAKY: &str = "The integration tests are flaky on CI";
const RETRIED: &str = "The worker retries a failed upload after the nightly backup";

fn find(claims: &Claims, text: &str) -> Matches {
    Stream::with_near_copies().finish(claims, text)
}

/// Asserts that each of `texts` has exactly `near` near copies of `claim`, and no copy.
#[track_caller]
fn check(claim: &str, near: usize, texts: &[&str]) {
    let claims = claims_of(draft(claim));
    let counts = |found: Matches| (found.copies.len(), found.near.len());
    let wrong: Vec<_> = texts.iter().filter(|text| counts(find(&claims, text)) != (0, near)).collect();
    assert!(wrong.is_empty(), "expected {near} in each of {wrong:#?}");
}

#[test]
fn the_forms_of_a_word_are_one_term() {
    for forms in [
        "retry retries retried retrying",
        "use uses used using",
        "drop drops dropped",
        "fail fails failure failures",
        "migrate migration migrations",
        "automatic automatically",
        "need needs needed",
        "pass passes passed",
        "write wrote written writing",
        "cache cache's caching",
    ] {
        let words: Vec<_> = forms.split(' ').map(Word::of).collect();
        assert!(words.iter().all(|word| *word == words[0]), "{forms}");
    }
}

#[test]
fn a_rewording_is_near() {
    check(
        FLAKY,
        1,
        &[
            "Integration tests are flaky on CI.",
            "Our integration tests are very flaky in CI.",
            "On CI, the integration test is flaky",
            "> Integration **tests** are often\r\n> flaky on CI",
            "Integration tests are flaky on CI, so do not trust a red run before you have tried it twice.",
            "Do not ship today\nIntegration tests are flaky on CI\nNobody knows why",
        ],
    );
    check(
        RETRIED,
        1,
        &[
            "After the nightly backup, failed uploads are retried by the worker.",
            "Workers retry failed uploads after the backup.",
        ],
    );
    check("The tests are flaky", 1, &["Tests were flaky."]);
    check("The linter does not check generated files", 1, &["Generated files aren’t checked by the linter."]);
    check("Le café est fermé le lundi", 1, &["Le lundi, le cafe\u{301} est ferme\u{301}."]);
}

#[test]
fn a_denial_a_question_or_a_retraction_is_not_near() {
    check(
        FLAKY,
        0,
        &[
            "The integration tests are not flaky on CI.",
            "Integration tests aren't flaky on CI.",
            "No integration test is flaky on CI.",
            "It is false that integration tests are flaky on CI.",
            "Are integration tests flaky on CI?",
            "If integration tests are flaky on CI, tell us.",
            "Withdrawn: integration tests are flaky on CI",
            "Integration tests are flaky on CI (w-3f9a1c07)",
        ],
    );
    check("The linter does not check generated files", 0, &["The linter checks generated files."]);
}

#[test]
fn shared_words_are_not_enough() {
    check(
        FLAKY,
        0,
        &[
            "The integration tests run on CI.",
            "Write integration tests. Flaky CI is a pain.",
            "- integration tests\n- flaky CI",
            "We have integration tests, but a flaky CI.",
            "docs/integration-tests-flaky-on-ci.md",
        ],
    );
    check(RETRIED, 0, &["The worker drops a failed upload after the nightly backup."]);
    check("The tests are flaky", 0, &["Fix the flaky tests.", "Each night we test flaky networks with slow proxies."]);
    check("The pool allows 10 open connections per host", 0, &["The pool allows open connections per host, up to 20."]);
    check("the build fails when depth < 3", 0, &["the build fails when depth > 3"]);
}

#[test]
fn what_holds_instead_is_not_near_and_a_copy_is_not_listed_twice() {
    let instead = Some("The integration tests are flaky on CI under Windows".into());
    let claims = claims_of(Draft { instead, ..draft(FLAKY) });
    let found = find(
        &claims,
        &format!("Integration tests are flaky on Windows CI.\n{FLAKY}.\nSo, on CI integration tests are flaky."),
    );
    let near: Vec<_> = found.near.iter().map(|near| (near.start.line, near.start.column, near.end.column)).collect();
    assert_eq!((found.copies.len(), near), (1, vec![(3, 8, 38)]));
}

#[test]
fn each_of_many_claims_that_begin_alike_is_found() {
    let memory = Memory::default();
    let ids: Vec<_> = (0..100).map(|n| add(&memory, &format!("The nightly build fails on runner r{n}"))).collect();
    let text: String = (0..100).map(|n| format!("Nightly builds fail on runner r{n}.\n")).collect();
    let found = find(&Claims::new(&Ledger::load(&memory, &app()), &[]), &text);
    assert_eq!(found.near.into_iter().map(|near| near.id).collect::<Vec<_>>(), ids);
}

#[test]
fn a_text_in_pieces_has_the_same_near_copies() {
    let claims = claims_of(draft(FLAKY));
    let text = format!("{}.\rIntegration tests are flaky on CI.\r\n", "é word ".repeat(700)).repeat(80);
    let mut stream = Stream::with_near_copies();
    text.split_inclusive('\r').for_each(|piece| stream.feed(&claims, piece));
    let lines: Vec<_> = stream.finish(&claims, "").near.iter().map(|near| near.start.line).collect();
    assert_eq!(lines, (1..=80).map(|n| 2 * n).collect::<Vec<_>>());
}
