//! Each case is a small transcript and the events it holds, one to a line. Every case is also read in pieces.

mod claude_code;
mod codex;
mod others;

use proptest::prelude::*;
use serde_json::Value;

use super::*;
use crate::activity::event::{Action, CallResult, Dialect, Instructions, Progress};

fn read<'c>(chunks: impl IntoIterator<Item = &'c str>) -> (Vec<Event>, Result<Header, Problem>) {
    let (mut reader, mut events) = (Reader::new(Options { outputs: true }), Vec::new());
    for chunk in chunks {
        reader.push(chunk, &mut |event| events.push(event));
    }
    let header = reader.finish(&mut |event| events.push(event));
    (events, header)
}

fn jsonl(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

fn pretty(document: &Value) -> String {
    format!("{document:#}\n")
}

/// Describes an event as `LINE [AGENT] WHAT`. A call is followed by `: OUTCOME [EXIT CODE] ["OUTPUT"]`.
fn describe(event: &Event) -> String {
    let call = |what: String, result: &CallResult| {
        let code = result.exit_code.map(|code| format!(" {code}")).unwrap_or_default();
        let output = result.output.as_deref().map(str::trim).filter(|output| !output.is_empty());
        format!("{what}: {:?}{code}{}", result.outcome, output.map(|output| format!(" {output:?}")).unwrap_or_default())
    };
    let what = match &event.action {
        Action::Run { command, dialect: Dialect::Posix, result } => call(format!("run {command}"), result),
        Action::Run { command, result, .. } => call(format!("powershell {command}"), result),
        Action::Read { path, result } => call(format!("read {path}"), result),
        Action::Edit { path, added, result, .. } => call(format!("edit {path} +{}", added.trim()), result),
        Action::Tool { name, result } => call(format!("tool {name}"), result),
        Action::Say(text) => format!("say {text}"),
        Action::User(text) => format!("user {text}"),
        Action::Instructions(Instructions { files, complete }) => {
            let texts: Vec<_> = files.iter().map(|file| file.text.as_deref().unwrap_or("?").trim()).collect();
            format!("{} {texts:?}", if *complete { "has" } else { "gains" })
        }
        Action::Gap(_) => "gap".to_owned(),
    };
    format!("{} {}{what}", event.line, event.agent.as_ref().map(|agent| format!("[{agent}] ")).unwrap_or_default())
}

#[track_caller]
fn check(transcript: &str, expected: &[&str]) -> (Vec<Event>, Header) {
    let whole = read([transcript]);
    assert_eq!(whole.0.iter().map(describe).collect::<Vec<_>>(), expected);
    assert_eq!(read(transcript.split_inclusive(|_| true)), whole);
    (whole.0, whole.1.unwrap())
}

fn samples() -> Vec<String> {
    [vec![claude_code::sample(), codex::sample()], others::samples()].concat()
}

proptest! {
    #![proptest_config(crate::base::testing::seeded())]

    #[test]
    fn any_chunking_gives_the_same_events(
        mut text in prop::sample::select(samples()),
        damage in prop::collection::vec((any::<prop::sample::Index>(), r#"[\]\[{}",:\\\né]{0,2}"#, 0..40usize), 0..3),
        cuts in prop::collection::vec(any::<prop::sample::Index>(), 0..12),
    ) {
        for (at, insert, remove) in damage {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + remove), &insert);
        }
        let mut cuts: Vec<_> = cuts.iter().map(|cut| text.floor_char_boundary(cut.index(text.len()))).collect();
        cuts.extend([0, text.len()]);
        cuts.sort_unstable();
        prop_assert_eq!(read(cuts.windows(2).map(|cut| &text[cut[0]..cut[1]])), read([&*text]));
    }
}

#[test]
fn a_transcript_cut_anywhere_within_a_record_has_a_gap() {
    for text in samples() {
        let is_document = text.starts_with("{\n");
        for (end, _) in text.trim_end().char_indices().skip(1).step_by(7) {
            let is_between_lines = !is_document && (text[..end].ends_with('\n') || text[end..].starts_with('\n'));
            let (events, header) = read([&text[..end]]);
            let has_gap = events.iter().any(|event| matches!(event.action, Action::Gap(_)));
            assert!(header.is_err() || has_gap != is_between_lines, "{}", &text[..end]);
        }
    }
}

#[test]
fn other_files_have_no_format() {
    for text in [
        "",
        "# Notes\n",
        "{\"id\":\"w-1\",\"claim\":\"c\",\"because\":\"b\"}\n",
        "{\n  \"name\": \"app\",\n  \"steps\": [{\"run\": \"make\"}]\n}\n",
        r#"{"messages":[{"role":"user","content":"hi"}]}"#,
        "[1, 2]",
    ] {
        assert_eq!(read([text]).1.unwrap_err().code, "unknown-format", "{text}");
    }
}

#[test]
fn an_overlong_line_costs_only_itself() {
    let (sample, piece) = (claude_code::sample(), "x".repeat(1 << 20));
    let pieces = std::iter::repeat_n(&*piece, (RECORD_LIMIT >> 20) + 1).chain(["\n", &sample]);
    let (events, _) = read(pieces);
    assert_eq!(describe(&events[0]), "1 gap");
    assert_eq!(events.len(), 1 + read([&*sample]).0.len());
}
