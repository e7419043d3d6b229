//! Compiles the component ahead of time, so that the binary holds no compiler and needs no cache of native code.

use std::path::PathBuf;
use std::{env, fs};

#[path = "src/component/config.rs"]
mod config;

const COMPONENT: &str = "host/component/takeback.wasm";

fn main() -> wasmtime::Result<()> {
    println!("cargo::rerun-if-changed={COMPONENT}");
    let mut config = config::shared();
    // Naming the target, even the builder's own, keeps the code to that target's baseline CPU.
    config.target(&env::var("TARGET")?)?;
    let compiled = wasmtime::Engine::new(&config)?.precompile_component(&fs::read(COMPONENT)?)?;
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("takeback.cwasm"), compiled)?)
}
