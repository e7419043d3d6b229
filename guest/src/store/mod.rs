//! Stores files of rows. Nothing here knows what a row means.
//!
//! Files live in two *tiers*. The repository tier is a folder in the work tree, which is committed and so reaches
//! teammates. The machine tier is a folder that all of the user's projects share, so it reaches other checkouts at
//! once.
//!
//! - [`Platform`](platform::Platform) is what the embedder provides: the files of both tiers, a clock and randomness.
//!   [`File`](platform::File) is one of those files.
//! - [`LogKind`](tiers::LogKind) names the ledger or the registry, and writes a row to both tiers.
//! - [`LogText`](log_text::LogText) reads a log back, in either [`layout`] of the repository tier.
//! - [`ProjectIdentity`](project::ProjectIdentity) decides whether two checkouts are the same project.
//! - [`RowScope`](row_scope::RowScope) says which projects a row in the machine tier applies to, and which may publish
//!   it.
//! - [`RawRow`](raw_row::RawRow) copies a row without changing its values, and [`jsonl`] parses files that may be
//!   damaged.

pub(crate) mod checkout;
pub(crate) mod jsonl;
pub(crate) mod layout;
pub(crate) mod layout_change;
pub(crate) mod log_text;
pub(crate) mod mixed_encoding;
pub mod platform;
pub(crate) mod pretty_printed;
pub mod project;
pub(crate) mod raw_row;
mod remote_spelling;
pub(crate) mod row_scope;
pub mod tiers;
