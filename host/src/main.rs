//! The `takeback` binary.
//!
//! Every decision, such as who must hear of a withdrawal or whether a rule was kept, is made by a WebAssembly component
//! (`guest/`). The component cannot see the environment, other programs or the network. This crate finds the facts that
//! it needs, calls it, and prints what it answers.
//!
//! # Main types
//!
//! - An [`Environment`](sys::environment::Environment) says where the user's home and the machine tier are.
//! - A [`Workspace`](runtime::workspace::Workspace) is the current project, with the component loaded for it.
//! - An [`Instance`](runtime::Instance) is one running copy of the component. Its methods are the functions of `wit/`.
//! - An [`Output`](render::output::Output) prints a result as text or as JSON.
//! - A [`Problem`](failure::Problem) describes something that went wrong. If the command can carry on, as it can past
//!   one unreadable transcript, the problem travels with the result and is printed as a warning. If the command has to
//!   stop, the problem is returned in a [`Failure`](failure::Failure).
//!
//! # One command, from top to bottom
//!
//! This is what happens when a user runs `takeback judge --json`:
//!
//! 1. [`cli`] parses the arguments, and calls `cli::judge::run` with the environment and the output.
//! 2. [`runtime`] opens the workspace. The component decides where the project's root is, from what git says.
//! 3. [`discovery`] finds the project's transcripts in each client's folders.
//! 4. [`ops::judge::run`] streams the transcripts through one instance on each core, and calls `judge_sessions`.
//!    It returns data, a [`Judged`](ops::judge::Judged), and prints nothing.
//! 5. [`render::judge::print`] prints that data, and `cli` picks the exit code.
//!
//! A client's hook takes a shorter way, which [`hook`] describes.
//!
//! # The layers
//!
//! A module imports only from the rows below its own.
//!
//! | Module | Its job |
//! |---|---|
//! | [`cli`] | the arguments, in one file for each command |
//! | [`hook`], [`mcp`] | the other two ways in: a client's hook, and the MCP server |
//! | [`render`] | terminal text, JSON and HTML |
//! | [`ops`] | the work of each command |
//! | [`discovery`] | finding transcripts, instruction files and commits |
//! | [`runtime`] | running the component in Wasmtime |
//! | [`sys`] | git, the environment, processes, and decoding bytes to text |
//! | [`failure`] | errors |
//! | [`bindings`] | the code that is generated from `wit/` |
//!
//! Whatever differs from client to client is in the `takeback_adapters` crate.

mod bindings;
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
    // A hook does not go through clap. On bad usage clap exits with 2, which tells a client to block the tool call.
    match hook::Invocation::recognise(&arguments) {
        Some(invocation) => {
            hook::run(&invocation);
            ExitCode::SUCCESS
        }
        None => cli::run(arguments),
    }
}
