//! The folder that each release has here.

use std::fs;
use std::path::PathBuf;

use crate::support::{Ran, Sandbox, source};

pub const FIRST: Release = Release("0.1.0");
pub const RELEASES: [Release; 1] = [FIRST];

/// The folder in which a release's `make` script works. Stored files name it.
const MADE_IN: &str = "/tmp/takeback-release";

/// A version number.
pub struct Release(&'static str);

impl Release {
    pub fn path(&self, name: &str) -> PathBuf {
        source("tests/released").join(self.0).join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The words of each line of a list, without the comments.
    pub fn list(&self, name: &str) -> Vec<Vec<String>> {
        let text = self.read(name);
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        lines.map(|line| line.split(' ').map(str::to_owned).collect()).collect()
    }

    /// A sandbox whose project and home folder hold the files of the stream `name`.
    pub fn unpack(&self, name: &str) -> Sandbox {
        let app = project_with_remote();
        let root = app.at(app.folder.parent().unwrap().to_owned());
        root.git(&["init", "-q", "--bare", "saved"]);
        self.import(name, &root.at(root.path("saved")));
        root.git(&["--git-dir=saved", "--work-tree=.", "checkout", "-q", "main", "--", "."]);
        for file in root.git(&["--git-dir=saved", "ls-files"]).lines() {
            // The one file that is not UTF-8 names no path.
            if let Ok(text) = fs::read_to_string(root.path(file)) {
                root.write(file, text.replace(MADE_IN, root.folder.to_str().unwrap()));
            }
        }
        app
    }

    /// Adds the ref in the stream `name` to a repository.
    pub fn import(&self, name: &str, repository: &Sandbox) {
        let stream = fs::read(self.path(&format!("{name}.fast-export"))).unwrap();
        Ran::of(repository.command("git").args(["fast-import", "--quiet"]), stream).ok();
    }
}

/// A project like the one that `make` used. A shell function serves its remote from `../app.git`, without a network.
pub fn project_with_remote() -> Sandbox {
    let app = Sandbox::new();
    app.git(&["init", "-q", "--bare", "../app.git"]);
    app.git(&["remote", "add", "origin", "example.invalid:app.git"]);
    app.git(&["config", "ssh.variant", "simple"]);
    app.git(&["config", "core.sshCommand", r#"serve() { cd .. && eval "$2"; }; serve"#]);
    app
}
