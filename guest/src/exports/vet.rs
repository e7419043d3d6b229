use super::Component;
use crate::problem::Problem;
use crate::vet;
use crate::wit::vet::{Guest, Scope};

impl Guest for Component {
    fn vet(text: String, scope: Scope) -> Vec<Problem> {
        vet::vet(&text, scope)
    }
}
