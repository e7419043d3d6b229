//! The code that Wasmtime generates from `wit/`. Other modules take its types from [`crate::runtime::wit`].
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

wasmtime::component::bindgen!({ path: "wit", additional_derives: [PartialEq] });
