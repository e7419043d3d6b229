//! The arguments that `install` and `uninstall` share.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use takeback_adapters::Surface;
use takeback_adapters::setup::Scope;

use crate::ops::install::Selection;

#[derive(clap::Args)]
pub struct SelectionArgs {
    /// The clients [default: `install` takes those that it finds, and `uninstall` all]
    #[arg(value_name = "SURFACE", value_parser = surface_names())]
    surfaces: Vec<Surface>,
    /// Use your own settings, which hold for every project, and not this project's
    #[arg(long)]
    user: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

fn surface_names() -> impl TypedValueParser<Value = Surface> {
    PossibleValuesParser::new(Surface::ALL.map(Surface::name)).try_map(|name| name.parse::<Surface>())
}

impl From<SelectionArgs> for Selection {
    fn from(args: SelectionArgs) -> Self {
        Self {
            named: args.surfaces,
            scope: if args.user { Scope::User } else { Scope::Project },
            dry_run: args.dry_run,
        }
    }
}
