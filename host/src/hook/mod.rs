//! `takeback hook`: what a client runs at a session's start and after every tool call.
//!
//! Whatever happens, the hook exits quickly and with status 0. Errors are recorded for `doctor` to show.

mod checkouts;
mod idle;
mod payload;
mod reply;
mod visit;

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic;

pub use idle::wake_all;
use takeback_adapters::{Call, Moment, Surface};

use crate::failure::{Failure, Problem, Result};
use crate::ops::hook_trace;
use crate::sys::environment::Environment;

pub struct Invocation {
    pub surface: String,
    pub event: Option<String>,
}

impl Invocation {
    /// Recognises `hook SURFACE [EVENT]`, and the flags `--session-start` and `--hook` that Lisa's hooks use.
    ///
    /// Unknown flags are ignored, because a later version of takeback may have installed the hook.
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
    // Errors are filed under the client named on the command line, because the payload may be unreadable.
    let installed = invocation.surface.parse().ok();
    let served = Environment::of_process().and_then(|environment| {
        let crashed = |_| Err(Failure::failed(Problem::new("panic", "the hook crashed; this is a bug in takeback")));
        let served = panic::catch_unwind(|| serve(&environment, invocation)).unwrap_or_else(crashed);
        served.inspect_err(|failure| hook_trace::failed(&environment, installed, &failure.problem))
    });
    if let Err(failure) = served {
        if let Some(surface) = installed {
            reply::fall_silent(surface);
        }
        complain(&failure.problem);
    }
}

fn serve(environment: &Environment, invocation: &Invocation) -> Result<()> {
    let payload = payload::read()?;
    let surface = (invocation.surface.parse::<Surface>())
        .map_err(|error| Failure::input(Problem::new("unknown-surface", error.to_string())))?;
    let call = Call::parse(surface, invocation.event.as_deref(), &payload)
        .map_err(|error| Failure::input(Problem::new("bad-payload", error.to_string())))?;

    let cache = idle::IdleCache::of(environment, &call);
    let is_idle = match call.moment {
        Moment::Other => true,
        Moment::ToolResult => cache.is_current(),
        Moment::Prompt => cache.is_current() && cache.has_same_loaded_files(),
        _ => false,
    };
    let visited = if is_idle { Ok(()) } else { visit::run(environment, &call, &cache) };
    reply::fall_silent(call.surface);
    visited
}

fn complain(problem: &Problem) {
    let _ = writeln!(io::stderr(), "takeback hook: {}", crate::render::text::one_line(&problem.to_string()));
}
