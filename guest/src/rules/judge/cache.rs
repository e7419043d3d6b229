//! The digests of a project's transcripts, so that one which has not changed is not read again.
//!
//! The file may be deleted at any time. Each line is a checksum and a digest.

use std::collections::{BTreeMap, BTreeSet};

use super::digest::{self, LABEL, TRANSCRIPT_LABEL};
use super::rules;
use crate::base::problem::Result;
use crate::base::text;
use crate::base::text::hash;
use crate::base::wit::judging::{Digest, Docket, Origin};
use crate::store::platform::{Durability, File, Platform, Tier};
use crate::store::project::ProjectIdentity;

pub fn recall(platform: &dyn Platform, docket: &Docket, origins: &[Origin]) -> Vec<Option<Digest>> {
    let text = file(platform, docket).read().unwrap_or_default();
    let kept: BTreeMap<_, _> = digests(&text).map(|data| (&data[..LABEL], data)).collect();
    let fingerprint = rules::fingerprint(docket);
    let recall =
        |origin| kept.get(&*digest::label(fingerprint, origin)).map(|&data| Digest { data: data.into(), fresh: false });
    origins.iter().map(recall).collect()
}

/// Stores the fresh digests, and drops those that they replace or that served another docket.
pub fn keep(platform: &dyn Platform, docket: &Docket, all: &[Digest]) -> Result<()> {
    let target = file(platform, docket);
    let old = target.read().unwrap_or_default();
    let fresh = all.iter().filter(|digest| digest.fresh).map(|digest| digest.data.as_str());
    let replaced: BTreeSet<_> = fresh.clone().map(|data| &data[..TRANSCRIPT_LABEL]).collect();
    let label = digest::docket_label(rules::fingerprint(docket));
    let surviving =
        digests(&old).filter(|data| data.starts_with(&label) && !replaced.contains(&data[..TRANSCRIPT_LABEL]));
    let lines: Vec<_> = surviving.chain(fresh).map(|data| (checksum(data), data)).collect();
    let text = lines.iter().flat_map(|(checksum, data)| [checksum, " ", data, "\n"]).collect::<Vec<_>>().concat();

    target.replace(&text, Durability::Process)
}

fn digests(text: &str) -> impl Iterator<Item = &str> {
    let lines = text::lines(text).filter_map(|line| line.split_once(' '));
    lines.filter(|&(sum, data)| sum == checksum(data) && data.is_char_boundary(LABEL)).map(|(_, data)| data)
}

fn checksum(data: &str) -> String {
    format!("{:016x}", hash([data]))
}

fn file<'p>(platform: &'p dyn Platform, docket: &Docket) -> File<'p> {
    let project = hash([&*ProjectIdentity::of(&docket.project).dir]);
    File::new(platform, Tier::Machine, format!("takeback/digests/{project:016x}"))
}
