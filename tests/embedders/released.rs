//! The installed packages still offer what the lists in `tests/released` name.

use std::fs;

use crate::host::Host;
use crate::support::{Ran, Sandbox, source};

const NODE: &str = r#"
import * as takeback from "takeback";

const project = await takeback.open(".");
const instances = {
  Takeback: project,
  Session: project.session("s"),
  TakebackError: new takeback.TakebackError({ code: "a", message: "b" }),
};
for (const line of process.env.NAMES.split("\n")) {
  const [kind, name, ...members] = line.split(" ");
  if (kind === "value" && typeof takeback[name] !== "function") console.log(name);
  if (kind !== "value" && kind !== "class") continue;
  for (const member of members) if (!(member in instances[name])) console.log(`${name}.${member}`);
}
"#;

const PYTHON: &str = r##"
import inspect, operator, os
import takeback

for line in os.environ["NAMES"].splitlines():
    if line.startswith("#"):
        continue
    before, _, after = line.partition("*")
    (name, *positional), keywords = before.split(), after.split()
    item = operator.attrgetter(name)(takeback)
    if "." in name:
        positional.insert(0, "self")
    if positional or keywords:
        arguments = inspect.signature(item).bind(*positional, **dict.fromkeys(keywords)).arguments
        if any(arguments.get(parameter) != parameter for parameter in positional):
            print(name)
"##;

/// Runs `program` on each release's `list`. The program prints the names that have changed.
fn check(host: Host, program: &str, list: &str) {
    let entries = fs::read_dir(source("tests/released")).unwrap().map(|entry| entry.unwrap().path());
    for release in entries.filter(|path| path.is_dir()) {
        let (sandbox, names) = (Sandbox::new(), fs::read_to_string(release.join(list)).unwrap());
        assert_eq!(Ran::of(host.interpret(&sandbox, program).env("NAMES", names), "").ok(), "");
    }
}

#[test]
#[ignore = "needs .ci/embedders"]
fn the_node_package_has_every_released_name() {
    check(Host::Node, NODE, "node-api.txt");
}

#[test]
#[ignore = "needs .ci/embedders"]
fn the_python_package_takes_every_released_call() {
    check(Host::Python, PYTHON, "python-api.txt");
}
