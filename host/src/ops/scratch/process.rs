//! Runs a check, and makes sure that no process it starts is left running.

use std::io::{self, Read, Seek, SeekFrom};
#[cfg(unix)]
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use crate::failure::{Failure, Result};
use crate::runtime::wit::checks::Run;
use crate::sys::git::Git;
use crate::sys::process::Group;
use crate::sys::{decode, process};

/// How many bytes are kept from the end of a check's output.
const OUTPUT_LIMIT: u64 = 8192;

/// A shell, in a new process group, that runs a clean-up command when this value is dropped or takeback dies.
///
/// The shell waits until its standard input is closed. That happens even if takeback is killed with SIGKILL, so no signal
/// handler is needed.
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
        // `wait` first closes the shell's standard input, which makes it run the command.
        let _ = self.0.wait();
    }
}

/// Finds a POSIX shell. On Windows it is the one that comes with Git, which is seldom on PATH.
pub fn sh() -> PathBuf {
    if cfg!(windows)
        && let Some(programs) = Git(".".as_ref()).output(&["--exec-path"])
        && let Some(installation) = Path::new(&programs).ancestors().nth(3)
    {
        let shell = installation.join("bin/sh.exe");
        if shell.is_file() {
            return shell;
        }
    }
    "sh".into()
}

pub fn run(mut command: Command, limit: Duration) -> Result<Run> {
    #[cfg(unix)]
    let group = Cleanup::spawn("kill -s KILL 0", None)?;
    #[cfg(unix)]
    command.process_group(group.0.id().cast_signed());
    capture(&mut command, limit).map_err(Failure::io("run", command.get_program().as_ref()))
}

fn capture(command: &mut Command, limit: Duration) -> io::Result<Run> {
    // Collect the output in a file. With a pipe, we would wait for every background process that the check starts.
    let mut log = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    // `Group::Ours` leaves the check in the process group that `run` chose, which is killed once the check ends.
    let exit_code = process::run_within(command, Group::Ours, limit)?.map(exit_code);

    let mut output = Vec::new();
    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(OUTPUT_LIMIT)))?;
    log.take(OUTPUT_LIMIT).read_to_end(&mut output)?;
    Ok(Run { exit_code, output: decode::text(&output).into_owned() })
}

fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = status.signal() {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}
