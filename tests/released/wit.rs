//! The WIT that the binary hands to embedders. Comments and layout may change, and declarations may be added.

use std::collections::BTreeSet;

use crate::release::RELEASES;
use crate::support::Sandbox;

#[test]
fn every_declaration_is_unchanged_and_no_import_is_new() {
    let app = Sandbox::new();
    app.json(&["component", "."]);
    let current = declarations(&app.read("takeback.wit"));
    for release in RELEASES {
        let released = declarations(&release.read("takeback.wit"));
        let missing: Vec<_> = released.difference(&current).collect();
        assert!(missing.is_empty(), "these declarations are gone or have changed: {missing:#?}");

        // An embedder has to supply whatever is imported, and that includes each function of `store`.
        let is_imported = |line: &&String| line.contains("> import ") || line.starts_with("interface store >");
        let new_imports: Vec<_> = current.difference(&released).filter(is_imported).collect();
        assert!(new_imports.is_empty(), "released embedders do not supply these: {new_imports:#?}");
    }
}

#[test]
fn a_type_is_compared_whole_and_an_interface_item_by_item() {
    let wit = "/// About it.\n@since(version = 0.1.0)\ninterface a {\n use b.{c, d};\n record e {\n  f: u32,\n }\n\
               resource g { h: func(i: list<e>) -> e; }\n}";
    let expected =
        ["interface a > record e { f : u32 }", "interface a > resource g > h : func ( i : list < e > ) - > e"];
    assert_eq!(declarations(wit), expected.map(str::to_owned).into());
}

/// Each declaration on one line, after the names of the blocks around it. A record, enum, variant or set of flags is one
/// declaration, so a new field or case changes it.
fn declarations(wit: &str) -> BTreeSet<String> {
    let mut declarations = BTreeSet::new();
    let (mut blocks, mut words) = (Vec::new(), Vec::new());
    for token in tokens(wit) {
        let keyword = words.first().map_or("", String::as_str);
        let is_complete = match (token.as_str(), keyword) {
            ("{", "interface" | "world" | "resource") => {
                blocks.push(words.join(" "));
                words.clear();
                continue;
            }
            ("}", "") => {
                blocks.pop();
                continue;
            }
            (";", "use") => {
                words.clear();
                continue;
            }
            (";", _) => true,
            ("}", "record" | "enum" | "variant" | "flags") => true,
            _ => false,
        };
        if token != ";" {
            words.push(token);
        }
        if is_complete {
            let declaration = words.join(" ").replace(", }", "}").replace(", )", ")");
            declarations.insert([&blocks[..], &[declaration]].concat().join(" > "));
            words.clear();
        }
    }
    declarations
}

/// Words and punctuation, without comments and `@since`.
fn tokens(wit: &str) -> Vec<String> {
    let mut spaced = String::new();
    for line in wit.lines().filter(|line| !line.trim_start().starts_with("@since")) {
        let code = line.split_once("//").map_or(line, |(code, _)| code);
        for character in code.chars() {
            if "{}()<>,:;=".contains(character) {
                spaced.extend([' ', character, ' ']);
            } else {
                spaced.push(character);
            }
        }
        spaced.push('\n');
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
