use proptest::prelude::*;

use super::*;

fn found(text: &str, scope: Scope) -> Vec<(String, u32)> {
    vet(text, scope).into_iter().map(|problem| (problem.code, problem.line.unwrap())).collect()
}

#[test]
fn each_passage_gets_its_label() {
    let passages = include_str!("passages.txt").split("\n=== ").skip(1).map(|entry| entry.split_once('\n').unwrap());
    let wrong = passages.filter_map(|(label, text)| {
        let codes: Vec<_> = found(text, Scope::Proposal).into_iter().map(|(code, _)| code).collect();
        (codes.join(" ") != label.replace("good", "")).then(|| format!("{label}, not {codes:?}: {text}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_file_is_vetted_section_by_section_and_is_never_bundled() {
    let file = "# App\n\nRun tests with `bin/test`. Also update the changelog.\n\n\
        ## Flaky tests\n- `test_a`\n- `test_b`\n\n\
        ## Images\nTo tell whether one changed, compare the hashes.\nI restarted the renderer this morning.\n\n\
        ## Lint\nThere are two known warnings.\nAny other warning is yours.\n\n\
        ## Slow\n<!-- vet-ignore -->\nKnown flaky: `test_c`, `test_d`.\n";
    let expected = [("list-without-recogniser", 5), ("session-only", 11), ("list-blames-unlisted", 15)];
    assert_eq!(found(file, Scope::File), expected.map(|(code, line)| (code.to_owned(), line)));
}

#[test]
fn the_owner_of_a_file_may_say_what_they_did() {
    let text = "I named the packages after their folders.";
    assert_eq!(found(text, Scope::File), []);
    assert_eq!(found(text, Scope::Proposal), [("session-only".to_owned(), 1)]);
}

#[test]
fn indented_code_is_data_and_an_underlined_heading_starts_a_section() {
    assert_eq!(found("The log says:\n\n    I restarted the server this morning.", Scope::File), []);
    let file = "Slow\n----\n<!-- vet-ignore -->\n\nFlaky tests\n-----------\n- `test_a`\n- `test_b`";
    assert_eq!(found(file, Scope::File), [("list-without-recogniser".to_owned(), 5)]);
}

proptest! {
    #![proptest_config(crate::base::testing::seeded())]

    #[test]
    fn any_text_is_vetted_and_lines_exist(text in "(known flaky|`|\"|\n|- |# |\\||<!--|é|’|\\. |; |also run|test_a| |:){0,40}") {
        for (_, line) in found(&text, Scope::Proposal) {
            prop_assert!((1..=text.lines().count() as u32).contains(&line));
        }
    }
}
