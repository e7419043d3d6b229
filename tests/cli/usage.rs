//! What surrounds the commands: completions, manual pages, pre-commit hooks and pipes.

use std::process::Stdio;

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
    let problem = app.run(&["withdraw", "c", "--json"]).fails(2, &["--because"]).json()["problems"][0].take();
    assert!(
        problem["code"] == "usage" && problem["message"].as_str().unwrap().ends_with("--because <TEXT>"),
        "{problem}"
    );
    assert_eq!(app.run(&["withdraw", "--", "--json"]).fails(2, &["--because"]).stdout, "");
    assert!(app.run(&["withdraw", "--json", "--help"]).ok().contains("Usage:"));
}

#[test]
fn json_is_neither_offered_nor_taken_where_there_is_no_report() {
    let app = Sandbox::new();
    for command in [&["completions", "bash"][..], &["man"], &["mcp"]] {
        assert!(!app.run(&[command, &["--help"]].concat()).ok().contains("--json"));
        app.run(&[command, &["--json"]].concat()).fails(2, &["takes no --json"]);
        app.run(&[&["--json"], command].concat()).fails(2, &["takes no --json"]);
    }
}

#[test]
fn a_server_for_a_missing_folder_is_bad_input() {
    Sandbox::new().run(&["mcp", "nope"]).fails(2, &["nope: cannot open"]);
}

#[test]
fn a_change_in_a_missing_file_is_recorded_with_a_warning() {
    let app = Sandbox::new();
    app.write("AGENTS.md", "Be brief.\n");
    let warns = |file| app.json(&["note", "--applied", "z", "--location", file]).to_string().contains("bad-location");
    assert_eq!(["AGENT.md", "AGENTS.md"].map(warns), [true, false]);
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
