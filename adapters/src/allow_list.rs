//! A client's list of the commands that its agents may run without asking. Only `takeback install --permit` adds to it.

use crate::client::File;
use crate::site::Site;

/// The subcommands that takeback's rule tells an agent to run. No other is ever allowed.
pub const RULE_COMMANDS: [&str; 3] = ["list", "scan", "withdraw"];

/// Where a client keeps its list, and how it reads it.
pub(crate) struct AllowList {
    pub file: File,
    /// Whether any of the client's settings, whoever wrote them, allow this subcommand of takeback.
    pub allows: fn(&Site, &str) -> bool,
    /// What being on the list means in this client. It continues the words "agents may run these commands".
    pub meaning: &'static str,
}

/// The layout of a list in a JSON settings file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ListFormat {
    /// The top-level key of an object, and the key of the list in that object.
    pub keys: [&'static str; 2],
    /// Builds the entry that allows one subcommand.
    pub entry: fn(&str) -> String,
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::edit::block::RULE;

    #[test]
    fn the_commands_are_those_of_the_rule() {
        let asked_for = RULE.split("`takeback ").skip(1).filter_map(|rest| rest.split([' ', '`']).next());
        assert_eq!(asked_for.collect::<BTreeSet<_>>(), RULE_COMMANDS.into());
    }
}
