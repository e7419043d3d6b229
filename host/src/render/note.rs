//! The output of `note`.

use std::fmt::{self, Write};

use serde_json::json;

use super::output::Output;
use super::text::one_line;
use super::{judgment, time};
use crate::failure::Result;
use crate::ops::note::{Action, Recorded};
use crate::runtime::wit::findings::Noted;
use crate::runtime::wit::store::Tier;

pub fn print(output: Output, recorded: &Recorded, action: &Action) -> Result<()> {
    let noted = recorded.noted.as_ref();
    let body = json!({
        "obs_id": noted.map(|noted| &noted.obs_id),
        "change": recorded.rule_id,
        "tiers": noted.map(|noted| noted.written().tier_names()).unwrap_or_default(),
        "queued": noted.is_some_and(|noted| noted.queued),
        "backtest": recorded.backtest,
    });
    output.report(&body, &recorded.warnings, |text| {
        match noted {
            Some(noted) => write_noted(text, noted, action)?,
            None => writeln!(text, "A dry run: nothing was written.")?,
        }
        if let Some(date) = recorded.date {
            writeln!(text, "  dated {}", time::moment(date))?;
        }
        if let Some(backtest) = &recorded.backtest {
            judgment::write_backtest(text, backtest)?;
        }
        Ok(())
    })
}

fn write_noted(text: &mut String, noted: &Noted, action: &Action) -> fmt::Result {
    let verb = match action {
        Action::Note => "Noted as",
        Action::RecordRule => "Recorded as",
        Action::Amend { ended: false, .. } => "Amended",
        Action::Amend { ended: true, .. } => "Ended",
    };
    writeln!(text, "{verb} {}", one_line(&noted.obs_id))?;
    if noted.tiers.contains(&Tier::Repository) {
        writeln!(text, "  commit .lisa/ to share it")?;
    }
    Ok(())
}
