//! The runs that this thread is inside.
//!
//! An async run is on the stack only while it is polled. That is what tells a call nested in a
//! run from one that is merely concurrent with it.

use core::cell::{Cell, RefCell};
use core::mem::{self, ManuallyDrop};
use core::num::NonZeroU64;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use smallvec::SmallVec;

use super::lineage::Lineage;

std::thread_local! {
    // Without a destructor this works inside the destructors of other thread-locals. It holds
    // heap memory only while it holds a run.
    static STACK: ManuallyDrop<RefCell<Stack>> = ManuallyDrop::default();
}

type Stack = SmallVec<[ActiveRun; 4]>;

/// Identifies a flight among all that the process has had.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FlightId(NonZeroU64);

pub(super) type FlightIds = SmallVec<[FlightId; 4]>;

impl FlightId {
    pub(super) const MIN: FlightId = FlightId(NonZeroU64::MIN);
    pub(super) const MAX: FlightId = FlightId(NonZeroU64::MAX);

    /// Each thread takes ids a block at a time, so that threads seldom touch shared memory.
    #[inline]
    pub(super) fn new() -> Self {
        const BLOCK: u64 = 1 << 20;
        // Not a lock: the first contention on one allocates a table that is never freed.
        static NEXT_BLOCK: AtomicUsize = AtomicUsize::new(1);
        std::thread_local!(static NEXT: Cell<u64> = const { Cell::new(0) });

        #[cold]
        fn take_block() -> u64 {
            NEXT_BLOCK.fetch_add(1, Relaxed) as u64 * BLOCK
        }

        let id = NEXT.try_with(|next| {
            let id = if next.get() % BLOCK == 0 { take_block() } else { next.get() };
            next.set(id + 1);
            id
        });
        FlightId(NonZeroU64::MIN.saturating_add(id.unwrap_or_else(|_| take_block())))
    }

    /// Tells whether the current call is nested in a run of this flight.
    pub(super) fn encloses_caller(self) -> bool {
        with_stack(|stack| stack.iter().any(|run| run.flight == Some(self)))
    }

    /// Returns the flights that the current call is nested in.
    pub(super) fn enclosing() -> FlightIds {
        with_stack(|stack| stack.iter().filter_map(|run| run.flight).collect())
    }
}

/// What the calls nested in a run need to know of it.
#[derive(Default)]
pub(super) struct ActiveRun {
    pub(super) flight: Option<FlightId>,
    pub(super) hash: u64,
    /// Whether a nested call for the same key gets a `Cycle` error. If not, refusing this run a
    /// stored result could start an endless recursion, so its key is in no lineage.
    pub(super) reports_cycles: bool,
    /// The longest lineage among the results that nested calls have returned.
    pub(super) used: Option<Lineage>,
}

impl ActiveRun {
    /// Puts the run on this thread's stack.
    #[inline]
    pub(super) fn enter(self) -> Entered {
        with_stack(|stack| stack.push(self));
        Entered(())
    }
}

/// Stands for the innermost run, which it takes off the stack if a panic drops it.
pub struct Entered(());

impl Entered {
    #[inline]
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

#[inline]
fn pop() -> ActiveRun {
    with_stack(|stack| {
        let run = stack.pop().unwrap_or_default();
        if stack.spilled() && stack.is_empty() {
            *stack = Stack::new();
        }
        run
    })
}

/// Records that the current call returns a result of this lineage, unless that result came through
/// the key of an enclosing run. Tells whether the call may return it.
pub(super) fn try_use(lineage: &Lineage) -> bool {
    let is_circular = with_stack(|stack| {
        stack.iter().any(|run| run.reports_cycles && lineage.contains(run.hash))
    });
    if !is_circular {
        record_use(lineage);
    }
    !is_circular
}

/// Records that the current call returns a result of this lineage.
pub(super) fn record_use(lineage: &Lineage) {
    with_stack(|stack| {
        if let Some(run) = stack.last_mut()
            && run.used.as_ref().is_none_or(|longest| longest.len() < lineage.len())
        {
            run.used = Some(lineage.clone());
        }
    });
}

#[inline]
fn with_stack<R: Default>(f: impl FnOnce(&mut Stack) -> R) -> R {
    STACK.try_with(|stack| f(&mut stack.borrow_mut())).unwrap_or_default()
}
