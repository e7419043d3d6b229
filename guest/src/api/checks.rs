//! Exports the `checks` interface: whether a check can fail, and whether anything runs it.

use super::Component;
use crate::base::problem::Problem;
use crate::base::wit::checks::{Guest, Repository, Run, Wiring};
use crate::rules::prove;

impl Guest for Component {
    fn wanted(repository: Repository, check: Option<String>) -> Vec<String> {
        prove::wanted(&repository, check.as_deref())
    }

    fn find_wiring(repository: Repository, check: String) -> Wiring {
        prove::wiring(&repository, &check)
    }

    fn assess(check: String, runs: Vec<Run>) -> Option<Problem> {
        prove::assess(&check, &runs)
    }
}
