use std::path::PathBuf;

use super::Outcome;
use crate::failure::{Failure, Result};

/// Serve the commands to an agent as MCP tools, on standard input and output
#[derive(clap::Args)]
pub struct Args {
    /// A folder of the project, for a client that starts its servers elsewhere
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub fn run(Args { folder }: &Args) -> Result<Outcome> {
    folder.read_dir().map_err(Failure::io("open", folder))?;
    crate::mcp::serve(folder)?;
    Ok(Outcome::Done)
}
