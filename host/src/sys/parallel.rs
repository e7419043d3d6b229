//! Runs two functions at the same time.

use std::panic::resume_unwind;
use std::thread::{self, ScopedJoinHandle};

/// Runs `first` on a new thread while the current thread runs `second`, and returns both results.
pub fn both<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let thread = scope.spawn(first);
        let second_result = second();
        (join(thread), second_result)
    })
}

/// Waits for `thread` and returns its result. If it panicked, the current thread panics too.
pub fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}
