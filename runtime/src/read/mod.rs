//! Reads the journals of a program and its children, while they run or afterwards.

mod failure;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use self::failure::has_passed_workspace;
pub use self::failure::{Failure, Frame, Origin};
use crate::linked::endings;
use crate::linked::journal::{BYTES, ENTRIES, Journal, Step};

/// A failure that has not moved for so long is taken to go no further.
const SETTLING: Duration = Duration::from_millis(300);
const LAST_FAILURES: usize = 3;

/// A failure that ended `main`, a thread or a test.
#[derive(Clone, Debug, PartialEq)]
pub struct Ending {
    /// The id of the process.
    pub process: u32,
    /// The name of the thread.
    pub thread: Option<String>,
    /// The name of the test, if this is why one failed.
    pub test: Option<String>,
    /// What happened.
    pub cause: Cause,
}

/// What ended `main`, a thread or a test.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// It returned this failure.
    Returned(Failure),
    /// It unwrapped this failure.
    Unwrapped(Failure),
    /// A test panicked for another reason. These were its last failures, the likeliest first.
    Panicked(Vec<Failure>),
}

/// The journals in one folder, and how far each has been read.
#[derive(Debug)]
pub struct Journals {
    folder: PathBuf,
    progress: HashMap<PathBuf, Progress>,
}

#[derive(Debug, Default)]
struct Progress {
    last_entry: u32,
    /// For each entry that may still move: its step, and since when it has had that.
    moving: BTreeMap<u32, (Option<u32>, Instant)>,
    ending_bytes: u64,
    /// What each thread unwrapped last.
    unwrapped: HashMap<String, Failure>,
    /// What each thread had unwrapped in the last panic that it caught.
    caught: HashMap<String, Failure>,
}

impl Journals {
    /// Reads from the folder that [`FOLDER_VARIABLE`](crate::FOLDER_VARIABLE) named to the program.
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), progress: HashMap::new() }
    }

    /// Returns, once each, the failures that passed a function of the workspace and have stopped moving.
    pub fn settled(&mut self) -> io::Result<Vec<Failure>> {
        self.unmoved_for(SETTLING)
    }

    /// Returns what [`settled`](Self::settled) has not, once the program has ended.
    pub fn remaining(&mut self) -> io::Result<Vec<Failure>> {
        self.unmoved_for(Duration::ZERO)
    }

    fn unmoved_for(&mut self, wait: Duration) -> io::Result<Vec<Failure>> {
        let mut failures = Vec::new();
        for (path, _) in self.files()? {
            let Some(journal) = Journal::open(&path)? else { continue };
            let mut decoded = HashMap::new();
            for step in self.progress.entry(path).or_default().take_unmoved(&journal, wait) {
                let failure = decoded.entry(step).or_insert_with(|| {
                    let steps = journal.path(step);
                    has_passed_workspace(&journal, &steps)
                        .then(|| Failure::decode(&journal, &steps))?
                });
                failures.extend(failure.clone());
            }
        }
        Ok(failures)
    }

    /// Returns the id of the first process that entered a traced `main` or test, or had a failure.
    pub fn first_process(&mut self) -> io::Result<Option<u32>> {
        Ok(self.files()?.first().map(|(_, process)| *process))
    }

    /// Returns the endings since the last call, in order for each process.
    pub fn endings(&mut self) -> io::Result<Vec<Ending>> {
        let mut found = Vec::new();
        for (path, process) in self.files()? {
            let Some(journal) = Journal::open(&path)? else { continue };
            let mut file = File::open(&path)?;
            let progress = self.progress.entry(path).or_default();
            file.seek(SeekFrom::Start(BYTES + progress.ending_bytes))?;
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            for line in bytes.split_inclusive(|&byte| byte == b'\n') {
                let Some(line) = line.strip_suffix(b"\n") else { break };
                progress.ending_bytes += line.len() as u64 + 1;
                progress.add_ending(&journal, process, &String::from_utf8_lossy(line), &mut found);
            }
        }
        Ok(found)
    }

    /// Returns the last failures of one process or of any: at most three, the likeliest first.
    pub fn last_failures(&mut self, process: Option<u32>) -> io::Result<Vec<Failure>> {
        let mut failures = Vec::new();
        for (path, id) in self.files()?.into_iter().rev() {
            if failures.len() >= LAST_FAILURES || process.is_some_and(|wanted| wanted != id) {
                continue;
            }
            let Some(journal) = Journal::open(&path)? else { continue };
            let mut seen = HashSet::new();
            let distinct = journal.last_entries(ENTRIES).filter(|entry| seen.insert(entry.step));
            failures.extend(likeliest(&journal, distinct.map(|entry| journal.path(entry.step))));
        }
        failures.truncate(LAST_FAILURES);
        Ok(failures)
    }

    /// Returns each journal with the id of its process, the oldest first.
    fn files(&self) -> io::Result<Vec<(PathBuf, u32)>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let name = entry.file_name();
            let process = name.to_str().and_then(|name| name.split_once('-')?.0.parse().ok());
            if let Some(process) = process {
                files.push((entry.metadata()?.created().ok(), process, entry.path()));
            }
        }
        files.sort();
        Ok(files.into_iter().map(|(_, process, path)| (path, process)).collect())
    }
}

impl Progress {
    fn take_unmoved(&mut self, journal: &Journal, wait: Duration) -> Vec<u32> {
        let (now, last) = (Instant::now(), journal.last_entry());
        for back in 0..last.wrapping_sub(self.last_entry).min(ENTRIES) {
            self.moving.insert(last.wrapping_sub(back), (None, now));
        }
        self.last_entry = last;
        let mut unmoved = Vec::new();
        self.moving.retain(|&number, (step, since)| {
            let current = journal.entry(number).map(|entry| entry.step);
            let is_overwritten = journal.last_entry().wrapping_sub(number) >= ENTRIES;
            if current != *step && !is_overwritten {
                (*step, *since) = (current, now);
            }
            let has_settled = now - *since >= wait;
            unmoved.extend(step.filter(|_| has_settled));
            !has_settled
        });
        unmoved
    }

    fn add_ending(&mut self, journal: &Journal, process: u32, line: &str, found: &mut Vec<Ending>) {
        let Some((kind, thread, paths)) = endings::parse(line) else { return };
        let caught = self.caught.remove(thread);
        if kind == endings::RESUMED {
            let Some(failure) = caught else { return };
            self.unwrapped.insert(thread.into(), failure.clone());
            let thread = Some(String::from(thread)).filter(|name| !name.is_empty());
            found.push(Ending { process, thread, test: None, cause: Cause::Unwrapped(failure) });
        } else if kind != endings::CAUGHT {
            found.extend(self.ending(journal, process, (kind, thread, paths)));
        } else if let Some(failure) = self.unwrapped.remove(thread) {
            self.caught.insert(thread.into(), failure);
            let is_own = |it: &Ending| it.thread.as_deref().unwrap_or_default() == thread;
            if let Some(unwrap) = found.iter().rposition(|it| it.process == process && is_own(it)) {
                found.remove(unwrap);
            }
        }
    }

    fn ending(
        &mut self,
        journal: &Journal,
        process: u32,
        (kind, thread, paths): (&str, &str, Vec<Vec<Step>>),
    ) -> Option<Ending> {
        let newest = paths.first().and_then(|steps| Failure::decode(journal, steps));
        let cause = match kind {
            endings::UNWRAPPED => {
                self.unwrapped.insert(thread.into(), newest.clone()?);
                Cause::Unwrapped(newest?)
            }
            endings::TEST_PANICKED => match self.unwrapped.remove(thread) {
                Some(failure) => Cause::Unwrapped(failure),
                None => Cause::Panicked(likeliest(journal, paths.into_iter())),
            },
            _ => Cause::Returned(newest?),
        };
        let thread = Some(String::from(thread)).filter(|name| !name.is_empty());
        let is_of_test = [endings::LEFT_TEST, endings::TEST_PANICKED].contains(&kind);
        Some(Ending { process, test: thread.clone().filter(|_| is_of_test), thread, cause })
    }
}

/// Chooses from `paths`, the newest first. What stayed inside a dependency counts only if that is all.
fn likeliest(journal: &Journal, paths: impl Iterator<Item = Vec<Step>>) -> Vec<Failure> {
    let (mut reached, mut others): (Vec<Failure>, Vec<Failure>) = Default::default();
    for failure in paths.filter_map(|steps| Failure::decode(journal, &steps)) {
        let has_reached = failure.frames.iter().any(|frame| frame.in_workspace);
        let chosen = if has_reached { &mut reached } else { &mut others };
        let mut shown =
            chosen.iter().flat_map(|it| std::iter::successors(Some(it), |it| it.guess()));
        if chosen.len() < LAST_FAILURES && !shown.any(|it| it.frames == failure.frames) {
            chosen.push(failure);
        }
        if reached.len() == LAST_FAILURES {
            break;
        }
    }
    if reached.is_empty() { others } else { reached }
}
