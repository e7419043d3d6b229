//! Reads the hook's payload from standard input, which a client may never close.

use std::io::{self, Read};
use std::time::{Duration, Instant};

use crate::failure::{Failure, Problem, Result};

/// How long to wait for the whole payload. A busy machine may take seconds to deliver it.
const TIME_LIMIT: Duration = Duration::from_secs(8);
/// How long to wait for the next piece of the payload.
const PATIENCE: Duration = Duration::from_secs(2);
/// How long to wait for the end of input, once the payload looks complete.
const GRACE: Duration = Duration::from_millis(250);
const SIZE_LIMIT: usize = 256 << 20;

/// Returns all the bytes that arrive in time. The adapters decide whether they are a valid payload.
pub fn read() -> Result<Vec<u8>> {
    let deadline = Instant::now() + TIME_LIMIT;
    let mut stdin = io::stdin().lock();
    // A read this large bypasses the buffer of `Stdin`, where `poll` could not see waiting bytes.
    let mut chunk = [0; 16 << 10];
    let mut payload = Vec::new();
    loop {
        let left = deadline.saturating_duration_since(Instant::now());
        let looks_whole = payload.trim_ascii_end().ends_with(b"}") && payload.len() < chunk.len();
        if !is_readable(&stdin, left.min(if looks_whole { GRACE } else { PATIENCE })) {
            return Ok(payload);
        }
        match stdin.read(&mut chunk) {
            Ok(0) => return Ok(payload),
            Ok(length) if payload.len() < SIZE_LIMIT => payload.extend_from_slice(&chunk[..length]),
            Ok(_) => return Err(Failure::input(Problem::new("bad-payload", "the payload is larger than 256 MiB"))),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(Failure::io("read", "standard input".as_ref())(error)),
        }
    }
}

#[cfg(unix)]
fn is_readable(stdin: &io::StdinLock<'_>, timeout: Duration) -> bool {
    use rustix::event::{PollFd, PollFlags, poll};
    poll(&mut [PollFd::new(stdin, PollFlags::IN)], timeout.try_into().ok().as_ref()) != Ok(0)
}

/// Without `poll`, a read may block. The timeout in the client's settings then ends the hook.
#[cfg(not(unix))]
fn is_readable(_: &io::StdinLock<'_>, _: Duration) -> bool {
    true
}
