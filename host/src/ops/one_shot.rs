//! Asks the model of one of the user's clients a single question. The adapters say how each client is run.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use takeback_adapters::Surface;
use takeback_adapters::one_shot::{Circumstances, Invocation, OneShot, Printed};

use super::setup;
use crate::failure::{Failure, Problem, Result};
use crate::sys::decode;
use crate::sys::environment::Environment;
use crate::sys::process::{self, Group};

/// A model may think for minutes about a long file, so only a client that hangs takes this long.
const MINUTES_ALLOWED: u64 = 20;
/// The most characters of a client's own error that are shown.
const REASON_LIMIT: usize = 400;
const BY_HAND: &str = "or give `takeback adopt --brief` to any model, and its answer to `takeback adopt --drafts FILE`";

/// A client that is installed, and can be asked.
pub struct Client {
    surface: Surface,
    one_shot: &'static OneShot,
    program: PathBuf,
    own_folder: PathBuf,
}

impl Client {
    pub fn find(environment: &Environment, surface: Surface) -> Result<Self> {
        let missing = |message: String| {
            Failure::input(Problem::new("client-missing", message).help(format!("name another client, {BY_HAND}")))
        };
        let one_shot = surface.one_shot().ok_or_else(|| missing(format!("{surface} cannot be asked for drafts")))?;
        let program = setup::site(environment)?.which(one_shot.program);
        let program = program.ok_or_else(|| missing(format!("`{}` is not on PATH", one_shot.program)))?;
        // The client is run in another folder, and PATH may name a relative one.
        let program = std::path::absolute(&program).map_err(Failure::io("find", &program))?;
        Ok(Self { surface, one_shot, program, own_folder: environment.client_folder(surface).unwrap_or_default() })
    }

    /// The model's answer to `question`.
    pub fn ask(&self, question: &str) -> Result<String> {
        let reason = match self.answer(question) {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(reason)) if reason.is_empty() => "it failed, and did not say why".to_owned(),
            Ok(Err(reason)) => reason.chars().take(REASON_LIMIT).collect(),
            Err(error) => error.to_string(),
        };
        let problem = Problem::new("client-failed", format!("{} gave no answer: {reason}", self.surface));
        Err(Failure::failed(problem.help(format!("check its login and its quota and try again, {BY_HAND}"))))
    }

    fn answer(&self, question: &str) -> io::Result<Result<String, String>> {
        let mut version = String::new();
        if self.one_shot.needs_version {
            version =
                self.run(&Invocation { arguments: vec!["--version".into()], ..Invocation::default() }, "")?.stdout;
        }
        let scratch = private_folder()?;
        let circumstances = Circumstances { own_folder: &self.own_folder, scratch: scratch.path(), version: &version };
        let printed = self.run(&(self.one_shot.invocation)(&circumstances), question)?;
        Ok((self.one_shot.answer)(&printed))
    }

    /// Runs the client in an empty folder, where it finds none of the project's settings and files.
    fn run(&self, invocation: &Invocation, input: &str) -> io::Result<Printed> {
        // The streams are files, since a pipe would stay open for as long as a background process held it.
        let (empty, streams) = (private_folder()?, private_folder()?);
        let [stdin, stdout, stderr] = ["stdin", "stdout", "stderr"].map(|name| streams.path().join(name));
        fs::write(&stdin, input)?;
        for (path, text) in &invocation.files {
            fs::write(path, text)?;
        }
        let mut command = Command::new(&self.program);
        command.args(&invocation.arguments).envs(invocation.variables.iter().cloned());
        command.current_dir(&empty).env("PWD", empty.path());
        command.stdin(File::open(&stdin)?).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
        let status = process::run_within(&mut command, Group::Ours, Duration::from_secs(60 * MINUTES_ALLOWED))?;
        let status =
            status.ok_or_else(|| io::Error::other(format!("it was stopped after {MINUTES_ALLOWED} minutes")))?;
        Ok(Printed { succeeded: status.success(), stdout: decode::file(&stdout)?, stderr: decode::file(&stderr)? })
    }
}

fn private_folder() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("takeback-").tempdir()
}
