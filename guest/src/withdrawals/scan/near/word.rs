//! Sorts English words by their part in a statement, and reduces the meaningful ones to their stems.

use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Word {
    /// A word that carries meaning. All its forms have the same hash.
    Term(u64),
    /// A word with a digit in it, such as a version or a commit. Another one makes another claim.
    Figure(u64),
    Negation,
    /// A word that begins a clause within the same statement.
    Subordinator,
    /// A word that may begin another statement.
    Coordinator,
    /// A word that begins a clause, which is then supposed and not asserted.
    Condition,
    /// "When", which may state a condition or a fact.
    Occasion,
    /// A word that comes and goes as a sentence is reworded.
    Filler,
}

impl Word {
    /// `word` is in lower case.
    pub fn of(word: &str) -> Self {
        if word.ends_with("n't") {
            return Self::Negation;
        }
        let word = &word[..word.bytes().position(|byte| byte == b'\'').unwrap_or(word.len())];
        match word {
            "not" | "no" | "never" | "cannot" | "none" | "nothing" | "nobody" | "nowhere" | "neither" | "nor"
            | "non" | "without" | "hardly" | "rarely" | "seldom" | "dont" | "doesnt" | "isnt" | "cant" => {
                Self::Negation
            }
            "because" | "since" | "so" | "which" => Self::Subordinator,
            "and" | "but" | "while" | "whereas" | "though" | "although" => Self::Coordinator,
            "if" | "unless" | "whether" | "once" | "until" | "suppose" => Self::Condition,
            "when" | "whenever" => Self::Occasion,
            "a" | "an" | "the" | "this" | "that" | "these" | "those" | "i" | "we" | "you" | "it" | "they" | "them"
            | "us" | "my" | "our" | "your" | "its" | "their" | "there" | "what" | "who" | "is" | "are" | "am"
            | "was" | "were" | "be" | "been" | "being" | "has" | "have" | "had" | "having" | "do" | "does" | "did"
            | "get" | "gets" | "got" | "will" | "would" | "can" | "could" | "should" | "must" | "of" | "to" | "in"
            | "into" | "on" | "onto" | "at" | "by" | "for" | "from" | "with" | "as" | "via" | "across" | "through"
            | "within" | "or" | "than" | "then" | "also" | "just" | "very" | "really" | "quite" | "simply"
            | "still" | "already" | "any" | "each" | "every" | "some" => Self::Filler,
            _ if word.bytes().any(|byte| byte.is_ascii_digit()) => Self::Figure(xxh3_64(word.as_bytes())),
            _ => Self::Term(xxh3_64(stem(word).as_bytes())),
        }
    }
}

/// The part that the forms of a word share: "retr" for "retry", "retries" and "retried".
fn stem(word: &str) -> &str {
    let mut stem = regular(word);
    if !stem.ends_with("ss") && !stem.ends_with("us") {
        stem = without(stem, &["s"], 2);
    }
    if !stem.ends_with("eed") {
        stem = without(stem, &["ing", "ed"], 2);
    }
    stem = without(stem, &["ly"], 4);
    stem = without(stem, &["ie", "e", "y", "i"], 2);
    stem = without(stem, &["ion", "ment", "ness", "al"], 4);
    stem = without(stem, &["at", "ur"], 4);
    match stem.as_bytes() {
        [.., one, other] if one == other && one.is_ascii() => &stem[..stem.len() - 1],
        _ => stem,
    }
}

/// Removes the first of the `endings` that leaves at least `shortest` bytes.
#[inline]
fn without<'w>(word: &'w str, endings: &[&str], shortest: usize) -> &'w str {
    endings.iter().find_map(|ending| word.strip_suffix(ending).filter(|rest| rest.len() >= shortest)).unwrap_or(word)
}

/// The plain form of a common irregular verb.
fn regular(word: &str) -> &str {
    match word {
        "began" | "begun" => "begin",
        "broke" | "broken" => "break",
        "built" => "build",
        "came" => "come",
        "caught" => "catch",
        "chose" | "chosen" => "choose",
        "found" => "find",
        "gave" | "given" => "give",
        "went" | "gone" => "go",
        "held" => "hold",
        "hid" | "hidden" => "hide",
        "hung" => "hang",
        "kept" => "keep",
        "left" => "leave",
        "lost" => "lose",
        "made" => "make",
        "ran" => "run",
        "saw" | "seen" => "see",
        "sent" => "send",
        "shown" => "show",
        "took" | "taken" => "take",
        "threw" | "thrown" => "throw",
        "wrote" | "written" => "write",
        _ => word,
    }
}
