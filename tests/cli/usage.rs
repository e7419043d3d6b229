//! What surrounds the commands: completions, manual pages, pre-commit hooks and pipes.

use std::process::Stdio;

use insta::assert_snapshot;

use crate::support::{Ran, Sandbox, TAKEBACK, source};

#[test]
#[cfg(unix)]
fn bash_completes_commands_and_flags() {
    let script = r#"source <(takeback completions bash); COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                    _takeback takeback "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}""#;
    let app = Sandbox::new();
    let complete = |words: &[&str]| Ran::of(app.command("bash").args(["-c", script, "bash"]).args(words), "").ok();
    assert_eq!(complete(&["takeback", "withd"]), "withdraw\n");
    assert_eq!(complete(&["takeback", "withdraw", "--bec"]), "--because\n");
}

#[test]
fn each_command_has_a_manual_page() {
    let app = Sandbox::new();
    assert!(app.run(&["man"]).ok().contains(".TH takeback 1"));
    app.run(&["man", "man1"]).ok();
    assert!(app.read("man1/takeback-withdraw.1").contains("A dispute does not belong here"));
}

#[test]
fn the_version_names_the_wit_package() {
    let world = std::fs::read_to_string(source("wit/world.wit")).unwrap();
    let package = world.lines().next().unwrap().trim_start_matches("package ").trim_end_matches(';');
    assert!(Sandbox::new().run(&["--version"]).ok().contains(package));
}

#[test]
fn bad_usage_is_a_json_object_too() {
    let app = Sandbox::new();
    assert_snapshot!(app.run(&["withdraw", "c", "--json"]), @r#"
    exit code 2
    --- stdout
    {"problems":[{"code":"usage","message":"the following required arguments were not provided: --because <TEXT>","help":"Usage: takeback withdraw --because <TEXT> --json <CLAIM>"}]}
    --- stderr
    error: the following required arguments were not provided:
      --because <TEXT>

    Usage: takeback withdraw --because <TEXT> --json <CLAIM>

    For more information, try '--help'.
    "#);
    assert_snapshot!(app.run(&["withdraw", "--", "--json"]), @"
    exit code 2
    --- stderr
    error: the following required arguments were not provided:
      --because <TEXT>

    Usage: takeback withdraw --because <TEXT> <CLAIM>

    For more information, try '--help'.
    ");
    assert_eq!(app.run(&["withdraw", "--json", "--help"]).ok(), app.run(&["withdraw", "--help"]).ok());
}

#[test]
fn json_is_neither_offered_nor_taken_where_there_is_no_report() {
    let app = Sandbox::new();
    let mut refusals = String::new();
    for command in [&["completions", "bash"][..], &["man"], &["mcp"]] {
        assert!(!app.run(&[command, &["--help"]].concat()).ok().contains("--json"));
        let refusal = app.run(&[command, &["--json"]].concat()).to_string();
        assert_eq!(app.run(&[&["--json"], command].concat()).to_string(), refusal);
        refusals += &refusal;
    }
    assert_snapshot!(refusals, @r#"
    exit code 2
    --- stdout
    {"problems":[{"code":"usage","message":"`takeback completions` prints no report, so it takes no --json","help":"leave --json out"}]}
    --- stderr
    error: `takeback completions` prints no report, so it takes no --json
    hint: leave --json out
    exit code 2
    --- stdout
    {"problems":[{"code":"usage","message":"`takeback man` prints no report, so it takes no --json","help":"leave --json out"}]}
    --- stderr
    error: `takeback man` prints no report, so it takes no --json
    hint: leave --json out
    exit code 2
    --- stdout
    {"problems":[{"code":"usage","message":"`takeback mcp` prints no report, so it takes no --json","help":"leave --json out"}]}
    --- stderr
    error: `takeback mcp` prints no report, so it takes no --json
    hint: leave --json out
    "#);
}

#[test]
fn a_server_for_a_missing_folder_is_bad_input() {
    assert_snapshot!(Sandbox::new().run(&["mcp", "nope"]), @"
    exit code 2
    --- stderr
    error: nope: cannot open it: No such file or directory (os error 2)
    hint: name a folder of the project
    ");
}

#[test]
fn a_change_in_a_missing_file_is_recorded_with_a_warning() {
    let app = Sandbox::new();
    app.write("AGENTS.md", "Be brief.\n");
    let note = |file| app.run(&["note", "--applied", "z", "--prevent", "run:z", "--location", file]);
    assert_snapshot!(note("AGENT.md"), @"
    exit code 0
    --- stdout
    Recorded as [ID-1]
      commit .lisa/ to share it
      no past session was found to try it on
    --- stderr
    warning: with no --when, only the mistake can be seen, not its absence
    hint: use `takeback note --amend [ID-1] --when P`, or give verdicts with `takeback verdict`
    warning: AGENT.md: there is no such file
    hint: if the name is wrong, correct it with `takeback note --amend CHANGE --location FILE`
    ");
    assert_snapshot!(note("AGENTS.md"), @"
    exit code 0
    --- stdout
    Recorded as [ID-1]
      commit .lisa/ to share it
      no past session was found to try it on
    --- stderr
    warning: with no --when, only the mistake can be seen, not its absence
    hint: use `takeback note --amend [ID-1] --when P`, or give verdicts with `takeback verdict`
    ");
}

#[test]
fn a_reader_that_stops_early_is_no_error() {
    let app = Sandbox::new();
    app.withdraw("c");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = app.command(TAKEBACK).arg("list").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
