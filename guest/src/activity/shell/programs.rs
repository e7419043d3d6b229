//! What is known of particular programs: which options take a value, and which programs run others.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

type Words = &'static [&'static str];

#[derive(Clone, Copy, Debug)]
pub struct Program {
    names: Words,
    /// Options whose value is the next word.
    valued: Words,
    /// Options whose value is the folder to work in.
    pub(super) folder: Words,
    /// Options whose value is a command line.
    pub(super) script: Words,
    /// Options with which it runs nothing of what follows.
    pub(super) inert: Words,
    /// The subcommands, separated by commas, under which it runs something. Empty when it needs none.
    pub(super) subcommands: Words,
    /// The plain words between those and what it runs, such as `timeout`'s duration.
    pub(super) operands: usize,
    pub(super) runs: Runs,
    /// Whether its plain words are tasks, each of which it runs.
    pub has_tasks: bool,
    /// Whether what it runs has a file system of its own, in which the project may be anywhere.
    pub(super) is_container: bool,
    /// The programs that it runs by their bare name, or after `run`, when a package has installed them.
    pub(super) binaries: Words,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Runs {
    Nothing,
    /// The rest of its words.
    Command,
    /// The rest of its words, with more of them from its input.
    CommandWithInput,
    /// The words after `--`.
    AfterDashes,
    /// The words after each `-exec`.
    Find,
    /// Its words, joined into a command line.
    Line,
    /// The same, on another machine.
    RemoteLine,
    /// Its first word as a command line, on a signal.
    Trap,
    /// The command line after `-c`, a script file, or its input.
    Shell,
    PowerShell,
}

const fn tool(names: Words, valued: Words) -> Program {
    Program {
        names,
        valued,
        folder: &[],
        script: &[],
        inert: &[],
        subcommands: &[],
        operands: 0,
        runs: Runs::Nothing,
        has_tasks: false,
        is_container: false,
        binaries: &[],
    }
}

/// An interpreter is one too: what it runs is its script, or the module after the flag `-m`.
const fn wrapper(names: Words, valued: Words) -> Program {
    tool(names, valued).runs(Runs::Command)
}

#[rustfmt::skip]
const CONTAINER: &[&str] = &[
    "-e", "--env", "--env-file", "-v", "--volume", "-w", "--workdir", "-u", "--user", "-p", "--publish", "--name",
    "--network", "--net", "--entrypoint", "--platform", "--mount", "-l", "--label", "-m", "--memory", "--cpus",
    "--gpus", "--add-host", "--cap-add", "--device", "--hostname", "-h", "--restart", "--pull", "--shm-size",
    "--security-opt", "--tmpfs", "--ulimit", "-f", "--file", "--project-name", "--profile", "--context", "-H", "--host",
    "--project-directory", "--progress", "--ansi", "--parallel",
];
#[rustfmt::skip]
const UV: &[&str] = &[
    "--with", "-w", "--with-requirements", "--with-editable", "--python", "-p", "--from", "--extra", "--group",
    "--only-group", "--no-group", "--package", "--project", "--env-file", "--index", "--index-url", "--extra-index-url",
    "--cache-dir", "--config-file", "--color",
];
/// Any other word may name one of the package's scripts, which could do anything.
#[rustfmt::skip]
const NODE_BINARIES: &[&str] = &[
    "jest", "vitest", "mocha", "ava", "playwright", "cypress", "eslint", "prettier", "biome", "oxlint", "stylelint",
    "tsc", "tsx", "vite", "webpack", "next", "turbo", "nx", "prisma",
];

const PROGRAMS: &[Program] = &[
    tool(&["git"], &["-c", "--git-dir", "--namespace", "--config-env", "-m", "-am", "--message"])
        .folder(&["-C", "--work-tree"]),
    tool(&["gh"], &["-R", "--repo"]),
    tool(&["cargo"], &["--config", "-Z", "--color", "--manifest-path"]).folder(&["-C"]),
    tool(&["make", "gmake"], &["-f", "--file", "-I", "-o", "-W"]).folder(&["-C", "--directory"]).with_tasks(),
    tool(&["gradle", "gradlew"], &["-x", "--exclude-task", "--tests", "-b"])
        .folder(&["-p", "--project-dir"])
        .with_tasks(),
    tool(&["mvn", "mvnw"], &["-pl", "--projects", "-P", "-f", "--file", "-s", "-T"]).with_tasks(),
    tool(&["helm"], &["-n", "--namespace", "--kube-context", "--kubeconfig"]),
    tool(&["aws"], &["--profile", "--region", "--endpoint-url", "--output"]),
    tool(&["just"], &["-f", "--justfile"]).folder(&["-d", "--working-directory"]),
    tool(&["pip", "pip3"], &["--python", "--proxy", "--cache-dir", "--log"]),
    wrapper(&["go"], &[]).under(&["tool"]).folder(&["-C"]),
    // The system's wrappers.
    wrapper(
        &["sudo", "doas"],
        &["-u", "--user", "-g", "--group", "-h", "--host", "-p", "--prompt", "-C", "-r", "-t", "-T", "-U"],
    )
    .folder(&["-D", "--chdir"])
    .inert(&["-l", "-e"]),
    wrapper(&["env"], &["-u", "--unset", "-P"]).folder(&["-C", "--chdir"]).script(&["-S", "--split-string"]),
    wrapper(&["timeout", "gtimeout"], &["-s", "--signal", "-k", "--kill-after"]).operands(1),
    wrapper(&["command"], &[]).inert(&["-v", "-V"]),
    wrapper(&["exec"], &["-a"]),
    wrapper(&["time", "gtime"], &["-f", "--format", "-o", "--output"]),
    wrapper(&["nice", "ionice"], &["-n", "--adjustment", "-c", "--class"]),
    wrapper(&["stdbuf"], &["-i", "-o", "-e"]),
    wrapper(
        &[
            "nohup",
            "setsid",
            "builtin",
            "noglob",
            "unbuffer",
            "chronic",
            "busybox",
            "valgrind",
            "cross-env",
            "corepack",
            "winpty",
        ],
        &[],
    ),
    wrapper(&["caffeinate"], &["-t", "-w"]),
    wrapper(&["flock"], &["-w", "--timeout", "-E"]).script(&["-c", "--command"]).operands(1),
    wrapper(&["taskset", "chrt"], &[]).operands(1).inert(&["-p"]),
    wrapper(&["strace", "ltrace"], &["-e", "-o", "-p", "-s", "-u", "-E", "-P"]),
    wrapper(&["xvfb-run"], &["-n", "-s", "-e", "-f", "-w", "--server-args"]),
    wrapper(&["xcrun"], &["--sdk", "-sdk", "--toolchain"]).inert(&["-f", "--find"]),
    wrapper(&["wsl"], &["-d", "--distribution", "-u", "--user"]).folder(&["--cd"]),
    wrapper(
        &["xargs"],
        &["-I", "-J", "-n", "-P", "-L", "-d", "-E", "-s", "-a", "--max-args", "--max-procs", "--delimiter"],
    )
    .runs(Runs::CommandWithInput),
    wrapper(&["parallel"], &["-j", "--jobs", "-n", "-N", "-I", "-a"]).runs(Runs::CommandWithInput),
    tool(&["find"], &[]).runs(Runs::Find),
    tool(&["eval"], &[]).runs(Runs::Line),
    tool(&["watch"], &["-n", "--interval"]).runs(Runs::Line),
    tool(&["ssh"], &["-b", "-c", "-D", "-E", "-F", "-i", "-J", "-l", "-L", "-m", "-o", "-p", "-R", "-S", "-W"])
        .operands(1)
        .runs(Runs::RemoteLine),
    tool(&["trap"], &[]).runs(Runs::Trap),
    tool(&["su", "nix-shell"], &["-s", "-p", "-I"]).script(&["-c", "--command", "--run"]),
    // Shells and interpreters.
    tool(&["sh", "bash", "zsh", "dash", "ksh", "ash"], &["-o", "+o", "-O", "--rcfile", "--init-file"])
        .inert(&["-n"])
        .runs(Runs::Shell),
    tool(&["pwsh", "powershell"], &["-ExecutionPolicy"]).folder(&["-WorkingDirectory"]).runs(Runs::PowerShell),
    wrapper(&["source", "."], &[]),
    wrapper(&["python", "py", "pypy"], &["-W", "-X"]).inert(&["-c"]),
    wrapper(&["node", "tsx", "ts-node"], &["-r", "--require", "--import", "--loader"])
        .inert(&["-e", "--eval", "-p", "--print", "-c", "--check"]),
    wrapper(&["ruby", "perl", "php"], &["-I", "-r", "-d"]).inert(&["-e", "-E", "-c", "-l"]),
    // Package and environment managers.
    wrapper(&["uv"], UV).under(&["run", "tool run"]).folder(&["--directory"]),
    wrapper(&["uvx"], UV).folder(&["--directory"]),
    wrapper(
        &["poetry", "pipenv", "pdm", "hatch", "rye", "pipx", "pixi"],
        &["-e", "--environment", "--spec", "--python", "-P"],
    )
    .under(&["run"])
    .folder(&["-C"]),
    wrapper(&["conda", "mamba", "micromamba"], &["-n", "--name", "-p", "--prefix"]).under(&["run"]).folder(&["--cwd"]),
    wrapper(&["coverage"], &["--source", "--rcfile", "--include", "--omit", "--data-file"]).under(&["run"]),
    wrapper(&["npx", "bunx", "pnpx"], &["-p", "--package", "-w", "--workspace", "--registry", "--prefix"])
        .script(&["-c", "--call"]),
    wrapper(&["npm"], &["-w", "--workspace", "--package", "--registry", "--loglevel"])
        .under(&["exec", "x"])
        .folder(&["--prefix"])
        .script(&["--call"]),
    wrapper(&["pnpm"], &["--filter", "-F", "--package", "--reporter"])
        .under(&["exec", "dlx"])
        .folder(&["-C", "--dir"])
        .binaries(NODE_BINARIES),
    wrapper(&["yarn"], &["-p", "--package"]).under(&["exec", "dlx"]).folder(&["--cwd"]).binaries(NODE_BINARIES),
    wrapper(&["bun"], &["--filter", "-F", "-p", "--package"]).under(&["x"]).folder(&["--cwd"]).binaries(NODE_BINARIES),
    wrapper(&["bundle", "rbenv", "pyenv", "asdf"], &[]).under(&["exec"]),
    wrapper(&["direnv"], &[]).under(&["exec"]).operands(1),
    wrapper(&["rustup"], &[]).under(&["run"]).operands(1),
    wrapper(&["volta", "devbox"], &["--node", "--npm", "--yarn"]).under(&["run"]),
    wrapper(&["dotenv"], &["-e", "-f", "-v"]),
    tool(&["mise"], &["-E", "--env"])
        .under(&["exec", "x"])
        .folder(&["-C", "--cd"])
        .script(&["-c", "--command"])
        .runs(Runs::AfterDashes),
    tool(&["op", "doppler", "dotenvx", "infisical"], &[]).under(&["run"]).runs(Runs::AfterDashes),
    tool(&["nix"], &[]).under(&["develop", "shell"]).runs(Runs::AfterDashes),
    // Containers.
    wrapper(&["docker", "podman"], CONTAINER)
        .under(&["exec", "run", "compose exec", "compose run"])
        .operands(1)
        .container(),
    wrapper(&["docker-compose"], CONTAINER).under(&["exec", "run"]).operands(1).container(),
    tool(&["kubectl"], &["-n", "--namespace", "--context", "--kubeconfig"])
        .under(&["exec"])
        .runs(Runs::AfterDashes)
        .container(),
];

impl Program {
    /// `python3.12` is found as `python`.
    pub fn named(name: &str) -> Option<&'static Self> {
        static INDEX: LazyLock<FxHashMap<&str, &Program>> = LazyLock::new(|| {
            PROGRAMS.iter().flat_map(|program| program.names.iter().map(move |&name| (name, program))).collect()
        });
        INDEX.get(name).or_else(|| INDEX.get(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))).copied()
    }

    /// Whether the word after `option` is its value.
    pub fn takes_value(&self, option: &str) -> bool {
        [self.valued, self.folder, self.script].iter().any(|options| options.contains(&option))
    }

    const fn runs(self, runs: Runs) -> Self {
        Self { runs, ..self }
    }

    const fn under(self, subcommands: Words) -> Self {
        Self { subcommands, ..self }
    }

    const fn operands(self, operands: usize) -> Self {
        Self { operands, ..self }
    }

    const fn folder(self, folder: Words) -> Self {
        Self { folder, ..self }
    }

    const fn script(self, script: Words) -> Self {
        Self { script, ..self }
    }

    const fn with_tasks(self) -> Self {
        Self { has_tasks: true, ..self }
    }

    const fn container(self) -> Self {
        Self { is_container: true, ..self }
    }

    const fn binaries(self, binaries: Words) -> Self {
        Self { binaries, ..self }
    }

    const fn inert(self, inert: Words) -> Self {
        Self { inert, ..self }
    }
}

/// Whether `manager NAME` is short for `manager run NAME`. Other names may be the manager's own commands.
pub fn runs_as_script(manager: &str, name: &str) -> bool {
    match manager {
        "npm" => matches!(name, "test" | "start"),
        "pnpm" | "yarn" => {
            matches!(name, "test" | "start" | "build" | "lint" | "dev" | "format" | "typecheck") || name.contains(':')
        }
        _ => false,
    }
}
