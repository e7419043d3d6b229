//! Following what each system runs, through scripts and task files, to a check.

use std::collections::BTreeSet;

use super::steps::{self, Step};
use super::systems::{self, PACKAGE, System};
use super::{File, Repository, checking_commands, commands};
use crate::activity::event::Outcome;
use crate::activity::shell::{ProgramCall, SimpleCommand, UNKNOWN_TEXT, is_option};
use crate::base::paths;
use crate::base::problem::Problem;
use crate::base::wit::checks::{Place, Stage, Wiring};

/// How many scripts deep a call is followed.
const DEPTH: usize = 5;

pub fn wanted(repository: &Repository, check: Option<&str>) -> Vec<String> {
    let mut walk = Walk::new(repository);
    match check {
        Some(check) => drop(walk.survey(check)),
        None => drop(walk.open(PACKAGE)),
    }
    walk.opened.into_iter().filter(|path| repository.file(path).is_none()).map(str::to_owned).collect()
}

pub fn wiring(repository: &Repository, check: &str) -> Wiring {
    Walk::new(repository).survey(check)
}

struct Walk<'r> {
    repository: &'r Repository,
    paths: BTreeSet<&'r str>,
    /// The files that were needed, read or not.
    opened: BTreeSet<&'r str>,
    /// The commands that have been followed from the present step.
    followed: BTreeSet<Vec<String>>,
}

/// Picks the steps that a call stands for out of a file.
type Reading<'r> = &'r dyn Fn(&File) -> Vec<Step>;

/// A command that a step leads to.
struct Reached {
    call: ProgramCall,
    /// Whether its failure would fail the step.
    counts: bool,
}

impl<'r> Walk<'r> {
    fn new(repository: &'r Repository) -> Self {
        let paths = repository.paths.iter().map(String::as_str).collect();
        Self { repository, paths, opened: BTreeSet::new(), followed: BTreeSet::new() }
    }

    fn survey(&mut self, check: &str) -> Wiring {
        let own: Vec<_> = checking_commands(check).iter().filter_map(|simple| simple.calls.last().cloned()).collect();
        let mut wiring = Wiring { places: Vec::new(), problems: Vec::new(), parts: self.parts(check, &own) };
        for (system, path) in systems::files(self.repository) {
            let Some(file) = self.open(path) else { continue };
            // The check may be the hook itself.
            let is_file = |call: &ProgramCall| paths::normalize(call.program()) == path;
            let mut lines: Vec<_> = own.iter().map(|call| is_file(call).then_some((true, 1))).collect();
            for step in steps::all(file) {
                self.followed.clear();
                let reached = self.reach(&step, &file.text, DEPTH);
                for (wanted, line) in own.iter().zip(&mut lines) {
                    let counts = reached.iter().filter(|it| covers(&it.call, wanted)).map(|it| it.counts).max();
                    *line = counts.map(|counts| (counts, step.line)).max(*line);
                }
            }
            // A check of several commands is wired in where all of them are.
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

    /// What the check runs, and the settings and tests that it names.
    fn parts(&mut self, check: &str, own: &[ProgramCall]) -> Vec<String> {
        self.reach(&Step { line: 0, command: check.to_owned(), is_optional: false }, "", DEPTH);
        let arguments = own.iter().flat_map(|call| call.words().iter().zip(call.arguments()));
        let named = arguments.filter_map(|(previous, word)| {
            let (option, value) = word.split_once('=').unwrap_or((previous, word));
            let is_part =
                ["--config", "--rcfile", "-c", "-f"].contains(&option) || paths::file_name(value).contains("test");
            self.paths.get(paths::normalize(value).as_str()).filter(|_| is_part)
        });
        self.opened.iter().chain(named).map(|&path| path.to_owned()).collect()
    }

    fn reach(&mut self, step: &Step, context: &str, depth: usize) -> Vec<Reached> {
        let mut reached = Vec::new();
        for simple in commands(&step.command) {
            let counts = !step.is_optional && !is_discarded(&simple, &step.command, context);
            for call in &simple.calls {
                reached.push(Reached { call: call.clone(), counts });
                let is_new = depth > 0 && self.followed.insert(call.words().to_vec());
                let Some((file, steps)) = is_new.then(|| self.steps_of(call, &simple.folder)).flatten() else {
                    continue;
                };
                let inner: Vec<_> = steps.iter().flat_map(|step| self.reach(step, &file.text, depth - 1)).collect();
                reached.extend(inner.into_iter().map(|inner| Reached { counts: counts && inner.counts, ..inner }));
            }
        }
        reached
    }

    /// The file that says what `call` does, and its steps.
    fn steps_of(&mut self, call: &ProgramCall, folder: &str) -> Option<(&'r File, Vec<Step>)> {
        let mut first = |names: &[&str]| names.iter().find_map(|name| self.open(&paths::join(folder, name)));
        let task = operands(call).next();
        let (file, steps): (_, Reading) = match call.name() {
            "npm" | "pnpm" | "yarn" | "bun" => {
                let pointer = format!("/scripts/{}", task?);
                (first(&[PACKAGE])?, &move |file| steps::under(file, &pointer))
            }
            "make" => (first(&["Makefile", "makefile", "GNUmakefile"])?, &|file| steps::recipe(file, "make", task)),
            "just" => (first(&["justfile", "Justfile", ".justfile"])?, &|file| steps::recipe(file, "just", task)),
            "pre-commit" | "prek" if task == Some("run") => (first(&[".pre-commit-config.yaml"])?, &steps::all),
            "lefthook" => (first(&["lefthook.yml", ".lefthook.yml"])?, &steps::all),
            "lint-staged" => (first(&[".lintstagedrc.json", ".lintstagedrc", PACKAGE])?, &|file| {
                steps::under(file, if file.path.ends_with(PACKAGE) { "/lint-staged" } else { "" })
            }),
            // `"$PROJECT_DIR"/scripts/check`
            _ => (first(&[call.program().trim_start_matches([UNKNOWN_TEXT, '/'])])?, &|file| {
                let is_shell =
                    file.text.lines().next().is_some_and(|line| line.starts_with("#!") && line.contains("sh"));
                if is_shell || file.path.ends_with(".sh") { steps::all(file) } else { Vec::new() }
            }),
        };
        Some((file, steps(file)))
    }

    fn open(&mut self, path: &str) -> Option<&'r File> {
        let path = *self.paths.get(paths::normalize(path).as_str())?;
        self.opened.insert(path);
        self.repository.file(path)
    }
}

/// `a || exit 1` hides no failure, and neither does a pipe under `pipefail`.
fn is_discarded(simple: &SimpleCommand, line: &str, context: &str) -> bool {
    let shrugs = ["|| true", "||true", "|| :", "|| echo", "|| exit 0"].iter().any(|shrug| line.contains(shrug));
    let is_piped = line.contains(" | t") && !context.contains("pipefail") && !context.contains("shell: bash");
    simple.outcome != Outcome::Ok && (shrugs || is_piped)
}

/// Whether `call` does all that `wanted` does.
fn covers(call: &ProgramCall, wanted: &ProgramCall) -> bool {
    let has = |word: &str| call.arguments().iter().any(|given| paths::normalize(given) == paths::normalize(word));
    let options = wanted.arguments().iter().map(String::as_str).filter(|word| is_option(word));
    call.name() == wanted.name() && operands(wanted).chain(options).filter(|&word| word != ".").all(has)
}

/// `npm run lint` and `yarn lint` have the same.
fn operands(call: &ProgramCall) -> impl Iterator<Item = &str> {
    let is_runner = matches!(call.name(), "npm" | "pnpm" | "yarn" | "bun");
    call.arguments().iter().map(String::as_str).filter(move |&word| !(is_option(word) || is_runner && word == "run"))
}
