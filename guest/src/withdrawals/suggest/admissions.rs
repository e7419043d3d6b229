//! Finds the messages in which an agent takes back a claim in so many words.
//!
//! The agent must say, of itself and as a fact, that something that it said or believed was untrue. Agreement ("you're
//! right"), an apology, a slip in its work, a supposition ("if I'm wrong") and somebody else's words are not that.

use crate::activity::event::{Action, Event};
use crate::activity::transcript::{Options, Reader};
use crate::base::problem::Result;
use crate::base::wit::suggestions::Admission;
use crate::base::{secrets, text};
use crate::prose::{self, Phrases, Sentence};

/// The most bytes that are quoted from a message.
const QUOTE_LIMIT: usize = 300;

static ADMISSION: Phrases = Phrases::new(&[
    // "I was wrong."
    "i was|am also|just|simply|plain|completely|totally|partly|partially|probably|clearly|actually? \
     wrong|mistaken|incorrect|inaccurate|imprecise|sloppy|conflating|confusing|misreading|overstating",
    "i had|got it|that|this|them backward*|wrong|reversed",
    "i have? made it|that|this|those up",
    "i have|had? misspoke*|misstated|misread|misremembered|misdiagnosed|misreported|misunderstood|misinterpreted|\
     misattributed|mischaracteri*|overstated|overclaimed|conflated|hallucinated|fabricated",
    "i wrongly|incorrectly|mistakenly|falsely said|stated|claimed|reported|told|assumed|thought|concluded|blamed|\
     attributed|described|believed",
    // "My diagnosis was wrong."
    "my .. claim*|statement*|diagnosis|assumption*|hypothesis|theory|analysis|explanation|answer|conclusion*|assessment|\
     framing|understanding|reading|summary|description .. was|were|is|are|proved .. \
     wrong|incorrect|mistaken|false|inaccurate|misleading|backward*",
    "i said|claimed|stated|reported|wrote|raised|told .. was|is wrong|incorrect|false|inaccurate",
    "was|be probably|likely|just? a misdiagnosis",
    "turned|turns out to be a red herring",
    // "I said X, but."
    "i earlier|previously|originally? said|claimed|stated|assumed|told ... but",
    "contrary|different|differently to|from|than what i said|claimed|stated|told|wrote|reported",
    // "I take that back."
    "i take it|that|this back",
    "i retract|withdraw",
    "i stand corrected",
    "correction to|of|on my|what",
    "^ correction :",
    "correct my earlier|previous|last claim|statement|answer|message",
]);

/// Words that make the rest of a sentence a supposition.
const SUPPOSING: &[&str] = &["if", "unless", "whether", "maybe", "perhaps", "case", "suppose"];

pub struct AdmissionFinder {
    reader: Reader,
    admissions: Vec<Admission>,
}

impl Default for AdmissionFinder {
    fn default() -> Self {
        Self { reader: Reader::new(Options { outputs: false }), admissions: Vec::new() }
    }
}

impl AdmissionFinder {
    /// Takes the next piece of the transcript, which may be cut anywhere.
    pub fn push(&mut self, chunk: &str) {
        self.reader.push(chunk, &mut |event| self.admissions.extend(admission(&event)));
    }

    /// Fails when the text is in no known transcript format.
    pub fn finish(self) -> Result<Vec<Admission>> {
        let Self { reader, mut admissions } = self;
        reader.finish(&mut |event| admissions.extend(admission(&event))).map_err(|problem| problem.invalid())?;
        Ok(admissions)
    }
}

fn admission(event: &Event) -> Option<Admission> {
    let Action::Say(message) = &event.action else { return None };
    if event.is_copied {
        return None;
    }
    let said = event.reasoning_from.and_then(|end| message.get(..end)).unwrap_or(message);
    Some(Admission { line: event.line, time: event.time, text: quote_admission(said)? })
}

/// The first sentence of `message` that takes a claim back, with the next one, which often says what the claim was.
pub(super) fn quote_admission(message: &str) -> Option<String> {
    let own_lines: Vec<_> = message.lines().filter(|line| !line.trim_start().starts_with('>')).collect();
    let sentences: Vec<_> =
        prose::blocks(&own_lines.join("\n")).into_iter().flat_map(|block| block.sentences).collect();
    let at = sentences.iter().position(admits)?;
    let quoted: Vec<_> = sentences[at..].iter().take(2).map(|sentence| sentence.text.as_str()).collect();
    Some(text::shorten(&text::unwrapped(&secrets::mask(&quoted.join(" "))), QUOTE_LIMIT).into_owned())
}

fn admits(sentence: &Sentence) -> bool {
    let Some(found) = ADMISSION.find(&sentence.words) else { return false };
    let is_supposed = sentence.words[..found.start].iter().any(|word| word.is_one_of(SUPPOSING));
    let is_denied =
        sentence.words[found].windows(2).any(|pair| pair[0].is_one_of(&["was", "is"]) && pair[1].text == "not");
    !is_supposed && !is_denied && !sentence.text.ends_with('?')
}
