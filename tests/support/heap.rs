//! An allocator that charges each block to the account of the thread that asked for it, so that
//! tests can count bytes exactly while other tests run beside them.
#![allow(dead_code, reason = "each test file uses a part of this")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{panic, thread};

/// Too small for anything that recurses over a long error.
const STACK_SIZE: usize = 128 * 1024;

#[derive(Default)]
pub struct Account {
    allocations: AtomicUsize,
    live_bytes: AtomicUsize,
}

type Owner = Option<&'static Account>;

thread_local!(static CURRENT: Cell<Owner> = const { Cell::new(None) });

impl Account {
    pub fn open() -> &'static Account {
        // A block may be freed at any time, so its account stays, in sight of leak checkers.
        static ALL: Mutex<Vec<&Account>> = Mutex::new(Vec::new());
        let account = Box::leak(Box::default());
        ALL.lock().unwrap().push(account);
        account
    }

    pub fn live_bytes(&self) -> usize {
        self.live_bytes.load(Relaxed)
    }

    /// Counts the allocations of `work`, which runs on a thread of this account.
    pub fn allocations_in(&self, work: impl FnOnce()) -> usize {
        let before = self.allocations.load(Relaxed);
        work();
        self.allocations.load(Relaxed) - before
    }

    /// Runs `work` on each of `threads` new threads, which have small stacks and capture no
    /// backtraces, and waits until their thread-locals are gone.
    pub fn on_threads(&'static self, threads: usize, work: impl Fn() + Sync) {
        thread::scope(|scope| {
            let charged = || {
                CURRENT.set(Some(self));
                #[cfg(feature = "backtrace")]
                errframe::with_backtraces(false, &work);
                #[cfg(not(feature = "backtrace"))]
                work();
            };
            let spawn =
                |_| thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, charged);
            for worker in (0..threads).map(spawn).collect::<Vec<_>>() {
                worker.unwrap().join().unwrap_or_else(|panic| panic::resume_unwind(panic));
            }
        });
    }
}

/// Runs `work` on a new thread with a new account, and checks that the thread leaves nothing.
pub fn without_leaks(work: impl Fn(&'static Account) + Sync) {
    let account = Account::open();
    account.on_threads(1, || work(account));
    assert_eq!(account.live_bytes(), 0, "bytes left after the thread ended");
}

struct Charging;

#[global_allocator]
static HEAP: Charging = Charging;

/// Returns the layout of a block with its owner behind it, and the owner's offset.
fn with_owner(layout: Layout) -> (Layout, usize) {
    layout.extend(Layout::new::<Owner>()).unwrap()
}

// SAFETY: each block is the start of a larger one from the system, with no less alignment.
unsafe impl GlobalAlloc for Charging {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (whole, offset) = with_owner(layout);
        // SAFETY: the size is not zero.
        let block = unsafe { System.alloc(whole) };
        if !block.is_null() {
            let owner = CURRENT.get();
            // SAFETY: `whole` has room for an aligned owner at `offset`.
            unsafe { block.add(offset).cast::<Owner>().write(owner) };
            if let Some(account) = owner {
                account.allocations.fetch_add(1, Relaxed);
                account.live_bytes.fetch_add(layout.size(), Relaxed);
            }
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let (whole, offset) = with_owner(layout);
        // SAFETY: `alloc` wrote the owner there.
        if let Some(account) = unsafe { block.add(offset).cast::<Owner>().read() } {
            account.live_bytes.fetch_sub(layout.size(), Relaxed);
        }
        // SAFETY: `alloc` got the block from the system with this layout.
        unsafe { System.dealloc(block, whole) };
    }
}
