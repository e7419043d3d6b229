use std::fmt::{self, Write};

use serde::Serialize;
use serde_json::value::RawValue;

use super::{Context, Outcome};
use crate::failure::{Problem, Result};
use crate::render::output::{moment, one_line};
use crate::runtime::wit::ledger::{Listing, Standing, Withdrawal};

/// Show the withdrawals in force, newest first
#[derive(clap::Args)]
pub struct Args {
    /// Also show withdrawals that were reinstated, and the rows that reinstated them
    #[arg(long)]
    all: bool,
}

#[derive(Serialize)]
struct Body<'a> {
    /// Each row as it is stored.
    withdrawals: Vec<&'a RawValue>,
    /// The ids of those among them that were reinstated.
    reinstated: Vec<&'a str>,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let Listing { withdrawals, problems } = workspace.instance()?.list_withdrawals(&workspace.project, args.all)?;

    let reinstated = withdrawals.iter().filter(|row| row.standing == Standing::Reinstated);
    let body = Body {
        withdrawals: withdrawals.iter().filter_map(|row| serde_json::from_str(&row.json).ok()).collect(),
        reinstated: reinstated.map(|row| row.id.as_str()).collect(),
    };
    cx.output.report(&body, &problems, |text| {
        if withdrawals.is_empty() {
            writeln!(text, "No withdrawal is in force.")?;
        }
        withdrawals.iter().try_for_each(|row| write_row(text, row))
    })?;
    Ok(Outcome::found_if(problems.iter().any(Problem::is_store_failure)))
}

fn write_row(text: &mut String, row: &Withdrawal) -> fmt::Result {
    let date = row.withdrawn_at.map_or_else(|| "undated".to_owned(), |at| moment(at).to_string());
    let standing = match row.standing {
        Standing::InForce => "",
        Standing::Reinstated => "  (reinstated)",
        Standing::Reinstatement => "  (a reinstatement)",
    };
    writeln!(text, "{}  {date}{standing}", one_line(&row.id))?;
    writeln!(text, "  withdrawn: {}", one_line(&row.claim))?;
    writeln!(text, "  because:   {}", one_line(&row.because))?;
    row.instead.iter().try_for_each(|instead| writeln!(text, "  instead:   {}", one_line(instead)))
}
