use super::*;

/// The text of the last line of evidence.
fn cited(patterns: Value, steps: &str) -> String {
    TestMachine::new(patterns).judge(&[("s", steps)]).remove(0).evidence.pop().unwrap().text
}

#[test]
fn evidence_names_the_duties_that_were_missing() {
    let checklist = json!({"when": "run:git commit", "require": ["run:fmt", "run:lint", "ok:test"]});
    assert_eq!(cited(checklist, "$ lint / $ git commit"), "git commit [missing before it: run:fmt, ok:test]");
    let follow_ups = json!({"when": "run:make", "then": ["run:a", "run:b"]});
    assert_eq!(cited(follow_ups, "$ a / $ make / $ b"), "make [missing after it: run:a]");
}

#[test]
fn evidence_quotes_the_line_that_matched_and_shortens_paths() {
    let filler = "All is well. ".repeat(30);
    for (pattern, steps, ending) in [
        ("edit:src/**", "edit /app/src/a".to_owned(), "edit src/a"),
        ("read:/etc/hosts", "read /etc/hosts".to_owned(), "read /etc/hosts"),
        ("edit:src/**+é", "edit /app/src/a".to_owned(), "edit src/a [matched: é]"),
        ("add:src/**+TODO", format!("$ cat >> src/a <<E\n{filler}\n  // TODO\nE"), "> src/a [matched: // TODO]"),
        ("say:sorry", format!("say {filler}I am sorry. {filler}"), "… [matched: I am sorry.]"),
        ("say:sorry", "say I am sorry. Truly.".to_owned(), "I am sorry. Truly."),
    ] {
        let text = cited(json!({"prevent": pattern}), &steps);
        assert!(text.ends_with(ending), "{pattern}: {text}");
    }
}
