//! Finds statements that were true in one session and mean nothing to the next, such as "PR 12 is still open".

use super::Scope;
use crate::base::problem::Problem;
use crate::prose::{Block, Phrases, Sentence, Word, WordKind};

/// Phrases that tie a sentence to one session by themselves, unless the sentence is also [`GENERAL`].
static SESSION_ONLY: Phrases = Phrases::new(&[
    "i have|had|just|already|also|then|only? tried|ran|started|launched|skipped|left|noticed|reverted|stashed|killed",
    "i have|had|just|already|also? disabled|commented|pushed|opened|restarted|reran|checked|verified|hit|got|saw",
    "i could|did|was|have not|unable",
    "i am still|currently|now? working|waiting|debugging|investigating|halfway|midway",
    "i|we have? just added|changed|fixed|made|ran|merged|pushed|created|wrote|renamed|moved|finished|discussed",
    "as we|i? discussed|agreed earlier|today|yesterday|before",
    "^ as discussed|agreed|requested above|earlier? $",
    "where we|i left off",
    "pick up from there|here",
    "BE half|partly|partially|mostly done|finished|converted|migrated",
    "pr|issue|ticket|task|tasks|step|steps|phase NUMBER .. BE still|done|finished|complete|next|blocked|waiting",
    "this morning|afternoon|evening",
    "yesterday|tonight",
    "earlier|later today",
    "last night",
    "a|an|COUNT minute*|hour*|moment* ago",
    "until|once|after task|step|phase|pr|ticket NUMBER lands|merges|ships",
    "task|step|phase NUMBER just|already added|landed|changed|created",
    "BE still? running .. pid|background",
    "pid NUMBER",
    "^ the? branch|worktree .. has uncommitted|unpushed",
    "BE halfway|midway|partway through",
    "until i",
    "i .. earlier",
    "NUMBER BE still running|open|pending",
    "in the thread|conversation|discussion|chat above",
    "^ for this task|ticket ,",
    "the user just? asked|said|told|wanted|approved|confirmed|decided|chose|agreed",
]);

/// Phrases about the time or place of writing. One alone is not enough: the sentence also needs a second one, or a
/// [`TEMPORARY_STATE`].
static HERE_AND_NOW: Phrases = Phrases::new(&[
    "this|current|last|previous session|conversation|chat",
    "on|in|for|during this|my|our branch|pr|worktree|run|attempt",
    "for this task|ticket",
    "today|tomorrow",
    "right|for|just now",
    "at the moment",
    "so far",
    "earlier $",
    "my scratch|local|last|earlier|previous|changes|edits|fix|run|branch|patch",
    "the last|previous run|attempt",
    "until .. lands|merges|merged|back",
]);

/// Phrases for a past event, or for a state that will not last.
static TEMPORARY_STATE: Phrases = Phrases::new(&[
    "was|were|failed|ran|tried|worked|passed|broke|added|changed|skipped|took|timed|crashed|decided|hit",
    "temporarily|uncommitted|unverified|untested|unpushed|unfinished|stashed|halfway|wip",
    "BE still|currently? red|down|failing|broken|disabled|running|blocked|unavailable|offline|done|pending",
    "on purpose",
    "outage|incident",
    "in progress",
    "not yet",
    "i|we BE|have",
]);

/// Phrases that make a sentence apply to every session, as in "never revert what the user asked for".
static GENERAL: Phrases = Phrases::new(&[
    "if|unless|whenever|whether|always|never|each|every|e.g|example",
    "when|once|after|before i|we",
    "when|once|after|before the user|session",
    "^ once|after|before the",
    "^ when",
    "what|whatever|that|which|than|as|files|changes|anything the user",
    "you have? changed|made|touched|created|edited|added|did|wrote|modified|learned|ran|started",
    "only|any|anything|nothing ... this session|conversation",
    "^ VERB ... this session|conversation",
    "what|which|that BE? changed|done|happened|learned",
]);

static JOB: Phrases = Phrases::new(&["run|job|build|pipeline|workflow|process id? NUMBER"]);

/// Reports the first sentence of `block` that is about one session.
pub fn fault(block: &Block, scope: Scope) -> Option<Problem> {
    let mut particular = block.sentences.iter().filter(|sentence| !GENERAL.are_in(&sentence.words));
    // In a proposal, "I" is the agent of one session. In an instruction file it may be the file's owner, which is fine.
    let is_report = |sentence: &Sentence| scope == Scope::Proposal && reports_own_action(&sentence.words);
    let sentence = particular.find(|sentence| is_of_one_session(sentence) || is_report(sentence))?;
    let help =
        "state what will still be true in a later session (the cause, or the command that works), or leave it out";
    Some(Problem::new("session-only", "this is a fact about one session").help(help).at_line(sentence.line))
}

fn is_of_one_session(sentence: &Sentence) -> bool {
    let words = &sentence.words;
    let names_job = JOB.find(words).is_some_and(|found| is_long_number(&words[found.end - 1]));
    let is_here = HERE_AND_NOW
        .find(words)
        .is_some_and(|found| TEMPORARY_STATE.are_in(words) || HERE_AND_NOW.are_in(&words[found.end..]));
    SESSION_ONLY.are_in(words) || names_job || is_here || words.iter().any(is_scratch_file)
}

/// Whether `words` contain "I" and a verb that ends in "-ed", as in "I moved the server".
fn reports_own_action(words: &[Word]) -> bool {
    static AUTHOR: Phrases = Phrases::new(&["i have|had? just|already|also|then?"]);
    let verb = AUTHOR.find(words).and_then(|author| words.get(author.end));
    verb.is_some_and(|verb| verb.kind == WordKind::Plain && verb.text.ends_with("ed") && !verb.text.ends_with("eed"))
}

/// Whether `word` is a number long enough to be the id of a CI run or a process.
fn is_long_number(word: &Word) -> bool {
    word.kind == WordKind::Number && word.text.len() >= 5 && word.text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `word` is a path under `/tmp/` whose name looks generated.
fn is_scratch_file(word: &Word) -> bool {
    let is_generated = |part: &str| part.len() >= 6 && part.bytes().filter(u8::is_ascii_digit).count() >= 3;
    word.text.strip_prefix("/tmp/").is_some_and(|name| name.split(['-', '_', '.', '/', ' ']).any(is_generated))
}
