//! Splits English text into clauses, and sorts its words by what they say about a claim.

use super::fold;

/// What a word says about a claim that stands near it.
#[derive(Clone, Copy, PartialEq)]
pub enum Sense {
    Retraction,
    Falsity,
    Negation,
    Truth,
    /// A verb of saying or thinking.
    Report,
    Past,
    /// A word that says nothing about the claim, and does not change the subject. Ids and dates count as filler.
    Filler,
    /// Any other word. It shows that the clause is about something besides the claim.
    Other,
}

impl Sense {
    pub fn of(word: &str) -> Self {
        match word {
            "withdrawn" | "withdraw" | "withdraws" | "withdrew" | "withdrawing" | "withdrawal" | "withdrawals"
            | "retracted" | "retract" | "retracts" | "retracting" | "retraction" | "retractions" | "disproved"
            | "disproven" | "refuted" | "debunked" | "superseded" | "rescinded" | "recanted" => Self::Retraction,
            "false" | "falsely" | "wrong" | "wrongly" | "incorrect" | "incorrectly" | "untrue" | "mistaken"
            | "mistakenly" | "myth" | "myths" | "misconception" | "misconceptions" | "erroneous" | "erroneously"
            | "inaccurate" | "unfounded" | "outdated" | "obsolete" | "contrary" | "deny" | "denies" => Self::Falsity,
            "not" | "no" | "never" | "dont" | "doesnt" | "didnt" | "isnt" | "wasnt" | "arent" | "werent" | "hasnt"
            | "cannot" | "cant" | "wont" | "shouldnt" | "mustnt" | "nobody" | "nothing" | "none" | "neither"
            | "nor" | "stop" | "avoid" => Self::Negation,
            "true" | "case" | "correct" | "accurate" | "hold" | "holds" | "applies" => Self::Truth,
            "claim" | "claims" | "claimed" | "claiming" | "say" | "says" | "said" | "saying" | "assume" | "assumed"
            | "assuming" | "assumption" | "believe" | "believed" | "belief" | "think" | "thought" | "mean"
            | "means" | "conclude" | "concluded" | "state" | "stated" | "statement" | "report" | "reported"
            | "reporting" | "evidence" | "proof" | "sign" | "repeat" | "suggest" | "suggests" | "imply" | "follow"
            | "show" | "shows" | "write" | "wrote" | "tell" | "told" | "indicates" | "idea" | "notion" | "assert"
            | "assertion" | "ruling" | "rulings" | "finding" | "findings" | "rely" | "trust" => Self::Report,
            "previously" | "formerly" | "once" | "originally" | "initially" | "used" => Self::Past,
            "a" | "an" | "the" | "this" | "that" | "thats" | "these" | "it" | "its" | "which" | "there" | "i"
            | "we" | "you" | "our" | "my" | "is" | "was" | "were" | "are" | "be" | "been" | "has" | "have" | "had"
            | "do" | "does" | "did" | "now" | "since" | "later" | "earlier" | "previous" | "old" | "but"
            | "however" | "though" | "actually" | "really" | "simply" | "just" | "in" | "fact" | "to" | "as"
            | "out" | "turned" | "turns" | "proved" | "proven" | "found" | "shown" | "known" | "marked" | "longer"
            | "more" | "any" | "anymore" | "anyone" | "always" | "necessarily" | "following" | "above" | "below"
            | "note" | "status" | "takeback" | "should" | "must" | "please" | "on" | "warning" | "caution"
            | "important" => Self::Filler,
            _ if word.contains(|character: char| character.is_ascii_digit()) => Self::Filler,
            _ => Self::Other,
        }
    }
}

/// The words between two punctuation marks.
#[derive(Default)]
pub struct Clause {
    pub words: Vec<String>,
    /// The punctuation mark that ends the clause. None for the last clause of a text.
    pub end: Option<char>,
}

impl Clause {
    /// Splits `text` into clauses. The result always has the text's first and last clause, even if they have no words.
    pub fn split(text: &str) -> Vec<Self> {
        let taken_back = ["take back", "took back", "taken back"];
        let text = taken_back.iter().fold(fold::plain(text), |text, words| text.replace(words, "withdrawn"));
        let (mut clauses, mut clause, mut word) = (Vec::new(), Self::default(), String::new());
        let mut characters = text.chars().chain([' ']).peekable();
        while let Some(character) = characters.next() {
            let is_inside_word = !word.is_empty() && characters.peek().is_some_and(|next| next.is_alphanumeric());
            if character.is_alphanumeric() || is_inside_word && "-_./'".contains(character) {
                if character != '\'' {
                    word.push(character);
                }
                continue;
            }
            if !word.is_empty() {
                clause.words.push(std::mem::take(&mut word));
            }
            if ".!?,;:()[]{}<>|=—-".contains(character) {
                clauses.push(Self { end: Some(character), ..std::mem::take(&mut clause) });
            }
        }
        clauses.push(clause);
        clauses
    }

    pub fn ends_sentence(&self) -> bool {
        matches!(self.end, Some('.' | '!' | '?'))
    }

    pub fn has(&self, words: &[&str]) -> bool {
        self.words.iter().any(|word| words.contains(&word.as_str()))
    }

    pub fn senses(&self) -> Vec<Sense> {
        self.words.iter().map(|word| Sense::of(word)).collect()
    }
}
