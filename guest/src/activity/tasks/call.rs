//! Reads which tasks a command asks its runner for.

use super::Runner;
use crate::activity::shell::{is_option, program_name};

/// A command that asks a runner for tasks.
#[derive(Debug, PartialEq)]
pub struct TaskCall<'w> {
    pub runner: Runner,
    /// The tasks, in order. The empty name stands for the runner's default task.
    pub names: Vec<&'w str>,
    /// False when the name may also be one of the runner's own commands, as in `pnpm audit` or `cargo check`.
    pub is_explicit: bool,
    /// The folder that an option such as `-C` names.
    pub folder: Option<&'w str>,
    /// The packages of a workspace that options such as `--filter` select. `*` selects them all.
    pub packages: Vec<&'w str>,
    /// The words that the runner passes on to the task.
    pub arguments: Vec<&'w str>,
}

/// The options of one runner that matter here.
struct Options {
    folder: &'static [&'static str],
    /// Other options whose value is the next word.
    valued: &'static [&'static str],
    /// Options with which the runner runs nothing, or reads a file other than its usual one.
    inert: &'static [&'static str],
}

const PACKAGE_SELECTORS: [&str; 3] = ["--filter", "-F", "--workspace"];
const ALL_PACKAGES: [&str; 4] = ["-r", "--recursive", "--workspaces", "-ws"];

/// The commands of package managers that win over a script of the same name.
#[rustfmt::skip]
const PACKAGE_COMMANDS: [&str; 14] = [
    "install", "i", "ci", "add", "remove", "update", "exec", "dlx", "x", "publish", "pack", "version", "audit", "init",
];

impl<'w> TaskCall<'w> {
    /// `words` are a program and its arguments. Returns `None` if they run no task.
    pub fn parse(words: &'w [String]) -> Option<Self> {
        let (program, rest) = words.split_first()?;
        let program = program_name(program);
        let runner = Self::runner_named(program)?;
        let options = options_of(runner);
        let mut call =
            Self { runner, names: vec![], is_explicit: true, folder: None, packages: vec![], arguments: vec![] };
        let mut operands = Vec::new();
        let mut rest = rest.iter().map(String::as_str);
        while let Some(word) = rest.next() {
            let (option, attached) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
            if word == "--" {
                call.arguments.extend(&mut rest);
            } else if !is_option(word) {
                operands.push(word);
            } else if options.inert.contains(&option) || matches!(word, "--help" | "-h" | "--version") {
                return None;
            } else if options.folder.contains(&option) {
                call.folder = attached.or_else(|| rest.next());
            } else if runner == Runner::Package
                && (PACKAGE_SELECTORS.contains(&option) || program == "npm" && word == "-w")
            {
                call.packages.extend(attached.or_else(|| rest.next()));
            } else if runner == Runner::Package && ALL_PACKAGES.contains(&word) {
                call.packages.push("*");
            } else if options.valued.contains(&option) && attached.is_none() {
                rest.next();
            } else if !operands.is_empty() && program != "npm" && !matches!(runner, Runner::Make | Runner::Taskfile) {
                operands.push(word);
            }
        }
        call.read_operands(program, &operands)?;
        Some(call)
    }

    /// The runner that `program` is, if it is one.
    pub fn runner_named(program: &str) -> Option<Runner> {
        Runner::ALL.into_iter().find(|runner| runner.programs().contains(&program))
    }

    fn read_operands(&mut self, program: &str, operands: &[&'w str]) -> Option<()> {
        match (self.runner, operands) {
            (Runner::Make | Runner::Just | Runner::Taskfile, _) => {
                let is_name = |word: &&str| !word.contains('=') && !is_option(word) && word.parse::<u32>().is_err();
                self.names = operands.iter().copied().filter(is_name).collect();
                if self.names.is_empty() {
                    self.names.push("");
                }
            }
            (Runner::Mise, ["run" | "r", rest @ ..] | ["tasks", "run", rest @ ..]) => {
                for words in rest.split(|&word| word == ":::") {
                    let mut words = words.iter().skip_while(|word| is_option(word));
                    self.names.push(words.next().unwrap_or(&"default"));
                    self.arguments.extend(words);
                }
            }
            (Runner::Package, ["workspace", package, rest @ ..]) if program == "yarn" => {
                self.packages.push(package);
                self.read_operands(program, rest)?;
            }
            (Runner::Package, ["run" | "run-script", rest @ ..]) => {
                self.name_first(&rest[rest.iter().position(|word| !is_option(word))?..])?;
            }
            (Runner::Package, ["t"]) if program == "npm" => self.names.push("test"),
            (Runner::Package, [name, ..]) => {
                let is_own_command = match program {
                    "npm" => !matches!(*name, "test" | "start" | "stop" | "restart"),
                    // `bun test` is Bun's own test runner, but with `--filter` it names a script.
                    "bun" if self.packages.is_empty() && matches!(*name, "test" | "build") => true,
                    _ => PACKAGE_COMMANDS.contains(name),
                };
                if is_own_command {
                    return None;
                }
                self.is_explicit = program == "npm";
                self.name_first(operands)?;
            }
            (Runner::Cargo, [toolchain, rest @ ..]) if toolchain.starts_with('+') => {
                self.read_operands(program, rest)?
            }
            _ => {
                self.is_explicit = false;
                self.name_first(operands)?;
            }
        }
        Some(())
    }

    /// Takes the first word as the task's name, and the others as its arguments.
    fn name_first(&mut self, words: &[&'w str]) -> Option<()> {
        let (name, arguments) = words.split_first()?;
        self.names.push(name);
        self.arguments.splice(..0, arguments.iter().copied());
        Some(())
    }
}

fn options_of(runner: Runner) -> Options {
    match runner {
        Runner::Package => {
            Options { folder: &["--prefix", "-C", "--dir", "--cwd"], valued: &["--loglevel", "--reporter"], inert: &[] }
        }
        Runner::Make => Options {
            folder: &["-C", "--directory"],
            valued: &["-I", "-o", "-W"],
            inert: &["-n", "--dry-run", "--just-print", "-q", "--question", "-t", "--touch", "-f", "--file"],
        },
        Runner::Just => Options {
            folder: &["-d", "--working-directory"],
            valued: &["--shell", "--color"],
            inert: &["-n", "--dry-run", "-l", "--list", "-s", "--show", "--summary", "--dump", "-f", "--justfile"],
        },
        Runner::Mise => {
            Options { folder: &["-C", "--cd"], valued: &["-E", "--env", "-j", "--jobs"], inert: &["-n", "--dry-run"] }
        }
        Runner::Taskfile => Options {
            folder: &["-d", "--dir"],
            valued: &["-o", "--output"],
            inert: &["-n", "--dry", "-l", "--list", "-a", "--list-all", "--summary", "--status", "-t", "--taskfile"],
        },
        Runner::Cargo => Options { folder: &["-C"], valued: &["--config", "-Z", "--color"], inert: &["--list"] },
    }
}
