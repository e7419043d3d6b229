//! The `takeback` binary: files, git, clients and the terminal, around the component that makes every decision.

mod cli;
mod discovery;
mod failure;
mod hook;
mod mcp;
mod ops;
mod render;
mod runtime;
mod sys;

use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    // A hook never goes through clap, whose exit code 2 tells a client to block the tool.
    match hook::Invocation::recognise(&arguments) {
        Some(invocation) => {
            hook::run(&invocation);
            ExitCode::SUCCESS
        }
        None => cli::run(arguments),
    }
}
