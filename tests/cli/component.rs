//! The committed component.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::source;

/// A line for each file that the component is built from, with its hash.
fn hashes(checkout: &Path) -> BTreeSet<String> {
    let output = Command::new(checkout.join("scripts/component-sources")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect()
}

#[test]
fn it_was_built_from_these_sources() {
    let recorded = fs::read_to_string(source("host/component/sources.sha256")).unwrap();
    let recorded: BTreeSet<_> = recorded.lines().map(str::to_owned).collect();
    let present = hashes(&source(""));
    let changed: Vec<_> = recorded.symmetric_difference(&present).collect();
    assert!(changed.is_empty(), "the component is older than its sources; run scripts/build-component\n{changed:#?}");
}

#[test]
fn the_lock_file_and_the_version_are_among_its_sources_and_tests_are_not() {
    let copy = tempfile::tempdir().unwrap();
    let originals = ["Cargo.lock", "Cargo.toml", "guest", "scripts", "wit"].map(source);
    assert!(Command::new("cp").arg("-R").args(originals).arg(copy.path()).status().unwrap().success());
    let is_noticed = |name: &str, addition: &str| {
        let (path, before) = (copy.path().join(name), hashes(copy.path()));
        fs::write(&path, fs::read_to_string(&path).unwrap() + addition).unwrap();
        hashes(copy.path()) != before
    };
    for name in ["Cargo.lock", "Cargo.toml", "wit/world.wit", "guest/src/lib.rs"] {
        assert!(is_noticed(name, "\n"), "{name}");
    }
    assert!(!is_noticed("guest/src/sync/tests.rs", "\n"));
    assert!(!is_noticed("guest/src/lib.rs", "\n#[cfg(test)]\nmod tests {\n    fn added() {\n    }\n}\n"));
    assert!(is_noticed("guest/src/lib.rs", "fn after_the_tests() {}\n"));
}

#[test]
fn it_names_no_folder_of_its_builder() {
    let component = fs::read(source("host/component/takeback.wasm")).unwrap();
    let text = String::from_utf8_lossy(&component);
    for folder in [".cargo/registry", ".rustup/", ".cache/takeback", env!("CARGO_MANIFEST_DIR")] {
        assert!(!text.contains(folder), "{folder}");
    }
}
