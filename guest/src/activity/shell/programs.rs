//! A table of well-known programs: which of their options take a value, and how they run other programs.
//!
//! A program that runs another one, such as `sudo`, `timeout` or `uv run`, is called a wrapper.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

type WordList = &'static [&'static str];

/// How to read the arguments of a program, or of several programs that behave alike.
#[derive(Clone, Copy, Debug)]
pub struct Program {
    names: WordList,
    /// Options whose value is the next word.
    value_options: WordList,
    /// Options whose value is the folder to work in.
    pub(super) folder: WordList,
    /// Options whose value is a command line.
    pub(super) script: WordList,
    /// Options that stop a wrapper from running anything, such as `-v` in `command -v git`.
    pub(super) inert_options: WordList,
    /// The subcommands that make it a wrapper, such as `run` or `compose exec`. Empty when it needs none.
    pub(super) subcommands: WordList,
    /// How many arguments stand before the wrapped command, not counting options. `timeout 5 make` has one.
    pub(super) operands: usize,
    pub(super) runs: Launches,
    /// Whether every argument that is not an option names a task to run, as in `make lint test`.
    pub has_tasks: bool,
    /// Whether the wrapped command runs in a container, where the project may be mounted at any path.
    pub(super) is_container: bool,
    /// Installed programs that this package manager runs by name, as in `yarn jest` or `yarn run jest`.
    pub(super) binaries: WordList,
}

/// Where a program finds the command that it runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Launches {
    /// It is not a wrapper.
    Nothing,
    /// The remaining arguments are the command: `sudo make`.
    Command,
    /// The remaining arguments are the command, and standard input supplies more: `xargs rm`.
    CommandWithInput,
    /// The arguments after `--` are the command: `mise exec -- make`.
    AfterDashes,
    /// The arguments after each `-exec` are a command, as for `find`.
    Find,
    /// The arguments are joined into a command line: `eval "make; ls"`.
    Line,
    /// The arguments are joined into a command line that runs on another machine: `ssh host make`.
    RemoteLine,
    /// The first argument is a command line that runs later, on a signal: `trap 'rm x' EXIT`.
    Trap,
    /// It is a POSIX shell, which runs the line after `-c`, a script file, or its standard input.
    Shell,
    /// It is PowerShell, which runs its arguments as a line, or the script after `-File`.
    PowerShell,
    /// The arguments are a line of PowerShell: `Invoke-Expression 'make'`.
    Expression,
    /// The arguments after `/c` are a line for Windows's `cmd`.
    Cmd,
    /// It is PowerShell's `Start-Process`.
    Process,
    /// It is `rtk`, which shortens the output of the command in its arguments.
    Filtered,
}

/// A program that runs no other program.
const fn tool(names: WordList, value_options: WordList) -> Program {
    Program {
        names,
        value_options,
        folder: &[],
        script: &[],
        inert_options: &[],
        subcommands: &[],
        operands: 0,
        runs: Launches::Nothing,
        has_tasks: false,
        is_container: false,
        binaries: &[],
    }
}

/// A program whose remaining arguments are a command to run. Interpreters count as wrappers: their command is a script,
/// or the module after `-m`.
const fn wrapper(names: WordList, value_options: WordList) -> Program {
    tool(names, value_options).runs(Launches::Command)
}

#[rustfmt::skip]
const CONTAINER_OPTIONS: &[&str] = &[
    "-e", "--env", "--env-file", "-v", "--volume", "-w", "--workdir", "-u", "--user", "-p", "--publish", "--name",
    "--network", "--net", "--entrypoint", "--platform", "--mount", "-l", "--label", "-m", "--memory", "--cpus",
    "--gpus", "--add-host", "--cap-add", "--device", "--hostname", "-h", "--restart", "--pull", "--shm-size",
    "--security-opt", "--tmpfs", "--ulimit", "-f", "--file", "--project-name", "--profile", "--context", "-H", "--host",
    "--project-directory", "--progress", "--ansi", "--parallel",
];
#[rustfmt::skip]
const UV_OPTIONS: &[&str] = &[
    "--with", "-w", "--with-requirements", "--with-editable", "--python", "-p", "--from", "--extra", "--group",
    "--only-group", "--no-group", "--package", "--project", "--env-file", "--index", "--index-url", "--extra-index-url",
    "--cache-dir", "--config-file", "--color",
];
/// Programs that `pnpm`, `yarn` and `bun` are taken to run directly. Any other name may be a script in `package.json`,
/// which could do anything.
#[rustfmt::skip]
const NODE_BINARIES: &[&str] = &[
    "jest", "vitest", "mocha", "ava", "playwright", "cypress", "eslint", "prettier", "biome", "oxlint", "stylelint",
    "tsc", "tsx", "vite", "webpack", "next", "turbo", "nx", "prisma",
];

const SUDO_OPTIONS: &[&str] =
    &["-u", "--user", "-g", "--group", "-h", "--host", "-p", "--prompt", "-C", "-r", "-t", "-T", "-U"];
/// Wrappers that have no option with a value.
#[rustfmt::skip]
const PLAIN_WRAPPERS: &[&str] = &[
    "nohup", "setsid", "builtin", "noglob", "unbuffer", "chronic", "busybox", "valgrind", "cross-env", "corepack",
    "winpty", "ccache", "sccache", "torsocks", "eatmydata", "fakeroot", "firejail", "tini", "dumb-init", "catchsegv",
    "snip", "sfw", "pkgx", "entr",
];

/// Each entry gives the program's names, and then its options that take a value.
const PROGRAMS: &[Program] = &[
    tool(&["git"], &["-c", "--git-dir", "--namespace", "--config-env"]).folder(&["-C", "--work-tree"]),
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
    wrapper(&["go"], &[]).after_subcommands(&["tool"]).folder(&["-C"]),
    // The system's wrappers.
    wrapper(&["sudo", "doas"], SUDO_OPTIONS).folder(&["-D", "--chdir"]).inert(&["-l", "-e"]),
    wrapper(&["env"], &["-u", "--unset", "-P"]).folder(&["-C", "--chdir"]).script(&["-S", "--split-string"]),
    wrapper(&["timeout", "gtimeout"], &["-s", "--signal", "-k", "--kill-after"]).operands(1),
    wrapper(&["command"], &[]).inert(&["-v", "-V"]),
    wrapper(&["exec"], &["-a"]),
    wrapper(&["time", "gtime"], &["-f", "--format", "-o", "--output"]),
    wrapper(&["nice", "ionice"], &["-n", "--adjustment", "-c", "--class"]),
    wrapper(&["stdbuf"], &["-i", "-o", "-e"]),
    wrapper(PLAIN_WRAPPERS, &[]),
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
    .runs(Launches::CommandWithInput),
    wrapper(&["parallel"], &["-j", "--jobs", "-n", "-N", "-I", "-a"]).runs(Launches::CommandWithInput),
    tool(&["find"], &[]).runs(Launches::Find),
    tool(&["eval"], &[]).runs(Launches::Line),
    tool(&["watch"], &["-n", "--interval"]).runs(Launches::Line),
    tool(&["ssh"], &["-b", "-c", "-D", "-E", "-F", "-i", "-J", "-l", "-L", "-m", "-o", "-p", "-R", "-S", "-W"])
        .operands(1)
        .runs(Launches::RemoteLine),
    tool(&["trap"], &[]).runs(Launches::Trap),
    tool(&["su", "nix-shell"], &["-s", "-p", "-I"]).script(&["-c", "--command", "--run"]),
    wrapper(&["proxychains"], &["-f"]),
    wrapper(&["gosu", "su-exec", "faketime", "envchain"], &[]).operands(1),
    tool(&["rtk"], &[]).runs(Launches::Filtered),
    // Shells and interpreters.
    tool(&["sh", "bash", "zsh", "dash", "ksh", "ash"], &["-o", "+o", "-O", "--rcfile", "--init-file"])
        .inert(&["-n"])
        .runs(Launches::Shell),
    tool(&["pwsh", "powershell"], &["-ExecutionPolicy"]).folder(&["-WorkingDirectory"]).runs(Launches::PowerShell),
    tool(&["Invoke-Expression", "iex"], &[]).runs(Launches::Expression),
    tool(&["cmd"], &[]).runs(Launches::Cmd),
    tool(&["Start-Process", "saps"], &[]).runs(Launches::Process),
    wrapper(&["source", "."], &[]),
    wrapper(&["python", "py", "pypy"], &["-W", "-X"]).inert(&["-c"]),
    wrapper(&["node", "tsx", "ts-node"], &["-r", "--require", "--import", "--loader"])
        .inert(&["-e", "--eval", "-p", "--print", "-c", "--check"]),
    wrapper(&["ruby", "perl", "php"], &["-I", "-r", "-d"]).inert(&["-e", "-E", "-c", "-l"]),
    // Package and environment managers.
    wrapper(&["uv"], UV_OPTIONS).after_subcommands(&["run", "tool run"]).folder(&["--directory"]),
    wrapper(&["uvx"], UV_OPTIONS).folder(&["--directory"]),
    wrapper(
        &["poetry", "pipenv", "pdm", "hatch", "rye", "pipx", "pixi"],
        &["-e", "--environment", "--spec", "--python", "-P"],
    )
    .after_subcommands(&["run"])
    .folder(&["-C"]),
    wrapper(&["conda", "mamba", "micromamba"], &["-n", "--name", "-p", "--prefix"])
        .after_subcommands(&["run"])
        .folder(&["--cwd"]),
    wrapper(&["coverage"], &["--source", "--rcfile", "--include", "--omit", "--data-file"]).after_subcommands(&["run"]),
    wrapper(&["npx", "bunx", "pnpx"], &["-p", "--package", "-w", "--workspace", "--registry", "--prefix"])
        .script(&["-c", "--call"]),
    wrapper(&["npm"], &["-w", "--workspace", "--package", "--registry", "--loglevel"])
        .after_subcommands(&["exec", "x"])
        .folder(&["--prefix"])
        .script(&["--call"]),
    wrapper(&["pnpm"], &["--filter", "-F", "--package", "--reporter"])
        .after_subcommands(&["exec", "dlx"])
        .folder(&["-C", "--dir"])
        .binaries(NODE_BINARIES),
    wrapper(&["yarn"], &["-p", "--package"])
        .after_subcommands(&["exec", "dlx"])
        .folder(&["--cwd"])
        .binaries(NODE_BINARIES),
    wrapper(&["bun"], &["--filter", "-F", "-p", "--package"])
        .after_subcommands(&["x"])
        .folder(&["--cwd"])
        .binaries(NODE_BINARIES),
    wrapper(&["bundle", "rbenv", "pyenv", "asdf"], &[]).after_subcommands(&["exec"]),
    wrapper(&["direnv"], &[]).after_subcommands(&["exec"]).operands(1),
    wrapper(&["rustup"], &[]).after_subcommands(&["run"]).operands(1),
    wrapper(&["volta", "devbox"], &["--node", "--npm", "--yarn"]).after_subcommands(&["run"]),
    wrapper(&["dotenv"], &["-e", "-f", "-v"]),
    tool(&["mise"], &["-E", "--env"])
        .after_subcommands(&["exec", "x"])
        .folder(&["-C", "--cd"])
        .script(&["-c", "--command"])
        .runs(Launches::AfterDashes),
    tool(&["op", "doppler", "dotenvx", "infisical"], &[]).after_subcommands(&["run"]).runs(Launches::AfterDashes),
    tool(&["aws-vault", "chamber"], &[]).after_subcommands(&["exec"]).runs(Launches::AfterDashes),
    tool(&["nix"], &[]).after_subcommands(&["develop", "shell"]).runs(Launches::AfterDashes),
    // Containers.
    wrapper(&["docker", "podman"], CONTAINER_OPTIONS)
        .after_subcommands(&["exec", "run", "compose exec", "compose run"])
        .operands(1)
        .container(),
    wrapper(&["docker-compose"], CONTAINER_OPTIONS).after_subcommands(&["exec", "run"]).operands(1).container(),
    tool(&["kubectl"], &["-n", "--namespace", "--context", "--kubeconfig"])
        .after_subcommands(&["exec"])
        .runs(Launches::AfterDashes)
        .container(),
];

impl Program {
    /// Looks a program up by name. A version at the end is ignored, so `python3.12` is found as `python`.
    pub fn named(name: &str) -> Option<&'static Self> {
        static INDEX: LazyLock<FxHashMap<&str, &Program>> = LazyLock::new(|| {
            PROGRAMS.iter().flat_map(|program| program.names.iter().map(move |&name| (name, program))).collect()
        });
        INDEX.get(name).or_else(|| INDEX.get(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))).copied()
    }

    /// Whether the word after `option` is its value.
    pub fn takes_value(&self, option: &str) -> bool {
        [self.value_options, self.folder, self.script].iter().any(|options| options.contains(&option))
    }

    const fn runs(self, runs: Launches) -> Self {
        Self { runs, ..self }
    }

    const fn after_subcommands(self, subcommands: WordList) -> Self {
        Self { subcommands, ..self }
    }

    const fn operands(self, operands: usize) -> Self {
        Self { operands, ..self }
    }

    const fn folder(self, folder: WordList) -> Self {
        Self { folder, ..self }
    }

    const fn script(self, script: WordList) -> Self {
        Self { script, ..self }
    }

    const fn with_tasks(self) -> Self {
        Self { has_tasks: true, ..self }
    }

    const fn container(self) -> Self {
        Self { is_container: true, ..self }
    }

    const fn binaries(self, binaries: WordList) -> Self {
        Self { binaries, ..self }
    }

    const fn inert(self, inert_options: WordList) -> Self {
        Self { inert_options, ..self }
    }
}

/// Whether a package manager takes `name` as a script even without `run`, as in `npm test`. Only common script names
/// count, since any other name may be one of the manager's own commands.
pub fn runs_as_script(manager: &str, name: &str) -> bool {
    match manager {
        "npm" => matches!(name, "test" | "start"),
        "pnpm" | "yarn" => {
            matches!(name, "test" | "start" | "build" | "lint" | "dev" | "format" | "typecheck") || name.contains(':')
        }
        _ => false,
    }
}
