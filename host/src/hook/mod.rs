//! `takeback hook`: what a client runs at a session's start and after every tool call.
//!
//! Whatever happens, it exits 0 and promptly, and leaves an error where `doctor` finds it.

mod idle;
mod payload;
pub mod surroundings;
pub mod trace;
mod visit;

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic;

pub use idle::wake_all;
use takeback_adapters::{Call, Moment, Surface};

use crate::environment::Environment;
use crate::failure::{Failure, Problem, Result};

pub struct Invocation {
    pub surface: String,
    pub event: Option<String>,
}

impl Invocation {
    /// Takes `hook SURFACE [EVENT]` and Lisa's two spellings. Unknown flags may be a later version's, and are ignored.
    pub fn recognise(arguments: &[OsString]) -> Option<Self> {
        let words: Vec<_> = arguments.iter().map(|argument| argument.to_string_lossy()).collect();
        let mut plain = words.iter().filter(|word| !word.starts_with('-')).map(ToString::to_string);
        let lisa = |event: &str| Some(Self { surface: Surface::ClaudeCode.name().into(), event: Some(event.into()) });
        match words.first()?.as_ref() {
            "--session-start" => lisa("SessionStart"),
            "--hook" => lisa("PostToolUse"),
            "hook" if !words.iter().any(|word| word == "--help" || word == "-h") => {
                Some(Self { surface: plain.nth(1).unwrap_or_default(), event: plain.next() })
            }
            _ => None,
        }
    }
}

pub fn run(invocation: &Invocation) {
    let environment = match Environment::of_process() {
        Ok(environment) => environment,
        Err(failure) => return complain(&failure.problem),
    };
    let crashed = |_| Err(Failure::failed(Problem::new("panic", "the hook crashed; this is a bug in takeback")));
    if let Err(failure) = panic::catch_unwind(|| serve(&environment, invocation)).unwrap_or_else(crashed) {
        // Recorded under the installed name, since a payload that cannot be read names no caller.
        trace::failed(&environment, invocation.surface.parse().ok(), &failure.problem);
        complain(&failure.problem);
    }
}

fn serve(environment: &Environment, invocation: &Invocation) -> Result<()> {
    let payload = payload::read()?;
    let surface = invocation.surface.parse::<Surface>().map_err(|_| {
        let names = Surface::ALL.map(Surface::name).join(", ");
        let problem = Problem::new("unknown-surface", format!("{:?} is not a surface", invocation.surface));
        Failure::input(problem.help(format!("use one of {names}")))
    })?;
    let call = Call::parse(surface, invocation.event.as_deref(), &payload).map_err(|error| {
        let _ = say(surface.silence());
        Failure::input(Problem::new("bad-payload", error.to_string()))
    })?;

    let memo = idle::Memo::of(environment, &call);
    let is_idle = match call.moment {
        Moment::Other => true,
        Moment::ToolResult => memo.is_current(),
        Moment::Prompt => memo.is_current() && memo.has_same_surroundings(),
        _ => false,
    };
    let spoke = if is_idle { Ok(false) } else { visit::run(environment, &call, &memo) };
    if matches!(spoke, Ok(false)) {
        let _ = say(call.silence());
    }
    spoke.map(drop)
}

fn say(reply: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(reply.as_bytes())?;
    stdout.flush()
}

fn complain(problem: &Problem) {
    let _ = writeln!(io::stderr(), "takeback hook: {}", crate::cli::output::one_line(&problem.to_string()));
}
