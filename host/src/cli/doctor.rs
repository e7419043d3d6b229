use super::context::{Context, Outcome};
use crate::failure::Result;
use crate::{ops, render};

/// Show how each client hears of withdrawals, and how to fix what is in the way; exits 1 on a fault
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, cx: &Context) -> Result<Outcome> {
    let diagnosis = ops::doctor::run(&cx.environment)?;
    render::doctor::print(cx.output, &diagnosis)?;
    Ok(Outcome::found_if(!diagnosis.problems.is_empty()))
}
