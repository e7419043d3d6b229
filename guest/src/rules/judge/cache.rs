//! A cache of a project's digests, so that a transcript which has not changed is not read again.
//!
//! Each line of the file is a checksum, a space and an encoded digest. The file may be deleted at any time.

use std::collections::{BTreeMap, BTreeSet};

use super::digest::{self, LABEL_LENGTH, UNVERSIONED_LABEL_LENGTH};
use super::request::{EncodedDigest, JudgeRequest, TranscriptInfo};
use crate::base::problem::Result;
use crate::base::text;
use crate::store::platform::{Durability, File, Platform, Tier};
use crate::store::project::ProjectIdentity;

/// The cached digest of each transcript, or `None` where the transcript or the request has changed since.
pub fn recall(
    platform: &dyn Platform,
    request: &JudgeRequest,
    transcripts: &[TranscriptInfo],
) -> Vec<Option<EncodedDigest>> {
    let text = file(platform, request).read().unwrap_or_default();
    let by_label: BTreeMap<_, _> = intact_digests(&text).map(|data| (&data[..LABEL_LENGTH], data)).collect();
    let fingerprint = request.fingerprint();
    let mut digests = Vec::new();
    for transcript in transcripts {
        let cached = by_label.get(&*digest::label(fingerprint, transcript));
        digests.push(cached.map(|&data| EncodedDigest { data: data.into(), fresh: false }));
    }
    digests
}

/// Adds the fresh digests to the cache. Drops older digests of the same transcripts, and all digests of other requests.
pub fn store(platform: &dyn Platform, request: &JudgeRequest, digests: &[EncodedDigest]) -> Result<()> {
    let file = file(platform, request);
    let old_text = file.read().unwrap_or_default();
    let fresh: Vec<_> = digests.iter().filter(|digest| digest.fresh).map(|digest| digest.data.as_str()).collect();
    let replaced: BTreeSet<_> = fresh.iter().map(|data| &data[..UNVERSIONED_LABEL_LENGTH]).collect();
    let request_label = digest::request_label(request.fingerprint());
    let surviving = intact_digests(&old_text)
        .filter(|data| data.starts_with(&request_label) && !replaced.contains(&data[..UNVERSIONED_LABEL_LENGTH]));
    let mut text = String::new();
    for data in surviving.chain(fresh) {
        text.extend([&checksum(data), " ", data, "\n"]);
    }
    file.replace(&text, Durability::Process)
}

/// The digests in a cache file whose checksums are right.
fn intact_digests(text: &str) -> impl Iterator<Item = &str> {
    let lines = text::lines(text).filter_map(|line| line.split_once(' '));
    lines.filter(|&(sum, data)| sum == checksum(data) && data.is_char_boundary(LABEL_LENGTH)).map(|(_, data)| data)
}

fn checksum(data: &str) -> String {
    format!("{:016x}", text::hash([data]))
}

fn file<'p>(platform: &'p dyn Platform, request: &JudgeRequest) -> File<'p> {
    let project = text::hash([&*ProjectIdentity::of(&request.project).dir]);
    File::new(platform, Tier::Machine, format!("takeback/digests/{project:016x}"))
}
