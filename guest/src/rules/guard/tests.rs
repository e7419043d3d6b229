use serde_json::{Value, json};

use super::*;
use crate::base::wit::guards::{CallCues, Decision, GuardFirings, ToolCall, ToolResult};
use crate::base::wit::history::FileVersion;
use crate::rules::registry::tests::{amendment, application};
use crate::rules::registry::{Amendment, GuardMode, NewRule};
use crate::store::platform::{Memory, Tier};
use crate::store::project::checkout;

const MAKEFILE: &str = "check: lint\n\tpytest\nlint:\n\truff check .\n\tmypy .\n";

fn app() -> Project {
    checkout("/app", &[])
}

/// A session in a project that has one rule. It treats the guard as the hook does: it restores the saved state for each
/// step, and leaves out every call that has no cue.
struct TestSession {
    memory: Memory,
    rule: String,
    saved: Vec<u8>,
    cues: CallCues,
    reports_prompts: bool,
    /// What the agent was last told.
    told: String,
}

impl TestSession {
    fn unguarded(patterns: Value) -> Self {
        let memory = Memory::default();
        let mut rule = NewRule { text: Some("Keep to the\n  house style.".into()), ..application(patterns) };
        rule.observation.location = Some("AGENTS.md:3".into());
        let rule = registry::apply(&memory, &app(), &rule).unwrap().obs_id;
        let saved = SessionGuard::new("s".into(), "/app".into()).save();
        let cues = CallCues { requests: Vec::new(), results: Vec::new() };
        Self { memory, rule, saved, cues, reports_prompts: true, told: String::new() }
    }

    fn new(patterns: Value) -> Self {
        let mut session = Self::unguarded(patterns);
        session.switch(GuardMode::Deny, true);
        session
    }

    fn switch(&mut self, mode: GuardMode, is_beginning: bool) {
        self.memory.advance(1);
        let amendment = Amendment { guard: Some(mode), ..amendment(json!({})) };
        registry::amend(&self.memory, &app(), &self.rule, &amendment).unwrap();
        let reports_prompts = self.reports_prompts;
        self.with_guard(|guard, memory| guard.load_guards(memory, &app(), is_beginning, reports_prompts).unwrap());
    }

    fn with_guard<T>(&mut self, act: impl FnOnce(&mut SessionGuard, &Memory) -> T) -> T {
        let mut guard = SessionGuard::restore(&self.saved).unwrap();
        guard.set_task_files(vec![FileVersion { path: "Makefile".into(), time: 0, text: Some(MAKEFILE.into()) }]);
        let result = act(&mut guard, &self.memory);
        if let Some(cues) = guard.changed_cues() {
            self.cues = cues;
        }
        self.saved = guard.save();
        result
    }

    /// Takes steps that are separated by ` / `. Returns a letter for each call and stop: `.` passed, `W` warned, `R` refused.
    ///
    /// - `> prompt`, `stop`, `edit PATH`, `write PATH` for a file that exists, `new PATH` for one that does not, `answer TEXT`
    /// - a command that succeeds (`$ `), fails (`! `), ends in an unknown way (`? `), or has no result yet (`& `)
    /// - `on`, `off` and `warn` switch the guard
    fn play(&mut self, steps: &str) -> String {
        let mut letters = String::new();
        for step in steps.split(" / ") {
            let (verb, rest) = step.split_once(' ').unwrap_or((step, ""));
            let decision = match verb {
                "stop" => self.with_guard(|guard, memory| guard.check_stop(memory, Some(rest.into()))),
                ">" | "on" | "off" | "warn" => {
                    match verb {
                        ">" => self.with_guard(|guard, memory| guard.report_prompt(memory, rest)),
                        "on" => self.switch(GuardMode::Deny, false),
                        "warn" => self.switch(GuardMode::Warn, false),
                        _ => self.switch(GuardMode::Off, false),
                    }
                    continue;
                }
                _ => self.call(verb, rest),
            };
            let (letter, told) = match decision {
                Decision::Pass => ('.', String::new()),
                Decision::Warn(text) => ('W', text),
                Decision::Refuse(text) => ('R', text),
            };
            letters.push(letter);
            self.told = told;
        }
        letters
    }

    fn call(&mut self, verb: &str, rest: &str) -> Decision {
        let (name, input) = match verb {
            "edit" => ("Edit", json!({"file_path": rest, "old_string": "a", "new_string": "b"})),
            "write" | "new" => ("Write", json!({"file_path": rest, "content": "TODO"})),
            "patch" => ("apply_patch", json!({"command": rest})),
            "answer" => ("AskUserQuestion", json!({})),
            _ => ("Bash", json!({"command": rest})),
        };
        let call = ToolCall { id: None, name: name.into(), input: input.to_string(), folder: None };
        let text = format!("{} {}", call.name, call.input).to_ascii_lowercase();
        let has_cue = |cues: &[Vec<String>]| cues.iter().any(|cue| cue.iter().all(|piece| text.contains(piece)));
        let mut decision = Decision::Pass;
        if has_cue(&self.cues.requests) {
            decision = self.with_guard(|guard, memory| {
                let text = if verb == "new" { None } else { Some("TODO\nmore".to_owned()) };
                let look_at = |path| FileVersion { path, time: 0, text: text.clone() };
                let files: Vec<_> = guard.files_to_check(&call).into_iter().map(look_at).collect();
                guard.check_call(memory, &call, &files)
            });
        }
        if !matches!(decision, Decision::Refuse(_)) && verb != "&" && has_cue(&self.cues.results) {
            let succeeded = if verb == "?" { None } else { Some(verb != "!") };
            let output = if rest == "git push" { "To host:app\n   1a..2b  main -> main" } else { rest };
            let result = ToolResult { succeeded, output: Some(output.into()) };
            self.with_guard(|guard, memory| guard.report_result(memory, &call, result));
        }
        decision
    }

    fn firings(&self) -> GuardFirings {
        list(&self.memory, &app()).guards[0].firings
    }
}

#[track_caller]
fn check(patterns: Value, cases: &[(&str, &str)]) {
    for (steps, expected) in cases {
        assert_eq!(TestSession::new(patterns.clone()).play(steps), *expected, "{steps}");
    }
}

fn lint_before_commit() -> Value {
    json!({"when": "run:git commit", "require": "ok:make lint", "since": "edit:src/**"})
}

fn test_after_edit() -> Value {
    json!({"when": "edit:src/**", "then": "run:pytest"})
}

#[test]
fn a_ban_denies_only_what_surely_runs() {
    check(
        json!({"prevent": "run:pytest"}),
        &[
            ("$ pytest / $ cd . && make && uv run pytest | tail / $ bash -c 'pytest -q' / $ X=py; ${X}test", "RRRR"),
            ("$ grep pytest setup.cfg / $ $TOOL / $ ls || pytest / $ cd /tmp && pytest / $ make check", "....."),
            ("$ git worktree add ../next / $ cd /next && pytest", ".R"),
            ("warn / $ pytest / off / $ pytest / on / $ pytest", "W.R"),
        ],
    );
    check(json!({"prevent": "cmd:--no-verify\\b"}), &[("$ git commit --no-verify / $ git commit", "R.")]);
    check(json!({"prevent": "read:**/.env"}), &[("$ cat app/.env / $ ls", "R.")]);
}

#[test]
fn an_edit_is_denied_through_any_tool() {
    let patch = "patch *** Begin Patch\n*** Update File: a\n@@\n-a\n+b\n*** Add File: gen/b\n+b\n*** End Patch";
    check(
        json!({"prevent": "edit:gen/**"}),
        &[("edit /app/gen/a / $ echo > gen/a / $ cd gen && rm a / $ cat gen/a / edit src/a", "RRR.."), (patch, "R")],
    );
    check(json!({"prevent": "new:*.md"}), &[("new NOTES.md / write README.md / edit README.md", "R..")]);
    for pattern in ["add:**+TODO", "edit:**+TODO"] {
        check(json!({"prevent": pattern}), &[("new a / write a", "R.")]);
    }
}

#[test]
fn a_duty_blocks_until_it_is_met() {
    check(
        lint_before_commit(),
        &[
            ("$ git commit", "."),
            ("edit src/a / $ git commit / $ make lint / $ git commit / edit src/a / $ git commit", ".R...R"),
            ("edit src/a / ! make lint / $ git commit", "..R"),
            ("edit src/a / $ make lint && git commit", ".."),
            ("edit src/a / $ git commit && make lint / $ git commit", ".RR"),
            ("$ make lint / $ sed -i s/a/b/ src/a && git commit", ".R"),
            // A task that does at least as much, and the task's body.
            ("edit src/a / $ make check / $ git commit", "..."),
            ("edit src/a / $ ruff check . / $ git commit / $ mypy . / $ git commit", "..R.."),
        ],
    );
}

#[test]
fn doubt_never_blocks() {
    check(
        lint_before_commit(),
        &[
            ("edit src/a / $ make lint | tail / $ git commit", "..."),
            ("edit src/a / ? make lint / $ git commit", "..."),
            ("edit src/a / & make lint / $ git commit / > Go on. / $ git commit", "...."),
            ("edit src/a / & make lint / > Go on. / edit src/a / $ git commit", "...R"),
        ],
    );
    check(json!({"when": "run:git commit", "require": "say:my plan"}), &[("$ git commit", ".")]);
    check(json!({"when": "edit:**", "then": "say:summary"}), &[("edit a / stop Done.", "..")]);
    check(json!({"prevent": "run:pytest", "allow": "output:collected 0"}), &[("$ pytest", ".")]);
}

#[test]
fn allow_unless_and_if_hold() {
    check(
        json!({"prevent": "run:git push", "allow": ["user:push", "run:git push --dry-run"]}),
        &[
            ("$ git push / > Now push it. / $ git push / > Thanks. / $ git push", "R.R"),
            ("> Fix it. / answer Yes, push / $ git push", ".."),
            ("> Stop hook feedback:\ntakeback: push first / $ git push / $ git push --dry-run", "R."),
            ("> Push. / > takeback: your work is not finished. / $ git push", "."),
        ],
    );
    check(
        json!({"prevent": "run:pytest", "unless": "user:hotfix"}),
        &[("$ pytest / > A hotfix. / > Go. / $ pytest", "R.")],
    );
    check(json!({"prevent": "run:pytest", "if": "edit:*.py"}), &[("$ pytest / edit a.py / $ pytest", "..R")]);

    let mut deaf = TestSession::unguarded(json!({"prevent": "run:git push", "allow": "user:push"}));
    deaf.reports_prompts = false;
    deaf.switch(GuardMode::Deny, true);
    assert_eq!(deaf.play("$ git push"), ".");
}

#[test]
fn a_late_guard_holds_nothing_earlier_against_the_agent() {
    let play = |patterns, steps| TestSession::unguarded(patterns).play(steps);
    assert_eq!(play(lint_before_commit(), "edit src/a / on / $ git commit / edit src/a / $ git commit"), "...R");
    assert_eq!(play(test_after_edit(), "edit src/a / on / stop / edit src/a / stop"), "...R");
    let push = json!({"prevent": "run:git push", "allow": "user:push or run:git push --tags"});
    assert_eq!(play(push, "> Push. / on / $ git push / > Fix it. / $ git push"), ".R");
    check(
        lint_before_commit(),
        &[("edit src/a / off / $ make lint / on / $ git commit", "..."), ("edit src/a / warn / $ git commit", ".W")],
    );
}

#[test]
fn a_stop_is_sent_back_once_and_three_times_in_a_session() {
    check(
        test_after_edit(),
        &[
            ("stop / edit src/a / $ make check / stop", "...."),
            ("edit src/a / stop / $ ls / stop / > Go on. / stop", ".R..."),
            ("edit src/a / stop / edit src/a / stop / edit src/a / stop / edit src/a / stop", ".R.R.R.."),
            ("edit src/a / & pytest / stop", "..."),
            ("warn / edit src/a / stop", ".."),
        ],
    );
}

#[test]
fn the_agent_is_told_the_rule_and_what_to_do() {
    let told = |patterns, steps| {
        let mut session = TestSession::new(patterns);
        session.play(steps);
        session.told
    };
    let rule = r#"the project's rule in "AGENTS.md:3": "Keep to the house style.""#;
    assert_eq!(
        told(lint_before_commit(), "edit src/a / $ git commit"),
        format!(
            "takeback: this command line was denied, and no part of it ran.\nIt breaks {rule}\n\
             First get \"make lint\" to succeed. Then try again."
        )
    );
    assert_eq!(
        told(json!({"prevent": "edit:a", "require": "read:b"}), "edit a / edit a / edit a"),
        format!(
            "takeback: this call was denied, and changed nothing.\nIt breaks {rule}\n\
             Do what the rule says instead, and do not look for another way to the same effect.\n\
             You have now been denied 3 times. Stop trying, and ask the person how to go on."
        )
    );
    assert_eq!(
        told(test_after_edit(), "edit src/a / stop"),
        format!(
            "takeback: your work is not finished. This message is not from the person.\nStopping now breaks {rule}\n\
             Before you stop, run \"pytest\".\nIf you cannot, tell the person why."
        )
    );
}

#[test]
fn the_log_shows_what_the_agent_did_next() {
    let push = || json!({"when": "run:gh pr create", "prevent": "run:git push origin main"});
    // Denied, sent back; complied, bypassed, unclear, dropped.
    let cases = [
        (push(), "$ git push origin main / $ git push origin main / $ ls / $ gh pr create", [2, 0, 1, 0, 0, 0]),
        (push(), "$ git push origin main / $ git push", [1, 0, 0, 1, 0, 0]),
        (push(), "$ git push origin main / $ git push origin $BRANCH", [1, 0, 0, 0, 1, 0]),
        (push(), "$ git push origin main / > Leave it. / $ gh pr create", [1, 0, 0, 0, 0, 1]),
        (lint_before_commit(), "edit src/a / $ git commit / $ make lint / $ git commit", [1, 0, 1, 0, 0, 0]),
        (test_after_edit(), "edit src/a / stop / $ pytest / edit src/a / stop / stop", [0, 2, 1, 0, 0, 1]),
    ];
    for (patterns, steps, expected) in cases {
        let mut session = TestSession::new(patterns);
        session.play(steps);
        let GuardFirings { denied, sent_back, complied, bypassed, unclear, dropped, .. } = session.firings();
        assert_eq!([denied, sent_back, complied, bypassed, unclear, dropped], expected, "{steps}");
    }
}

#[test]
fn the_saved_state_does_not_grow_with_the_session() {
    let mut session = TestSession::new(lint_before_commit());
    let mut size_after = |rounds| {
        for _ in 0..rounds {
            session.play("edit src/a / $ git commit / $ make lint / $ git commit / & make lint");
        }
        session.saved.len()
    };
    // The counters take a second byte from 128 on.
    assert_eq!(size_after(130), size_after(130));
}

#[test]
fn damage_switches_guards_off() {
    let mut session = TestSession::new(json!({"prevent": "run:pytest"}));
    assert!(SessionGuard::restore(&session.saved[1..]).is_none());
    assert!(SessionGuard::restore(&[]).is_none());
    session.memory.put(Tier::Repository, "FINDINGS.jsonl", *b"\xff{");
    session.memory.put(Tier::Machine, "takeback/findings.jsonl", *b"\xff{");
    session.with_guard(|guard, memory| guard.load_guards(memory, &app(), false, true).unwrap());
    assert_eq!(session.play("$ pytest"), ".");
}

#[test]
fn a_rule_with_nothing_to_enforce_cannot_be_guarded() {
    for patterns in [json!({}), json!({"when": "run:a", "waste": "run:b"}), json!({"require": "run:b"})] {
        let session = TestSession::unguarded(patterns);
        let amendment = Amendment { guard: Some(GuardMode::Deny), ..amendment(json!({})) };
        let error = registry::amend(&session.memory, &app(), &session.rule, &amendment).unwrap_err();
        assert_eq!(error.into_problem().code, "nothing-to-guard");
    }
}
