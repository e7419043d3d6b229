//! Compiles the component ahead of time, so that the binary holds no compiler and needs no cache of native code.

use std::path::PathBuf;
use std::{env, fs, io};

#[path = "src/runtime/config.rs"]
mod config;

const COMPONENT: &str = "host/component/takeback.wasm";

fn main() -> wasmtime::Result<()> {
    println!("cargo::rerun-if-changed={COMPONENT}");
    println!("cargo::rerun-if-changed=wit");
    let mut config = config::shared();
    // Naming the target, even the builder's own, keeps the builder's CPU features out of the code.
    config.target(&env::var("TARGET")?)?;
    if env::var("CARGO_CFG_TARGET_ARCH")? == "x86_64" {
        require_x86_64_v2(&mut config);
    }
    let compiled = wasmtime::Engine::new(&config)?.precompile_component(&fs::read(COMPONENT)?)?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("takeback.wit"), whole_wit()?)?;
    Ok(fs::write(out.join("takeback.cwasm"), compiled)?)
}

/// The WIT as one file, for `takeback component`. The world comes first, since it names the package.
fn whole_wit() -> io::Result<String> {
    let mut files = fs::read_dir("wit")?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.sort_by_key(|file| (!file.ends_with("world.wit"), file.clone()));
    Ok(files.iter().map(fs::read_to_string).collect::<io::Result<Vec<_>>>()?.join("\n"))
}

/// With SSE2 alone, each vector shuffle in the component would be a call to the host.
#[expect(unsafe_code)]
fn require_x86_64_v2(config: &mut wasmtime::Config) {
    for flag in ["has_sse3", "has_ssse3", "has_sse41", "has_sse42", "has_popcnt"] {
        // SAFETY: Wasmtime refuses to load code that needs a feature which the CPU lacks.
        unsafe { config.cranelift_flag_enable(flag) };
    }
}
