//! The ledger's ref on a remote, through git's plumbing. No branch, index or work tree is touched.

use std::io::{self, IsTerminal, Read, Seek, Write};
use std::process::Command;
use std::time::Duration;

use crate::failure::{Failure, Problem, Result};
use crate::runtime::store;
use crate::runtime::wit::sync::{FetchedFile, MergedFile};
use crate::sys::git::Git;
use crate::sys::process;
use crate::sys::process::Group;

const DEFAULT_REF: &str = "refs/takeback/ledger";
pub const NOT_A_LEDGER: &str = "not-a-ledger";
pub const TIMED_OUT: &str = "sync-timed-out";

#[derive(Clone, Copy)]
pub struct Settings {
    /// For each git command.
    pub timeout: Duration,
    /// Nobody is there to answer a prompt.
    pub background: bool,
}

pub struct Remote<'a> {
    git: Git<'a>,
    /// What git is given: a remote's name, or an address.
    name: String,
    pub url: String,
    pub reference: String,
    pub settings: Settings,
}

/// What a commit of the ledger holds.
#[derive(Default)]
pub struct Tree {
    pub files: Vec<FetchedFile>,
    /// Every entry as `ls-tree` prints it. Those that a later version added are carried along.
    entries: Vec<String>,
}

impl<'a> Remote<'a> {
    /// `wanted` is a name or an address; the default is `origin`, or else the only remote.
    pub fn find(git: Git<'a>, wanted: Option<&str>, reference: Option<String>, settings: Settings) -> Result<Self> {
        let remotes = git.remotes();
        let configured = match (wanted, remotes.as_slice()) {
            (None, [only]) => Some(only),
            _ => remotes.iter().find(|(name, url)| name == wanted.unwrap_or("origin") || Some(&**url) == wanted),
        };
        let address = wanted.filter(|wanted| wanted.contains(['/', ':', '\\']) && !wanted.starts_with('-'));
        let Some((name, url)) = configured.cloned().or_else(|| Some((address?.to_owned(), address?.to_owned()))) else {
            let problem = Problem::new("no-remote", format!("there is no remote `{}`", wanted.unwrap_or("origin")));
            return Err(Failure::input(
                problem.help("name one that `git remote` lists, or add one with `git remote add`"),
            ));
        };
        let reference = reference.or_else(|| git.output(&["config", "takeback.ref"])).unwrap_or(DEFAULT_REF.into());
        if !reference.starts_with("refs/") || git.output(&["check-ref-format", &reference]).is_none() {
            let problem = Problem::new("bad-ref", format!("`{reference}` is not a full ref name"));
            return Err(Failure::input(problem.help("use one such as refs/heads/takeback-ledger")));
        }
        Ok(Self { git, name, url, reference, settings })
    }

    /// The remote's name, or its address without a login.
    pub fn label(&self) -> String {
        without_logins(&self.name)
    }

    /// Makes a problem in a fetched file say which copy it is in.
    pub fn locate(&self, problem: Problem) -> Problem {
        let file = format!("{} {}:{}", self.label(), self.reference, problem.file.as_deref().unwrap_or_default());
        problem.in_file(file)
    }

    /// The object that the remote's ref points to; none while it has no such ref.
    pub fn fetch(&self) -> Result<Option<String>> {
        const FETCHED: &str = "refs/takeback/fetched";
        let mut fetch = self.command();
        fetch.args([
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-prune",
            "--no-filter",
            "--no-write-fetch-head",
            "--refmap=",
        ]);
        fetch.args(["--no-recurse-submodules", "--no-auto-gc", "--negotiation-tip=refs/takeback/*"]);
        fetch.args(["--", &self.name, &format!("+{}:{FETCHED}", self.reference)]);
        match self.run("fetch from", &mut fetch, "") {
            Ok(_) => self.plumbing(&["rev-parse", "--verify", FETCHED], "").map(Some),
            Err(failure) if failure.problem.message.contains("couldn't find remote ref") => Ok(None),
            Err(failure) => Err(failure),
        }
    }

    /// Reads the files called `names` from `tip`. Anything but a ledger is refused, lest a push add to a branch of code.
    pub fn read(&self, tip: Option<&str>, names: &[String]) -> Result<Tree> {
        let Some(tip) = tip else { return Ok(Tree::default()) };
        let not_a_ledger = || {
            let problem = Problem::new(NOT_A_LEDGER, format!("{} on {} is not a ledger", self.reference, self.label()));
            Failure::failed(problem.help("choose a ref that the remote does not use, with `--ref`"))
        };
        let listing = self.plumbing(&["ls-tree", "--full-tree", &format!("{tip}^{{commit}}")], "");
        let entries: Vec<_> = listing.map_err(|_| not_a_ledger())?.lines().map(str::to_owned).collect();
        let mut files = Vec::new();
        for name in names.iter().filter(|name| entries.iter().any(|entry| is_entry_for(entry, name))) {
            let bytes = self.run("read", self.command().args(["cat-file", "blob", &format!("{tip}:{name}")]), "")?;
            files.push(FetchedFile { name: name.clone(), contents: store::contents(bytes) });
        }
        if files.is_empty() && !entries.is_empty() { Err(not_a_ledger()) } else { Ok(Tree { files, entries }) }
    }

    /// A commit after `tip`, of `tree` with `changed` in it.
    pub fn commit(&self, tip: Option<&str>, tree: &Tree, changed: &[MergedFile]) -> Result<String> {
        let is_kept = |entry: &&String| !changed.iter().any(|file| is_entry_for(entry, &file.name));
        let mut entries: String = tree.entries.iter().filter(is_kept).flat_map(|entry| [entry, "\n"]).collect();
        for MergedFile { name, text } in changed {
            let blob = self.plumbing(&["hash-object", "-w", "--stdin"], text)?;
            entries += &format!("100644 blob {blob}\t{name}\n");
        }
        let tree = self.plumbing(&["mktree"], &entries)?;
        let mut arguments = Vec::new();
        if self.git.output(&["var", "GIT_COMMITTER_IDENT"]).is_none() {
            arguments.extend(["-c", "user.name=takeback", "-c", "user.email=takeback@localhost"]);
        }
        arguments.extend(["commit-tree", "--no-gpg-sign", "-m", "Add ledger rows", &tree]);
        arguments.extend(tip.into_iter().flat_map(|tip| ["-p", tip]));
        self.plumbing(&arguments, "")
    }

    /// Never forced. The `pre-push` hook is for code, and is not run.
    pub fn push(&self, commit: &str) -> Result<()> {
        let mut push = self.command();
        push.args(["push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"]);
        self.run("push to", push.args(["--", &self.name, &format!("{commit}:{}", self.reference)]), "").map(drop)
    }

    /// A push that never shows in a fetch may be going to another repository, and then no later sync catches up.
    pub fn explain(&self, refusal: Failure) -> Failure {
        match self.git.output(&["remote", "get-url", "--push", "--", &self.name]) {
            Some(address) if address != self.url => {
                let (from, to) = (without_logins(&self.url), without_logins(&address));
                let help = format!(
                    "no row is lost; this remote fetches from {from} and pushes to {to}, \
                     and if those are two repositories, sync through a remote that has just one"
                );
                Failure::failed(refusal.problem.help(help))
            }
            _ => refusal,
        }
    }

    fn command(&self) -> Command {
        let mut command = self.git.command();
        // `fetch` has only its words to say that a ref is absent.
        command.env("LC_ALL", "C");
        if self.settings.background {
            command.args(["-c", "credential.interactive=false"]).envs([
                ("GIT_TERMINAL_PROMPT", "0"),
                ("GIT_ASKPASS", ""),
                ("SSH_ASKPASS_REQUIRE", "never"),
                ("GCM_INTERACTIVE", "never"),
            ]);
        }
        command
    }

    fn plumbing(&self, arguments: &[&str], input: &str) -> Result<String> {
        let output = self.run("prepare rows for", self.command().args(arguments), input)?;
        Ok(String::from_utf8_lossy(&output).trim_end().to_owned())
    }

    /// Runs git under the time limit, and returns its standard output. `verb` goes before the remote in an error.
    fn run(&self, verb: &str, command: &mut Command, input: &str) -> Result<Vec<u8>> {
        let (code, reason) = match capture(command, input, self.settings.timeout) {
            Ok(Some(Ok(output))) => return Ok(output),
            Ok(Some(Err(stderr))) => ("sync-failed", gist(&stderr)),
            Ok(None) => (TIMED_OUT, format!("no answer within {} seconds", self.settings.timeout.as_secs())),
            Err(error) => ("sync-failed", format!("cannot run git: {error}")),
        };
        let problem = Problem::new(code, format!("cannot {verb} {}: {reason}", self.label()));
        Err(Failure::failed(problem.help("no row is lost, and the next `takeback sync` catches up")))
    }
}

fn is_entry_for(entry: &str, name: &str) -> bool {
    entry.split_once('\t').is_some_and(|(_, entry_name)| entry_name == name)
}

/// Standard output on success, standard error on failure, and none at the time limit.
///
/// The streams are files, since a helper that outlives git would keep a pipe open.
fn capture(command: &mut Command, input: &str, limit: Duration) -> io::Result<Option<Result<Vec<u8>, String>>> {
    let [mut stdin, stdout, stderr] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    // Only the terminal's own process group may ask for a password.
    let group = if io::stdin().is_terminal() { Group::Ours } else { Group::Own };
    let Some(status) = process::run_within(command, group, limit)? else { return Ok(None) };
    let (mut stream, mut bytes) = (if status.success() { stdout } else { stderr }, Vec::new());
    stream.rewind()?;
    stream.read_to_end(&mut bytes)?;
    Ok(Some(if status.success() { Ok(bytes) } else { Err(String::from_utf8_lossy(&bytes).into_owned()) }))
}

/// Git's complaint on one line.
fn gist(stderr: &str) -> String {
    let is_noise =
        |line: &&str| line.is_empty() || ["hint:", "warning:", "To "].iter().any(|start| line.starts_with(start));
    let lines =
        stderr.lines().map(str::trim).filter(|line| !is_noise(line)).map(|line| line.trim_start_matches("fatal: "));
    without_logins(&lines.take(4).collect::<Vec<_>>().join(" "))
}

/// `text` without the `user:password@` of any address in it.
fn without_logins(text: &str) -> String {
    let parts = text.split("://").enumerate().map(|(index, part)| {
        let authority = part.split(['/', ' ']).next().filter(|_| index > 0).unwrap_or_default();
        &part[authority.rfind('@').map_or(0, |at| at + 1)..]
    });
    parts.collect::<Vec<_>>().join("://")
}
