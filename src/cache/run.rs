//! Names each run of a cached body, and tracks the runs that this thread is inside.
//!
//! An async run is on the stack only while it is polled. That is what tells a call nested in a
//! run from one that is merely concurrent with it.

use core::cell::RefCell;
use core::future::poll_fn;
use core::mem::ManuallyDrop;
use core::pin::pin;
use std::sync::Arc;
use std::vec::Vec;

use smallvec::SmallVec;

std::thread_local! {
    // Without a destructor this works inside the destructors of other thread-locals. It holds
    // heap memory only while it holds a run.
    static STACK: ManuallyDrop<RefCell<Stack>> = ManuallyDrop::default();
}

type Stack = SmallVec<[Run; 4]>;

/// The identity of a run: an address, which cannot be reused while a clone lives.
#[derive(Clone)]
pub(super) struct Run(Arc<()>);

impl Run {
    pub(super) fn new() -> Self {
        Run(Arc::new(()))
    }

    #[inline]
    pub(super) fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Counts this and its clones.
    pub(super) fn holders(&self) -> usize {
        Arc::strong_count(&self.0)
    }

    /// Puts the run on this thread's stack until the guard is dropped.
    pub(super) fn enter(&self) -> Entered {
        with_stack(|stack| stack.push(self.clone()));
        Entered(())
    }

    /// Tells whether the current call is nested in this run.
    pub(super) fn encloses_caller(&self) -> bool {
        with_stack(|stack| stack.iter().any(|run| run.id() == self.id()))
    }

    /// Returns the runs that the current call is nested in.
    pub(super) fn enclosing() -> Vec<Run> {
        with_stack(|stack| stack.to_vec())
    }
}

/// Takes the innermost run off the stack when dropped.
pub(super) struct Entered(());

impl Drop for Entered {
    fn drop(&mut self) {
        with_stack(|stack| {
            stack.pop();
            if stack.spilled() && stack.is_empty() {
                *stack = Stack::new();
            }
        });
    }
}

/// Awaits a body, with `run` on the stack during each poll.
///
/// It takes a closure because a future passed by value would be laid out twice.
pub(super) async fn poll_inside<F: Future>(
    run: Option<&Run>,
    body: impl FnOnce() -> F,
) -> F::Output {
    let mut body = pin!(body());
    poll_fn(|context| {
        let _entered = run.map(Run::enter);
        body.as_mut().poll(context)
    })
    .await
}

#[inline]
fn with_stack<R: Default>(f: impl FnOnce(&mut Stack) -> R) -> R {
    STACK.try_with(|stack| f(&mut stack.borrow_mut())).unwrap_or_default()
}
