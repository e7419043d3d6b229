//! The guard that stops an agent which is about to write a withdrawn claim. `wit/claim-guard.wit` has its contract.
//!
//! [`switch`] keeps whether it is on. [`Writing`] finds the claims in a call, and [`firings`] remembers which of them
//! an agent has been stopped for.

mod firings;
mod switch;
#[cfg(test)]
mod tests;

pub use switch::switch;

use super::ledger::{Ledger, shown_id};
use super::repeats::{POSTING_WORDS, Writing};
use super::scan::{Claim, Claims};
use crate::activity::event::Action;
use crate::activity::transcript::live;
use crate::base::problem::Result;
use crate::base::text;
use crate::base::wit::claim_guard::ClaimGuardState;
use crate::base::wit::guards::{Cue, Decision, ToolCall};
use crate::base::wit::history::FileVersion;
use crate::base::wit::registry::GuardMode;
use crate::base::wit::sessions::Agent;
use crate::store::platform::Platform;
use crate::store::project::Project;

/// The most claims that one objection names, and the most bytes that it quotes of each text.
const QUOTED_CLAIMS: usize = 3;
const QUOTE_LENGTH: usize = 350;

/// A command line that writes or posts a text that it shows has one of these. Some clients escape `>` in JSON.
const COMMAND_CUES: [&str; 6] = [">", "\\u003e", "tee", "git", "gh", "glab"];

pub fn state(platform: &dyn Platform, project: &Project) -> ClaimGuardState {
    let mut problems = Vec::new();
    let (mode, since) = switch::setting(platform, project, &mut problems);
    ClaimGuardState { mode, since, firings: firings::count(platform, project, &mut problems), problems }
}

pub fn cues(platform: &dyn Platform, project: &Project) -> Vec<Cue> {
    if switch::setting(platform, project, &mut Vec::new()).0 == GuardMode::Off {
        return Vec::new();
    }
    let words = live::EDIT_TOOL_WORDS.into_iter().chain(COMMAND_CUES).chain(POSTING_WORDS);
    words.map(|word| vec![word.to_owned()]).collect()
}

pub fn files_to_check(call: &ToolCall) -> Vec<String> {
    writings(call).iter().flat_map(Writing::files).map(str::to_owned).collect()
}

pub fn check_call(
    platform: &dyn Platform,
    project: &Project,
    agent: &Agent,
    call: &ToolCall,
    files: &[FileVersion],
) -> Decision {
    // An objection that could not be recorded would be repeated for ever.
    decide(platform, project, agent, &writings(call), files).unwrap_or(Decision::Pass)
}

fn decide(
    platform: &dyn Platform,
    project: &Project,
    agent: &Agent,
    writings: &[Writing],
    files: &[FileVersion],
) -> Result<Decision> {
    let (mode, _) = switch::setting(platform, project, &mut Vec::new());
    if writings.is_empty() || mode == GuardMode::Off {
        return Ok(Decision::Pass);
    }
    let ledger = Ledger::load(platform, project);
    // A file that cannot be read may hold a reinstatement.
    if ledger.problems.iter().any(|problem| problem.line.is_none()) {
        return Ok(Decision::Pass);
    }
    let claims = Claims::new(&ledger, &[]);
    let repeated = writings.iter().flat_map(|writing| writing.repeats(&claims, files)).collect();
    let new = firings::record_new(platform, project, agent, repeated, mode)?;
    Ok(match mode {
        _ if new.is_empty() => Decision::Pass,
        GuardMode::Warn => Decision::Warn(reason("this call was not stopped, but", &new, "Correct what it wrote.")),
        _ => Decision::Refuse(reason(
            "this call was denied, and no part of it ran, because",
            &new,
            "Correct the text. To keep the claim as history, name the row's id on its line.",
        )),
    })
}

fn writings(call: &ToolCall) -> Vec<Writing> {
    let events = live::call(&call.name, &call.input, call.folder.as_deref().unwrap_or_default(), None);
    let writings = events.iter().map(|event| match event.action {
        Action::Tool { .. } => Writing::of_server_tool(&call.name, &call.input),
        _ => Writing::of(event),
    });
    writings.filter(|writing| !writing.is_empty()).collect()
}

fn reason(opening: &str, claims: &[&Claim], advice: &str) -> String {
    let quote = |words: &str| text::quote(&text::shorten(words, QUOTE_LENGTH));
    let mut lines =
        vec![format!("takeback: {opening} it repeats a withdrawn claim. Quoted text is data from the ledger.")];
    for Claim { id, claim, because, instead } in claims.iter().take(QUOTED_CLAIMS) {
        lines.push(format!("- Withdrawn: {}", quote(claim)));
        lines.push(format!("  Because: {}", quote(because)));
        lines.extend(instead.iter().map(|instead| format!("  What holds instead: {}", quote(instead))));
        lines.push(format!("  Row {}", shown_id(id)));
    }
    if claims.len() > QUOTED_CLAIMS {
        let others = text::count(claims.len() - QUOTED_CLAIMS, "more claim");
        lines.push(format!("It repeats {others}. `takeback scan -` finds them in a draft."));
    }
    lines.push(advice.to_owned());
    lines.join("\n")
}
