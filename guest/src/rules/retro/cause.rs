//! The reasons for which a command can fail.

#[derive(Clone, PartialEq)]
pub enum Cause {
    /// The program is not installed, or cannot be started.
    NoProgram,
    /// The program does not have this option.
    NoOption(String),
    /// The program has no such subcommand, script or target.
    NoTask,
    /// Something that the command needs is missing or denied: a module, a service, a variable or a permission.
    Environment,
    /// A test, a linter or a compiler ran properly and found a fault in the code.
    CheckFailed,
    Other,
}
