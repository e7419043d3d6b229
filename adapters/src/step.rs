//! The parts of a payload that only guards need: a tool's call, its result, a prompt and a last message.
//!
//! They can be large, so they are read in a second pass over the payload, and only in a project that has guards.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

/// One thing that an agent or its person did, or that the agent is about to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// A prompt, as the client reports it. It may hold text that the client or a hook added.
    Prompt(String),
    /// The agent asks to run a tool.
    ToolRequest(Tool),
    /// A tool has run.
    ToolResult(Tool, ToolResult),
    /// The agent is about to end its turn.
    Stop { last_message: Option<String> },
}

/// A call to a tool, in the client's own words. The guest knows every client's tool names and argument keys.
#[derive(Clone, Debug, PartialEq)]
pub struct Tool {
    /// The client's id for the call. It is the same before and after the tool runs.
    pub id: Option<String>,
    pub name: String,
    /// The arguments as JSON: an object, or a string that holds an object or a patch.
    pub input: String,
}

impl Tool {
    /// Identifies the request that `payload` makes for this call. A client that has the hook in several files makes the
    /// same request to each, perhaps in different formats. Returns `None` if a new try would look just the same.
    pub fn request_key(&self, payload: &[u8]) -> Option<u64> {
        let text = String::from_utf8_lossy(payload);
        let fields = Fields::of(&text)?;
        let written_time = || Some(fields.get::<String>("timestamp")?.parse::<Timestamp>().ok()?.as_millisecond());
        let id = self.id.clone().or_else(|| Some(fields.get("timestamp").or_else(written_time)?.to_string()))?;
        let mut hasher = DefaultHasher::new();
        (id, &self.input).hash(&mut hasher);
        Some(hasher.finish())
    }
}

/// What a payload says about the end of a call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolResult {
    /// Whether the tool worked, or the command exited with 0. `None` if the payload does not say, or the command still
    /// runs in the background.
    pub succeeded: Option<bool>,
    pub output: Option<String>,
}

/// The keys of a JSON object. A value is decoded only when it is asked for, so the others may hold lone surrogates.
#[derive(Default, serde::Deserialize)]
pub(crate) struct Fields<'a>(#[serde(borrow)] HashMap<String, &'a RawValue>);

impl<'a> Fields<'a> {
    /// The top-level keys of a payload, which may begin with byte-order marks.
    pub fn of(payload: &'a str) -> Option<Self> {
        serde_json::from_str(&payload[payload.find('{')?..]).ok()
    }

    /// The JSON text of a value.
    pub fn raw(&self, key: &str) -> Option<&'a str> {
        self.0.get(key).map(|value| value.get())
    }

    /// A value, if it is there and has the wanted type.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?).ok()
    }

    /// The keys of a nested object.
    pub fn object(&self, key: &str) -> Option<Self> {
        serde_json::from_str(self.raw(key)?).ok()
    }
}
