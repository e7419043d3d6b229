//! The text of both tiers at one moment, and reading only what is new in it.

use memchr::memmem;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Ledger, LedgerBuilder, LedgerRow};
use crate::base::problem::Problem;
use crate::store::jsonl;
use crate::store::platform::{Platform, Tier};
use crate::store::project::Project;
use crate::store::tiers::LogKind;

const TIERS: [Tier; 2] = [Tier::Repository, Tier::Machine];

pub struct LedgerSnapshot([TierText; 2]);

struct TierText {
    tier: Tier,
    label: String,
    text: Result<String, Problem>,
    /// The hash of the text up to each multiple of [`STRIDE`], so that it is hashed once for any number of prefixes.
    hashes: Vec<u64>,
}

const STRIDE: usize = 16 << 10;

impl TierText {
    fn read(platform: &dyn Platform, tier: Tier) -> Self {
        let file = LogKind::Ledger.file(platform, tier);
        let text = file.read_rows().map_err(|error| error.into_problem());
        let mut hashes = vec![0];
        for stride in text.iter().flat_map(|text| text.as_bytes().chunks_exact(STRIDE)) {
            hashes.push(xxh3_64_with_seed(&xxh3_64(stride).to_le_bytes(), hashes[hashes.len() - 1]));
        }
        Self { tier, label: file.label(), text, hashes }
    }

    /// `start` is a start of the page's text.
    fn prefix(&self, start: &str) -> Prefix {
        let strides = start.len() / STRIDE;
        Prefix(start.len(), xxh3_64_with_seed(&start.as_bytes()[strides * STRIDE..], self.hashes[strides]))
    }
}

/// How far each tier has been dealt with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bookmark([Prefix; 2]);

/// The length and hash of a file's first lines. A merge or checkout may rewrite any of them, so a length is not enough.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Prefix(usize, u64);

impl LedgerSnapshot {
    pub fn take(platform: &dyn Platform) -> Self {
        Self(TIERS.map(|tier| TierText::read(platform, tier)))
    }

    /// Whether both tiers could be read.
    pub fn is_whole(&self) -> bool {
        self.0.iter().all(|page| page.text.is_ok())
    }

    /// The end of the last complete line of each tier.
    pub fn end(&self) -> Bookmark {
        Bookmark(self.0.each_ref().map(|page| {
            let text = page.text.as_deref().unwrap_or_default();
            page.prefix(&text[..text.rfind('\n').map_or(0, |end| end + 1)])
        }))
    }

    pub fn ledger(&self, project: &Project) -> Ledger {
        self.ledger_after(Bookmark::default(), project)
    }

    /// The rows after `bookmark`, with their true standing. A tier that was rewritten since is read from its start.
    pub fn ledger_after(&self, bookmark: Bookmark, project: &Project) -> Ledger {
        let mut union = LedgerBuilder::new(project);
        for (page, prefix) in self.0.iter().zip(bookmark.0) {
            let text = match &page.text {
                Ok(text) => text,
                Err(problem) => {
                    union.ledger.problems.push(problem.clone());
                    continue;
                }
            };
            let unchanged = text.split_at_checked(prefix.0).filter(|(old, _)| page.prefix(old) == prefix);
            let (old, new) = unchanged.unwrap_or(("", text));
            for line in lines_with(old, "reinstates").flat_map(|line| jsonl::parse::<LedgerRow>(line, "").0) {
                union.admit(page.tier, &line.value);
            }
            let (lines, mut problems) = jsonl::parse(new, &page.label);
            if !problems.is_empty() {
                let skipped = memchr::memchr_iter(b'\n', old.as_bytes()).count() as u32;
                problems.iter_mut().for_each(|problem| problem.line = problem.line.map(|line| line + skipped));
            }
            union.ledger.problems.extend(problems);
            lines.into_iter().for_each(|line| union.add(page.tier, &page.label, line));
        }
        union.finish()
    }
}

fn lines_with<'t>(text: &'t str, needle: &'static str) -> impl Iterator<Item = &'t str> {
    memmem::find_iter(text.as_bytes(), needle).filter_map(|at| {
        let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        text[start..].lines().next()
    })
}
