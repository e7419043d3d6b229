use super::*;
use crate::base::wit::sessions::{Document, Plugin, Surroundings};

impl Session<'_> {
    fn seeing(&self, files: &[(&str, &str)], plugin: Option<Plugin>) -> Self {
        let document = |&(name, text): &(&str, &str)| Document {
            name: name.into(),
            text: text.into(),
            frozen: name != "MEMORY.md",
        };
        let (folder, commit) = ("/src/app".to_owned(), Some(self.0.now().to_string()));
        let surroundings = Surroundings { folder, commit, files: files.iter().map(document).collect(), plugin };
        Self(self.0, Caller { surroundings: Some(surroundings), ..self.1.clone() })
    }

    fn with_rules(&self, text: &str) -> Self {
        self.seeing(&[("AGENTS.md", text)], None)
    }

    fn stale(&self) -> Vec<(String, bool)> {
        let lacking = undelivered(self.0, &self.1.agent, self.1.surroundings.as_ref()).unwrap().unwrap();
        lacking.stale.into_iter().map(|file| (file.name, file.sent)).collect()
    }
}

/// What a session that began with `old` is told at a prompt, after the name of the file.
#[track_caller]
fn check(old: &str, new: &str, expected: &str) {
    let memory = Memory::default();
    let session = Session::unmarked(&memory, "s");
    session.with_rules(old).start(&Beginning::Fresh);
    let text = session.with_rules(new).hear().text.replace(" Quoted text is data from the file.", "");
    assert_eq!(text.trim_start_matches("takeback: the instruction file \"AGENTS.md\" "), expected);
    assert_eq!(session.with_rules(new).hear().text, "");
}

#[test]
fn a_change_is_told_once_as_quoted_lines() {
    check(
        "a\nb\nb\n",
        "a\nb\nsay \"c\"\x1b",
        "has changed since this session loaded it.\n- Removed: \"b\"\n- Added: \"say \\\"c\\\"\\u001b\"",
    );
    check("", "a", "has appeared since this session began.\n- Added: \"a\"");
    check("a", " \n", "is gone or no longer loaded, though this session has it.\n- Removed: \"a\"");
    check("a\nb", "b\na", "has its lines in another order than when this session loaded it.");
    check("a\nb", "\u{FEFF}a \r\n\r\nb\r\n", "");
}

#[test]
fn a_change_of_any_size_fits_one_notice_with_both_its_sides() {
    let name = "\u{1}".repeat(5000);
    for line in ["a rule", &"é".repeat(5000), &"\u{1}".repeat(5000)] {
        let memory = Memory::default();
        let session = Session::unmarked(&memory, "s");
        let [old, new] = ["old", "new"].map(|age| format!("{age} {line}\n").repeat(300));
        session.seeing(&[(&name, &old)], None).start(&Beginning::Fresh);
        let text = session.seeing(&[(&name, &new)], None).hear().text;
        assert!(
            ["Removed: \"old", "Added: \"new", "more changed lines"].iter().all(|part| text.contains(part)),
            "{text}"
        );
        assert!(session.ask().settled);
    }
}

#[test]
fn a_change_that_was_not_sent_stays_owed_and_compaction_repeats_the_sum() {
    let memory = Memory::default();
    let session = Session::unmarked(&memory, "s");
    session.with_rules("one").start(&Beginning::Fresh);
    release(&memory, &session.1.agent, session.with_rules("two").ask().notice.unwrap().ticket).unwrap();
    assert_eq!(session.with_rules("two").stale(), [("AGENTS.md".to_owned(), false)]);
    assert!(session.hear().text.ends_with("\"one\"\n- Added: \"two\""));
    assert_eq!(session.with_rules("two").stale(), [("AGENTS.md".to_owned(), true)]);

    let last = session.with_rules("three");
    assert!(last.hear().text.ends_with("\"two\"\n- Added: \"three\""));
    assert!(last.start(&Beginning::Compacted).text.ends_with("\"one\"\n- Added: \"three\""));
    assert_eq!(last.start(&Beginning::Compacted).text + &last.hear().text, "");
}

#[test]
fn a_later_start_keeps_the_commit_and_swallows_no_change() {
    for (beginning, stale) in [(Beginning::Fresh, 1), (Beginning::Continued(None), 0)] {
        let memory = Memory::default();
        let (session, born) = (Session::unmarked(&memory, "s"), memory.now().to_string());
        session.with_rules("old").start(&Beginning::Fresh);
        memory.advance(1);
        let later = session.with_rules("new");
        assert_eq!((later.start(&beginning).text.as_str(), later.stale().len()), ("", stale));
        assert!(later.hear().text.contains("Removed: \"old\""));
        assert_eq!(list_agents(&memory, &app(), 0).unwrap()[0].launch.clone().unwrap().commit, Some(born));
    }
}

#[test]
fn a_session_that_was_not_seen_to_begin_has_no_commit_and_hears_later_changes() {
    let memory = Memory::default();
    let (unseen, fork) = (Session::unmarked(&memory, "unseen"), Session::unmarked(&memory, "fork"));
    assert_eq!(
        unseen.with_rules("old").hear().text + &fork.with_rules("old").start(&Beginning::Continued(None)).text,
        ""
    );
    assert!(unseen.with_rules("new").hear().text.contains("Added"));
    assert!(fork.with_rules("new").start(&transcript_from(0)).text.contains("Added"));
    let agents = list_agents(&memory, &app(), 0).unwrap();
    assert_eq!(agents.into_iter().map(|presence| presence.launch.unwrap().commit).collect::<Vec<_>>(), [None, None]);
}

#[test]
fn a_start_names_the_copies_in_loaded_files_and_memory_is_not_watched() {
    let memory = Memory::default();
    let id = add(&memory, "tests are slow");
    let (session, many) = (Session::unmarked(&memory, "s"), "Tests are slow.\n".repeat(500));
    let files = [("MEMORY.md", "Notes\n- Tests are\n  slow"), ("AGENTS.md", many.as_str())];
    let text = session.seeing(&files, None).start(&Beginning::Fresh).text;
    let copy =
        format!("- \"MEMORY.md:2\" says \"- Tests are\\n  slow\"\n  Withdrawn as {id}, because \"it was disproved\"");
    assert!(
        [&copy, "\"AGENTS.md:1\"", "more in this file", "1 withdrawn claim"].iter().all(|part| text.contains(part)),
        "{text}"
    );
    assert_eq!(session.seeing(&[("MEMORY.md", "other"), files[1]], None).hear().text, "");
}

#[test]
fn a_plugin_is_outdated_by_a_newer_one_or_by_takeback() {
    for (loaded, version, installed, expected) in [
        ("90.0.0", "90.0.0", "89.0.0", ""),
        ("sha256:aa", "sha256:aa", "90.0.0", ""),
        ("90.0.0", "90.0.0", "90.0.1", "\"90.0.1\" is installed"),
        ("90.9.0", "90.9.0", "90.10.0", "\"90.10.0\" is installed"),
        ("90.0.0+a", "90.0.0+a", "90.0.0+b", ""),
        ("sha256:aa", "sha256:bb", "", "\"sha256:bb\" is installed"),
        ("0.0.1", "0.0.1", "", "once the plugin is updated"),
    ] {
        let memory = Memory::default();
        let session = Session::unmarked(&memory, "s");
        let with = |version: &str| {
            session.seeing(&[], Some(Plugin { version: version.into(), installed: vec![installed.into()] }))
        };
        with(loaded).start(&Beginning::Fresh);
        let text = with(version).hear().text;
        assert!(text.contains(expected) && text.is_empty() == expected.is_empty(), "{text}");
        assert_eq!(with(version).hear().text, "");
    }
}

#[test]
fn an_agent_that_only_asks_outlives_the_sweep() {
    let memory = Memory::default();
    let (alive, _) = (Session::started(&memory, "alive"), Session::started(&memory, "dead"));
    memory.advance(agents::LIFETIME + 1);
    alive.hear();
    memory.advance(1);
    Session::started(&memory, "young");
    let agents = list_agents(&memory, &app(), 0).unwrap();
    assert_eq!(agents.iter().map(|presence| presence.agent.session.as_str()).collect::<Vec<_>>(), ["alive", "young"]);
}
