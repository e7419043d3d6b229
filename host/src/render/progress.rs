//! The progress bar for reading transcripts.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::ops::reading::Progress;

/// The bar stays hidden for this long, so that a quick run shows none.
const DELAY: Duration = Duration::from_millis(700);

/// A bar on standard error. It is drawn only if that is a terminal.
pub struct ReadingBar(ProgressBar);

impl ReadingBar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("Reading transcripts {bar:30} {bytes} of {total_bytes}, {eta} left");
        Self(ProgressBar::hidden().with_style(style.expect("the template is valid")))
    }
}

impl Progress for ReadingBar {
    fn start(&self, total_bytes: u64) {
        self.0.set_length(total_bytes);
        self.0.reset();
    }

    fn advance(&self, bytes: usize) {
        if self.0.is_hidden() && self.0.elapsed() > DELAY {
            self.0.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.0.inc(bytes as u64);
    }

    fn finish(&self) {
        self.0.finish_and_clear();
        self.0.set_draw_target(ProgressDrawTarget::hidden());
    }
}
