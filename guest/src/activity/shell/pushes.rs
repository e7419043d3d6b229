//! Finds the branches that a `git push` pushed to, when its output names them and its arguments do not.

use super::{Argument, ProgramCall, SimpleCommand, UNKNOWN_TEXT};

/// Fills in [`SimpleCommand::implied`] for each push among `commands`. `output` is what the whole line printed.
pub fn add_destinations(commands: &mut [SimpleCommand], output: &str) {
    if output.is_empty() {
        return;
    }
    let mut pushes: Vec<_> = commands.iter_mut().filter(|command| command.calls.last().is_some_and(is_push)).collect();
    if pushes.is_empty() {
        return;
    }
    let mut reports = reports(output);
    if pushes.len() == 1 {
        reports = vec![reports.concat()];
    }
    // A push that has nothing to send prints no report, and then the reports cannot be told apart.
    if reports.len() != pushes.len() {
        return;
    }
    for (push, branches) in pushes.iter_mut().zip(reports) {
        let Some(call) = push.calls.last() else { continue };
        push.implied = branches.into_iter().filter_map(|branch| spelt_out(call, branch)).collect();
    }
}

fn is_push(call: &ProgramCall) -> bool {
    call.name() == "git" && plain_words(call).next() == Some("push")
}

fn plain_words(call: &ProgramCall) -> impl Iterator<Item = &str> {
    call.parsed_arguments().iter().filter_map(|argument| match argument {
        Argument::Plain(word) => Some(word.as_str()),
        Argument::Option(_) => None,
    })
}

/// The push with `branch` in place of its refspecs, and with git's default remote if it names none. `None` when the
/// arguments name every branch already.
fn spelt_out(call: &ProgramCall, branch: &str) -> Option<ProgramCall> {
    let refspecs: Vec<_> = plain_words(call).skip(2).collect();
    let is_vague = |refspec: &&str| matches!(*refspec, "HEAD" | "@") || refspec.contains(UNKNOWN_TEXT);
    if !refspecs.is_empty() && !refspecs.iter().any(is_vague) {
        return None;
    }
    let mut words = call.words().to_vec();
    for refspec in refspecs {
        words.remove(words.iter().rposition(|word| word == refspec)?);
    }
    if plain_words(call).nth(1).is_none() {
        words.push("origin".to_owned());
    }
    words.push(branch.to_owned());
    ProgramCall::new(words)
}

/// The branches in each report of a push. A report is a line `To URL`, followed by indented lines such as
/// `1a2b3c4..5d6e7f8  topic -> main`. A fetch prints the same lines after `From URL`.
fn reports(output: &str) -> Vec<Vec<&str>> {
    let mut reports: Vec<Vec<_>> = Vec::new();
    let mut is_in_report = false;
    for line in output.lines() {
        if line.strip_prefix("To ").is_some_and(|url| url.split_whitespace().count() == 1) {
            reports.push(Vec::new());
            is_in_report = true;
        } else if !line.starts_with(' ') {
            is_in_report = false;
        } else if is_in_report
            && let Some((_, destination)) = line.split_once(" -> ")
            && let Some(report) = reports.last_mut()
        {
            report.extend(destination.split_whitespace().next());
        }
    }
    reports
}
