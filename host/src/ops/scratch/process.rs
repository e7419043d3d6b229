//! Running a check so that nothing it starts outlives it.

use std::io::{self, Read, Seek, SeekFrom};
#[cfg(unix)]
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use crate::failure::{Failure, Result};
use crate::runtime::wit::checks::Run;
use crate::sys::git::Git;
use crate::sys::process;
use crate::sys::process::Group;

const OUTPUT_LIMIT: u64 = 8192;

/// A shell that leads a process group of its own, and runs a command when this is dropped or takeback dies.
///
/// It waits for the end of a pipe, which even SIGKILL brings about, so takeback needs no signal handler.
pub struct Cleanup(Child);

impl Cleanup {
    pub fn spawn(command: &str, argument: Option<&Path>) -> Result<Self> {
        let mut shell = Command::new(sh());
        shell.args(["-c", &format!("read -r _; {command}"), "takeback"]).args(argument);
        #[cfg(unix)]
        shell.process_group(0);
        let shell = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        shell.map(Self).map_err(Failure::io("run", "sh".as_ref()))
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.0.wait();
    }
}

/// On Windows that is Git's own, which is seldom on PATH.
pub fn sh() -> PathBuf {
    let of_git = || {
        let programs = PathBuf::from(Git(".".as_ref()).output(&["--exec-path"])?);
        Some(programs.ancestors().nth(3)?.join("bin/sh.exe")).filter(|shell| shell.is_file())
    };
    cfg!(windows).then(of_git).flatten().unwrap_or_else(|| "sh".into())
}

pub fn run(mut command: Command, limit: Duration) -> Result<Run> {
    #[cfg(unix)]
    let group = Cleanup::spawn("kill -s KILL 0", None)?;
    #[cfg(unix)]
    command.process_group(group.0.id().cast_signed());
    capture(&mut command, limit).map_err(Failure::io("run", command.get_program().as_ref()))
}

fn capture(command: &mut Command, limit: Duration) -> io::Result<Run> {
    // A file, since a pipe would stay open for as long as a background process held it.
    let mut log = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    // It keeps the group that it was given, which ends however the check does.
    let exit_code = process::run_within(command, Group::Ours, limit)?.map(exit_code);

    let mut output = Vec::new();
    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(OUTPUT_LIMIT)))?;
    log.take(OUTPUT_LIMIT).read_to_end(&mut output)?;
    Ok(Run { exit_code, output: String::from_utf8_lossy(&output).into_owned() })
}

fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = status.signal() {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}
