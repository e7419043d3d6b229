use std::cell::RefCell;

use super::Component;
use super::imported::Imported;
use crate::base::problem::Result;
use crate::base::wit::judging::{
    Digest, Docket, Guest, GuestScan, Hearing, Judgment, Log, Origin, Ruling, Scan, Trial,
};
use crate::rules::judge;

pub struct OpenScan(RefCell<judge::Scan>);

impl GuestScan for OpenScan {
    fn open(docket: Docket, origin: Origin, cited: Vec<u32>) -> Scan {
        Scan::new(Self(RefCell::new(judge::Scan::new(&docket, origin, cited))))
    }

    fn push(&self, chunk: String) {
        self.0.borrow_mut().push(&chunk);
    }

    fn finish(this: Scan) -> Result<Digest> {
        this.into_inner::<Self>().0.into_inner().finish()
    }
}

impl Guest for Component {
    type Scan = OpenScan;

    fn recall(docket: Docket, origins: Vec<Origin>) -> Vec<Option<Digest>> {
        judge::recall(&Imported, &docket, &origins)
    }

    fn digest_log(docket: Docket, name: String, log: Log) -> Result<Digest> {
        judge::digest_log(&Imported, &docket, name, log)
    }

    fn judge(docket: Docket, digests: Vec<Digest>) -> Result<Hearing> {
        judge::judge(&Imported, &docket, &digests)
    }

    fn backtest(docket: Docket, digests: Vec<Digest>) -> Result<Vec<Trial>> {
        judge::backtest(&Imported, &docket, &digests)
    }

    fn give(docket: Docket, digest: Digest, ruling: Ruling) -> Result<Judgment> {
        judge::give(&Imported, &docket, &digest, &ruling)
    }
}
