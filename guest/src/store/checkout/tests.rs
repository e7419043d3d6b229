//! Answers that are hard to get from a real git. `tests/conformance` has the rest.

use super::discovery::find_project;
use super::guards::{find_refusals, is_own_outbox};
use super::{Decision, Facts};
use crate::base::wit::checkouts::{Fact, Probe};

/// A probe that succeeds: its kind, its path (for git, its subcommand) and its text.
type Success<'a> = (Probe, &'a str, &'a str);

/// Plays a host on which every other probe fails.
fn decide<T>(successes: &[Success<'_>], decision: impl Fn(Facts<'_>) -> Decision<T>) -> T {
    let mut facts = Vec::new();
    loop {
        let questions = match decision(Facts(&facts)) {
            Ok(decided) => return decided,
            Err(questions) => questions,
        };
        for question in questions {
            let subject = question.arguments.first().unwrap_or(&question.path);
            let success = successes.iter().find(|(probe, path, _)| *probe == question.probe && path == subject);
            let text = success.map_or("", |(.., text)| text).to_owned();
            facts.push(Fact { question, succeeded: success.is_some(), text });
        }
    }
}

#[test]
fn without_git_the_root_is_found_on_any_system_and_at_the_top() {
    for (folder, head, root) in [
        ("/app/src/deep", "/app/.git/HEAD", "/app"),
        ("/src", "/.git/HEAD", "/"),
        (r"C:\app\src", r"C:\app/.git/HEAD", r"C:\app"),
        ("/notes/today", "/elsewhere/.git/HEAD", "/notes/today"),
    ] {
        assert_eq!(decide(&[(Probe::RealPath, head, head)], |facts| find_project(facts, folder)).root, root);
    }
}

#[test]
fn a_partial_clone_keeps_its_remote() {
    let listed = "origin\thttps://example.com/app (fetch) [blob:none]\norigin\thttps://example.com/fork (push)\n";
    let project = decide(&[(Probe::Git, "remote", listed)], |facts| find_project(facts, "/app"));
    assert_eq!(project.remotes, ["https://example.com/app"]);
}

#[test]
fn only_a_skipped_file_that_is_absent_is_refused() {
    let listed = "H .lisa/.gitattributes\0S .lisa/FINDINGS.jsonl\0S .lisa/WITHDRAWN.jsonl\0";
    let host = [
        (Probe::RealPath, "/app/.git/info/sparse-checkout", ""),
        (Probe::RealPath, "/app/.lisa/FINDINGS.jsonl", ""),
        (Probe::Git, "ls-files", listed),
    ];
    let refusals = decide(&host, |facts| find_refusals(facts, "/app"));
    assert_eq!(refusals.iter().map(|refusal| &refusal.name).collect::<Vec<_>>(), ["WITHDRAWN.jsonl"]);
}

#[test]
fn an_outbox_is_not_trusted_however_git_tracks_it() {
    for (tracked, is_own) in [(".lisa/WITHDRAWN.jsonl\0", true), (".LISA/Outbox/1.json\0", false), (".lisa\0", false)] {
        assert_eq!(decide(&[(Probe::Git, "ls-files", tracked)], |facts| is_own_outbox(facts, "/app")), is_own);
    }
}
