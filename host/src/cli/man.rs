use std::fs;
use std::path::PathBuf;

use clap::Command;

use super::context::Outcome;
use super::no_json::NoJson;
use crate::failure::{Failure, Result};
use crate::render::terminal;

/// Print the manual page, or write one for each command into a folder
#[derive(clap::Args)]
pub struct Args {
    /// For example ~/.local/share/man/man1
    folder: Option<PathBuf>,
    #[command(flatten)]
    no_json: NoJson,
}

pub fn run(args: &Args, takeback: Command) -> Result<Outcome> {
    args.no_json.check("man")?;
    let command = takeback.disable_help_subcommand(true);
    match &args.folder {
        Some(folder) => fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(command, folder))
            .map_err(Failure::io("write to", folder))?,
        None => terminal::to_stdout(|stdout| clap_mangen::Man::new(command).render(stdout))?,
    }
    Ok(Outcome::Done)
}
