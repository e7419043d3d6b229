use super::*;
use crate::rules::registry::Flag;
use crate::store::platform::Memory;

fn files() -> Vec<SourceFile> {
    vec![SourceFile { path: "AGENTS.md".into(), text: "- Leave the stash alone.\r\n\r\n- Lint\r\n  first.\r\n".into() }]
}

/// A draft that passes, with the keys of `changes` replaced.
fn draft(changes: Value) -> Value {
    let mut draft = json!({
        "file": "AGENTS.md", "line": 1, "rule": "No stash", "flags": ["--when", "run:git", "--prevent", "run:git stash"],
        "breaks": [[{ "run": "git stash" }]], "keeps": [[{ "run": "echo git stash" }]],
    });
    draft.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    draft
}

fn checked(answers: &[&[Value]]) -> CheckedDrafts {
    let answers: Vec<_> = answers.iter().map(|drafts| json!({ "drafts": drafts }).to_string()).collect();
    check_answers(&Memory::default(), &files(), &answers, &[]).unwrap()
}

#[test]
fn a_draft_takes_its_wording_from_the_file_and_keeps_its_examples() {
    let rule = checked(&[&[draft(json!({ "line": 3, "end_line": 4, "rule": "Lint\nfirst" }))]]).rules.remove(0);
    assert_eq!((rule.line, rule.end_line, rule.text.as_str()), (3, 4, "- Lint\n  first."));
    let new_rule = rule.draft.unwrap();
    assert_eq!(new_rule.observation.signal, "Lint first");
    assert_eq!(new_rule.observation.location.unwrap(), "AGENTS.md:3-4");
    assert_eq!(new_rule.patterns, [Flag::When.with("run:git"), Flag::Prevent.with("run:git stash")]);
    assert_eq!(
        new_rule.examples.unwrap(),
        r#"{"breaks":[[{"run":"git stash"}]],"keeps":[[{"run":"echo git stash"}]]}"#
    );
}

#[test]
fn each_kind_of_step_reaches_its_patterns() {
    for (pattern, breach, innocent) in [
        ("read:.env", json!({ "read": ".env" }), json!({ "edit": ".env" })),
        (
            r"add:*.rs+dbg!\(",
            json!({ "edit": "a.rs", "adds": "dbg!(1)" }),
            json!({ "edit": "a.md", "adds": "dbg!(1)" }),
        ),
        ("new:*.md", json!({ "new": "a.md", "adds": "a" }), json!({ "edit": "a.md", "adds": "a" })),
        ("skill:ship", json!({ "skill": "/ship" }), json!({ "user": "ship" })),
        ("user:ship", json!({ "user": "Ship it" }), json!({ "run": "ship" })),
    ] {
        let changes = json!({ "flags": ["--prevent", pattern], "breaks": [[breach]], "keeps": [[innocent]] });
        assert_eq!(checked(&[&[draft(changes)]]).refused, [], "{pattern}");
    }
}

#[test]
fn an_example_is_a_session_that_has_ended() {
    let edit = json!({ "edit": "a.go", "adds": "a" });
    let changes = json!({
        "flags": ["--when", "edit:*.go", "--then", "run:gofmt", "--unless", "user:draft"],
        "breaks": [[{ "run": "gofmt" }, edit]], "keeps": [[edit, { "run": "gofmt" }], [edit, { "user": "It is a draft" }]],
    });
    assert_eq!(checked(&[&[draft(changes)]]).refused, []);
}

#[test]
fn a_bad_draft_is_refused_with_its_reason_and_costs_no_other() {
    for (changes, reason) in [
        (
            json!({ "breaks": [[{ "run": "git stash" }], [{ "run": "ls" }]] }),
            "it does not accuse example 2 of `breaks`",
        ),
        (
            json!({ "keeps": [[{ "run": "git stash list" }]] }),
            r#"it accuses example 1 of `keeps`, at "git stash list""#,
        ),
        (json!({ "breaks": [[{ "run": "git $ACTION" }]] }), "it cannot decide example 1 of `breaks`"),
        (json!({ "flags": ["--prevent", "run:ls"] }), "it does not accuse example 1 of `breaks`"),
        (json!({ "keeps": [] }), "`keeps` must have 1 to 20 examples"),
        (json!({ "keeps": [[]] }), "`keeps` must have 1 to 20 examples"),
        (json!({ "keeps": [[{ "run": "ls", "exit": 1 }]] }), "a step is not {run}"),
        (json!({ "keeps": [[{ "run": "curl https://dev:hunter22@example.com" }]] }), "the text of its examples holds"),
        (json!({ "flags": ["--prevent", "git stash"] }), r#""git stash" is not a pattern"#),
        (json!({ "flags": ["--prevent", "run:git and run:stash"] }), r#""run:git and run:stash" is one term"#),
        (json!({ "flags": ["--prevent"] }), "no pattern follows --prevent"),
        (json!({ "flags": ["run:git"] }), r#""run:git" stands where a flag should"#),
        (json!({ "flags": ["--location", "/etc/passwd"] }), r#""location" is no flag"#),
        (json!({ "file": "../secret.md" }), "its file is not among the instruction files"),
        (json!({ "line": 0 }), "the file has no lines 0 to 0"),
        (json!({ "line": 3, "end_line": 2 }), "the file has no lines 3 to 2"),
        (json!({ "end_line": 5 }), "the file has no lines 1 to 5"),
        (json!({ "line": 2 }), "line 2 is blank"),
        (json!({ "line": "1" }), "invalid type: string"),
        (json!({ "rule": " " }), "its title is empty"),
        (json!({ "rule": "a\u{1b}[2J" }), "its title has a character that cannot be seen"),
    ] {
        let result = checked(&[&[draft(changes), draft(json!({ "line": 3 }))]]);
        let (_, given) = result.refused[0].message.split_once(" is refused: ").unwrap();
        assert!(given.starts_with(reason), "{given}");
        assert_eq!(result.rules.len(), 1);
    }
}

#[test]
fn the_object_is_found_in_what_a_model_says_around_it() {
    let count =
        |answer: &str| answer::drafts(answer).map(|drafts| drafts.len()).map_err(|error| error.into_problem().message);
    assert_eq!(count("Here {it} is:\n```json\n{\"drafts\": [1, 2]}\n```\nDone."), Ok(2));
    assert_eq!(count(r#"{"about": {"a": 1}, "drafts": []}"#), Ok(0));
    for (answer, cause) in [
        (" \n", "it is empty"),
        ("I cannot.", r#"it has no "drafts", and begins "I cannot.""#),
        ("So:\n{\"drafts\": [{", "EOF while parsing an object at line 2 column 13"),
        (r#"{"drafts": []} {"drafts": [1]}"#, "it has more than one list of drafts"),
    ] {
        assert_eq!(count(answer), Err(format!("the answer is not the JSON that the brief asks for: {cause}")));
    }
}

#[test]
fn a_repair_replaces_only_the_refused_drafts_of_its_lines() {
    let (good, bad) = (|line| draft(json!({ "line": line })), |line| draft(json!({ "line": line, "keeps": [] })));
    let result = checked(&[&[good(4), bad(1), bad(3)], &[good(1), good(4)]]);
    assert_eq!(result.rules.iter().map(|rule| rule.line).collect::<Vec<_>>(), [1, 4]);
    assert_eq!(result.refused.iter().map(|problem| problem.line).collect::<Vec<_>>(), [Some(3)]);
    assert_eq!(
        check_answers(&Memory::default(), &files(), std::slice::from_ref(&result.answer), &[]).unwrap().rules,
        result.rules
    );
}

#[test]
fn the_brief_numbers_each_line_and_masks_credentials() {
    let text = "See https://dev:hunter22@example.com\n\nBe brief.";
    let files = ["AGENTS.md", "CLAUDE.md"].map(|path| SourceFile { path: path.into(), text: text.into() });
    let makefile = SourceFile { path: "Makefile".into(), text: "lint:\n\tvale\n".into() };
    let brief = brief(&files, &[makefile], &[]);
    let (_, particular) = brief.split_once("A duty to run a command is also met by a task that runs it.\n\n").unwrap();
    assert_eq!(
        particular.split("\n## Your answer").next().unwrap(),
        "- In \"Makefile\": \"lint\"\n\n## The file \"AGENTS.md\"\n\n1| See https://dev:[masked]@example.com\n2|\n3| Be brief.\n"
    );
}

#[test]
fn the_brief_teaches_only_what_the_engine_accepts() {
    let brief = brief(&[], &[], &[]);
    for row in brief.lines().filter_map(|line| line.split_once("| `--when ")).filter(|(rule, _)| !rule.is_empty()) {
        let flags = shlex::split(&format!("--when {}", row.1.trim_end_matches(['`', ' ', '|']))).unwrap();
        let patterns = Draft::from_json(&draft(json!({ "flags": flags }))).unwrap().patterns().unwrap();
        registry::check_patterns(&patterns).unwrap();
    }
    let example = brief.split("```").nth(1).unwrap().to_owned();
    let file = SourceFile { path: "AGENTS.md".into(), text: "A rule.\n".repeat(13) };
    assert_eq!(check_answers(&Memory::default(), &[file], &[example], &[]).unwrap().rules.len(), 1);
}
