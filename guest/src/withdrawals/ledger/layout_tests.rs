use super::tests::{REPOSITORY, add, app, line};
use super::*;
use crate::base::time::SECOND;
use crate::store::layout::Layout;
use crate::store::layout_change::set_layout;
use crate::store::platform::{Memory, Tier};

fn ids(memory: &Memory) -> Vec<String> {
    list(memory, &app(), true).withdrawals.into_iter().map(|row| row.id).collect()
}

#[test]
fn folding_keeps_every_line_once_and_in_the_order_of_writing() {
    let memory = Memory::default();
    let on_a_line = add(&memory, "on a line");
    assert_eq!(set_layout(&memory, Layout::Files), Ok(0));
    let [first, second] = ["first", "second"].map(|claim| add(&memory, claim));
    let lines = memory.text(Tier::Repository, REPOSITORY);
    assert_eq!(lines.lines().count(), 1);
    memory.put(Tier::Repository, "withdrawn/copy.jsonl", lines);
    memory.put(Tier::Repository, "withdrawn/torn.jsonl", r#"{"id":"to"#);
    memory.put(Tier::Repository, "withdrawn/README.md", "Not a row.");

    assert_eq!((set_layout(&memory, Layout::Lines), Layout::of(&memory)), (Ok(4), Ok(Layout::Lines)));
    let folded = memory.text(Tier::Repository, REPOSITORY);
    let starts: Vec<_> = folded.lines().map(|line| line.split('"').nth(3).unwrap()).collect();
    assert_eq!(starts, [&on_a_line, &first, &second, "to"]);
    assert_eq!(memory.text(Tier::Repository, "withdrawn/README.md"), "Not a row.");
    assert_eq!(set_layout(&memory, Layout::Lines), Ok(0));
}

#[test]
fn a_fold_that_cannot_write_loses_nothing() {
    let memory = Memory::default();
    set_layout(&memory, Layout::Files).unwrap();
    memory.put(Tier::Repository, "withdrawn/a.jsonl", line("a", "c"));
    assert!(set_layout(&memory.read_only(Tier::Repository), Layout::Lines).is_err());
    assert_eq!((ids(&memory), Layout::of(&memory)), (vec!["a".to_owned()], Ok(Layout::Files)));
}

#[test]
fn a_row_file_that_git_has_yet_to_fill_keeps_a_hook_from_going_idle_for_a_while() {
    for (text, is_whole_soon) in [(String::new(), false), (line("a", "c"), true)] {
        let memory = Memory::default();
        memory.put(Tier::Repository, "withdrawn/a.jsonl", text);
        let is_whole_after = |wait| {
            memory.advance(wait);
            LedgerSnapshot::take(&memory).is_whole()
        };
        assert_eq!([0, SECOND, 5 * SECOND].map(is_whole_after), [false, is_whole_soon, true]);
    }
}
