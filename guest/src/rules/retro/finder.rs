//! Reads the text of one transcript for the WIT resource `dig`, whose result the embedder holds as JSON.

use serde::{Deserialize, Serialize};

use super::collector::MistakeCollector;
use super::mistakes::Mistakes;
use super::prompts::{LaterPrompt, PromptCollector};
use crate::activity::transcript::{Options, Reader};
use crate::base::problem::{Problem, Result};
use crate::base::wit::judging::Origin;
use crate::base::wit::retro::Prompt;

/// Reads one transcript in chunks, and collects its mistakes and the person's later prompts.
pub struct MistakeFinder {
    file: String,
    reader: Reader,
    mistakes: MistakeCollector,
    prompts: PromptCollector,
}

/// What a [`MistakeFinder`] found.
#[derive(Serialize, Deserialize)]
pub struct FinderResult {
    #[serde(flatten)]
    pub mistakes: Mistakes,
    #[serde(default)]
    prompts: Vec<LaterPrompt>,
}

impl MistakeFinder {
    pub fn new(origin: Origin) -> Self {
        Self {
            reader: Reader::new(Options { outputs: true }),
            mistakes: MistakeCollector::new(&origin),
            prompts: PromptCollector::default(),
            file: origin.name,
        }
    }

    pub fn push(&mut self, chunk: &str) {
        self.reader.push(chunk, &mut |event| {
            self.mistakes.add(&event);
            self.prompts.add(event);
        });
    }

    pub fn finish(mut self) -> Result<String> {
        let header = self.reader.finish(&mut |event| {
            self.mistakes.add(&event);
            self.prompts.add(event);
        });
        header.map_err(|problem| problem.in_file(&self.file).invalid())?;
        let result = FinderResult { mistakes: self.mistakes.finish(), prompts: self.prompts.finish() };
        Ok(serde_json::to_string(&result).expect("all keys are strings"))
    }
}

impl FinderResult {
    pub fn parse(json: &str) -> Result<Self> {
        serde_json::from_str(json).map_err(|_| {
            Problem::new("bad-dig", "what a dig found is damaged").help("read the transcript again").invalid()
        })
    }
}

/// The prompts in the results of several [`MistakeFinder`]s, each with the action before it.
pub fn prompts(finder_results: &[String]) -> Result<Vec<Prompt>> {
    let mut all = Vec::new();
    for json in finder_results {
        let FinderResult { mistakes, prompts } = FinderResult::parse(json)?;
        for LaterPrompt { action, prompt } in prompts {
            all.push(Prompt { action: action.in_file(&mistakes.file), prompt: prompt.in_file(&mistakes.file) });
        }
    }
    Ok(all)
}
