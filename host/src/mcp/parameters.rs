//! Each tool's parameters. A field is named after its command's flag. Its doc comment is the description that agents read.

use rmcp::schemars::{self, JsonSchema};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct List {
    /// Also list withdrawals that were reinstated
    #[serde(default)]
    all: bool,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Withdraw {
    /// The claim, word for word as it was stated
    claim: String,
    /// What disproved it
    because: String,
    /// What holds instead
    instead: Option<String>,
    /// An id of your choice, in place of a generated one
    id: Option<String>,
    /// The id of the ruling that replaces the claim
    superseded_by: Option<String>,
    /// What you built on the claim, or the one item `none` if you checked and found nothing
    #[serde(default)]
    derived: Vec<String>,
    /// Where the claim is known to have gone
    #[serde(default)]
    reached: Vec<String>,
    /// Other phrasings of the claim
    #[serde(default)]
    r#match: Vec<String>,
    /// Tell the sessions of every project on this machine
    #[serde(default)]
    everywhere: bool,
    /// Keep the row on this machine: out of the work tree, and of any remote
    #[serde(default)]
    local: bool,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reinstate {
    /// The withdrawal's id, or a unique prefix of it
    id: String,
    /// Which claim is meant, when two share the id
    claim: Option<String>,
    /// Why the claim holds after all
    because: String,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Note {
    /// What was seen; for an applied change, the situation that it targets and the action that it should prevent
    signal: String,
    /// The change has been made, and later sessions should judge it
    #[serde(default)]
    applied: bool,
    /// The pull request (`#12`) or commit that it comes from
    source_id: Option<String>,
    /// Where the change lives, as FILE or FILE:LINE
    location: Option<String>,
    /// The wording that was added
    text: Option<String>,
    /// When the change was made, if not now
    at: Option<String>,
    /// Patterns: the situation arose
    #[serde(default)]
    when: Vec<String>,
    /// Patterns: the targeted action
    #[serde(default)]
    prevent: Vec<String>,
    /// Patterns: exceptions to `prevent`
    #[serde(default)]
    allow: Vec<String>,
    /// Patterns: what must come before `when`
    #[serde(default)]
    require: Vec<String>,
    /// Patterns: what creates and renews the duty of `require`
    #[serde(default)]
    since: Vec<String>,
    /// Patterns: what must come after the last `when`
    #[serde(default)]
    then: Vec<String>,
    /// Patterns: needless work that the change may cause
    #[serde(default)]
    waste: Vec<String>,
    /// Patterns: the change was used
    #[serde(default)]
    consult: Vec<String>,
    /// Record nothing
    #[serde(default)]
    dry_run: bool,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Judge {
    /// Transcript files; by default, all of this project's
    #[serde(default)]
    transcripts: Vec<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scan {
    /// A draft to check, such as a comment or a report
    pub text: Option<String>,
    /// Files or folders to check. With neither these nor a draft: the project, its instructions and its memory
    #[serde(default)]
    pub paths: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Brief {
    /// Instruction files; by default, this project's
    #[serde(default)]
    pub files: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Adopt {
    /// Your drafts, in the form that `brief` describes; by default, the few that takeback drafts by itself
    pub drafts: Option<Vec<serde_json::Map<String, serde_json::Value>>>,
    /// The numbers of the drafts to record, such as `1,3-5` or `all`; by default, none
    pub accept: Option<String>,
    /// The same instruction files that `brief` was given
    #[serde(default)]
    pub files: Vec<String>,
}
