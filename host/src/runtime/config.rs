//! The settings that the compiler in `build.rs` and the runtime must agree on.

pub fn shared() -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    config.epoch_interruption(true).generate_address_map(false).native_unwind_info(cfg!(windows));
    // A copy-on-write image of the initial memory saves time only over many instances, and a hook makes just one.
    config.memory_init_cow(false);
    config
}
