//! The types generated from `wit/`, one module for each interface.

#[allow(unsafe_code, clippy::undocumented_unsafe_blocks)]
mod generated {
    wasmtime::component::bindgen!({ path: "wit", additional_derives: [PartialEq] });
}

pub use generated::exports::takeback::core::*;
pub use generated::takeback::core::*;
pub use generated::{Takeback, TakebackPre};

impl store::Tier {
    pub fn name(self) -> &'static str {
        match self {
            Self::Repository => "repository",
            Self::Machine => "machine",
        }
    }
}
