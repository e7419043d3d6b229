//! Compiles the patterns of many rules, and gives each distinct pattern a number.

use crate::base::problem::{Problem, Result};
use crate::rules::pattern::{CompiledPattern, Hit};
use crate::rules::registry::{Flag, FlaggedPattern, Rule};

/// Indices into [`RuleSet::patterns`]. A matcher's hits carry the same numbers.
type PatternNumbers = Vec<u32>;

/// A rule, with the numbers of the patterns that it has under each flag.
pub struct CompiledRule<'r> {
    /// The rule as the registry has it.
    pub recorded: &'r Rule,
    /// The rule's index in [`RuleSet::rules`].
    pub index: usize,
    pub when: PatternNumbers,
    pub prevent: PatternNumbers,
    pub allow: PatternNumbers,
    pub require: PatternNumbers,
    pub since: PatternNumbers,
    pub then: PatternNumbers,
    pub waste: PatternNumbers,
    /// The `--consult` patterns, and one more that matches a read of the rule's own file.
    pub consult: PatternNumbers,
    pub unless: PatternNumbers,
    /// The `--if` patterns.
    pub only_if: PatternNumbers,
    /// The patterns of every flag, in the order of the recorded rule.
    pub all: PatternNumbers,
    /// The rule's patterns that have only `user:` terms.
    pub matching_only_prompts: PatternNumbers,
    /// The rule's patterns that have a `user:` term.
    pub matching_prompts: PatternNumbers,
    /// The rule's patterns that have a `say:` term.
    pub matching_messages: PatternNumbers,
    /// The rule's patterns that have an `ok:` or `fail:` term.
    pub needing_exit_status: PatternNumbers,
    /// Set when one of the rule's patterns does not parse. All the patterns of its flags are then ignored.
    pub pattern_problem: Option<Problem>,
}

impl CompiledRule<'_> {
    /// Whether `--then` is the only way to break the rule.
    pub(super) fn has_only_follow_ups(&self) -> bool {
        !self.then.is_empty() && self.prevent.is_empty() && self.require.is_empty()
    }

    /// The pattern that matches a read of the rule's own file.
    pub fn own_file(&self) -> Option<u32> {
        self.recorded.file().and(self.consult.last().copied())
    }

    pub fn is_matched_by(&self, hits: &[Hit]) -> bool {
        hits.iter().any(|hit| self.all.contains(&hit.pattern))
    }

    /// The patterns whose match can make a later event no mistake.
    pub fn excusing(&self) -> impl Iterator<Item = u32> {
        self.require.iter().chain(&self.then).chain(&self.unless).copied()
    }

    /// The text of the pattern with this number.
    pub fn source(&self, number: u32) -> Option<&str> {
        let index = self.all.iter().position(|&known| known == number)?;
        Some(&self.recorded.patterns.get(index)?.pattern)
    }
}

/// Rules whose patterns are matched together. A pattern that several rules share is matched only once.
///
/// A `--require` or `--then` pattern is never shared, because [`TaskDuties`](super::TaskDuties) gives it more hits.
#[derive(Default)]
pub struct RuleSet<'r> {
    pub rules: Vec<CompiledRule<'r>>,
    pub patterns: Vec<CompiledPattern>,
    /// The text of each pattern in `patterns`.
    pub sources: Vec<String>,
    /// The numbers of the patterns that rules can share.
    shared: PatternNumbers,
}

impl<'r> RuleSet<'r> {
    pub fn new(rules: impl IntoIterator<Item = &'r Rule>) -> Self {
        let mut set = Self::default();
        for rule in rules {
            let compiled = set.compile(rule);
            set.rules.push(compiled);
        }
        set
    }

    fn compile(&mut self, rule: &'r Rule) -> CompiledRule<'r> {
        let (mut flagged, pattern_problem) = match self.add_patterns(&rule.patterns) {
            Ok(flagged) => (flagged, None),
            Err(error) => {
                let problem = error.into_problem();
                let message = format!("{} cannot be judged: {}", rule.id, problem.message);
                let help = format!("replace the pattern with `takeback note --amend {}`", rule.id);
                (Vec::new(), Some(Problem { message, ..problem }.help(help)))
            }
        };
        if let Some(file) = rule.file() {
            flagged.push((Flag::Consult, self.add(&format!("location:{file}"), CompiledPattern::reading(file))));
        }
        let all: PatternNumbers = flagged.iter().map(|&(_, number)| number).collect();
        let [when, prevent, allow, require, since, then, waste, consult, unless, only_if] = Flag::ALL
            .map(|wanted| flagged.iter().filter(|&&(flag, _)| flag == wanted).map(|&(_, number)| number).collect());
        CompiledRule {
            recorded: rule,
            index: self.rules.len(),
            when,
            prevent,
            allow,
            require,
            since,
            then,
            waste,
            consult,
            unless,
            only_if,
            matching_only_prompts: self.select(&all, CompiledPattern::matches_only_prompts),
            matching_prompts: self.select(&all, CompiledPattern::matches_prompts),
            matching_messages: self.select(&all, CompiledPattern::matches_messages),
            needing_exit_status: self.select(&all, CompiledPattern::needs_exit_status),
            all,
            pattern_problem,
        }
    }

    /// Returns the flag and the number of each pattern.
    fn add_patterns(&mut self, patterns: &[FlaggedPattern]) -> Result<Vec<(Flag, u32)>> {
        let mut added = Vec::new();
        for FlaggedPattern { flag, pattern } in patterns {
            let (flag, compiled) = (Flag::parse(flag)?, CompiledPattern::parse(pattern)?);
            let is_duty = matches!(flag, Flag::Require | Flag::Then);
            added
                .push((flag, if is_duty { self.add_unshared(pattern, compiled) } else { self.add(pattern, compiled) }));
        }
        Ok(added)
    }

    /// Returns the pattern's number. A pattern with the same text as an earlier one gets the earlier one's number.
    fn add(&mut self, source: &str, pattern: CompiledPattern) -> u32 {
        if let Some(&number) = self.shared.iter().find(|&&number| self.sources[number as usize] == source) {
            return number;
        }
        let number = self.add_unshared(source, pattern);
        self.shared.push(number);
        number
    }

    fn add_unshared(&mut self, source: &str, pattern: CompiledPattern) -> u32 {
        self.sources.push(source.to_owned());
        self.patterns.push(pattern);
        self.patterns.len() as u32 - 1
    }

    fn select(&self, numbers: &[u32], is_wanted: fn(&CompiledPattern) -> bool) -> PatternNumbers {
        numbers.iter().copied().filter(|&number| is_wanted(&self.patterns[number as usize])).collect()
    }
}
