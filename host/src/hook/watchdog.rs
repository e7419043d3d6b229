//! Ends the hook at its time limit. The component has its own limit, but that does not cover a hanging git, disk or pipe.

use std::sync::Once;
use std::time::Duration;
use std::{process, thread};

use takeback_adapters::Surface;

use super::reply;
use crate::failure::Problem;
use crate::ops::hook_trace;
use crate::sys::environment::Environment;

/// The hook gives up after this long, well before the 30 seconds that `install` asks clients to wait.
pub const TIME_LIMIT: Duration = Duration::from_secs(8);

/// Starts the watchdog's thread, unless it runs already.
pub fn start(environment: &Environment, surface: Surface) {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let environment = environment.clone();
        thread::spawn(move || {
            thread::sleep(TIME_LIMIT);
            let problem = Problem::new("time-limit", "the hook gave up after 8 seconds");
            hook_trace::failed(&environment, Some(surface), &problem);
            reply::send_silence(surface);
            process::exit(0);
        });
    });
}
