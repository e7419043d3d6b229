//! The scripts of a `package.json`.

use serde_json::Value;

use super::{Definitions, Task};

pub fn parse(text: &str) -> Result<Definitions, String> {
    let manifest: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let scripts = &manifest["scripts"];
    let mut tasks = Vec::new();
    for (name, script) in scripts.as_object().into_iter().flatten() {
        let Some(script) = script.as_str() else { continue };
        let hook = |prefix| scripts.get(format!("{prefix}{name}")).map(|_| format!("npm run {prefix}{name}"));
        let lines = [hook("pre"), Some(with_npm_run(script)), hook("post")];
        tasks.push(Task::new(name, lines.into_iter().flatten().collect()));
    }
    Ok(Definitions { tasks, is_partial: false, package: manifest["name"].as_str().map(str::to_owned) })
}

/// Rewrites `run-s lint test`, and the like from npm-run-all, as `npm run lint && npm run test`.
fn with_npm_run(script: &str) -> String {
    let rewrite = |command: &str| match shlex::split(command).as_deref() {
        Some([program, names @ ..]) if matches!(program.as_str(), "run-s" | "run-p" | "npm-run-all") => {
            let names = names.iter().filter(|name| !name.starts_with('-'));
            names.map(|name| format!("npm run '{name}'")).collect::<Vec<_>>().join(" && ")
        }
        _ => command.to_owned(),
    };
    script.split(" && ").map(rewrite).collect::<Vec<_>>().join(" && ")
}
