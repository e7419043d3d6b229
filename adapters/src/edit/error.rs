//! The error that all kinds of edit return.

/// Why a file cannot be edited.
#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("it is not valid JSON: {0}")]
    Syntax(#[from] jsonc_parser::errors::ParseError),
    #[error("{0} is not {1}")]
    Shape(String, &'static str),
    #[error("the key `{0}` occurs twice")]
    DuplicateKey(String),
    #[error("its `begin takeback` line has no `end takeback` line after it")]
    Unterminated,
    #[error("takeback did not write it")]
    Foreign,
}
