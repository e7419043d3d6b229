use std::thread;

use serde_json::{Value, json};

use crate::host::Host::{CommandLine, Node, Python};
use crate::support::Sandbox;

const ROUNDS: usize = 40;

#[test]
#[ignore = "needs .ci/embedders"]
fn seven_processes_write_one_ledger_and_no_row_is_lost_or_torn() {
    let sandbox = Sandbox::new();
    let mut writers = [Node, Node, Node, Python, Python, Python, CommandLine].map(|host| host.connect(&sandbox));
    // Each row is longer than the 4,096 bytes at which a buffered or a WASI write may be split.
    let because = "é".repeat(2100);
    let mut written = Vec::new();
    // Rounds keep the fast writers from finishing before the slow ones begin.
    for round in 0..ROUNDS {
        thread::scope(|scope| {
            for (number, writer) in writers.iter_mut().enumerate() {
                let claim = format!("claim {round} of writer {number}");
                let request = json!({ "call": "withdraw", "with": { "claim": claim, "because": because } });
                written.push(claim);
                scope.spawn(move || {
                    let reply = writer.ask(&serde_json::from_value(request).unwrap());
                    assert_eq!(reply["tiers"], json!(["repository", "machine"]), "{reply}");
                });
            }
        });
    }

    written.sort();
    for file in [".lisa/WITHDRAWN.jsonl", "~/.lisa/withdrawn-rulings.jsonl"] {
        let text = sandbox.read(file);
        let lines = text.lines().filter(|line| !line.is_empty());
        let rows: Vec<Value> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
        let mut claims: Vec<_> = rows.iter().map(|row| row["claim"].as_str().unwrap()).collect();
        claims.sort_unstable();
        assert_eq!(claims, written, "{file}");
        assert!(rows.iter().all(|row| row["because"] == because), "{file}");
    }
    sandbox.run(&["check"]).ok();
}
