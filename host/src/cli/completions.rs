use std::io::Write;

use clap::CommandFactory;
use clap_complete::Shell;

use super::no_json::NoJson;
use super::{Cli, Outcome};
use crate::failure::Result;
use crate::render::output;

/// Print a script that completes takeback's commands in your shell
#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
    #[command(flatten)]
    no_json: NoJson,
}

pub fn run(args: &Args) -> Result<Outcome> {
    args.no_json.check("completions")?;
    // `generate` panics when a write fails, as one to a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "takeback", &mut script);
    output::to_stdout(|stdout| stdout.write_all(&script))?;
    Ok(Outcome::Done)
}
