use super::Component;
use crate::checks;
use crate::problem::Problem;
use crate::wit::checks::{Guest, Repository, Run, Wiring};

impl Guest for Component {
    fn wanted(repository: Repository, check: Option<String>) -> Vec<String> {
        checks::wanted(&repository, check.as_deref())
    }

    fn find_wiring(repository: Repository, check: String) -> Wiring {
        checks::wiring(&repository, &check)
    }

    fn assess(check: String, runs: Vec<Run>) -> Option<Problem> {
        checks::assess(&check, &runs)
    }
}
