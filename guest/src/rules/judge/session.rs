//! Joins the transcripts of each session into one list of events, in which no event is counted twice.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::digest::{DigestEvent, Ending, TranscriptDigest};
use super::loaded_rules::NOTHING_KNOWN;
use super::stored_verdict::Moment;
use crate::base::time::{SECOND, Timestamp};
use crate::base::wit::judging::Evidence;
use crate::rules::evaluate::{
    CompiledRule, Evaluation, Evaluator, EventPosition, EventRole, MatchedEvent, SessionCoverage,
};

const MINUTE: Timestamp = 60 * SECOND;
/// A session whose last turn finished counts as ended after this much silence.
const SILENCE_AFTER_TURN: Timestamp = 30 * MINUTE;
/// A session that stopped in the middle of a turn counts as ended after this much silence.
const SILENCE_IN_TURN: Timestamp = 12 * 60 * MINUTE;

/// The work of a main agent and its subagents, as far as their transcripts were read.
pub struct Session<'d> {
    pub id: &'d str,
    /// The main agent's transcript comes first. There is at least one transcript.
    pub transcripts: Vec<&'d TranscriptDigest>,
    pub began: Timestamp,
    pub last_active: Timestamp,
    /// Whether the session may still be going.
    pub is_live: bool,
    /// False when several transcripts have matches, and one of them has no times by which to order its events.
    is_ordered: bool,
    /// A subagent that the session started and whose transcript was not read, if there is any.
    pub unread_subagent: Option<&'d str>,
    /// The events of all the transcripts, in the order they happened.
    pub events: Vec<SessionEvent<'d>>,
}

/// An event of a digest, with what is known of it only once the whole session is assembled.
#[derive(Clone, Copy)]
pub struct SessionEvent<'d> {
    pub digested: &'d DigestEvent,
    pub transcript: &'d TranscriptDigest,
    /// The index of that transcript in [`Session::transcripts`].
    transcript_index: usize,
    /// True when the session is a fork, and copied this event from an older session.
    is_replayed: bool,
    /// The [`pattern_bits`] of the patterns that the event matches. A gap has every bit set, since it may hide any match.
    pattern_bits: u64,
    /// The index of the latest prompt before this event.
    previous_prompt: Option<usize>,
}

impl<'d> SessionEvent<'d> {
    fn new(digested: &'d DigestEvent, transcript: &'d TranscriptDigest, transcript_index: usize) -> Self {
        let patterns = digested.hits.iter().map(|hit| hit.pattern);
        let pattern_bits = if digested.role == EventRole::Gap { u64::MAX } else { pattern_bits(patterns) };
        Self { digested, transcript, transcript_index, is_replayed: false, pattern_bits, previous_prompt: None }
    }

    pub fn time(&self) -> Timestamp {
        self.digested.time.unwrap_or(self.transcript.began)
    }

    /// A key that this event shares with its copies in forks. It includes the time, because some clients use the same
    /// ids in unrelated sessions.
    pub fn fork_key(&self) -> Option<u64> {
        Some(self.digested.id? ^ self.digested.time?.cast_unsigned())
    }

    pub fn evidence(&self) -> Evidence {
        self.transcript.evidence(self.digested.line, &self.digested.text)
    }
}

impl<'d> Session<'d> {
    /// Groups transcripts into sessions, and returns the oldest session first.
    pub fn gather(transcripts: &'d [TranscriptDigest], now: Timestamp) -> Vec<Self> {
        let mut by_id = BTreeMap::<_, Vec<_>>::new();
        for transcript in transcripts {
            by_id.entry(transcript.session.as_str()).or_default().push(transcript);
        }
        // A fork's transcript also names the subagents of its parent session, so look for them in every session.
        let read_subagents = transcripts.iter().filter_map(|transcript| transcript.agent.as_deref()).collect();
        let mut sessions: Vec<_> =
            by_id.into_iter().map(|(id, transcripts)| Self::new(id, transcripts, &read_subagents, now)).collect();
        // A fork has the same start time as its parent, but a younger file. Files that were created in the same minute
        // may have been copied here together, so then the last activity decides.
        sessions.sort_by_key(|session| {
            (session.began, session.transcripts[0].created.map(|time| time / MINUTE), session.last_active)
        });
        let mut counted = FxHashSet::default();
        for session in &mut sessions {
            for event in &mut session.events {
                event.is_replayed =
                    event.digested.is_copied || event.fork_key().is_some_and(|key| counted.contains(&key));
            }
            counted.extend(session.events.iter().filter(|event| !event.is_replayed).filter_map(SessionEvent::fork_key));
        }
        sessions
    }

    fn new(
        id: &'d str,
        mut transcripts: Vec<&'d TranscriptDigest>,
        read_subagents: &BTreeSet<&str>,
        now: Timestamp,
    ) -> Self {
        transcripts.sort_by_key(|digest| (digest.agent.is_some(), digest.began, digest.continues, &digest.name));
        let began = transcripts.iter().map(|digest| digest.began).min().unwrap_or_default();
        let last_active = transcripts.iter().map(|digest| digest.last_active).max().unwrap_or_default();
        let is_live = match transcripts[0].ending {
            Ending::InTurn => now.saturating_sub(last_active) < SILENCE_IN_TURN,
            Ending::AfterTurn => now.saturating_sub(last_active) < SILENCE_AFTER_TURN,
            Ending::Final => false,
        };
        let with_matches: Vec<_> = transcripts.iter().filter(|digest| digest.has_matches()).collect();
        let is_ordered = with_matches.len() < 2 || with_matches.iter().all(|digest| digest.has_times);
        let mut spawned = transcripts.iter().flat_map(|digest| &digest.spawned).map(String::as_str);
        let unread_subagent = spawned.find(|agent| !read_subagents.contains(agent));

        let mut events = merge_events(&transcripts);
        let mut latest_prompt = None;
        for (index, event) in events.iter_mut().enumerate() {
            event.previous_prompt = latest_prompt;
            if event.digested.role == EventRole::Prompt {
                latest_prompt = Some(index);
            }
        }
        Self { id, began, last_active, is_live, is_ordered, unread_subagent, events, transcripts }
    }

    /// False when only subagents' transcripts were read.
    pub fn has_main_transcript(&self) -> bool {
        self.transcripts[0].agent.is_none()
    }

    pub fn has_every_transcript(&self) -> bool {
        self.has_main_transcript() && self.unread_subagent.is_none()
    }

    pub fn coverage(&self) -> SessionCoverage {
        SessionCoverage {
            has_beginning: self.has_main_transcript() && !self.transcripts[0].continues,
            has_every_agent: self.has_every_transcript(),
            is_ordered: self.is_ordered,
        }
    }

    /// Runs an evaluator for `rule` over the session. The evaluation refers to events by their index in `self.events`.
    pub fn evaluate(&self, rule: &CompiledRule) -> Evaluation {
        let mut evaluator = Evaluator::new(rule, self.coverage());
        // Most events match only other rules' patterns, and are skipped. A rule with no patterns must still see gaps.
        let wanted_bits = if rule.all.is_empty() { u64::MAX } else { pattern_bits(rule.all.iter().copied()) };
        let mut first_skipped = 0;
        for (index, event) in self.events.iter().enumerate() {
            if event.pattern_bits & wanted_bits == 0 {
                continue;
            }
            // The latest prompt matters even if it matches nothing, because it cancels what earlier prompts allowed.
            if let Some(prompt) = event.previous_prompt
                && prompt >= first_skipped
            {
                evaluator.step(rule, &self.matched_event(prompt, rule));
            }
            evaluator.step(rule, &self.matched_event(index, rule));
            first_skipped = index + 1;
        }
        if self.is_live { evaluator.result_so_far() } else { evaluator.result_at_end(rule) }
    }

    /// The facts that decide the period of the event with this index.
    pub fn moment(&self, index: usize, rule: &CompiledRule) -> Moment {
        let event = &self.events[index];
        let loaded = event.transcript.loaded(event.digested.loaded_state, rule.index);
        Moment { began: self.began, time: event.time(), loaded }
    }

    pub fn matched_event(&self, index: usize, rule: &CompiledRule) -> MatchedEvent<'d> {
        let event = &self.events[index];
        let moment = self.moment(index, rule);
        MatchedEvent {
            position: EventPosition {
                index,
                transcript: event.transcript_index,
                line: event.digested.line,
                time: event.time(),
                background_end: event.digested.background_end.as_deref().copied(),
            },
            role: event.digested.role,
            hits: &event.digested.hits,
            is_replayed: event.is_replayed,
            loaded: moment.loaded,
            period: moment.period(rule.recorded),
        }
    }
}

/// A set of pattern numbers as 64 bits, one for each number modulo 64. Sets that share no bit share no pattern.
fn pattern_bits(patterns: impl Iterator<Item = u32>) -> u64 {
    patterns.fold(0, |bits, pattern| bits | 1 << (pattern % u64::BITS))
}

/// The events of all the transcripts in order of time. An event that several transcripts record is listed once.
fn merge_events<'d>(transcripts: &[&'d TranscriptDigest]) -> Vec<SessionEvent<'d>> {
    if let [transcript] = transcripts {
        return transcript.events.iter().map(|digested| SessionEvent::new(digested, transcript, 0)).collect();
    }
    let mut timed: Vec<(Timestamp, SessionEvent)> = Vec::new();
    // For each event's id and text: its index in `timed`, and the transcript in which it was first found.
    let mut known = BTreeMap::new();
    for (transcript_index, transcript) in transcripts.iter().enumerate() {
        // Time never goes backwards here, so that sorting keeps the order of a transcript's lines.
        let mut time = Timestamp::MIN;
        for digested in &transcript.events {
            let event = SessionEvent::new(digested, transcript, transcript_index);
            time = time.max(event.time());
            if let Some(id) = digested.id {
                let identity = (id, &digested.text);
                if let Some(&(index, found_in)) = known.get(&identity)
                    && found_in != transcript_index
                {
                    // Prefer the original, and then the copy whose transcript says which instructions the agent had.
                    let (_, kept): &mut (_, SessionEvent) = &mut timed[index];
                    if kept.digested.is_copied || kept.digested.loaded_state == NOTHING_KNOWN && !digested.is_copied {
                        *kept = event;
                    }
                    continue;
                }
                known.insert(identity, (timed.len(), transcript_index));
            }
            timed.push((time, event));
        }
    }
    timed.sort_by_key(|&(time, _)| time);
    timed.into_iter().map(|(_, event)| event).collect()
}
