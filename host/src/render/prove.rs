//! The output of `prove`.

use std::fmt::{self, Write};

use serde_json::{Value, json};

use super::output::Output;
use super::text::one_line;
use crate::failure::Result;
use crate::ops::prove::{Proof, STEPS, Step};
use crate::runtime::wit::checks::{Place, Stage};

pub fn print(output: Output, proof: &Proof) -> Result<()> {
    let is_wired = |stage| proof.wiring.places.iter().any(|place| place.stage == stage);
    let mut runs = Vec::new();
    for (step, run) in STEPS.into_iter().zip(&proof.runs) {
        // The exit code is null if the run timed out.
        runs.push(json!({ "step": step_name(step), "exit_code": run.exit_code }));
    }
    let body = json!({
        "proven": proof.objection.is_none(),
        "edit_time": is_wired(Stage::EditTime),
        "ci": is_wired(Stage::Ci),
        "runs": runs,
        "wired": proof.wiring.places.iter().map(place_json).collect::<Value>(),
        "kept": proof.kept,
    });
    let problems = [proof.objection.as_slice(), &proof.wiring.problems].concat();
    output.report(&body, &problems, |text| write_proof(text, proof))
}

fn step_name(step: Step) -> &'static str {
    match step {
        Step::Clean => "clean",
        Step::Violation => "violation",
        Step::Restored => "restored",
    }
}

fn place_json(place: &Place) -> Value {
    json!({ "stage": if place.stage == Stage::Ci { "ci" } else { "edit_time" }, "file": place.file, "line": place.line })
}

fn write_proof(text: &mut String, proof: &Proof) -> fmt::Result {
    writeln!(text, "{}", if proof.objection.is_none() { "Proven: the check can fail." } else { "Not proven." })?;
    for (step, run) in STEPS.into_iter().zip(&proof.runs) {
        let result = match run.exit_code {
            Some(0) => "passed".to_owned(),
            Some(code) => format!("failed, with exit code {code}"),
            None => "timed out".to_owned(),
        };
        writeln!(text, "  {:<11}{result}", format!("{}:", step_name(step)))?;
    }
    if !proof.kept.is_empty() {
        writeln!(text, "  kept as they are now: {}", one_line(&proof.kept.join(", ")))?;
    }
    for (stage, label, remedy) in [
        (Stage::EditTime, "At edit time", "add it to a pre-commit step or an agent's hook"),
        (Stage::Ci, "In CI", "add it to a job"),
    ] {
        let places = proof.wiring.places.iter().filter(|place| place.stage == stage);
        let places: Vec<_> = places.map(|place| format!("{}:{}", one_line(&place.file), place.line)).collect();
        if places.is_empty() {
            writeln!(text, "{label}: not found; {remedy}")?;
        } else {
            writeln!(text, "{label}: {}", places.join(", "))?;
        }
    }
    Ok(())
}
