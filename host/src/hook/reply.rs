//! Writes the hook's single reply to standard output.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use takeback_adapters::Surface;

/// Whether a reply has been started. A client accepts only one, and the watchdog thread may try to send a second.
static HAS_REPLIED: AtomicBool = AtomicBool::new(false);

/// Tells the client that there is no notice. Does nothing if the hook has replied already.
pub fn send_silence(surface: Surface) {
    let _ = send(surface.silence());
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
