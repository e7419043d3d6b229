use super::context::{Context, Outcome};
use crate::failure::Result;
use crate::{ops, render};

/// Watch a withdrawal reach a session and a change get judged, in a scratch folder
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, cx: &Context) -> Result<Outcome> {
    render::demo::print(cx.output, &ops::demo::run()?)?;
    Ok(Outcome::Done)
}
