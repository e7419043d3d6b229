//! Runs another program under a time limit.

use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{io, thread};

/// The process group that a program runs in.
#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    /// A new group. The program's children are killed along with it, and it cannot read from the terminal.
    Own,
    /// Takeback's group. The program can prompt the user, and receives Ctrl-C.
    Ours,
}

/// Runs `command` and returns its exit status, or `None` if it had to be killed after `limit`.
pub fn run_within(command: &mut Command, group: Group, limit: Duration) -> io::Result<Option<ExitStatus>> {
    #[cfg(unix)]
    if group == Group::Own {
        std::os::unix::process::CommandExt::process_group(command, 0);
    }
    let (mut child, began) = (command.spawn()?, Instant::now());
    while began.elapsed() < limit {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        thread::sleep((began.elapsed() / 20).clamp(Duration::from_micros(200), Duration::from_millis(50)));
    }
    kill(&mut child, group)?;
    child.wait().map(|_| None)
}

fn kill(child: &mut Child, group: Group) -> io::Result<()> {
    match group {
        #[cfg(unix)]
        Group::Own => {
            use rustix::process::{Pid, Signal, kill_process_group};
            Ok(kill_process_group(Pid::from_child(child), Signal::KILL)?)
        }
        _ => child.kill(),
    }
}
