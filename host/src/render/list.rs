//! The output of `list`.

use std::fmt::{self, Write};

use serde::Serialize;
use serde_json::value::RawValue;

use super::output::Output;
use super::text::one_line;
use super::time::moment;
use crate::failure::Result;
use crate::runtime::wit::ledger::{AuthoredListing, AuthoredRow, Standing};

#[derive(Serialize)]
struct Body<'a> {
    /// The rows, exactly as they are stored.
    withdrawals: Vec<&'a RawValue>,
    /// The ids of the listed withdrawals that have been reinstated.
    reinstated: Vec<&'a str>,
}

pub fn print(output: Output, AuthoredListing { rows, problems }: &AuthoredListing) -> Result<()> {
    let withdrawals = rows.iter().map(|authored| &authored.row);
    let reinstated = withdrawals.clone().filter(|row| row.standing == Standing::Reinstated);
    let body = Body {
        withdrawals: withdrawals.filter_map(|row| serde_json::from_str(&row.json).ok()).collect(),
        reinstated: reinstated.map(|row| row.id.as_str()).collect(),
    };
    output.report(&body, problems, |text| {
        if rows.is_empty() {
            writeln!(text, "No withdrawal is in force.")?;
        }
        for row in rows {
            write_row(text, row)?;
        }
        Ok(())
    })
}

fn write_row(text: &mut String, AuthoredRow { row, author }: &AuthoredRow) -> fmt::Result {
    let date = row.withdrawn_at.map_or_else(|| "undated".to_owned(), moment);
    let standing = match row.standing {
        Standing::InForce => "",
        Standing::Reinstated => "  (reinstated)",
        Standing::Reinstatement => "  (a reinstatement)",
    };
    writeln!(text, "{}  {date}{standing}", one_line(&row.id))?;
    write_claim(text, &row.claim, &row.because, row.instead.as_deref())?;
    if let Some(author) = author {
        writeln!(text, "  author:    {}", one_line(author))?;
    }
    Ok(())
}

/// Writes the indented lines that describe a withdrawal.
pub(super) fn write_claim(text: &mut String, claim: &str, because: &str, instead: Option<&str>) -> fmt::Result {
    writeln!(text, "  withdrawn: {}", one_line(claim))?;
    writeln!(text, "  because:   {}", one_line(because))?;
    if let Some(instead) = instead {
        writeln!(text, "  instead:   {}", one_line(instead))?;
    }
    Ok(())
}
