//! Compiles the component ahead of time, so that the binary holds no compiler and needs no cache of native code.

use std::path::PathBuf;
use std::{env, fs};

#[path = "src/component/config.rs"]
mod config;

const COMPONENT: &str = "host/component/takeback.wasm";

fn main() -> wasmtime::Result<()> {
    println!("cargo::rerun-if-changed={COMPONENT}");
    let mut config = config::shared();
    // Naming the target, even the builder's own, keeps the builder's CPU features out of the code.
    config.target(&env::var("TARGET")?)?;
    if env::var("CARGO_CFG_TARGET_ARCH")? == "x86_64" {
        require_x86_64_v2(&mut config);
    }
    let compiled = wasmtime::Engine::new(&config)?.precompile_component(&fs::read(COMPONENT)?)?;
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("takeback.cwasm"), compiled)?)
}

/// With SSE2 alone, each vector shuffle in the component would be a call to the host.
#[expect(unsafe_code)]
fn require_x86_64_v2(config: &mut wasmtime::Config) {
    for flag in ["has_sse3", "has_ssse3", "has_sse41", "has_sse42", "has_popcnt"] {
        // SAFETY: Wasmtime refuses to load code that needs a feature which the CPU lacks.
        unsafe { config.cranelift_flag_enable(flag) };
    }
}
