//! Hides and refuses the global `--json` flag, in a command whose output has a format of its own.

use crate::failure::{Failure, Problem, Result};

#[derive(clap::Args)]
pub struct NoJson {
    #[arg(long, hide = true)]
    json: bool,
}

impl NoJson {
    pub fn check(&self, command: &str) -> Result<()> {
        let problem = Problem::new("usage", format!("`takeback {command}` prints no report, so it takes no --json"));
        if self.json { Err(Failure::input(problem.help("leave --json out"))) } else { Ok(()) }
    }
}
