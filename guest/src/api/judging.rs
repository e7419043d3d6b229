use std::cell::RefCell;

use super::Component;
use super::imported::Imported;
use crate::base::problem::Result;
use crate::base::wit::judging::{Guest, GuestScan, Judgment, Scan};
use crate::rules::judge::{
    self, Backtest, DigestBuilder, EncodedDigest, GivenVerdict, HarnessLog, JudgeRequest, JudgeResult, TranscriptInfo,
};

/// The state behind the WIT's `scan` resource.
pub struct OpenScan(RefCell<DigestBuilder>);

impl GuestScan for OpenScan {
    fn open(request: JudgeRequest, transcript: TranscriptInfo, cited_lines: Vec<u32>) -> Scan {
        Scan::new(Self(RefCell::new(DigestBuilder::new(&request, transcript, cited_lines))))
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

    fn recall(request: JudgeRequest, transcripts: Vec<TranscriptInfo>) -> Vec<Option<EncodedDigest>> {
        judge::recall(&Imported, &request, &transcripts)
    }

    fn digest_log(request: JudgeRequest, name: String, log: HarnessLog) -> Result<EncodedDigest> {
        judge::digest_log(&Imported, &request, name, log)
    }

    fn judge(request: JudgeRequest, digests: Vec<EncodedDigest>) -> Result<JudgeResult> {
        judge::judge(&Imported, &request, &digests)
    }

    fn backtest(request: JudgeRequest, digests: Vec<EncodedDigest>) -> Result<Vec<Backtest>> {
        judge::backtest(&Imported, &request, &digests)
    }

    fn give(request: JudgeRequest, digest: EncodedDigest, given: GivenVerdict) -> Result<Judgment> {
        judge::give(&Imported, &request, &digest, &given)
    }
}
