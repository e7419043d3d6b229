//! The MCP server. Each tool runs this same program with `--json`, so it always behaves like its command.

mod parameters;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::thread;

use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ContentBlock, Implementation, ServerCapabilities, ServerConfig};
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use serde::Serialize;
use serde_json::{Value, json};

use crate::failure::{Failure, Problem, Result};
use crate::sys::decode;

const INSTRUCTIONS: &str = "A claim that you read or made earlier may have been withdrawn since. Call `list` before you \
    report a defect or a block, publish a claim or write to memory. Call `withdraw` after you disprove a claim of your own.";

/// Serves the project that `folder` is in, until the client closes standard input.
pub fn serve(folder: &Path) -> Result<()> {
    let serve = || -> Result<(), Box<dyn std::error::Error>> {
        let server = Server { program: std::env::current_exe()?, folder: folder.to_owned() };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let served = runtime.block_on(async {
            server.serve(rmcp::transport::stdio()).await?.waiting().await?;
            Ok(())
        });
        // Dropping the runtime would wait for the thread that is blocked on reading standard input.
        runtime.shutdown_background();
        served
    };
    serve().map_err(|error| {
        let problem = Problem::new("mcp", format!("the MCP server stopped: {error}"));
        Failure::failed(problem.help("this command is for an MCP client to start; docs/surfaces.md has the settings"))
    })
}

#[derive(Clone)]
struct Server {
    program: PathBuf,
    folder: PathBuf,
}

#[tool_router]
impl Server {
    /// List the claims that their authors have withdrawn, newest first. Check it before you escalate anything.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn list(&self, Parameters(given): Parameters<parameters::List>) -> CallToolResult {
        self.run("list", None, given).await
    }

    /// Take back a claim of your own that you have disproved, so that every running agent hears of it.
    /// A dispute over somebody else's claim does not belong here.
    #[tool(annotations(destructive_hint = false, open_world_hint = false))]
    async fn withdraw(&self, Parameters(given): Parameters<parameters::Withdraw>) -> CallToolResult {
        self.run("withdraw", Some("claim"), given).await
    }

    /// Take back a withdrawal that proved wrong, so that its claim stands again.
    #[tool(annotations(destructive_hint = false, open_world_hint = false))]
    async fn reinstate(&self, Parameters(given): Parameters<parameters::Reinstate>) -> CallToolResult {
        self.run("reinstate", Some("id"), given).await
    }

    /// Find the withdrawn claims that a draft or the project's files repeat. Check a comment or a report before you
    /// send it. A paraphrase is not found.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn scan(&self, Parameters(mut given): Parameters<parameters::Scan>) -> CallToolResult {
        let draft = given.text.take();
        if draft.is_some() {
            given.paths.push("-".to_owned());
        }
        let mut result = self.run_with_input(draft.unwrap_or_default(), "scan", Some("paths"), given).await;
        // The command exits with 1 when it finds a copy. To an agent that is an answer, not an error.
        if result.structured_content.as_ref().is_some_and(|object| object["copies"][0].is_object()) {
            result.is_error = Some(false);
        }
        result
    }

    /// Record an observation or, with `applied`, a change that later sessions should judge. Patterns look like
    /// `run:git push --force`, `fail:cargo test`, `ok:cargo test`, `read:GLOB`, `edit:GLOB`, `output:TEXT`, `say:TEXT`,
    /// `user:TEXT` or `tool:NAME`.
    #[tool(annotations(destructive_hint = false, open_world_hint = false))]
    async fn note(&self, Parameters(given): Parameters<parameters::Note>) -> CallToolResult {
        self.run("note", Some("signal"), given).await
    }

    /// Get the project's instruction files, the pattern language and the form of a draft, in order to draft patterns for
    /// the project's rules. Then call `adopt`.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn brief(&self, Parameters(given): Parameters<parameters::Brief>) -> CallToolResult {
        self.run("adopt", Some("files"), json!({ "brief": true, "files": given.files })).await
    }

    /// Check drafts of rules against their own examples, and try them on past sessions. `problems` says why a draft was
    /// refused. Show the others to the person, and call again with `accept` for those that they approve.
    #[tool(annotations(destructive_hint = false, idempotent_hint = true, open_world_hint = false))]
    async fn adopt(&self, Parameters(given): Parameters<parameters::Adopt>) -> CallToolResult {
        let source = if given.drafts.is_some() { Some("-") } else { None };
        let flags = json!({ "drafts": source, "accept": given.accept, "files": given.files });
        self.run_with_input(json!({ "drafts": given.drafts }).to_string(), "adopt", Some("files"), flags).await
    }

    /// Find what is wrong with this project's instructions: rules that agents break, paths and tasks that are gone,
    /// text that no client reads, mistakes that come back, and withdrawn claims that still stand. It changes nothing.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn checkup(&self) -> CallToolResult {
        self.run("checkup", None, ()).await
    }

    /// Judge each applied change on session transcripts: did the action that it targets recur?
    #[tool(annotations(destructive_hint = false, idempotent_hint = true, open_world_hint = false))]
    async fn judge(&self, Parameters(given): Parameters<parameters::Judge>) -> CallToolResult {
        self.run("judge", Some("transcripts"), given).await
    }
}

#[tool_handler]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("takeback", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }
}

impl Server {
    /// Runs `takeback NAME --json`. The field of `given` that `positional` names becomes the positional arguments, and
    /// every other field becomes a flag.
    async fn run(&self, name: &str, positional: Option<&str>, given: impl Serialize) -> CallToolResult {
        self.run_with_input(String::new(), name, positional, given).await
    }

    /// Like [`Self::run`], with `input` on the command's standard input.
    async fn run_with_input(
        &self,
        input: String,
        name: &str,
        positional: Option<&str>,
        given: impl Serialize,
    ) -> CallToolResult {
        let mut command = Command::new(&self.program);
        command.current_dir(&self.folder).args([name, "--json"]);
        command.args(arguments(&json!(given), positional));
        let joined = tokio::task::spawn_blocking(move || output(&mut command, &input)).await;
        match joined.unwrap_or_else(|error| Err(error.into())) {
            Ok(output) => result(&output),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("cannot run `{name}`: {error}"))]),
        }
    }
}

/// Turns a tool's parameters into arguments. Flags are written `--flag=value`, and positional arguments come after `--`,
/// so that a value that starts with a hyphen is not taken for a flag.
fn arguments(given: &Value, positional: Option<&str>) -> Vec<String> {
    let (mut flags, mut plain) = (Vec::new(), vec!["--".to_owned()]);
    for (field, value) in given.as_object().into_iter().flatten() {
        let flag = format!("--{}", field.replace('_', "-"));
        for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            match item {
                Value::String(text) if positional == Some(field) => plain.push(text.clone()),
                Value::String(text) => flags.push(format!("{flag}={text}")),
                Value::Bool(true) => flags.push(flag.clone()),
                _ => {}
            }
        }
    }
    [flags, plain].concat()
}

fn output(command: &mut Command, input: &str) -> io::Result<Output> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let stdin = child.stdin.take();
    thread::scope(|scope| {
        // Write from another thread and ignore errors, since the command may exit without reading its input.
        scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        child.wait_with_output()
    })
}

fn result(output: &Output) -> CallToolResult {
    match serde_json::from_slice(&output.stdout) {
        Ok(object) if output.status.success() => CallToolResult::structured(object),
        Ok(object) => CallToolResult::structured_error(object),
        Err(_) => CallToolResult::error(vec![ContentBlock::text(decode::text(&output.stderr))]),
    }
}
