//! The public names of the Node and Python packages, read from their sources so that only cargo is needed.
//!
//! `tests/embedders/released.rs` checks the same lists against the installed packages.

use std::fs;

use regex::Regex;

use crate::release::RELEASES;
use crate::support::source;

#[test]
fn the_node_package_still_declares_every_name() {
    let sources = read_all("adapters/node/src", "ts");
    // `index.ts` exports all of `types.ts`.
    let public =
        ["index.ts", "types.ts"].map(|name| fs::read_to_string(source("adapters/node/src").join(name)).unwrap());
    find(&public[0], r#"export type \* from "./types.js""#);
    let public = public.concat();

    for line in RELEASES.iter().flat_map(|release| release.list("node-api.txt")) {
        let [kind, name, members @ ..] = &line[..] else { panic!("{line:?}") };
        let only_type = if kind == "value" { "" } else { "(?:type )?" };
        let declared = format!(r"(?:async )?(?:function|class|interface|type) {name}\b");
        find(&public, &format!(r"(?m)^export (?:{declared}|{only_type}\{{[^}}]*\b{name}\b)"));
        for member in members {
            let body = find(&sources, &format!(r"(?ms)^(?:export )?(?:class|interface) {name}\b.*?^\}}"));
            find(body, &format!(r"(?m)^ +(?:async |readonly |get )?{member}\??[(:<]"));
        }
    }
}

#[test]
fn the_python_package_still_declares_every_name_and_parameter() {
    // The last line ends the last class.
    let sources = read_all("adapters/python/src/takeback", "py") + "\nend";
    let exported = find(&sources, r"(?s)__all__ = \[.*?\]");
    let class = |name: &str| find(&sources, &format!(r"(?ms)^class {name}\b.*?^\w"));

    for line in RELEASES.iter().flat_map(|release| release.list("python-api.txt")) {
        let (name, parameters) = line.split_first().unwrap();
        find(exported, &format!(r#""{}""#, name.split('.').next().unwrap()));
        let declaration = match name.split_once('.') {
            Some((owner, method)) => find(class(owner), &format!(r"(?ms)^    def {method}\(.*?\) ->")),
            None if parameters.is_empty() => continue,
            None if name.starts_with(char::is_uppercase) => class(name),
            None => find(&sources, &format!(r"(?ms)^def {name}\(.*?\) ->")),
        };
        for parameter in parameters.iter().filter(|parameter| *parameter != "*") {
            find(declaration, &format!(r"\b{parameter}: "));
        }
    }
}

/// The text of all files in `folder` that have this extension.
fn read_all(folder: &str, extension: &str) -> String {
    let mut text = String::new();
    for entry in fs::read_dir(source(folder)).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|own| own == extension) {
            text += &fs::read_to_string(path).unwrap();
        }
    }
    text
}

/// The first match of `pattern`. The test fails if there is none.
#[track_caller]
fn find<'t>(text: &'t str, pattern: &str) -> &'t str {
    match Regex::new(pattern).unwrap().find(text) {
        Some(found) => found.as_str(),
        None => panic!("nothing matches {pattern} in the text that begins {:?}", text.lines().next()),
    }
}
