//! The log of the guard's objections in one repository. It stays on the machine, and holds none of the agent's text.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::base::problem::{Problem, Result};
use crate::base::text;
use crate::base::time::Timestamp;
use crate::base::wit::guards::GuardFirings;
use crate::base::wit::registry::GuardMode;
use crate::base::wit::sessions::Agent;
use crate::store::jsonl;
use crate::store::platform::{Durability, File, Platform, Tier};
use crate::store::project::{Project, ProjectIdentity};
use crate::withdrawals::scan::Claim;

#[derive(Serialize, Deserialize)]
struct Firing {
    time: Timestamp,
    session: String,
    subagent: Option<String>,
    guard: GuardMode,
    /// A hash of each claim's text. Two withdrawals of one claim have the same.
    claims: Vec<u64>,
}

/// Returns those of `claims` that the agent has not been stopped for, each once, and records that it now has.
pub fn record_new<'c>(
    platform: &dyn Platform,
    project: &Project,
    agent: &Agent,
    mut claims: Vec<&'c Claim>,
    guard: GuardMode,
) -> Result<Vec<&'c Claim>> {
    if claims.is_empty() {
        return Ok(claims);
    }
    let file = file(platform, project);
    let is_own = |firing: &Firing| firing.session == agent.session && firing.subagent == agent.subagent;
    let mut known: BTreeSet<_> = read(&file)?.into_iter().filter(is_own).flat_map(|firing| firing.claims).collect();
    let hash = |claim: &&Claim| text::hash(claim.claim.split_whitespace());
    claims.retain(|claim| known.insert(hash(claim)));
    if !claims.is_empty() {
        let Agent { session, subagent } = agent.clone();
        let firing =
            Firing { time: platform.now(), session, subagent, guard, claims: claims.iter().map(hash).collect() };
        file.append_lines(&jsonl::line(&firing), Durability::Process)?;
    }
    Ok(claims)
}

pub fn count(platform: &dyn Platform, project: &Project, problems: &mut Vec<Problem>) -> GuardFirings {
    let firings =
        read(&file(platform, project)).map_err(|error| problems.push(error.into_problem())).unwrap_or_default();
    let count_of = |mode| firings.iter().filter(|firing| firing.guard == mode).count() as u32;
    GuardFirings {
        denied: count_of(GuardMode::Deny),
        warned: count_of(GuardMode::Warn),
        sessions: firings.iter().map(|firing| &firing.session).collect::<BTreeSet<_>>().len() as u32,
        last: firings.iter().map(|firing| firing.time).max(),
        ..GuardFirings::default()
    }
}

/// A damaged line is skipped, which at worst stops an agent a second time.
fn read(file: &File) -> Result<Vec<Firing>> {
    Ok(jsonl::parse(&file.read_rows()?, &file.label()).0.into_iter().map(|line| line.value).collect())
}

fn file<'p>(platform: &'p dyn Platform, project: &Project) -> File<'p> {
    let repository = text::hash([&*ProjectIdentity::of(project).dir]);
    File::new(platform, Tier::Machine, format!("takeback/firings/claims-{repository:016x}.jsonl"))
}
