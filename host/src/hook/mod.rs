//! `takeback hook`: what a client runs at a session's start and after every tool call.
//!
//! Whatever happens, the hook exits quickly and with status 0. Errors are recorded for `doctor` to show.
//!
//! A run reads the client's [`payload`] and asks the [`idle`] cache whether anything has changed. Usually nothing has,
//! and the hook ends there. Otherwise [`deliver`] loads the component, and sends the agent its notice in a [`reply`].
//! Then [`guard`] tells the session's guards, if it has any. Before a tool and at a stop, that is all that the hook does.
//! After an edit of an instruction or memory file, [`ask`] runs first.

mod ask;
mod checkouts;
mod default_branch;
mod deliver;
mod guard;
mod idle;
mod payload;
mod reply;
mod watchdog;

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic;

pub use idle::wake_all;
use takeback_adapters::{Call, Moment, Surface};

use crate::failure::{Failure, Problem, Result};
use crate::ops::hook_trace;
use crate::render::text::one_line;
use crate::sys::environment::Environment;
use crate::sys::log;

/// The hook's arguments.
pub struct Invocation {
    /// The client that the hook was installed for.
    pub surface: String,
    /// The name of the event, for a client whose payload does not give it.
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

/// Runs the hook. After any failure, including a panic, the client still gets a valid reply.
pub fn run(invocation: &Invocation) {
    // Errors are filed under the client named on the command line, because the payload may be unreadable.
    let installed_for: Option<Surface> = invocation.surface.parse().ok();
    if installed_for.zip(invocation.event.as_deref()).is_some_and(|(surface, event)| surface.is_before_tool(event)) {
        reply::set_before_tool();
    }
    let failure = match Environment::of_process() {
        Ok(environment) => {
            let failure = match panic::catch_unwind(|| serve(&environment, invocation)) {
                Ok(Ok(())) => return,
                Ok(Err(failure)) => failure,
                Err(_) => Failure::failed(Problem::new("panic", "the hook crashed; this is a bug in takeback")),
            };
            hook_trace::failed(&environment, installed_for, &failure.problem);
            failure
        }
        Err(failure) => failure,
    };
    log::write(format_args!("hook failed: {:?}", failure.problem.to_string()));
    if let Some(surface) = installed_for {
        reply::send_silence(surface);
    }
    let _ = writeln!(io::stderr(), "takeback hook: {}", one_line(&failure.problem.to_string()));
}

fn serve(environment: &Environment, invocation: &Invocation) -> Result<()> {
    let payload = payload::read()?;
    let surface = (invocation.surface.parse::<Surface>())
        .map_err(|error| Failure::input(Problem::new("unknown-surface", error.to_string())))?;
    let call = Call::parse(surface, invocation.event.as_deref(), &payload)
        .map_err(|error| Failure::input(Problem::new("bad-payload", error.to_string())))?;

    if call.moment == Moment::BeforeTool {
        reply::set_before_tool();
        hook_trace::guards_fired(environment, call.surface);
    }
    if let Some(edit) = call.instruction_edit(&payload) {
        ask::run(environment, &call, edit);
    }
    let cache = idle::IdleCache::of(environment, &call);
    let is_idle = match call.moment {
        Moment::Other | Moment::BeforeTool | Moment::Stop | Moment::GuardsOnly => true,
        Moment::ToolResult => cache.is_current(),
        Moment::Prompt => cache.is_current() && cache.has_same_loaded_files(),
        _ => false,
    };
    let decision = if is_idle { "nothing is new" } else { "the ledger is read" };
    log::write(format_args!("hook {}, {:?}, session {:?}: {decision}", call.surface.name(), call.moment, call.session));
    let result = if is_idle { Ok(()) } else { deliver::run(environment, &call, &cache) };
    let guard_result = guard::run(environment, &call, &payload);
    reply::send_silence(call.surface);
    result.and(guard_result)
}
