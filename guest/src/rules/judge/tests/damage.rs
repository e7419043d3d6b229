//! Losing part of a transcript may make a verdict `unknown`, and never changes it into another one.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::{TestMachine, transcript_info};
use crate::base::time::{self, DAY, SECOND};
use crate::base::wit::judging::Verdict;
use crate::rules::judge::{DigestBuilder, judge};

#[derive(Clone, Copy, Debug)]
enum Step {
    Prompt(&'static str),
    /// A command, and its exit code. It has none if a hook denied it.
    Run(&'static str, Option<i32>),
}

#[derive(Clone, Copy, Debug)]
enum Client {
    ClaudeCode,
    Codex,
    Copilot,
}

#[derive(Clone, Debug)]
enum Harm {
    /// Removes this many lines.
    Remove(usize),
    /// Keeps only the start of a line.
    Tear(Index),
    /// Keeps only the start of a line, and joins the next line to it.
    TearAndJoin(Index),
    Overwrite(&'static str),
}

fn rules() -> Vec<Value> {
    vec![
        json!({"when": "run:git push", "prevent": "run:git push --force"}),
        json!({"when": "run:git push", "prevent": "run:git push --force", "allow": "user:force"}),
        json!({"when": "run:git commit", "require": "ok:make lint", "since": "edit:src/**"}),
        json!({"when": "run:git push", "require": "user:force"}),
        json!({"when": "edit:src/**", "then": "run:make lint"}),
        json!({"when": "run:make lint", "prevent": "output:went wrong"}),
        json!({"when": "run:git commit", "prevent": "run:git commit", "since": "fail:make lint"}),
    ]
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let commands = &["git push", "git push --force", "git commit -m x", "make lint", "echo x > src/a"];
    let run = (select(commands), select(&[Some(0), Some(0), Some(2), None]));
    let step = prop_oneof![
        1 => select(&["Carry on.", "Use force."]).prop_map(Step::Prompt),
        4 => run.prop_map(|(command, code)| Step::Run(command, code)),
    ];
    prop::collection::vec(step, 1..8)
}

fn harms() -> impl Strategy<Value = Vec<(Index, Harm)>> {
    let harm = prop_oneof![
        3 => (1..5_usize).prop_map(Harm::Remove),
        1 => any::<Index>().prop_map(Harm::Tear),
        1 => any::<Index>().prop_map(Harm::TearAndJoin),
        1 => select(&["", "{}", "null", "\0\0\0", "<<<<<<< HEAD"]).prop_map(Harm::Overwrite),
    ];
    prop::collection::vec((any::<Index>(), harm), 1..4)
}

impl Client {
    /// The records of one step, without the fields that link them.
    fn records(self, step: Step, id: &str) -> Vec<Value> {
        let claude = |kind, content| json!({"type": kind, "version": "2.1.0", "message": {"content": content}});
        let codex = |payload| json!({"type": "response_item", "payload": payload});
        let copilot = |kind, data| json!({"type": kind, "data": data});
        let printed = |code| if code == 0 { "fine" } else { "it went wrong" };
        match (self, step) {
            (Self::ClaudeCode, Step::Prompt(text)) => vec![claude("user", json!(text))],
            (Self::ClaudeCode, Step::Run(command, code)) => {
                let output = match code {
                    Some(0) => printed(0).to_owned(),
                    Some(code) => format!("Exit code {code}\n{}", printed(code)),
                    None => "Hook PreToolUse:Bash denied this tool".to_owned(),
                };
                let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
                let result =
                    json!({"type": "tool_result", "tool_use_id": id, "is_error": code != Some(0), "content": output});
                vec![claude("assistant", json!([call])), claude("user", json!([result]))]
            }
            (Self::Codex, Step::Prompt(text)) => {
                vec![codex(json!({"type": "message", "role": "user", "content": [{"text": text}]}))]
            }
            (Self::Codex, Step::Run(command, code)) => {
                let output = match code {
                    Some(code) => format!("Exit code: {code}\nWall time: 1 seconds\nOutput:\n{}", printed(code)),
                    None => "Command blocked by PreToolUse hook".to_owned(),
                };
                let arguments = json!({"cmd": command}).to_string();
                vec![
                    codex(json!({"type": "function_call", "call_id": id, "name": "shell", "arguments": arguments})),
                    codex(json!({"type": "function_call_output", "call_id": id, "output": output})),
                ]
            }
            (Self::Copilot, Step::Prompt(text)) => vec![copilot("user.message", json!({"content": text}))],
            (Self::Copilot, Step::Run(command, code)) => {
                let call = json!({"toolCallId": id, "toolName": "bash", "arguments": {"command": command}});
                let result = match code {
                    Some(code) => {
                        json!({"toolCallId": id, "shellExecution": {"exitCode": code}, "result": {"content": printed(code)}})
                    }
                    None => json!({"toolCallId": id, "error": {"code": "denied"}}),
                };
                vec![copilot("tool.execution_start", call), copilot("tool.execution_complete", result)]
            }
        }
    }

    fn lines(self, steps: &[Step], machine: &TestMachine) -> Vec<String> {
        let mut records = match self {
            Self::ClaudeCode => vec![],
            Self::Codex => vec![json!({"type": "session_meta", "payload": {"id": "s", "cwd": "/app"}})],
            Self::Copilot => vec![json!({"type": "session.start", "data": {"context": {"cwd": "/app"}}})],
        };
        for (index, &step) in steps.iter().chain(&[Step::Prompt("Thanks.")]).enumerate() {
            records.extend(self.records(step, &format!("call{index}")));
        }
        let mut lines = Vec::new();
        for (number, mut record) in (0_i64..).zip(records) {
            let (id, parent) = (format!("r{number}"), (number > 0).then(|| format!("r{}", number - 1)));
            let links = match self {
                Self::ClaudeCode => json!({"uuid": id, "parentUuid": parent, "cwd": "/app"}),
                Self::Codex => json!({"ordinal": number}),
                Self::Copilot => json!({"id": id, "parentId": parent}),
            };
            record.as_object_mut().unwrap().extend(links.as_object().unwrap().clone());
            record["timestamp"] = time::format(machine.at + DAY + number * SECOND).into();
            lines.push(format!("{record}\n"));
        }
        lines
    }
}

/// Harms the line at `place`, or some from there on. The last line stays whole, because a transcript that ends early
/// is just a shorter session.
fn harm(lines: &mut Vec<String>, place: Index, harm: &Harm) {
    let last = lines.len() - 1;
    if last == 0 {
        return;
    }
    let at = place.index(last);
    let start_of = |line: &str, cut: &Index| line[..cut.index(line.len().max(2) - 1).min(line.len())].to_owned();
    match harm {
        Harm::Remove(count) => drop(lines.drain(at..last.min(at + count))),
        Harm::TearAndJoin(cut) if at + 1 < last => lines[at] = start_of(&lines[at], cut),
        Harm::Tear(cut) | Harm::TearAndJoin(cut) => lines[at] = start_of(&lines[at], cut) + "\n",
        Harm::Overwrite(text) => lines[at] = format!("{text}\n"),
    }
}

/// A text that is refused as a whole gets no verdict, which counts as `unknown` here.
fn verdict(machine: &TestMachine, lines: &[String]) -> Verdict {
    let text = lines.concat();
    let mut builder = DigestBuilder::new(&machine.request(), transcript_info("s", &text), Vec::new());
    builder.push(&text);
    let Ok(digest) = builder.finish() else { return Verdict::Unknown };
    judge(&machine.memory, &machine.request(), &[digest]).unwrap().judgments[0].verdict
}

proptest! {
    #![proptest_config(crate::base::testing::seeded())]

    #[test]
    fn a_sure_verdict_stays_or_becomes_unknown(
        client in select(&[Client::ClaudeCode, Client::Codex, Client::Copilot]),
        steps in steps(),
        harms in harms(),
    ) {
        for rule in rules() {
            let machine = TestMachine::new(rule.clone());
            let mut lines = client.lines(&steps, &machine);
            let whole = verdict(&machine, &lines);
            if whole == Verdict::Unknown {
                continue;
            }
            for (place, kind) in &harms {
                harm(&mut lines, *place, kind);
            }
            let harmed = verdict(&machine, &lines);
            prop_assert!(
                harmed == whole || harmed == Verdict::Unknown,
                "{:?} became {:?} for {}:\n{}", whole, harmed, rule, lines.concat()
            );
        }
    }
}
