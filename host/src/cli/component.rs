use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::{Context, Outcome};
use crate::failure::{Failure, Result};

static COMPONENT: &[u8] = include_bytes!("../../component/takeback.wasm");
static WIT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/takeback.wit"));

/// Write out the WebAssembly component and its WIT, to embed them in another program
#[derive(clap::Args)]
pub struct Args {
    /// Where takeback.wasm and takeback.wit go; it is created if need be
    folder: PathBuf,
}

pub fn run(Args { folder }: &Args, cx: &Context) -> Result<Outcome> {
    let (component, wit) = (folder.join("takeback.wasm"), folder.join("takeback.wit"));
    fs::create_dir_all(folder).map_err(Failure::io("create", folder))?;
    for (path, contents) in [(&component, COMPONENT), (&wit, WIT)] {
        fs::write(path, contents).map_err(Failure::io("write", path))?;
    }
    let (component, wit) = (component.to_string_lossy(), wit.to_string_lossy());
    let body = json!({ "component": component, "wit": wit });
    cx.output.report(&body, &[], |text| writeln!(text, "Wrote {component} and {wit}"))?;
    Ok(Outcome::Done)
}
