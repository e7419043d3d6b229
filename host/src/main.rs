//! The `takeback` binary: files, git, clients and the terminal, around the component that makes every decision.

mod cli;
mod component;
mod environment;
mod failure;
mod fix;
mod git;
mod hook;
mod instructions;
mod judging;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod math;
mod mcp;
mod parallel;
mod process;
mod provenance;
mod report;
mod repository;
mod scan;
mod scratch;
mod setup;
mod status;
mod store;
mod sync;
mod transcripts;
mod wit;
mod workspace;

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
