//! What differs between coding agents' clients: their hook payloads, their replies and their files.
//!
//! This crate never decides what is new, and never reads the environment: it is told where things are.
//!
//! ```
//! use takeback_adapters::{Call, Moment, Surface};
//!
//! // Cursor runs Claude Code's hook files too, so the payload says who is calling.
//! let payload = br#"{"cursor_version":"3.29","conversation_id":"c1","hook_event_name":"postToolUse"}"#;
//! let call = Call::parse(Surface::ClaudeCode, None, payload)?;
//! assert_eq!((call.surface, call.moment), (Surface::Cursor, Moment::ToolResult));
//! assert_eq!(call.reply("news"), r#"{"additional_context":"news"}"#);
//! # Ok::<(), takeback_adapters::PayloadError>(())
//! ```

mod call;
mod payload;
pub mod setup;
mod surface;

pub use call::{Call, Moment};
pub use payload::PayloadError;
pub use surface::{Surface, UnknownSurface};
