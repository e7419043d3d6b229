//! A docket's changes, with their patterns parsed once and numbered.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

use crate::base::problem::Problem;
use crate::base::text;
use crate::base::wit::judging::Docket;
use crate::rules::pattern::{CompiledPattern, Hit, Truth};
use crate::rules::registry::Change;

/// The numbers of the patterns under one flag.
pub type Role = Vec<u32>;

pub struct Rule<'d> {
    pub change: &'d Change,
    /// Its place among the rules.
    pub index: usize,
    pub when: Role,
    pub prevent: Role,
    pub allow: Role,
    pub require: Role,
    pub since: Role,
    pub then: Role,
    pub waste: Role,
    /// With the reading of the change's location.
    pub consult: Role,
    /// All of the above.
    pub all: Role,
    /// Those of them that look only at the person's prompts.
    pub about_prompts: Role,
    /// Those that look at how a command ended.
    pub about_endings: Role,
    /// A pattern that does not parse. The rule then has none.
    pub fault: Option<Problem>,
}

pub struct Rules<'d> {
    pub list: Vec<Rule<'d>>,
    pub patterns: Vec<CompiledPattern>,
    /// The text of each pattern. Changes that share one share its number.
    pub sources: Vec<String>,
}

impl<'d> Rules<'d> {
    pub fn of(docket: &'d Docket) -> Self {
        let mut rules = Self { list: Vec::new(), patterns: Vec::new(), sources: Vec::new() };
        for change in current(docket) {
            let rule = rules.rule(change);
            rules.list.push(rule);
        }
        rules
    }

    fn rule(&mut self, change: &'d Change) -> Rule<'d> {
        let mut fault = None;
        let mut roles = change.patterns.lists().map(|(_, sources)| {
            let numbers =
                sources.iter().map(|source| CompiledPattern::parse(source).map(|pattern| self.number(source, pattern)));
            numbers.collect::<Result<Role, _>>().map_err(|error| fault = Some(error.into_problem())).unwrap_or_default()
        });
        if let Some(Problem { message, help, .. }) = &mut fault {
            *message = format!("{} cannot be judged: {message}", change.id);
            *help = Some(format!("replace the pattern with `takeback note --amend {}`", change.id));
            roles = Default::default();
        }
        let [.., consult] = &mut roles;
        consult
            .extend(change.file().map(|file| self.number(&format!("location:{file}"), CompiledPattern::reading(file))));
        let all = roles.concat();
        let those = |is: fn(&CompiledPattern) -> bool| {
            all.iter().copied().filter(|&n| is(&self.patterns[n as usize])).collect()
        };
        let (about_prompts, about_endings) =
            (those(CompiledPattern::matches_only_prompts), those(CompiledPattern::needs_exit_status));
        let [when, prevent, allow, require, since, then, waste, consult] = roles;
        let index = self.list.len();
        Rule {
            change,
            index,
            when,
            prevent,
            allow,
            require,
            since,
            then,
            waste,
            consult,
            all,
            about_prompts,
            about_endings,
            fault,
        }
    }

    fn number(&mut self, source: &str, pattern: CompiledPattern) -> u32 {
        let number = self.sources.iter().position(|known| known == source).unwrap_or_else(|| {
            self.sources.push(source.to_owned());
            self.patterns.push(pattern);
            self.sources.len() - 1
        });
        number as u32
    }
}

/// How surely any pattern of `role` is among `hits`.
#[inline]
pub fn matched(role: &[u32], hits: &[Hit]) -> Truth {
    let mut truth = Truth::No;
    for &pattern in role {
        for hit in hits.iter().filter(|hit| hit.pattern == pattern) {
            truth = truth.max(hit.truth);
        }
    }
    truth
}

/// One bit for each pattern, shared beyond 64. Two sets whose sketches have no bit in common have no pattern in common.
pub fn sketch(patterns: impl Iterator<Item = u32>) -> u64 {
    patterns.fold(0, |bits, pattern| bits | 1 << (pattern % u64::BITS))
}

pub fn current(docket: &Docket) -> impl Iterator<Item = &Change> {
    docket.changes.iter().filter(|change| !change.ended)
}

/// Differs when the change's verdicts would mean something else.
pub fn revision(change: &Change) -> u64 {
    let deciding = change.patterns.lists().into_iter().filter(|&(flag, _)| flag != "consult");
    text::hash(deciding.flat_map(|(flag, sources)| std::iter::once(flag).chain(sources.iter().map(String::as_str))))
}

/// Differs when a transcript's digest would, or its verdicts: also in another build of the component.
pub fn fingerprint(docket: &Docket) -> u64 {
    let mut roots: Vec<_> = docket.worktrees.iter().chain([&docket.project.root]).collect();
    roots.sort();
    roots.dedup();
    let mut hasher = Xxh3Default::new();
    (current(docket).collect::<Vec<_>>(), roots, option_env!("TAKEBACK_SOURCES")).hash(&mut hasher);
    hasher.finish()
}
