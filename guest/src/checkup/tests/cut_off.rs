use super::{World, diff, read};

const RULES: &str = "# Branches\n\n* Never push to `main`.\n* Branches have short names.\n";

/// A project whose commit moved a rule and a remark from `CLAUDE.md` to the file `to`.
fn moved(instructions: &str, to: &'static str) -> World {
    let removed = diff("CLAUDE.md", "-- Never push to `main`.\n-- Branches have short names.");
    let added = diff(to, "+* Never push to `main`.\n+* Branches have short names.");
    World { others: vec![(to, RULES)], diff: removed + &added, ..World::with(instructions) }
}

#[test]
fn text_past_the_limit_is_cited_by_its_first_rule() {
    let with_limit = |limit| {
        let mut world = World::default().file("AGENTS.md", "Één.\nTwo.\n\nKeep it short.\n\n", "codex");
        world.files[0].readers[0].limit = Some(limit);
        world.findings()
    };
    assert_eq!(
        with_limit(8),
        [
            "0 [AGENTS.md:4 AGENTS.md:2] codex stops reading AGENTS.md at line 2, and misses 3 lines with 1 rule => Move 21 bytes \
          of reference text to files that agents are told to read."
        ]
    );
    assert_eq!(with_limit(1).len(), 1);
    assert_eq!(with_limit(27), [""; 0]);
}

#[test]
fn a_rule_that_moved_to_an_unloaded_file_affects_later_sessions_that_did_not_open_it() {
    let world = moved("More is in [the guide](docs/dev.md).", "docs/dev.md")
        .session(1, &[])
        .session(11, &[])
        .session(12, &[])
        .session(13, &[read("docs/dev.md", None)]);
    assert_eq!(
        world.findings(),
        [
            "2 [docs/dev.md:3] On 2026-03-10, 1 rule moved from CLAUDE.md to docs/dev.md, which its clients do not load; \
          1 of 3 later sessions opened it => Move what must always hold back to CLAUDE.md, or say there when to read docs/dev.md."
        ]
    );
}

#[test]
fn a_move_to_another_clients_file_cuts_the_rule_off() {
    let to_file_of = |client| moved("", "docs/AGENTS.md").file("docs/AGENTS.md", RULES, client).findings().len();
    assert_eq!([to_file_of("codex"), to_file_of("claude-code")], [1, 0]);
}

#[test]
fn a_rule_that_still_reaches_the_agent_is_not_cut_off() {
    for world in [
        moved("Read docs/dev.md before you push.", "docs/dev.md"),
        moved("| Work | Read first |\n|-|-|\n| git | docs/dev.md |", "docs/dev.md"),
        moved("1. Never push to `main`.", "docs/dev.md"),
        moved("", ".agents/skills/git/SKILL.md"),
        moved("", "docs/dev.md").session(11, &[read("docs/dev.md", None)]),
        World { others: vec![("docs/dev.md", "The rule was dropped.")], ..moved("", "docs/dev.md") },
    ] {
        assert_eq!(world.findings(), [""; 0], "{}", world.files[0].text);
    }
}

#[test]
fn one_commit_is_one_finding_however_many_files_it_fills() {
    let mut world = moved("", "docs/dev.md");
    world.others.push(("docs/git.md", RULES));
    world.diff += &diff("docs/git.md", "+* Never push to `main`.");
    assert!(matches!(&world.findings()[..], [only] if only.starts_with("0 [docs/dev.md:3 docs/git.md:3]")));
}
