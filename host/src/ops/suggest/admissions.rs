//! Reads the project's transcripts for the messages in which an agent took back a claim.

use std::cmp::Reverse;

use crate::discovery::transcripts;
use crate::failure::{Problem, Result};
use crate::ops::reading::{self, Progress, Transcript};
use crate::runtime::AdmissionFinder;
use crate::runtime::wit::suggestions::Admission;
use crate::runtime::wit::types::Timestamp;
use crate::runtime::workspace::Workspace;

pub struct FoundAdmission {
    /// The transcript.
    pub file: String,
    pub line: u32,
    pub time: Timestamp,
    pub text: String,
}

/// The admissions from `since` on, newest first, and a problem for each transcript that could not be read.
pub fn find(
    workspace: &Workspace,
    since: Option<Timestamp>,
    progress: &dyn Progress,
) -> Result<(Vec<FoundAdmission>, Vec<Problem>)> {
    let found = transcripts::find(&[], &workspace.environment, workspace)?;
    let results = reading::read_all(workspace, Transcript::all_in(&found), progress, |instance, transcript| {
        let mut finder = AdmissionFinder::open(instance)?;
        transcript.stream(progress, |piece| finder.push(piece))?;
        let place = |Admission { line, time, text }| {
            let origin = &transcript.origin;
            FoundAdmission { file: origin.name.clone(), line, time: time.unwrap_or(origin.modified), text }
        };
        Ok(finder.finish()?.into_iter().map(place).collect::<Vec<_>>())
    });
    let (by_transcript, problems) = reading::split_problems(results, found.problems);
    let mut admissions: Vec<_> = by_transcript.into_iter().flatten().collect();
    admissions.retain(|admission| since.is_none_or(|since| admission.time >= since));
    admissions.sort_by_key(|admission| (Reverse(admission.time), admission.file.clone(), admission.line));
    // A resumed or forked session repeats the messages of its history.
    admissions.dedup_by(|a, b| a.time == b.time && a.text == b.text);
    Ok((admissions, problems))
}
