//! What a sync costs its machine and its remote.

use std::fs;
use std::time::Duration;

use crate::hook::{claim, fill};
use crate::measure::{Table, medians, rounds, shown, timed};
use crate::support::{Sandbox, TAKEBACK};

/// Stands in for ssh: runs the remote's side here, and records its CPU time and the bytes in each direction.
const TRANSPORT: &str = r#"
TIMEFORMAT='%3U %3S'
tee -a "$METER/bytes" | { time sh -c "$2"; } 2>>"$METER/cpu" | tee -a "$METER/bytes"
"#;

/// Syncs, checks that `expected` rows moved, and returns the wall time, the remote's CPU time and the bytes on the wire.
fn sync(machine: &Sandbox, expected: [usize; 2]) -> (Duration, Duration, u64) {
    let meter = tempfile::tempdir().unwrap();
    let mut command = machine.command(TAKEBACK);
    command.args(["sync", "--json"]).env("METER", meter.path()).env("GIT_SSH_VARIANT", "simple");
    command.env("GIT_PROTOCOL", "version=2");
    let (took, output) =
        timed(command.env("GIT_SSH_COMMAND", format!("bash {}", machine.beside("ssh").display())), None);
    let moved: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(moved["received"] == expected[0] && moved["sent"] == expected[1], "{output:?}");
    let cpu = fs::read_to_string(meter.path().join("cpu")).unwrap();
    let cpu = Duration::from_secs_f64(cpu.split_whitespace().filter_map(|word| word.parse::<f64>().ok()).sum());
    (took, cpu, fs::metadata(meter.path().join("bytes")).unwrap().len())
}

pub fn run(table: &mut Table, scale: usize) {
    for rows in [100, 10_000 * scale] {
        let author = Sandbox::new();
        fs::write(author.beside("ssh"), TRANSPORT).unwrap();
        author.git(&["clone", "-q", "--bare", ".", "../app.git"]);
        let listener = author.repository("listener").with_home("listener-home");
        for machine in [&author, &listener] {
            machine.git(&["remote", "add", "origin", &format!("localhost:{}", author.beside("app.git").display())]);
        }
        fill(&author, rows, claim);
        sync(&author, [0, rows]);
        sync(&listener, [rows, 0]);

        let mut bytes = [0; 3];
        let times: [Duration; 6] = medians(2 * rounds(scale) + 1, |round| {
            author.withdraw(&format!("news {round}"));
            let [push, pull, idle] = [sync(&author, [0, 1]), sync(&listener, [1, 0]), sync(&listener, [0, 0])];
            bytes = [idle.2, pull.2, push.2];
            [idle.0, idle.1, pull.0, pull.1, push.0, push.1]
        });
        for (n, case) in ["nothing new", "one row received", "one row sent"].into_iter().enumerate() {
            let cost =
                format!("{}; remote: {} of CPU, {} bytes", shown(times[2 * n]), shown(times[2 * n + 1]), bytes[n]);
            table.state(&format!("`sync`, {rows} rows, {case}"), &cost);
        }
    }
}
