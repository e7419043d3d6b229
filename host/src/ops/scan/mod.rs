//! Streams files through the component's scanner, on all cores.

pub mod files;

use std::fs::File;
use std::io::{self, Read};
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use files::Target;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::failure::{Failure, Problem, Result};
use crate::runtime::ClaimScanner;
use crate::runtime::wit::scan::Occurrence;
use crate::runtime::workspace::Workspace;
use crate::sys::{decode, parallel};

/// As in git, a file with a zero among this many first bytes is binary.
const SNIFF: u64 = 8000;

pub struct Scan<'a> {
    pub workspace: &'a Workspace,
    /// The withdrawals to look for; empty stands for all.
    pub ids: &'a [String],
    pub deadline: Option<Instant>,
}

#[derive(Default)]
pub struct Report {
    /// In the order of the targets, and once for each withdrawal and line.
    pub copies: Vec<Located>,
    pub problems: Vec<Problem>,
    /// How many withdrawals were looked for.
    pub claims: usize,
    /// How many text files were read.
    pub files: usize,
}

pub struct Located {
    pub file: String,
    pub copy: Occurrence,
}

/// One thread's scanner.
struct Worker {
    scanner: ClaimScanner,
    deadline: Option<Instant>,
}

/// A target's copies; none when it is binary.
type Scanned = Result<Option<Vec<Occurrence>>, Problem>;

impl Scan<'_> {
    pub fn run(&self, targets: &[Target]) -> Result<Report> {
        let mut first = self.worker()?;
        let mut report = first.empty_report()?;
        if report.claims == 0 {
            return Ok(report);
        }
        let next = AtomicUsize::new(0);
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let mut results = thread::scope(|scope| {
            let spawn = |_| scope.spawn(|| self.worker()?.work(targets, &next));
            let others: Vec<_> = (1..cores.min(targets.len())).map(spawn).collect();
            let mut results = first.work(targets, &next)?;
            for other in others {
                results.extend(parallel::join(other)?);
            }
            Ok::<_, Failure>(results)
        })?;
        results.sort_by_key(|(number, _)| *number);
        results.into_iter().for_each(|(number, scanned)| report.add(&targets[number], scanned));
        if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            let problem = Problem::new("time-limit", "the search for copies stopped at its time limit");
            report.problems.push(problem.help("`takeback scan` has none"));
        }
        Ok(report)
    }

    fn worker(&self) -> Result<Worker> {
        let scanner = ClaimScanner::open(self.workspace.instance()?, &self.workspace.project, self.ids)?;
        Ok(Worker { scanner, deadline: self.deadline })
    }
}

impl Worker {
    fn empty_report(&mut self) -> Result<Report> {
        let claims = self.scanner.claim_count()? as usize;
        Ok(Report { claims, problems: self.scanner.problems()?, ..Report::default() })
    }

    /// Takes targets until none is left.
    fn work(&mut self, targets: &[Target], next: &AtomicUsize) -> Result<Vec<(usize, Scanned)>> {
        let mut results = Vec::new();
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            match targets.get(number).filter(|_| self.deadline.is_none_or(|deadline| Instant::now() < deadline)) {
                Some(target) => results.push((number, self.scan(target)?)),
                None => return Ok(results),
            }
        }
    }

    /// The outer error is the component's, which ends the scan.
    fn scan(&mut self, target: &Target) -> Result<Scanned> {
        let text = match open(target) {
            Ok(Some(text)) => UntilDeadline(text, self.deadline),
            Ok(None) => return Ok(Ok(None)),
            Err(error) => return Ok(Err(*Failure::io("read", target.name.as_ref())(error).problem)),
        };
        let read = decode::stream(text, target.name.as_ref(), |piece| self.scanner.push(piece));
        match read {
            Err(failure) if failure.problem.code != "io" => Err(failure),
            read => {
                let copies = self.scanner.finish_text()?;
                Ok(read.map(|()| Some(copies)).map_err(|failure| *failure.problem))
            }
        }
    }
}

/// None for a binary file. Standard input is a draft, whatever is in it.
fn open(target: &Target) -> io::Result<Option<Box<dyn Read>>> {
    let Some(path) = &target.path else { return Ok(Some(Box::new(io::stdin()))) };
    let (mut file, mut start) = (File::open(path)?, Vec::with_capacity(SNIFF as usize));
    file.by_ref().take(SNIFF).read_to_end(&mut start)?;
    let is_text = !decode::text(&start).contains('\0');
    Ok(is_text.then(|| Box::new(io::Cursor::new(start).chain(file)) as _))
}

/// Ends early once the time is up.
struct UntilDeadline<R>(R, Option<Instant>);

impl<R: Read> Read for UntilDeadline<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.is_some_and(|deadline| Instant::now() > deadline) { Ok(0) } else { self.0.read(buffer) }
    }
}

impl Report {
    fn add(&mut self, target: &Target, scanned: Scanned) {
        match scanned {
            Ok(Some(copies)) => {
                let mut seen = std::collections::HashSet::new();
                let firsts = copies.into_iter().filter(|copy| seen.insert((copy.start.line, copy.id.clone())));
                self.copies.extend(firsts.map(|copy| Located { file: target.name.clone(), copy }));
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

    /// Whether a file or a tier of the ledger could not be read, which may hide a copy.
    pub fn has_gaps(&self) -> bool {
        self.problems.iter().any(|problem| problem.code == "io" || problem.is_store_failure())
    }
}

/// `{id, file, line, column, end_line, end_column, claim, because, instead?}`.
impl Serialize for Located {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Occurrence { id, claim, because, instead, start, end } = &self.copy;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("id", id)?;
        map.serialize_entry("file", &self.file)?;
        let places =
            [("line", start.line), ("column", start.column), ("end_line", end.line), ("end_column", end.column)];
        places.iter().try_for_each(|(key, value)| map.serialize_entry(key, value))?;
        map.serialize_entry("claim", claim)?;
        map.serialize_entry("because", because)?;
        instead.iter().try_for_each(|instead| map.serialize_entry("instead", instead))?;
        map.end()
    }
}
