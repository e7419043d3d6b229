use super::context::{Context, Outcome};
use crate::failure::Result;
use crate::render;
use crate::runtime::wit::upkeep::Layout;

/// Show or choose how .lisa/ keeps new rows: as lines of one file, or each in a file of its own
#[derive(clap::Args)]
pub struct Args {
    layout: Option<Choice>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Choice {
    /// Append each row to one file, and fold the rows that have their own back into it
    Lines,
    /// Give each new row a file of its own, so that pull requests do not conflict
    Files,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let mut instance = cx.workspace()?.instance()?;
    let folded = match args.layout {
        Some(Choice::Lines) => Some(instance.set_layout(Layout::Lines)?),
        Some(Choice::Files) => Some(instance.set_layout(Layout::Files)?),
        None => None,
    };
    render::layout::print(cx.output, instance.layout()?, folded)?;
    Ok(Outcome::Done)
}
