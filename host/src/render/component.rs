//! The output of `component`.

use std::fmt::Write;

use serde_json::json;

use super::output::Output;
use crate::failure::Result;
use crate::ops::component::Files;

pub fn print(output: Output, files: &Files) -> Result<()> {
    let (component, wit) = (files.component.to_string_lossy(), files.wit.to_string_lossy());
    let body = json!({ "component": component, "wit": wit });
    output.report(&body, &[], |text| writeln!(text, "Wrote {component} and {wit}"))
}
