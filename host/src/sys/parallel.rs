//! Runs two functions at the same time.

use std::panic::resume_unwind;
use std::thread::{self, ScopedJoinHandle};

/// Runs `there` on a new thread while the current thread runs `here`, and returns both results.
pub fn beside<A: Send, B>(there: impl FnOnce() -> A + Send, here: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let (thread, own) = (scope.spawn(there), here());
        (join(thread), own)
    })
}

/// Waits for `thread` and returns its result. If it panicked, the current thread panics too.
pub fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}
