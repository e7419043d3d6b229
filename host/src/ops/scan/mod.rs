//! Finds copies of withdrawn claims in files, with one scanner on each core.

pub mod files;

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use files::Target;

use crate::failure::{Failure, Problem, Result};
use crate::runtime::ClaimScanner;
use crate::runtime::wit::scan::{Matches, Occurrence};
use crate::runtime::workspace::Workspace;
use crate::sys::{decode, parallel};

pub struct Scan<'a> {
    pub workspace: &'a Workspace,
    /// The ids of the withdrawals to look for. If it is empty, all withdrawals in force are looked for.
    pub ids: &'a [String],
    pub deadline: Option<Instant>,
}

#[derive(Default)]
pub struct Scanned {
    /// The copies, in the order of the files. A line that repeats one claim twice is listed once.
    pub copies: Vec<ClaimCopy>,
    /// The near copies, likewise. A line that has a copy of the same claim is left out.
    pub near: Vec<ClaimCopy>,
    pub problems: Vec<Problem>,
    /// How many withdrawals were looked for.
    pub claims: usize,
    /// How many text files were read.
    pub files: usize,
}

pub struct ClaimCopy {
    pub file: String,
    pub copy: Occurrence,
}

/// One thread's scanner.
struct Worker {
    scanner: ClaimScanner,
    wants_near: bool,
    deadline: Option<Instant>,
}

/// The copies in one file, `None` if the file is binary, or the reason why it could not be read.
type FileResult = Result<Option<Matches>, Problem>;

impl Scan<'_> {
    pub fn run(&self, targets: &[Target]) -> Result<Scanned> {
        self.search(targets, false)
    }

    /// Like [`Self::run`], and also finds the near copies, which takes longer.
    pub fn run_with_near(&self, targets: &[Target]) -> Result<Scanned> {
        self.search(targets, true)
    }

    fn search(&self, targets: &[Target], wants_near: bool) -> Result<Scanned> {
        let mut first = self.worker(wants_near)?;
        let mut scanned = first.before_any_file()?;
        if scanned.claims == 0 {
            return Ok(scanned);
        }
        let next = AtomicUsize::new(0);
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let mut results = thread::scope(|scope| {
            let spawn = |_| scope.spawn(|| self.worker(wants_near)?.work(targets, &next));
            let others: Vec<_> = (1..cores.min(targets.len())).map(spawn).collect();
            let mut results = first.work(targets, &next)?;
            for other in others {
                results.extend(parallel::join(other)?);
            }
            Ok::<_, Failure>(results)
        })?;
        results.sort_by_key(|(number, _)| *number);
        for (number, result) in results {
            scanned.add(&targets[number], result);
        }
        if is_past(self.deadline) {
            let problem = Problem::new("time-limit", "the search for copies stopped at its time limit");
            scanned.problems.push(problem.help("`takeback scan` has none"));
        }
        Ok(scanned)
    }

    fn worker(&self, wants_near: bool) -> Result<Worker> {
        let scanner = ClaimScanner::open(self.workspace.instance()?, &self.workspace.project, self.ids)?;
        Ok(Worker { scanner, wants_near, deadline: self.deadline })
    }
}

impl Worker {
    fn before_any_file(&mut self) -> Result<Scanned> {
        let claims = self.scanner.claim_count()? as usize;
        Ok(Scanned { claims, problems: self.scanner.problems()?, ..Scanned::default() })
    }

    /// Scans targets until none is left or the deadline has passed. Each result comes with the index of its target.
    fn work(&mut self, targets: &[Target], next: &AtomicUsize) -> Result<Vec<(usize, FileResult)>> {
        let mut results = Vec::new();
        while !is_past(self.deadline) {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let Some(target) = targets.get(number) else { break };
            results.push((number, self.scan(target)?));
        }
        Ok(results)
    }

    /// Scans one file. The outer error means that the component failed, which ends the whole scan.
    fn scan(&mut self, target: &Target) -> Result<FileResult> {
        let text = match open(target) {
            Ok(Some(text)) => UntilDeadline(text, self.deadline),
            Ok(None) => return Ok(Ok(None)),
            Err(error) => return Ok(Err(*Failure::io("read", target.name.as_ref())(error).problem)),
        };
        let read = decode::stream(text, target.name.as_ref(), |piece| {
            if self.wants_near { self.scanner.push_with_near(piece) } else { self.scanner.push(piece) }
        });
        match read {
            Err(failure) if failure.problem.code != "io" => Err(failure),
            read => {
                // End the text even if reading it failed, so that none of it is counted with the next file.
                let matches =
                    if self.wants_near { self.scanner.finish_text_with_near() } else { self.scanner.finish_text() }?;
                Ok(read.map(|()| Some(matches)).map_err(|failure| *failure.problem))
            }
        }
    }
}

/// Opens the target, or returns `None` if it is a binary file. Standard input always counts as text.
fn open(target: &Target) -> io::Result<Option<Box<dyn Read>>> {
    let Some(path) = &target.path else { return Ok(Some(Box::new(io::stdin()))) };
    let (mut file, mut start) = (File::open(path)?, Vec::with_capacity(decode::BINARY_TEST_BYTES));
    file.by_ref().take(decode::BINARY_TEST_BYTES as u64).read_to_end(&mut start)?;
    if decode::is_binary(&start) {
        return Ok(None);
    }
    Ok(Some(Box::new(io::Cursor::new(start).chain(file))))
}

fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() > deadline)
}

/// A reader that reports the end of its input once the deadline has passed.
struct UntilDeadline<R>(R, Option<Instant>);

impl<R: Read> Read for UntilDeadline<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if is_past(self.1) { Ok(0) } else { self.0.read(buffer) }
    }
}

impl Scanned {
    fn add(&mut self, target: &Target, result: FileResult) {
        match result {
            Ok(Some(Matches { copies, near })) => {
                let mut seen = HashSet::new();
                for (found, list) in [(copies, &mut self.copies), (near, &mut self.near)] {
                    let firsts = found.into_iter().filter(|copy| seen.insert((copy.start.line, copy.id.clone())));
                    list.extend(firsts.map(|copy| ClaimCopy { file: target.name.clone(), copy }));
                }
                self.files += 1;
            }
            Ok(None) if target.is_named => {
                self.problems
                    .push(Problem::new("binary-file", "it is not text, so it was skipped").in_file(&target.name));
            }
            Ok(None) => {}
            Err(problem) => self.problems.push(problem),
        }
    }

    /// Whether a file or a ledger could not be read, so that a copy may have been missed.
    pub fn has_gaps(&self) -> bool {
        self.problems.iter().any(|problem| problem.code == "io" || problem.is_store_failure())
    }
}
