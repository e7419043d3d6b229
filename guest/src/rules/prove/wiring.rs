//! Finds where a check is run, by following the commands of CI, pre-commit tools and agent hooks through scripts and
//! task files.

use std::collections::BTreeSet;

use super::command_lines;
use super::systems::{self, PACKAGE, System};
use super::{CommandLine, File, Repository, checking_commands, commands};
use crate::activity::event::Outcome;
use crate::activity::shell::{ProgramCall, SimpleCommand, UNKNOWN_TEXT, is_option};
use crate::base::paths;
use crate::base::problem::Problem;
use crate::base::wit::checks::{Place, Stage, Wiring};

/// The longest chain of scripts calling scripts that the search follows.
const DEPTH_LIMIT: usize = 5;

/// The paths that the search needs and whose text `repository` does not hold yet. Without a `check`, these are the
/// paths that [`systems::has_ci_or_pre_commit`] needs.
pub fn wanted(repository: &Repository, check: Option<&str>) -> Vec<String> {
    let mut search = WiringSearch::new(repository);
    match check {
        Some(check) => drop(search.find(check)),
        None => drop(search.open(PACKAGE)),
    }
    search.opened.into_iter().filter(|path| repository.file(path).is_none()).map(str::to_owned).collect()
}

/// Finds the lines that run `check`, and the files that the check consists of.
pub fn wiring(repository: &Repository, check: &str) -> Wiring {
    WiringSearch::new(repository).find(check)
}

struct WiringSearch<'r> {
    repository: &'r Repository,
    paths: BTreeSet<&'r str>,
    /// The files that the search has tried to read, including those whose text is not loaded yet.
    opened: BTreeSet<&'r str>,
    /// The calls already followed from the current top-level command line. This stops a script that calls itself.
    followed: BTreeSet<Vec<String>>,
}

/// Extracts from a file the command lines that one call runs, such as the `lint` recipe for `make lint`.
type Extractor<'r> = &'r dyn Fn(&File) -> Vec<CommandLine>;

/// A call that a command line makes, directly or through scripts.
struct ReachedCall {
    call: ProgramCall,
    /// Whether a failure of this call would fail the top-level command line.
    is_enforced: bool,
}

impl<'r> WiringSearch<'r> {
    fn new(repository: &'r Repository) -> Self {
        let paths = repository.paths.iter().map(String::as_str).collect();
        Self { repository, paths, opened: BTreeSet::new(), followed: BTreeSet::new() }
    }

    fn find(&mut self, check: &str) -> Wiring {
        let check_calls: Vec<_> =
            checking_commands(check).iter().filter_map(|simple| simple.calls.last().cloned()).collect();
        let mut wiring = Wiring { places: Vec::new(), problems: Vec::new(), parts: self.parts(check, &check_calls) };
        for (system, path) in systems::files(self.repository) {
            let Some(file) = self.open(path) else { continue };
            // For each command of the check, the best line in this file that runs it, as (is enforced, line number). If
            // the command is this very file, as when the check is the hook script, that is line 1.
            let is_file = |call: &ProgramCall| paths::normalize(call.program()) == path;
            let mut lines: Vec<_> = check_calls.iter().map(|call| is_file(call).then_some((true, 1))).collect();
            for command_line in command_lines::all(file) {
                self.followed.clear();
                let reached = self.reach(&command_line, &file.text, DEPTH_LIMIT);
                for (wanted, line) in check_calls.iter().zip(&mut lines) {
                    let is_enforced =
                        reached.iter().filter(|it| covers(&it.call, wanted)).map(|it| it.is_enforced).max();
                    *line = is_enforced.map(|is_enforced| (is_enforced, command_line.line)).max(*line);
                }
            }
            // A file runs the check only if it runs all of the check's commands, so take the worst result.
            match lines.into_iter().min().flatten() {
                Some((true, line)) => {
                    let stage = if system == System::Ci { Stage::Ci } else { Stage::EditTime };
                    wiring.places.push(Place { stage, file: path.to_owned(), line });
                }
                Some((false, line)) => {
                    let problem = Problem::new("wired-masked", "this runs the check, and discards its failure");
                    let help = "remove the `|| true`, the pipe or the setting that allows it to fail";
                    wiring.problems.push(problem.help(help).in_file(path).at_line(line));
                }
                None => {}
            }
        }
        wiring
    }

    /// The files that make up the check: the scripts and task files that it runs, and the settings and tests that its
    /// arguments name.
    fn parts(&mut self, check: &str, check_calls: &[ProgramCall]) -> Vec<String> {
        self.reach(&CommandLine { line: 0, command: check.to_owned(), may_fail: false }, "", DEPTH_LIMIT);
        let arguments = check_calls.iter().flat_map(|call| call.words().iter().zip(call.arguments()));
        let named = arguments.filter_map(|(previous, word)| {
            let (option, value) = word.split_once('=').unwrap_or((previous, word));
            let is_part =
                ["--config", "--rcfile", "-c", "-f"].contains(&option) || paths::file_name(value).contains("test");
            self.paths.get(paths::normalize(value).as_str()).filter(|_| is_part)
        });
        self.opened.iter().chain(named).map(|&path| path.to_owned()).collect()
    }

    /// Every call that `command_line` makes, following scripts up to `depth` levels. `file_text` is the text of the
    /// file that holds the line.
    fn reach(&mut self, command_line: &CommandLine, file_text: &str, depth: usize) -> Vec<ReachedCall> {
        let mut reached = Vec::new();
        for simple in commands(&command_line.command) {
            let is_enforced = !command_line.may_fail && !is_discarded(&simple, &command_line.command, file_text);
            for call in &simple.calls {
                reached.push(ReachedCall { call: call.clone(), is_enforced });
                if depth == 0 || !self.followed.insert(call.words().to_vec()) {
                    continue;
                }
                let Some((file, lines_run)) = self.definition_of(call, &simple.folder) else { continue };
                for line in &lines_run {
                    for inner in self.reach(line, &file.text, depth - 1) {
                        reached.push(ReachedCall { is_enforced: is_enforced && inner.is_enforced, ..inner });
                    }
                }
            }
        }
        reached
    }

    /// The script or task file that defines what `call` does, and the command lines in it that `call` runs.
    fn definition_of(&mut self, call: &ProgramCall, folder: &str) -> Option<(&'r File, Vec<CommandLine>)> {
        let mut first = |names: &[&str]| names.iter().find_map(|name| self.open(&paths::join(folder, name)));
        let task = operands(call).next();
        let (file, lines_run): (_, Extractor) = match call.name() {
            "npm" | "pnpm" | "yarn" | "bun" => {
                let pointer = format!("/scripts/{}", task?);
                (first(&[PACKAGE])?, &move |file| command_lines::in_json(file, &pointer))
            }
            "make" => {
                (first(&["Makefile", "makefile", "GNUmakefile"])?, &|file| command_lines::in_recipe(file, "make", task))
            }
            "just" => {
                (first(&["justfile", "Justfile", ".justfile"])?, &|file| command_lines::in_recipe(file, "just", task))
            }
            "pre-commit" | "prek" if task == Some("run") => (first(&[".pre-commit-config.yaml"])?, &command_lines::all),
            "lefthook" => (first(&["lefthook.yml", ".lefthook.yml"])?, &command_lines::all),
            "lint-staged" => (first(&[".lintstagedrc.json", ".lintstagedrc", PACKAGE])?, &|file| {
                command_lines::in_json(file, if file.path.ends_with(PACKAGE) { "/lint-staged" } else { "" })
            }),
            // Any other program may be a script of the project. Drop a leading variable, as in
            // `"$PROJECT_DIR"/scripts/check`.
            _ => (first(&[call.program().trim_start_matches([UNKNOWN_TEXT, '/'])])?, &|file| {
                let is_shell =
                    file.text.lines().next().is_some_and(|line| line.starts_with("#!") && line.contains("sh"));
                if is_shell || file.path.ends_with(".sh") { command_lines::all(file) } else { Vec::new() }
            }),
        };
        Some((file, lines_run(file)))
    }

    /// Notes that the search needs `path`, and returns the file if its text is loaded.
    fn open(&mut self, path: &str) -> Option<&'r File> {
        let path = *self.paths.get(paths::normalize(path).as_str())?;
        self.opened.insert(path);
        self.repository.file(path)
    }
}

/// Whether `line` throws away a failure of `simple`, with a fallback such as `|| true` or a pipe into `tee` or `tail`.
///
/// `a || exit 1` keeps the failure. So does a pipe, if the file turns on `pipefail` or sets `shell: bash`.
fn is_discarded(simple: &SimpleCommand, line: &str, file_text: &str) -> bool {
    let ignores_status =
        ["|| true", "||true", "|| :", "|| echo", "|| exit 0"].iter().any(|fallback| line.contains(fallback));
    let is_piped = line.contains(" | t") && !file_text.contains("pipefail") && !file_text.contains("shell: bash");
    simple.outcome != Outcome::Ok && (ignores_status || is_piped)
}

/// Whether `call` runs the same program as `wanted`, with at least the same arguments.
fn covers(call: &ProgramCall, wanted: &ProgramCall) -> bool {
    let has = |word: &str| call.arguments().iter().any(|given| paths::normalize(given) == paths::normalize(word));
    let options = wanted.arguments().iter().map(String::as_str).filter(|word| is_option(word));
    call.name() == wanted.name() && operands(wanted).chain(options).filter(|&word| word != ".").all(has)
}

/// The arguments that are not options. The `run` of a package manager is dropped, so `npm run lint` and `yarn lint`
/// both give `lint`.
fn operands(call: &ProgramCall) -> impl Iterator<Item = &str> {
    let is_runner = matches!(call.name(), "npm" | "pnpm" | "yarn" | "bun");
    call.arguments().iter().map(String::as_str).filter(move |&word| !(is_option(word) || is_runner && word == "run"))
}
