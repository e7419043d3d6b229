//! The manual: its `console` examples print what they show, and its links lead somewhere.

use std::fs;
use std::path::PathBuf;

use crate::support::{Ran, Sandbox, source};

/// Stands for any text in an example's output.
const ANYTHING: char = '…';

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let docs = fs::read_dir(source("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.chain([source("README.md")]).map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

/// Each command of the page's `console` blocks, with the output shown under it.
fn examples(page: &str) -> Vec<(String, String)> {
    let mut examples: Vec<(String, String)> = Vec::new();
    for block in page.split("```console\n").skip(1) {
        for line in block.lines().take_while(|&line| line != "```") {
            match (line.strip_prefix("$ "), examples.last_mut()) {
                (Some(command), _) => examples.push((command.to_owned(), String::new())),
                (None, Some((command, _))) if command.ends_with('\\') => *command += &format!("\n{line}"),
                (None, Some((_, output))) => *output += &format!("{line}\n"),
                (None, None) => panic!("a console block begins with output: {line}"),
            }
        }
    }
    examples
}

fn matches(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once(ANYTHING) else { return shown == printed };
    let Some(printed) = printed.strip_prefix(start) else { return false };
    (0..=printed.len()).any(|skipped| printed.get(skipped..).is_some_and(|printed| matches(rest, printed)))
}

#[test]
#[cfg(unix)]
fn examples_print_what_they_show() {
    let mut count = 0;
    for (path, page) in pages() {
        let app = Sandbox::new();
        for (command, shown) in examples(&page) {
            let printed = Ran::of(app.command("bash").args(["-c", &format!("exec 2>&1; {command}")]), "").stdout;
            assert!(matches(shown.trim_end(), printed.trim_end()), "{}\n$ {command}\n{printed}", path.display());
            count += 1;
        }
    }
    assert!(count >= 10, "only {count} examples were found");
}

#[test]
fn links_lead_to_files_that_exist() {
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(path.with_file_name(target).exists(), "{}: {target}", path.display());
        }
    }
}
