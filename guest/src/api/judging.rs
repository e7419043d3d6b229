use std::cell::RefCell;

use super::Component;
use super::imported::Imported;
use crate::base::problem::Result;
use crate::base::wit::judging::{Docket, Guest, GuestScan, Hearing, Judgment, Scan, Trial};
use crate::rules::judge::{self, DigestBuilder, EncodedDigest, GivenVerdict, HarnessLog, JudgeRequest, TranscriptInfo};

/// The state behind the WIT's `scan` resource.
pub struct OpenScan(RefCell<DigestBuilder>);

impl OpenScan {
    pub fn begin(request: &JudgeRequest, transcript: TranscriptInfo, cited_lines: Vec<u32>) -> Scan {
        Scan::new(Self(RefCell::new(DigestBuilder::new(request, transcript, cited_lines))))
    }
}

impl GuestScan for OpenScan {
    fn open(docket: Docket, transcript: TranscriptInfo, cited_lines: Vec<u32>) -> Scan {
        Self::begin(&docket.into(), transcript, cited_lines)
    }

    fn push(&self, chunk: String) {
        self.0.borrow_mut().push(&chunk);
    }

    fn finish(this: Scan) -> Result<EncodedDigest> {
        this.into_inner::<Self>().0.into_inner().finish()
    }
}

impl Guest for Component {
    type Scan = OpenScan;

    fn recall(docket: Docket, transcripts: Vec<TranscriptInfo>) -> Vec<Option<EncodedDigest>> {
        judge::recall(&Imported, &docket.into(), &transcripts)
    }

    fn digest_log(docket: Docket, name: String, log: HarnessLog) -> Result<EncodedDigest> {
        judge::digest_log(&Imported, &docket.into(), name, log)
    }

    fn judge(docket: Docket, digests: Vec<EncodedDigest>) -> Result<Hearing> {
        judge::judge(&Imported, &docket.into(), &digests).map(Into::into)
    }

    fn backtest(docket: Docket, digests: Vec<EncodedDigest>) -> Result<Vec<Trial>> {
        Ok(judge::backtest(&Imported, &docket.into(), &digests)?.into_iter().map(Into::into).collect())
    }

    fn give(docket: Docket, digest: EncodedDigest, given: GivenVerdict) -> Result<Judgment> {
        judge::give(&Imported, &docket.into(), &digest, &given).map(Into::into)
    }
}
