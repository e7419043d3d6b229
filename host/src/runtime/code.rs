//! The component's native code, which `build.rs` compiled and the binary holds.
#![expect(unsafe_code)]

use wasmtime::Engine;
use wasmtime::component::Component;

use super::config;

/// Aligned for the largest page size that Wasmtime compiles for.
#[repr(C, align(65536))]
struct Aligned<T: ?Sized>(T);

static COMPILED: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/takeback.cwasm")));

/// Runs the code where it lies, so call it once. With a copy, a hook that has news takes 37 ms instead of 17.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub fn load() -> wasmtime::Result<Component> {
    use std::sync::Arc;

    use rustix::mm::{MprotectFlags, mprotect};

    struct InPlace;

    impl wasmtime::CustomCodeMemory for InPlace {
        fn required_alignment(&self) -> usize {
            4096
        }

        fn publish_executable(&self, start: *const u8, length: usize) -> wasmtime::Result<()> {
            // SAFETY: these are whole pages of `COMPILED`, which stay readable and never become writable.
            Ok(unsafe { mprotect(start.cast_mut().cast(), length, MprotectFlags::READ | MprotectFlags::EXEC) }?)
        }

        fn unpublish_executable(&self, _: *const u8, _: usize) -> wasmtime::Result<()> {
            Ok(())
        }
    }

    let mut config = config::shared();
    config.with_custom_code_memory(Some(Arc::new(InPlace)));
    let engine = Engine::new(&config)?;
    // SAFETY: the bytes are this Wasmtime's own output, live as long as the process, and never change.
    unsafe { Component::deserialize_raw(&engine, (&COMPILED.0).into()) }
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
pub fn load() -> wasmtime::Result<Component> {
    // SAFETY: the bytes are this Wasmtime's own output.
    unsafe { Component::deserialize(&Engine::new(&config::shared())?, &COMPILED.0) }
}
