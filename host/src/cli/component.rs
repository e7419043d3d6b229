use std::path::PathBuf;

use super::context::{Context, Outcome};
use crate::failure::Result;
use crate::{ops, render};

/// Write out the WebAssembly component and its WIT, to embed them in another program
#[derive(clap::Args)]
pub struct Args {
    /// Where takeback.wasm and takeback.wit go; it is created if need be
    folder: PathBuf,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    render::component::print(cx.output, &ops::component::write_to(&args.folder)?)?;
    Ok(Outcome::Done)
}
