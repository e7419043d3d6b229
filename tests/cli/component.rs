//! The committed component.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::support::source;

fn digests(name: &str) -> Vec<String> {
    let path = source(name);
    if let Ok(entries) = fs::read_dir(&path) {
        let child = |entry: fs::DirEntry| format!("{name}/{}", Path::new(&entry.file_name()).display());
        return entries.flat_map(|entry| digests(&child(entry.unwrap()))).collect();
    }
    let digest: String = Sha256::digest(fs::read(path).unwrap()).iter().map(|byte| format!("{byte:02x}")).collect();
    vec![format!("{digest}  {name}")]
}

#[test]
fn it_was_built_from_these_sources() {
    let recorded = fs::read_to_string(source("host/component/sources.sha256")).unwrap();
    let recorded: BTreeSet<_> = recorded.lines().map(str::to_owned).collect();
    let present: BTreeSet<_> = ["guest/Cargo.toml", "guest/src", "wit"].into_iter().flat_map(digests).collect();
    let changed: Vec<_> = recorded.symmetric_difference(&present).collect();
    assert!(changed.is_empty(), "the component is older than its sources; run scripts/build-component\n{changed:#?}");
}

#[test]
fn it_names_no_folder_of_its_builder() {
    let component = fs::read(source("host/component/takeback.wasm")).unwrap();
    let text = String::from_utf8_lossy(&component);
    for folder in [".cargo/", ".rustup/", ".cache/takeback", env!("CARGO_MANIFEST_DIR")] {
        assert!(!text.contains(folder), "{folder}");
    }
}
