//! Exports the `vet` interface: finding faults in the wording of instructions.

use super::Component;
use crate::base::problem::Problem;
use crate::base::wit::vet::{Guest, Scope};
use crate::rules::vet;

impl Guest for Component {
    fn vet(text: String, scope: Scope) -> Vec<Problem> {
        vet::vet(&text, scope)
    }
}
