//! The output of `demo`, laid out like a shell session.

use std::fmt::Write;

use serde_json::json;

use super::output::Output;
use crate::failure::Result;
use crate::ops::demo::Step;

pub fn print(output: Output, steps: &[Step]) -> Result<()> {
    output.report(&json!({ "steps": steps }), &[], |text| {
        for step in steps {
            let printed = if step.output.is_empty() { "(nothing)" } else { step.output.trim_end() };
            writeln!(text, "# {}\n{}$ {}\n{printed}\n", step.caption, step.worktree, step.command)?;
        }
        Ok(())
    })
}
