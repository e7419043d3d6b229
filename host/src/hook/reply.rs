//! Writes the hook's single reply to standard output.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use takeback_adapters::Surface;

/// Whether a reply has been started. A client accepts only one, and the watchdog thread may try to send a second.
static HAS_REPLIED: AtomicBool = AtomicBool::new(false);

/// Whether the client asks about a call. Silence is then empty, because Antigravity takes even `{}` for a denial.
static IS_BEFORE_TOOL: AtomicBool = AtomicBool::new(false);

pub fn set_before_tool() {
    IS_BEFORE_TOOL.store(true, Ordering::Relaxed);
}

/// Tells the client that there is no notice. Does nothing if the hook has replied already.
pub fn send_silence(surface: Surface) {
    let _ = send(if IS_BEFORE_TOOL.load(Ordering::Relaxed) { "" } else { surface.silence() });
}

/// Writes `reply` and flushes it. Fails if the hook has replied already.
pub fn send(reply: &str) -> io::Result<()> {
    if HAS_REPLIED.swap(true, Ordering::Relaxed) {
        return Err(io::Error::other("the hook has replied already"));
    }
    let mut stdout = io::stdout().lock();
    stdout.write_all(reply.as_bytes())?;
    stdout.flush()
}
