use std::fmt::{self, Write};

use serde::Serialize;
use serde_json::Value;

use super::{Context, Outcome};
use crate::failure::{Problem, Result};
use crate::render::output::one_line;
use crate::runtime::wit::findings::Grouping;

/// Count how often the same thing was noted, once for each pull request or commit
#[derive(clap::Args)]
pub struct Args {
    /// The fields that rows must share, such as `location` or `kind` [default: signal]
    #[arg(long, value_name = "FIELD", value_delimiter = ',')]
    by: Vec<String>,
}

#[derive(Serialize)]
struct Body {
    groups: Vec<Group>,
}

#[derive(Serialize)]
struct Group {
    key: String,
    count: u32,
    applied: bool,
    /// Each as it is stored.
    rows: Vec<Value>,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let Grouping { groups, problems } = workspace.instance()?.group_notes(&workspace.project, &args.by)?;

    let groups = groups.into_iter().map(|group| {
        let rows = group.rows.iter().filter_map(|row| serde_json::from_str(row).ok()).collect();
        Group { key: group.key, count: group.count, applied: group.applied, rows }
    });
    let body = Body { groups: groups.collect() };
    cx.output.report(&body, &problems, |text| {
        if body.groups.is_empty() {
            writeln!(text, "Nothing has been noted. Start with `takeback note`.")?;
        }
        body.groups.iter().try_for_each(|group| write_group(text, group))
    })?;
    Ok(Outcome::found_if(problems.iter().any(Problem::is_store_failure)))
}

fn write_group(text: &mut String, group: &Group) -> fmt::Result {
    let label = if group.applied && group.key != "applied" { "  (applied)" } else { "" };
    writeln!(text, "{}  {}{label}", group.count, one_line(&group.key))?;
    group.rows.iter().try_for_each(|row| {
        let fields = ["obs_id", "source_id", "location", "signal"].into_iter().filter_map(|field| row[field].as_str());
        let shown: Vec<_> = fields.filter(|&value| value != group.key).map(one_line).collect();
        writeln!(text, "   {}", shown.join("  "))
    })
}
