//! Compiles the patterns of many rules, and gives each distinct pattern a number.

use crate::base::problem::{Problem, Result};
use crate::rules::pattern::CompiledPattern;
use crate::rules::registry::Rule;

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
    /// The patterns of every flag.
    pub all: PatternNumbers,
    /// The rule's patterns that have only `user:` terms.
    pub matching_only_prompts: PatternNumbers,
    /// The rule's patterns that have an `ok:` or `fail:` term.
    pub needing_exit_status: PatternNumbers,
    /// Set when one of the rule's patterns does not parse. All the patterns of its flags are then ignored.
    pub pattern_problem: Option<Problem>,
}

/// Rules whose patterns are matched together. A pattern that several rules share is matched only once.
#[derive(Default)]
pub struct RuleSet<'r> {
    pub rules: Vec<CompiledRule<'r>>,
    pub patterns: Vec<CompiledPattern>,
    /// The text of each pattern in `patterns`.
    pub sources: Vec<String>,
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
        let mut by_flag: [PatternNumbers; 8] = Default::default();
        let mut pattern_problem = None;
        for (numbers, (_, sources)) in by_flag.iter_mut().zip(rule.patterns.lists()) {
            match self.add_sources(sources) {
                Ok(added) => *numbers = added,
                Err(error) => pattern_problem = Some(error.into_problem()),
            }
        }
        if let Some(Problem { message, help, .. }) = &mut pattern_problem {
            *message = format!("{} cannot be judged: {message}", rule.id);
            *help = Some(format!("replace the pattern with `takeback note --amend {}`", rule.id));
            by_flag = Default::default();
        }
        if let Some(file) = rule.file() {
            let [.., consult] = &mut by_flag;
            consult.push(self.add(&format!("location:{file}"), CompiledPattern::reading(file)));
        }
        let all = by_flag.concat();
        let [when, prevent, allow, require, since, then, waste, consult] = by_flag;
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
            matching_only_prompts: self.select(&all, CompiledPattern::matches_only_prompts),
            needing_exit_status: self.select(&all, CompiledPattern::needs_exit_status),
            all,
            pattern_problem,
        }
    }

    fn add_sources(&mut self, sources: &[String]) -> Result<PatternNumbers> {
        sources.iter().map(|source| Ok(self.add(source, CompiledPattern::parse(source)?))).collect()
    }

    /// Returns the pattern's number. A pattern with the same text as an earlier one gets the earlier one's number.
    fn add(&mut self, source: &str, pattern: CompiledPattern) -> u32 {
        if let Some(number) = self.sources.iter().position(|known| known == source) {
            return number as u32;
        }
        self.sources.push(source.to_owned());
        self.patterns.push(pattern);
        self.patterns.len() as u32 - 1
    }

    fn select(&self, numbers: &[u32], is_wanted: fn(&CompiledPattern) -> bool) -> PatternNumbers {
        numbers.iter().copied().filter(|&number| is_wanted(&self.patterns[number as usize])).collect()
    }
}
