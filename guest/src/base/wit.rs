//! The types and traits generated from `wit/`, one module for each interface.

#[allow(unsafe_code, clippy::all, clippy::undocumented_unsafe_blocks)]
pub(crate) mod generated {
    wit_bindgen::generate!({
        path: "../wit",
        additional_derives: [PartialEq],
        additional_type_attributes: {
            "takeback:core/findings@0.1.0/change": [#[derive(Hash)]],
            "takeback:core/findings@0.1.0/patterns": [#[derive(Hash)]],
        },
    });
}

pub use generated::exports::takeback::core::*;
pub use generated::takeback::core::*;
