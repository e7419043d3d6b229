use std::io::Write;

use clap::Command;
use clap_complete::Shell;

use super::context::Outcome;
use super::no_json::NoJson;
use crate::failure::Result;
use crate::render::terminal;

/// Print a script that completes takeback's commands in your shell
#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
    #[command(flatten)]
    no_json: NoJson,
}

pub fn run(args: &Args, mut takeback: Command) -> Result<Outcome> {
    args.no_json.check("completions")?;
    // Generate into memory first: `generate` panics if a write fails, as it would on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut takeback, "takeback", &mut script);
    terminal::to_stdout(|stdout| stdout.write_all(&script))?;
    Ok(Outcome::Done)
}
