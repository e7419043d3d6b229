//! The aliases in `.cargo/config.toml`.

use toml_edit::{Document, Item};

use super::{Definitions, Task};

pub fn parse(text: &str) -> Result<Definitions, String> {
    let config = Document::parse(text).map_err(|error| error.message().to_owned())?;
    let mut tasks = Vec::new();
    for (name, alias) in config.get("alias").and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter()) {
        let words: Vec<_> = match alias.as_array() {
            Some(words) => words.iter().filter_map(|word| word.as_str()).collect(),
            None => alias.as_str().unwrap_or_default().split_whitespace().collect(),
        };
        let arguments = shlex::try_join(words).map_err(|error| error.to_string())?;
        tasks.push(Task::new(name, vec![format!("cargo {arguments}")]));
    }
    // Cargo has commands of its own, and runs any installed program named `cargo-NAME`.
    Ok(Definitions { tasks, is_partial: true, package: None })
}
