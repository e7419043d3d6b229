use std::path::PathBuf;

use super::context::Outcome;
use super::no_json::NoJson;
use crate::failure::{Failure, Result};

/// Serve the commands to an agent as MCP tools, on standard input and output
#[derive(clap::Args)]
pub struct Args {
    /// A folder of the project, for a client that starts its servers elsewhere
    #[arg(default_value = ".")]
    folder: PathBuf,
    #[command(flatten)]
    no_json: NoJson,
}

pub fn run(Args { folder, no_json }: &Args) -> Result<Outcome> {
    no_json.check("mcp")?;
    folder.read_dir().map_err(Failure::unreadable("open", folder, "name a folder of the project"))?;
    crate::mcp::serve(folder)?;
    Ok(Outcome::Done)
}
