//! Takes transcripts through the component's judge: on every core, and only those that have changed.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::discovery::transcripts::{Found, Source};
use crate::failure::{Failure, Kind, Problem, Result};
use crate::runtime::wit::findings::Change;
use crate::runtime::wit::judging::{Digest, Docket, Evidence, Hearing, Origin, Trial};
use crate::runtime::workspace::Workspace;
use crate::runtime::{DigestBuilder, Instance};
use crate::sys::parallel;

/// A run that ends sooner shows no progress bar.
const QUIET: Duration = Duration::from_millis(700);

/// Some changes, and what a search's transcripts say of them.
pub struct Case {
    /// The one that recalled the digests, whose memory has room for them already.
    instance: Instance,
    docket: Docket,
    digests: Vec<Digest>,
    /// One for each transcript that could not be read.
    pub unread: Vec<Problem>,
}

/// What [`run`] found.
pub struct Judged {
    pub changes: Vec<Change>,
    pub hearing: Hearing,
    /// Whether some transcript or change could not be read, or the history not written.
    pub failed: bool,
}

/// Judges the project's changes on `found`, and brings the history up to date.
pub fn run(workspace: &Workspace, found: &Found) -> Result<Judged> {
    let mut instance = workspace.instance()?;
    let (changes, mut problems) = changes(&mut instance, workspace)?;
    let mut case = Case::prepare(instance, workspace, changes, found)?;
    let mut hearing = case.judge()?;
    let failed = !(case.unread.is_empty() && found.problems.is_empty())
        || problems.iter().chain(&hearing.problems).any(Problem::is_store_failure);
    problems.extend(found.problems.iter().cloned().chain(case.unread));
    hearing.problems.splice(..0, problems);
    let typed = Typed::of(found);
    hearing.judgments.iter_mut().for_each(|judgment| typed.cite(&mut judgment.evidence));
    hearing.problems.iter_mut().flat_map(|problem| &mut problem.file).for_each(|file| typed.restore(file));
    Ok(Judged { changes: case.docket.changes, hearing, failed })
}

/// The project's changes that have not ended, and what could not be read.
pub fn changes(instance: &mut Instance, workspace: &Workspace) -> Result<(Vec<Change>, Vec<Problem>)> {
    let project = &workspace.project;
    let mut list = instance.list_rules(project)?;
    list.changes.retain(|change| !change.ended);
    Ok((list.changes, list.problems))
}

pub fn docket(workspace: &Workspace, changes: Vec<Change>) -> Result<Docket> {
    let worktrees = workspace.worktrees()?.iter().map(|path| path.display().to_string()).collect();
    Ok(Docket { project: workspace.project.clone(), worktrees, changes })
}

impl Case {
    /// Reads each transcript that has no digest yet.
    pub fn prepare(instance: Instance, workspace: &Workspace, changes: Vec<Change>, found: &Found) -> Result<Self> {
        let docket = docket(workspace, changes)?;
        let mut case = Self { instance, docket, digests: Vec::new(), unread: Vec::new() };
        if case.docket.changes.is_empty() {
            return Ok(case);
        }
        let (sources, origins): (Vec<_>, Vec<_>) = origins(found).unzip();
        let recalled = case.instance.recall_digests(&case.docket, &origins)?;
        let mut pending = Vec::new();
        for (job, digest) in sources.into_iter().zip(origins).zip(recalled) {
            match digest {
                Some(digest) => case.digests.push(digest),
                None => pending.push(job),
            }
        }
        for result in
            read_all(workspace, pending, |instance, job, progress| scan(instance, &case.docket, job, &[], progress))
        {
            match result {
                Ok(digest) => case.digests.push(digest),
                Err(failure) => case.unread.push(*failure.problem),
            }
        }
        case.unread.sort_by(|a, b| a.file.cmp(&b.file));
        Ok(case)
    }

    pub fn judge(&mut self) -> Result<Hearing> {
        self.instance.judge(&self.docket, &self.digests)
    }

    pub fn backtest(&mut self) -> Result<Vec<Trial>> {
        self.instance.backtest(&self.docket, &self.digests)
    }
}

/// Each source as the component knows it. A session without an id is named by its first file, however that was reached.
pub fn origins(found: &Found) -> impl Iterator<Item = (&Source, Origin)> {
    found.sessions.iter().flat_map(|session| {
        let name = session.sources.first().map(Source::identity);
        session.sources.iter().map(move |source| {
            let (version, created, modified) = (source.stamp(), source.created, source.modified);
            (source, Origin { name: source.address(), session: name.clone(), version, created, modified })
        })
    })
}

/// The component knows a transcript by its address, since verdicts are kept. The user is shown what they typed.
pub struct Typed(HashMap<String, String>);

impl Typed {
    pub fn of(found: &Found) -> Self {
        let names = found.sources().map(|source| (source.address(), source.label()));
        Self(names.filter(|(address, label)| address != label).collect())
    }

    pub fn cite(&self, evidence: &mut [Evidence]) {
        evidence.iter_mut().for_each(|line| self.restore(&mut line.file));
    }

    fn restore(&self, file: &mut String) {
        if let Some(label) = self.0.get(file) {
            file.clone_from(label);
        }
    }
}

/// Streams one transcript through `instance`, which is spent if this fails with anything but [`Kind::Input`].
pub fn scan(
    instance: &mut Instance,
    docket: &Docket,
    (source, origin): (&Source, &Origin),
    cited: &[u32],
    progress: impl Fn(usize),
) -> Result<Digest> {
    let mut builder = DigestBuilder::open(instance, docket, origin, cited)?;
    source.read(|chunk| {
        progress(chunk.len());
        builder.push(chunk)
    })?;
    builder.finish()
}

/// Gives each transcript to `read` on one of the cores: largest first, so that the threads end together.
pub fn read_all<T: Send>(
    workspace: &Workspace,
    mut jobs: Vec<(&Source, Origin)>,
    read: impl Fn(&mut Instance, (&Source, &Origin), &dyn Fn(usize)) -> Result<T> + Sync,
) -> Vec<Result<T>> {
    if jobs.is_empty() {
        return Vec::new();
    }
    jobs.sort_by_key(|(source, _)| Reverse(source.size));
    let progress = Progress::new(jobs.iter().map(|(source, _)| source.size).sum());
    let next = AtomicUsize::new(0);
    let work = || {
        let mut idle = None;
        let mut scan_one = |(source, origin): &(&Source, Origin)| {
            let mut instance = idle.take().map_or_else(|| workspace.instance(), Ok)?;
            let result = read(&mut instance, (source, origin), &|bytes| progress.advance(bytes));
            idle = result.as_ref().err().is_none_or(|failure| failure.kind == Kind::Input).then_some(instance);
            result.map_err(|failure| Failure::failed(failure.problem.in_file(source.label())))
        };
        std::iter::from_fn(|| jobs.get(next.fetch_add(1, Ordering::Relaxed)).map(&mut scan_one)).collect::<Vec<_>>()
    };
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(jobs.len());
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(parallel::join).collect()
    })
}

/// A bar on standard error, when that is a terminal and the run is long.
struct Progress {
    bar: ProgressBar,
    began: Instant,
}

impl Progress {
    fn new(bytes: u64) -> Self {
        let style = ProgressStyle::with_template("Reading transcripts {bar:30} {bytes} of {total_bytes}, {eta} left");
        let bar = ProgressBar::with_draw_target(Some(bytes), ProgressDrawTarget::hidden());
        Self { bar: bar.with_style(style.expect("the template is valid")), began: Instant::now() }
    }

    fn advance(&self, bytes: usize) {
        if self.bar.is_hidden() && self.began.elapsed() > QUIET {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(bytes as u64);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
