//! Doing two things at once.

use std::panic::resume_unwind;
use std::thread::{self, ScopedJoinHandle};

/// Runs `there` on a thread of its own, while this one runs `here`.
pub fn beside<A: Send, B>(there: impl FnOnce() -> A + Send, here: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let (thread, own) = (scope.spawn(there), here());
        (join(thread), own)
    })
}

/// What the thread returned. Its panic goes on in this one.
pub fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}
