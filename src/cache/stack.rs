//! The runs that this thread is inside.
//!
//! An async run is on the stack only while it is polled. That is what tells a call nested in a
//! run from one that is merely concurrent with it.

use core::cell::{Cell, RefCell};
use core::mem::{self, ManuallyDrop};
use core::num::NonZeroUsize;
use core::ops::Range;
use core::panic::Location;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use core::time::Duration;
use std::boxed::Box;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;
use std::vec::Vec;

use smallvec::SmallVec;

use super::gate::Gate;
use super::key_set::KeySet;
use super::threads::{stack_pointer, thread_local};

thread_local! {
    // Without a destructor this works inside the destructors of other thread-locals. It holds
    // heap memory only while it holds a run.
    static STACK: ManuallyDrop<RefCell<Stack>> = const { ManuallyDrop::new(RefCell::new(Stack::EMPTY)) };
    // The innermost run, with its frame, if it is the first of its key. It joins the stack only when that is read.
    static NEWEST: Cell<Option<(Id, NonZeroUsize)>> = const { Cell::new(None) };
    static NEXT_ID: Cell<u64> = const { Cell::new(0) };
}

/// A number that the process gives out once: to a run, a key, or a point in a thread's life.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Id(pub(super) u64);

pub(super) type Ids = SmallVec<[Id; 4]>;

impl Id {
    /// Each thread takes ids a block at a time, so that threads seldom touch shared memory.
    const BLOCK: u64 = 1 << 24;

    #[inline]
    pub(super) fn new() -> Self {
        #[cold]
        fn take_block() -> u64 {
            static NEXT_BLOCK: AtomicUsize = AtomicUsize::new(1);
            NEXT_BLOCK.fetch_add(1, Relaxed) as u64 * Id::BLOCK
        }

        let id = NEXT_ID.try_with(|next| {
            let id = if next.get() % Id::BLOCK == 0 { take_block() } else { next.get() };
            next.set(id + 1);
            id
        });
        Id(id.unwrap_or_else(|_| take_block()))
    }

    /// Tells whether one thread is known to have made this id and then `later`.
    pub(super) fn precedes(self, later: Id) -> bool {
        self < later && self.0 / Id::BLOCK == later.0 / Id::BLOCK
    }
}

pub(super) struct Stack {
    pub(super) runs: SmallVec<[ActiveRun; 4]>,
    /// The depths of the runs that are [repeats](Notes::repeat) or have members, each with when it was entered or
    /// last gained one. Only a result that [has other runs](Sources::has_other_runs) can have come through the rest.
    changes: Vec<(usize, Id)>,
    /// The depths of the trials that have a gate.
    gated: Vec<usize>,
    /// For each sign of a [job](super::job): the depths of runs that have been found to be in one, from its first on.
    pub(super) jobs: [Vec<Range<usize>>; 2],
}

impl Stack {
    const EMPTY: Stack = Stack {
        runs: SmallVec::new_const(),
        changes: Vec::new(),
        gated: Vec::new(),
        jobs: [Vec::new(), Vec::new()],
    };

    /// Returns the runs that a result which was `made` then may have come through.
    pub(super) fn changed_since(&self, made: Id) -> impl Iterator<Item = &ActiveRun> {
        let changes = self.changes.iter().rev().take_while(move |(_, at)| !at.precedes(made));
        changes.map(|&(depth, _)| &self.runs[depth])
    }

    /// Records that the innermost run has changed.
    pub(super) fn note_change(&mut self) {
        let innermost = self.runs.len() - 1;
        self.changes.pop_if(|(depth, _)| *depth == innermost);
        self.changes.push((innermost, Id::new()));
    }

    /// Returns the trials that have a gate, oldest first, with no walk through a whole pile.
    pub(super) fn gated_runs(&self) -> impl DoubleEndedIterator<Item = &ActiveRun> {
        self.gated.iter().map(|&depth| &self.runs[depth])
    }
}

/// What the calls nested in a run need to know of it.
#[derive(Default)]
pub(super) struct ActiveRun {
    pub(super) key: Id,
    /// While it is on the stack: an address in the frame that calls its body.
    pub(super) frame: usize,
    /// Most runs have none.
    pub(super) notes: Option<Box<Notes>>,
}

#[derive(Default)]
pub(super) struct Notes {
    /// Its id, if it is a *repeat*: its key was in use when it began. If not, no stored result can have come
    /// through it, and it has the id of its key.
    pub(super) repeat: Option<Id>,
    /// Whether it began because a worker of a pool could wait no longer.
    pub(super) is_hurried: bool,
    pub(super) trial: Option<Trial>,
    /// On a pool this also takes in other jobs that lie between the runs of a cycle, so as not to store them.
    pub(super) place: PlaceOnCycle,
    /// The keys of the finished runs on its cycle.
    pub(super) members: KeySet,
    /// Those of the results that it has used.
    pub(super) sources: Sources,
    /// In the outermost run, this tells the results of cycles that their time is over.
    pub(super) lifetime: Option<Arc<()>>,
    /// In the outermost run: by the hash of each key, the time at which that first failed in it.
    pub(super) first_failures: BTreeMap<u64, u64>,
    /// In the outermost run on a pool: the keys that are sure to be on the cycles above it.
    pub(super) cyclic_keys: BTreeSet<Id>,
    /// In the outermost run on a pool: whether a call has begun to run all the jobs in the worker's queue.
    pub(super) has_emptied_queue: bool,
}

/// Where a `Cache` was called. A cached function knows its own place.
pub type Caller = Option<&'static Location<'static>>;

/// A run that began on a pool, on top of another of its key, by a call that may close a cycle.
pub(super) struct Trial {
    pub(super) caller: Caller,
    /// Its place among the trials on its stack, and among those of its key, from 1.
    pub(super) number: usize,
    pub(super) lap: usize,
    /// When it began, and the first trial of its key, by the worker's [clock](super::gate::working_time).
    pub(super) began: Instant,
    pub(super) first_began: Instant,
    /// When it began, if calls beneath it are letting it go first and may want its result.
    pub(super) shared_since: Option<Instant>,
    /// That of its gate, if it is to have one.
    pub(super) patience: Option<Duration>,
    /// Whether the jobs of `spawn_fifo` are run before its gate is shut.
    pub(super) is_sealed: bool,
    pub(super) gate: Option<Gate>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum PlaceOnCycle {
    #[default]
    Outside,
    /// The outermost run on a cycle.
    Start,
    Inside,
    /// On a cycle that goes through another thread or task.
    Across,
}

/// The keys that a result came through. No run of one of them may use that result.
#[derive(Clone, Default)]
pub(super) struct Sources {
    /// The longest chain of failures, each built on the next.
    pub(super) failures: KeySet,
    /// The keys of all the cycles beneath the result.
    pub(super) cycles: KeySet,
    /// Whether another job or thread was on one of those cycles at the time. If not, no run that was then under way
    /// is among these.
    pub(super) has_other_runs: bool,
    /// When the result was made.
    pub(super) made: Id,
}

impl Sources {
    pub(super) fn is_empty(&self) -> bool {
        self.failures.is_empty() && self.cycles.is_empty()
    }
}

impl ActiveRun {
    pub(super) fn id(&self) -> Id {
        self.notes.as_ref().and_then(|notes| notes.repeat).unwrap_or(self.key)
    }

    pub(super) fn notes(&mut self) -> &mut Notes {
        self.notes.get_or_insert_default()
    }

    #[inline]
    pub(super) fn trial(&self) -> Option<&Trial> {
        self.notes.as_ref()?.trial.as_ref()
    }

    #[inline]
    pub(super) fn has(&self, note: impl FnOnce(&Notes) -> bool) -> bool {
        self.notes.as_deref().is_some_and(note)
    }

    /// Puts the run on this thread's stack.
    #[inline(always)]
    pub(super) fn enter(mut self) -> Entered {
        self.frame = stack_pointer();
        match self.notes {
            None => {
                if newest().is_some() {
                    with_stack(|_| ());
                }
                let frame = NonZeroUsize::MIN | self.frame;
                _ = NEWEST.try_with(|newest| newest.set(Some((self.key, frame))));
            }
            _ => with_stack(|stack| {
                let is_change =
                    self.has(|notes| notes.repeat.is_some() || !notes.members.is_empty());
                if self.trial().is_some_and(|trial| trial.gate.is_some()) {
                    stack.gated.push(stack.runs.len());
                }
                stack.runs.push(self);
                is_change.then(|| stack.note_change());
            }),
        }
        Entered(())
    }
}

/// Stands for the innermost run, which it takes off the stack if a panic drops it.
pub struct Entered(());

impl Entered {
    /// Is `leave` for a run whose notes are of no account.
    #[inline(always)]
    pub(super) fn leave_plain(self) {
        if NEWEST.try_with(|newest| newest.take()).is_ok_and(|id| id.is_some()) {
            mem::forget(self);
        }
    }

    pub(super) fn leave(self) -> ActiveRun {
        mem::forget(self);
        pop()
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        pop();
    }
}

fn pop() -> ActiveRun {
    with_stack(|stack| {
        let run = stack.runs.pop().unwrap_or_default();
        stack.changes.pop_if(|(depth, _)| *depth == stack.runs.len());
        stack.gated.pop_if(|depth| *depth == stack.runs.len());
        let mut has_heap = stack.runs.spilled() || stack.changes.capacity() > 0;
        for jobs in stack.jobs.iter_mut().filter(|jobs| jobs.capacity() > 0) {
            has_heap = true;
            jobs.pop_if(|job| {
                job.end = job.end.min(stack.runs.len());
                job.start == job.end
            });
        }
        if has_heap && stack.runs.is_empty() {
            *stack = Stack::EMPTY;
        }
        run
    })
}

/// Returns the runs that the current call is nested in.
pub(super) fn enclosing_runs() -> Ids {
    with_stack(|stack| stack.runs.iter().map(ActiveRun::id).collect())
}

pub(super) fn outermost_run() -> Option<Id> {
    with_stack(|stack| Some(stack.runs.first()?.id()))
}

#[inline(always)]
fn newest() -> Option<(Id, NonZeroUsize)> {
    NEWEST.try_with(Cell::get).ok().flatten()
}

#[inline(always)]
pub(super) fn innermost_has_notes() -> bool {
    newest().is_none()
        && with_stack(|stack| stack.runs.last().is_none_or(|run| run.notes.is_some()))
}

#[inline(never)]
pub(super) fn with_stack<R: Default>(f: impl FnOnce(&mut Stack) -> R) -> R {
    let with = |stack: &ManuallyDrop<RefCell<Stack>>| {
        let mut stack = stack.borrow_mut();
        if let Ok(Some((key, frame))) = NEWEST.try_with(Cell::take) {
            stack.runs.push(ActiveRun { key, frame: frame.get(), notes: None });
        }
        f(&mut stack)
    };
    STACK.try_with(with).unwrap_or_default()
}
