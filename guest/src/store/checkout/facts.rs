//! What the host has found out about paths, and the questions that it has yet to answer.

use crate::base::wit::checkouts::{Fact, Probe, Question};

/// A decision, or the questions that the host must answer before it can be made.
///
/// Code that decides reads as if it could ask the host directly. `?` stops it at the first unanswered question, and the
/// host runs it again from the start with the answer.
pub type Decision<T> = Result<T, Vec<Question>>;

/// The host's answers so far.
#[derive(Clone, Copy)]
pub struct Facts<'a>(pub &'a [Fact]);

impl Question {
    pub fn about(probe: Probe, path: &str) -> Self {
        Self { probe, path: path.to_owned(), arguments: Vec::new() }
    }

    pub fn git(folder: &str, arguments: &[&str]) -> Self {
        Self { arguments: arguments.iter().map(ToString::to_string).collect(), ..Self::about(Probe::Git, folder) }
    }
}

impl<'a> Facts<'a> {
    /// Asks several questions in one round, which saves calls and lets the host run git commands side by side.
    pub fn ask_together(self, questions: impl IntoIterator<Item = Question>) -> Decision<()> {
        let unanswered: Vec<_> = questions.into_iter().filter(|question| self.find(question).is_none()).collect();
        if unanswered.is_empty() { Ok(()) } else { Err(unanswered) }
    }

    pub fn answer(self, question: Question) -> Decision<&'a Fact> {
        self.find(&question).ok_or_else(|| vec![question])
    }

    /// The answer's text; none when the probe did not succeed.
    pub fn text(self, question: Question) -> Decision<Option<&'a str>> {
        let fact = self.answer(question)?;
        Ok(if fact.succeeded { Some(&fact.text) } else { None })
    }

    pub fn real_path(self, path: &str) -> Decision<Option<&'a str>> {
        self.text(Question::about(Probe::RealPath, path))
    }

    pub fn small_file(self, path: &str) -> Decision<Option<&'a str>> {
        self.text(Question::about(Probe::SmallFile, path))
    }

    pub fn exists(self, path: &str) -> Decision<bool> {
        Ok(self.real_path(path)?.is_some())
    }

    pub fn is_folder(self, path: &str) -> Decision<bool> {
        Ok(self.answer(Question::about(Probe::IsFolder, path))?.succeeded)
    }

    pub fn is_link(self, path: &str) -> Decision<bool> {
        Ok(self.answer(Question::about(Probe::IsLink, path))?.succeeded)
    }

    fn find(self, question: &Question) -> Option<&'a Fact> {
        self.0.iter().find(|fact| fact.question == *question)
    }
}

/// Both decisions or, until both are made, the questions of both. The host can then answer them in one round.
pub fn both<A, B>(one: Decision<A>, other: Decision<B>) -> Decision<(A, B)> {
    match (one, other) {
        (Ok(one), Ok(other)) => Ok((one, other)),
        (one, other) => Err(one.err().into_iter().chain(other.err()).flatten().collect()),
    }
}

/// Like [`both`], for any number of decisions.
pub fn all<T>(decisions: impl IntoIterator<Item = Decision<T>>) -> Decision<Vec<T>> {
    let (mut decided, mut questions) = (Vec::new(), Vec::new());
    for decision in decisions {
        match decision {
            Ok(value) => decided.push(value),
            Err(open) => questions.extend(open),
        }
    }
    if questions.is_empty() { Ok(decided) } else { Err(questions) }
}
