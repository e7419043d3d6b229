//! Starts each host of the component, and sends it the requests of the conformance suite.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, fs};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::command_line;
use crate::support::{Sandbox, source};

#[derive(Clone, Copy, Debug)]
pub enum Host {
    CommandLine,
    Node,
    Python,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Request {
    pub call: String,
    /// The folder to make the call in, relative to the sandbox's repository.
    #[serde(default = "here", rename = "in")]
    pub folder: PathBuf,
    #[serde(default)]
    pub with: Map<String, Value>,
}

/// A running host.
pub enum Connection {
    CommandLine(Sandbox),
    Driver(Child, BufReader<ChildStdout>),
}

fn here() -> PathBuf {
    ".".into()
}

/// The path of something that `.ci/embedders` installed.
pub fn installed(name: &str) -> PathBuf {
    let path = source("target/embedders").join(name);
    assert!(path.exists(), "{} is missing; run .ci/embedders", path.display());
    path
}

impl Host {
    /// Runs `program` as a user of this host's package would: in another folder, with no built `takeback` on PATH.
    pub fn interpret(self, sandbox: &Sandbox, program: &str) -> Command {
        let (interpreter, flags) = match self {
            Self::Node => {
                let link = sandbox.beside("node_modules");
                if !link.exists() {
                    sandbox.command("ln").arg("-s").arg(installed("node/node_modules")).arg(link).status().unwrap();
                }
                ("node".into(), ["--input-type=module", "--eval"])
            }
            Self::Python => (installed("venv/bin/python"), ["-Werror", "-c"]),
            Self::CommandLine => panic!("the command line runs no programs"),
        };
        let mut command = sandbox.command(interpreter);
        command.args(flags).arg(program).env("PATH", env::var_os("PATH").unwrap());
        // Otherwise Python would compile the component again in each new home.
        command.env("XDG_CACHE_HOME", installed("cache"));
        command
    }

    pub fn connect(self, sandbox: &Sandbox) -> Connection {
        let driver = match self {
            Self::CommandLine => return Connection::CommandLine(sandbox.clone()),
            Self::Node => "node.js",
            Self::Python => "python.py",
        };
        let program = fs::read_to_string(source("tests/conformance/drivers").join(driver)).unwrap();
        let mut child = self.interpret(sandbox, &program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        Connection::Driver(child, replies)
    }
}

impl Connection {
    pub fn ask(&mut self, request: &Request) -> Value {
        match self {
            Self::CommandLine(sandbox) => {
                command_line::answer(&sandbox.at(sandbox.folder.join(&request.folder)), request)
            }
            Self::Driver(child, replies) => {
                writeln!(child.stdin.as_mut().unwrap(), "{}", serde_json::to_string(request).unwrap()).unwrap();
                let reply = replies.lines().next().unwrap_or_else(|| panic!("the driver died on {request:?}"));
                serde_json::from_str(&reply.unwrap()).unwrap()
            }
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Self::Driver(child, _) = self {
            // `wait` closes the driver's standard input first, and the driver then exits.
            let _ = child.wait();
        }
    }
}
