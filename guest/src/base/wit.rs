//! The types and traits generated from `wit/`, one module for each interface.

#[allow(unsafe_code, clippy::all, clippy::undocumented_unsafe_blocks)]
pub(crate) mod generated {
    wit_bindgen::generate!({
        path: "../wit",
        additional_derives: [PartialEq],
        additional_type_attributes: {
            "takeback:core/registry@0.1.0/flagged-pattern": [#[derive(Hash, serde::Serialize, serde::Deserialize)]],
            "takeback:core/registry@0.1.0/rule": [#[derive(serde::Serialize, serde::Deserialize)]],
            "takeback:core/guards@0.1.0/guard-firings": [#[derive(Default)]],
            "takeback:core/registry@0.1.0/guard-mode":
                [#[derive(serde::Serialize, serde::Deserialize)] #[serde(rename_all = "kebab-case")]],
            "takeback:core/judging@0.1.0/answer":
                [#[derive(serde::Serialize, serde::Deserialize)] #[serde(rename_all = "kebab-case")]],
            "takeback:core/judging@0.1.0/period": [#[derive(serde::Serialize, serde::Deserialize)]],
        },
    });
}

pub use generated::exports::takeback::core::*;
pub use generated::takeback::core::*;
