//! Lets a model draft patterns, and checks what it drafts.
//!
//! [`brief`] writes the prompt, and the caller takes it to a model. [`check_answers`] reads the model's answer, which is
//! untrusted data: `answer` checks its form, and `examples` has the judge try each draft on the draft's own examples.

mod answer;
mod brief;
mod examples;
#[cfg(test)]
mod tests;

use answer::Draft;
pub use brief::{brief, repair_brief, task_files};
use serde_json::{Value, json};

use super::{FoundRule, SourceFile, found};
use crate::base::problem::{Problem, Result};
use crate::base::text;
pub use crate::base::wit::drafting::CheckedDrafts;
use crate::rules::registry::{self, Rule};
use crate::store::platform::Platform;

/// Checks the drafts of `answers`, of which each later one repairs those before it. `recorded` are the rules that the
/// registry already has.
pub fn check_answers(
    platform: &dyn Platform,
    files: &[SourceFile],
    answers: &[String],
    recorded: &[Rule],
) -> Result<CheckedDrafts> {
    let mut checked: Vec<(Value, Result<FoundRule, Problem>)> = Vec::new();
    for answer in answers {
        let drafts = answer::drafts(answer)?;
        checked.retain(|(old, result)| result.is_ok() || !drafts.iter().any(|new| have_same_place(old, new)));
        for draft in drafts {
            let result =
                check(platform, files, &draft, recorded).map_err(|error| refusal(&draft, error.into_problem()));
            checked.push((draft, result));
        }
    }

    let (drafts, results): (Vec<_>, Vec<_>) = checked.into_iter().unzip();
    let (mut rules, mut refused) = (Vec::<FoundRule>::new(), Vec::new());
    for result in results {
        match result {
            Ok(rule) if rules.iter().any(|earlier| is_repeat(earlier, &rule)) => {}
            Ok(rule) => rules.push(rule),
            Err(problem) => refused.push(problem),
        }
    }
    rules.sort_by_key(|rule| (files.iter().position(|file| file.path == rule.file), rule.line));
    Ok(CheckedDrafts { rules, refused, answer: format!("{:#}\n", json!({ "drafts": drafts })) })
}

fn check(platform: &dyn Platform, files: &[SourceFile], draft: &Value, recorded: &[Rule]) -> Result<FoundRule> {
    let draft = Draft::from_json(draft)?;
    let (file, wording) = draft.find_wording(files)?;
    let mut new_rule = found::new_rule(&file.path, draft.line, &wording, &draft.rule, draft.patterns()?)?;
    new_rule.examples = Some(draft.examples.to_json()?);
    let rule = registry::preview_application(platform, &new_rule)?.rule;
    draft.examples.run(platform, &rule)?;

    // One line can state several rules, so the wording alone does not show that this one is recorded.
    let is_this_rule = |known: &&Rule| !known.ended && known.text == rule.text && known.patterns == rule.patterns;
    let recorded = recorded.iter().find(is_this_rule).map(|known| known.id.clone());
    Ok(FoundRule { draft: Some(new_rule), recorded, ..found::rule(&file.path, draft.line, &wording) })
}

fn have_same_place(one: &Value, other: &Value) -> bool {
    one["file"] == other["file"] && one["line"] == other["line"]
}

fn is_repeat(earlier: &FoundRule, rule: &FoundRule) -> bool {
    let (Some(one), Some(other)) = (&earlier.draft, &rule.draft) else { return false };
    one.text == other.text && one.patterns == other.patterns
}

/// Says which draft is refused because of `cause`. The draft may have any form.
fn refusal(draft: &Value, cause: Problem) -> Problem {
    let name = match draft["rule"].as_str() {
        Some(rule) => format!("the draft {}", examples::quote(rule)),
        None => "a draft".to_owned(),
    };
    Problem {
        help: cause.help,
        file: draft["file"].as_str().map(|file| text::shorten(file, 200).into_owned()),
        line: draft["line"].as_u64().and_then(|line| line.try_into().ok()),
        ..Problem::new("draft-refused", format!("{name} is refused: {}", cause.message))
    }
}
