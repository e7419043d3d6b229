//! `takeback hook`: what a client runs at a session's start and after every tool call.
//!
//! Whatever happens, it exits 0 and promptly, and leaves an error where `doctor` finds it.

mod checkouts;
mod idle;
mod payload;
pub mod trace;
mod visit;

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic;
use std::sync::atomic::{AtomicBool, Ordering};

pub use idle::wake_all;
use takeback_adapters::{Call, Moment, Surface};

use crate::failure::{Failure, Problem, Result};
use crate::sys::environment::Environment;

/// Whether a reply was begun. A client takes only one.
static HAS_REPLIED: AtomicBool = AtomicBool::new(false);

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
    // The installed name, since a payload that cannot be read names no caller.
    let installed = invocation.surface.parse().ok();
    let served = Environment::of_process().and_then(|environment| {
        let crashed = |_| Err(Failure::failed(Problem::new("panic", "the hook crashed; this is a bug in takeback")));
        let served = panic::catch_unwind(|| serve(&environment, invocation)).unwrap_or_else(crashed);
        served.inspect_err(|failure| trace::failed(&environment, installed, &failure.problem))
    });
    if let Err(failure) = served {
        installed.into_iter().for_each(fall_silent);
        complain(&failure.problem);
    }
}

fn serve(environment: &Environment, invocation: &Invocation) -> Result<()> {
    let payload = payload::read()?;
    let surface = (invocation.surface.parse::<Surface>())
        .map_err(|error| Failure::input(Problem::new("unknown-surface", error.to_string())))?;
    let call = Call::parse(surface, invocation.event.as_deref(), &payload)
        .map_err(|error| Failure::input(Problem::new("bad-payload", error.to_string())))?;

    let memo = idle::Memo::of(environment, &call);
    let is_idle = match call.moment {
        Moment::Other => true,
        Moment::ToolResult => memo.is_current(),
        Moment::Prompt => memo.is_current() && memo.has_same_surroundings(),
        _ => false,
    };
    let visited = if is_idle { Ok(()) } else { visit::run(environment, &call, &memo) };
    fall_silent(call.surface);
    visited
}

/// Tells the client that there is no news, unless it has had a reply.
fn fall_silent(surface: Surface) {
    let _ = say(surface.silence());
}

fn say(reply: &str) -> io::Result<()> {
    if HAS_REPLIED.swap(true, Ordering::Relaxed) {
        return Err(io::Error::other("the hook has replied already"));
    }
    let mut stdout = io::stdout().lock();
    stdout.write_all(reply.as_bytes())?;
    stdout.flush()
}

fn complain(problem: &Problem) {
    let _ = writeln!(io::stderr(), "takeback hook: {}", crate::render::output::one_line(&problem.to_string()));
}
