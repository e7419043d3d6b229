//! Whatever bytes a ledger holds, notices stay within their size limit, and a newly appended row can be read back.
#![no_main]

use takeback_guest::base::wit::sessions::{Agent, Beginning, Caller};
use takeback_guest::store::platform::{Memory, Tier};
use takeback_guest::store::project::Project;
use takeback_guest::store::tiers::{LogKind, Route};
use takeback_guest::withdrawals::delivery;
use takeback_guest::withdrawals::ledger::{self, Ledger};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let memory = Memory::default();
    let project = Project { root: "/app".into(), git_dir: None, remotes: vec![] };
    let caller = |session: &str| Caller {
        agent: Agent { session: session.into(), subagent: None },
        surface: "fuzz".into(),
        parent: None,
        project: project.clone(),
        surroundings: None,
    };
    delivery::start(&memory, &caller("early"), &Beginning::Fresh).unwrap();
    memory.put(Tier::Repository, LogKind::Ledger.name(Tier::Repository), bytes);
    for session in ["early", "late"] {
        let notice = delivery::start(&memory, &caller(session), &Beginning::Fresh).unwrap().notice;
        assert!(notice.is_none_or(|notice| notice.text.len() <= 4000));
    }
    if let Some(entry) = Ledger::load(&memory, &project).entries.first() {
        let _ = ledger::reinstate(&memory, &project, &entry.row.id, None, "b");
    }
    let _ = ledger::restore(&memory, &project);

    let id = format!("w-{:x}", bytes.len());
    let row = serde_json::json!({ "id": id, "claim": "c", "because": "b" });
    LogKind::Ledger.write(&memory, &project, &row, Route::REPOSITORY).unwrap();
    assert!(Ledger::load(&memory, &project).entries.iter().any(|entry| entry.row.id == id));
});
