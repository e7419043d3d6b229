//! From transcripts to verdicts.
//!
//! A [`Scan`] reduces one file to the moments that some pattern matches. `session` merges a session's files, `course`
//! follows one change through those moments, and `verdict` applies the table. Every step reasons in three values, so
//! that what may have happened becomes `unknown` and never a verdict.

mod backtest;
mod cache;
mod digest;
mod evaluate;
mod given;
mod history;
mod instructions;
mod log;
mod report;
mod rules;
mod scan;
mod session;
#[cfg(test)]
mod tests;
mod verdict;

pub use backtest::backtest;
pub use cache::recall;
use given::Given;
pub use given::give;
use history::History;
pub use log::digest_log;
pub use report::report;
use rules::Rules;
pub use scan::Scan;
use session::Session;

use crate::base::problem::Result;
use crate::base::wit::judging::{Digest, Docket, Hearing};
use crate::store::platform::Platform;

pub fn judge(platform: &dyn Platform, docket: &Docket, digests: &[Digest]) -> Result<Hearing> {
    let rules = Rules::of(docket);
    let files = digest::decode(docket, digests)?;
    let sessions = Session::gather(&files, platform.now());
    let mut problems: Vec<_> = rules.list.iter().filter_map(|rule| rule.fault.clone()).collect();
    problems.extend(sessions.iter().flat_map(|session| &session.files).flat_map(|file| file.problems()));
    let given = Given::read(platform, &mut problems);

    let has_news = digests.iter().any(|digest| digest.fresh);
    let (mut by_rule, mut kept) = (Vec::new(), Ok(()));
    for rule in &rules.list {
        let decisions: Vec<_> = sessions.iter().map(|session| verdict::decide(rule, session)).collect();
        // A session ends by falling silent, which changes no file.
        if has_news || !rule.then.is_empty() {
            kept = kept.and_then(|()| History::of(platform, rule.change).update(sessions.iter().zip(&decisions)));
        }
        by_rule.push(decisions.into_iter().map(|decision| given.overrule(rule.change, decision.judgment)));
    }
    // Digests are kept only after their verdicts, so a transcript is skipped only when its verdicts are in the history.
    let kept = kept.and_then(|()| if has_news { cache::keep(platform, docket, digests) } else { Ok(()) });
    problems.extend(
        kept.err().map(|error| error.into_problem().help("the verdicts are right, but are not in the history")),
    );

    let mut judgments = Vec::with_capacity(sessions.len() * by_rule.len());
    for _ in &sessions {
        judgments.extend(by_rule.iter_mut().filter_map(Iterator::next));
    }
    Ok(Hearing { judgments, problems })
}
