//! The logic of takeback, built as a WASI component.
//!
//! takeback does two things for coding agents. It tells every running agent when a claim is **withdrawn**, and it
//! judges from transcripts whether agents follow a **rule**. This crate makes every decision in both. It sees only
//! files, a clock and randomness, all through [`Platform`](store::platform::Platform), so it also runs natively.
//!
//! # Folders
//!
//! Imports go only down this table. `withdrawals` and `rules` never import each other.
//!
//! | Folder | What it holds |
//! |---|---|
//! | `api` | the functions of `wit/`, each handed on to a folder below |
//! | `checkup` | what is wrong with a project's instructions, drawn from both halves below |
//! | `sync` | the exchange of rows with a git remote |
//! | [`withdrawals`] | the ledger, the notices that agents are sent, and the search for withdrawn claims in text |
//! | [`rules`] | the registry of rules, their patterns, their verdicts, and drafts of new rules |
//! | [`activity`] | transcripts and shell commands, read into events |
//! | `prose` | Markdown and English, split into blocks and sentences |
//! | [`store`] | files of rows, in the repository and on the machine |
//! | [`base`] | the types generated from `wit/`, and small helpers |
//!
//! # Main types
//!
//! - A [`Project`](store::project::Project) is a checkout. Most calls take one.
//! - A [`Ledger`](withdrawals::ledger::Ledger) is the withdrawals that apply to a project.
//! - An [`Announcement`](base::wit::sessions::Announcement) holds the notice that one agent is owed, if there is one.
//! - An [`Event`](activity::event::Event) is one thing that an agent did. Rules are judged on events.
//!
//! # Example
//!
//! A claim is withdrawn while an agent is running, and the agent is told once.
//!
//! ```
//! use takeback_guest::base::wit::ledger::{Draft, Scope};
//! use takeback_guest::base::wit::sessions::{Agent, Beginning, Caller};
//! use takeback_guest::store::{platform::Memory, project::Project};
//! use takeback_guest::withdrawals::{delivery, ledger};
//!
//! let platform = Memory::default();
//! let project = Project { root: "/src/app".into(), git_dir: None, remotes: vec![] };
//!
//! // A session starts.
//! let caller = Caller {
//!     agent: Agent { session: "first".into(), subagent: None },
//!     surface: "example".into(),
//!     parent: None,
//!     project: project.clone(),
//!     surroundings: None,
//! };
//! delivery::start(&platform, &caller, &Beginning::Fresh)?;
//!
//! // Somebody withdraws a claim.
//! let draft = Draft {
//!     claim: "The cache is stale after a deploy".into(),
//!     because: "the deploy script clears it".into(),
//!     scope: Scope::Project,
//!     id: None,
//!     instead: None,
//!     superseded_by: None,
//!     derived: vec![],
//!     reached: vec![],
//!     phrasings: vec![],
//!     commit: None,
//! };
//! let receipt = ledger::withdraw(&platform, &project, &draft)?;
//!
//! // After the agent's next tool result, its hook gets a notice and passes it on.
//! let notice = delivery::announce(&platform, &caller)?.notice.expect("the withdrawal is new to this agent");
//! assert_eq!(notice.ids, [receipt.id]);
//! assert!(notice.text.contains("The cache is stale after a deploy"));
//! delivery::acknowledge(&platform, &caller.agent, notice.ticket)?;
//!
//! // The agent is not told again.
//! assert!(delivery::announce(&platform, &caller)?.notice.is_none());
//! # Ok::<(), takeback_guest::base::wit::types::Error>(())
//! ```

// A module is public only if the example above or a target in `tests/fuzz` uses it. The compiler can then report dead
// code in all the others.
pub mod activity;
mod api;
pub mod base;
mod checkup;
mod prose;
pub mod rules;
pub mod store;
mod sync;
pub mod withdrawals;

pub use api::Component;
