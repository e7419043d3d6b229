//! The state of the hooks that guards need.

use takeback_adapters::Surface;
use takeback_adapters::setup::{Part, Scope};

use super::{Action, Effect, has_guards};
use crate::failure::Problem;

/// Whether a client has the hooks that guards need.
#[derive(Clone, Copy, PartialEq)]
pub enum Guards {
    On,
    /// They are not there, for this reason.
    Off(&'static str),
}

impl Guards {
    /// The state of `client` after an attempt to add `part` with the hooks for guards.
    pub fn after(client: Surface, part: &Part, effect: Effect) -> Self {
        match client.why_no_guards() {
            Some(reason) => Self::Off(reason),
            None if matches!(effect.action, Action::Created | Action::Updated) || has_guards(part) => Self::On,
            None => Self::Off("its hooks could not be changed"),
        }
    }
}

/// The problem that `client` lacks the hooks for guards, with the command that adds them in `scope`.
pub fn missing(client: Surface, scope: Scope) -> Problem {
    let user = if scope == Scope::User { " --user" } else { "" };
    Problem::new(
        "guards-not-installed",
        format!("{client} lacks the hooks that guards need, so nothing is enforced there"),
    )
    .help(format!("run `takeback install {client}{user} --guards`"))
}
