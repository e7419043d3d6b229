//! Finds statements that were true in one session and mean nothing to the next, such as "PR 12 is still open".

use super::Scope;
use crate::base::problem::Problem;
use crate::prose::{self, Block, Phrases, Sentence, Word, WordKind};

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
    "COUNT|an|a hour*|minute* in|into this",
    "after lunch",
    "today 's run|build|deploy|session|attempt|failure|work",
    "^ earlier ,? i|we|the",
    "first|second|third|last attempt|try .. failed|worked|passed|succeeded|timed|did",
    "worked|passed|succeeded on the second|third|fourth attempt|try|run",
    "this time around? $",
    "build|run|job|pipeline|deploy|pr NUMBER went|failed|passed|was|finished|succeeded",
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
    "neither|none|nothing .. helped|worked $",
    "neither|none|nothing .. fixed|solved it",
    "did not help|work $",
    "did not fix|solve it",
    "my first|second|third|fourth|last|latest run|attempt|try|build",
    "^ the last|latest run|build|deploy|attempt took|failed|passed|crashed|finished|ended|died|was",
    "i am going|about|planning to",
    "after|from|in today 's load|import|sync|release|batch|training|test*|changes",
    "no luck|avail|joy",
    "still running|open|up|going .. terminal|tmux|tab|pane|background",
    "the user just? asked|said|told|wanted|approved|confirmed|decided|chose|agreed",
]);

/// Phrases that say how far a piece of work has got.
static PROGRESS: Phrases = Phrases::new(&[
    "COUNT of|out of? the? COUNT .. done|finished|complete|migrated|converted|ported|updated|fixed|reviewed|processed",
    "migrated|converted|ported|finished|completed|fixed|reviewed|processed|done COUNT of|out",
    "COUNT .. still? remain|remaining $",
    "COUNT .. BE? left|outstanding|pending $",
    "COUNT .. to go $",
    "left|remains|yet to do|be|migrate|convert|port|fix|write",
    "still to? do|todo $",
    "still need|needs to be updated|converted|migrated|ported|fixed|done|written|reviewed|tested|merged|moved",
    "still need|needs updating|converting|migrating|porting|fixing|doing|work|review|tests",
    "^ next up",
    "^ up next",
    "BE up? next $",
    "^ progress|wip|remaining|handoff update|note? :",
    "^ status|done|completed update? : ... done|finished|remaining|next|blocked|pending|left|progress|complete",
    "BE about|roughly|nearly|almost|around NUMBER? done|finished|complete|through",
    "BE NUMBER done|finished|complete|through",
    "BE done|finished|complete|migrated|converted|ported ... not yet|started",
    "BE done|finished|complete|migrated|converted|ported ... still|remain|remains",
    "not been? started|touched|run|applied|pushed|committed|merged|tested|reviewed|deployed .. yet",
    "BE|has|have not yet been? started|touched|run|applied|pushed|committed|merged|tested|reviewed|deployed",
    "^ still? have not .. yet",
    "^ about to",
    "^ halfway|midway|partway|mostly|nearly|almost done|through|finished",
    "^ currently|now on|at|running|working|doing|testing|building|training|migrating",
    "^ so far ... has|have been",
    "BE at|on * NUMBER of NUMBER",
    "* NUMBER BE waiting|stuck|queued",
    "BE done|finished|complete|migrated|converted|ported ... next $",
    "got as far as",
    "stopped|paused|stuck at|on|after NAME|NUMBER|step|row|line|batch|file",
    "left off",
    "^ done|finished|completed|todo|remaining next? :",
    "^ to do :",
    "will .. the rest|remainder",
    "will .. tomorrow",
    "^ still|currently working|waiting|debugging|investigating|trying|looking|blocked|stuck",
    "pr|branch|work|we BE still|currently|now? waiting|debugging|investigating|blocked|stuck",
    "in the middle of .. migrat*|refactor*|rebas*|renam*",
]);

/// Phrases that date a statement to the moment of writing.
static NOW: Phrases = Phrases::new(&[
    "currently|presently|today|atm",
    "right|just now",
    "now $",
    "at the|this moment|point",
    "at present",
    "as of now|today|this|NUMBER|the",
    "as we|i speak|write",
    "last|latest count|check|look",
    "time of writing",
    "this week|sprint",
    "now|still has|have|holds|contains|shows|sits|points",
    "since monday|tuesday|wednesday|thursday|friday|lunch|noon",
]);
/// Phrases for what some data or a running system holds, which changes without any change to the code.
static STATE_OF_DATA: Phrases = Phrases::new(&[
    "COUNT .. rows|records|entries|users|accounts|orders|items|messages|jobs|documents|events|customers|duplicates",
    "has|have|holds|contains|shows|at|BE about|around|roughly|only|just? COUNT",
    "BE .. empty|full|stale|dirty|locked|seeded|populated|corrupt*|missing|behind|ahead|stuck|paused|down|offline",
    "BE .. pointing|pointed|sitting|booted|checked|logged|switched|turned|commented|rebuilding|reindexing|expired",
    "leftover|orphaned|stale|dummy|duplicate",
    "out of sync|date|disk|space",
]);
/// Phrases for what was decided or built. "Currently" before one of these only allows for a later decision.
static LASTING: Phrases = Phrases::new(&[
    "support*|require*|target*|pinned|pins|uses|use|limit*|maximum|minimum|default*|version|implemented|allows",
    "^ your",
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
    "my",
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
    "what .. did|worked|helped",
]);

static JOB: Phrases = Phrases::new(&["run|job|build|pipeline|workflow|process id? NUMBER"]);

/// Reports the first sentence of `block` that is about one session.
pub fn fault(block: &Block, scope: Scope) -> Option<Problem> {
    let mut particular = block.sentences.iter().filter(|sentence| !GENERAL.are_in(&sentence.words));
    // In a proposal, "I" is the agent of one session. In an instruction file it may be the file's owner, which is fine.
    let is_report = |sentence: &Sentence| scope == Scope::Proposal && reports_own_action(&sentence.words);
    let sentence = particular.find(|sentence| is_of_one_session(sentence) || is_report(sentence))?;
    Some(problem(sentence.line))
}

/// Reports a checklist that is partly ticked, which records how far some work has got.
pub fn ticked_checklist(text: &str, blocks: &[Block]) -> Option<Problem> {
    // A block's text leaves out its checkbox, so look at its line in the source.
    let lines: Vec<_> = text.lines().map(|line| prose::list_item(line.trim_start())).collect();
    let first_with = |checkbox: &str| {
        super::sentences(blocks)
            .map(|sentence| sentence.line)
            .find(|&line| matches!(lines.get(line as usize - 1), Some(Some((_, item))) if item.starts_with(checkbox)))
    };
    first_with("[ ] ").and(first_with("[x] ")).map(problem)
}

fn problem(line: u32) -> Problem {
    let help =
        "state what will still be true in a later session (the cause, or the command that works), or leave it out";
    Problem::new("session-only", "this is a fact about one session").help(help).at_line(line)
}

fn is_of_one_session(sentence: &Sentence) -> bool {
    let words = &sentence.words;
    let names_job = JOB.find(words).is_some_and(|found| is_long_number(&words[found.end - 1]));
    let is_here = HERE_AND_NOW
        .find(words)
        .is_some_and(|found| TEMPORARY_STATE.are_in(words) || HERE_AND_NOW.are_in(&words[found.end..]));
    let is_present_state = NOW.are_in(words) && STATE_OF_DATA.are_in(words) && !LASTING.are_in(words);
    let is_progress = PROGRESS.are_in(words) && !prose::is_order(prose::first_clause(words));
    SESSION_ONLY.are_in(words)
        || names_job
        || is_here
        || is_present_state
        || is_progress
        || words.iter().any(is_scratch_file)
}

/// Whether `words` tell what their author did: "I moved the server", or in a diary's style, "Moved the server".
fn reports_own_action(words: &[Word]) -> bool {
    const NOT_PAST: [&str; 3] = ["eed", "embed", "provided"];
    static AUTHOR: Phrases = Phrases::new(&["i have|had? just|already|also|then?"]);
    static DIARY: Phrases = Phrases::new(&[
        "waiting|blocked|working on|for",
        "still have|need|got to",
        "we got|managed|spent|found|hit",
        "we? attempted|experimented|bisected|narrowed",
        "ran|rebuilt|built|sent|threw|brought|began the|a|an|all|it|out|into",
        "checked|confirmed|verified|looked|investigated|tested|ruled the|that|at|into|out|it",
        "we? just|already|also? tried|reran|restarted|reverted|bumped|spent|finished|cleared|stashed|retried|rebased",
        "just|already? ran|added|fixed|updated|removed|renamed|moved|deleted|disabled|got|left the|a|an|all|it|NAME",
    ]);
    /// Words that show a past form before them to be a verb, and not an adjective as in "Generated files".
    static OBJECT: Phrases = Phrases::new(&["the|a|an|all|both|it|them|my|our|everything|down|back|half|most|COUNT"]);
    let is_past = |verb: &Word| {
        verb.is_one_of(&["got", "found", "made", "put", "took", "spent", "wrote", "did", "was", "went", "gave", "set"])
            || verb.kind == WordKind::Plain
                && verb.text.ends_with("ed")
                && !NOT_PAST.iter().any(|end| verb.text.ends_with(end))
    };
    let verb = AUTHOR.find(words).and_then(|author| words.get(author.end));
    let follows_already = matches!(words, [first, verb, ..] if first.is_one_of(&["already", "just"]) && is_past(verb));
    let opens_with_past = words.first().is_some_and(|verb| is_past(verb) && !verb.is_one_of(&["put", "set"]))
        && OBJECT.end_from(words, 1).is_some();
    verb.is_some_and(is_past) || follows_already || opens_with_past || DIARY.end_from(words, 0).is_some()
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
