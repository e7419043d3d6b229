//! Finds the instructions that lie past the size at which a client stops reading.

use super::KIND;
use crate::base::text;
use crate::base::wit::checkup::{Finding, InstructionFile, Reader};
use crate::checkup::trace::{self, Trace};
use crate::prose;

pub fn finding(
    file: &InstructionFile,
    Reader { client, limit, setting }: &Reader,
    traces: &[Trace],
) -> Option<Finding> {
    // When nothing of a file is read, an earlier file has used up a shared limit, and has a finding of its own.
    let limit = limit.filter(|&limit| limit > 0)? as usize;
    let (read, unread) = file.text.split_at(file.text.floor_char_boundary(limit));
    if unread.trim().is_empty() {
        return None;
    }
    let blank = &unread[..unread.len() - unread.trim_start().len()];
    let first_line = (read.matches('\n').count() + blank.matches('\n').count()) as u32 + 1;
    let lost_lines = file.text.trim_end().lines().count() + 1 - first_line as usize;

    let mut rule_lines = Vec::new();
    for sentence in prose::blocks(&file.text).iter().flat_map(|block| &block.sentences) {
        if sentence.line >= first_line && prose::is_order(&sentence.words) {
            rule_lines.push(sentence.line);
        }
    }
    let mut summary = format!("{client} stops reading {} at line {first_line}, and misses ", file.path);
    summary += &text::count(lost_lines, "line");
    if !rule_lines.is_empty() {
        summary += &format!(" with {}", text::count(rule_lines.len(), "rule"));
    }
    // The first rule that is lost says more than the line at which the cut happens to fall.
    let mut cited = Vec::from_iter(rule_lines.first().copied().into_iter().chain([first_line]));
    cited.dedup();

    let mut next =
        format!("Move {} of reference text to files that agents are told to read", text::count(unread.len(), "byte"));
    next += &setting.as_ref().map_or_else(|| ".".to_owned(), |setting| format!(", or raise `{setting}`."));

    // A session that was given less than the limit began before the file outgrew it.
    let affected = traces.iter().filter(|trace| trace.client == *client && trace.instruction_bytes >= limit);
    Some(Finding {
        kind: KIND.to_owned(),
        summary,
        sessions: trace::count_sessions(affected),
        lines: cited.into_iter().map(|line| file.cite(line)).collect(),
        evidence: Vec::new(),
        next,
    })
}
