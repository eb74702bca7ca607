//! Keeps a thread-local cache working while its thread ends.

use core::any::Any;
use core::cell::RefCell;
use core::mem::ManuallyDrop;
use std::rc::Rc;
use std::thread::LocalKey;

type Slot = super::slot::Slot<dyn Any>;

/// Calls `f` with this thread's slot or, once that has been destroyed, with the stand-in.
pub(super) fn with_slot<R>(slot: &'static LocalKey<Slot>, f: impl FnOnce(&Slot) -> R) -> Option<R> {
    if !is_destroyed(slot) {
        return slot.try_with(f).ok();
    }
    Some(f(&*STAND_IN.try_with(|stand_in| stand_in.borrow().clone()).ok()??))
}

#[inline]
pub(super) fn is_destroyed(slot: &'static LocalKey<Slot>) -> bool {
    slot.try_with(|_| ()).is_err()
}

std::thread_local! {
    /// Takes the place of the slots that the thread's exit has destroyed, so that a call from a
    /// destructor can still recurse cheaply and see a cycle.
    static STAND_IN: ManuallyDrop<RefCell<Option<Rc<Slot>>>> =
        const { ManuallyDrop::new(RefCell::new(None)) };
}

/// Is held by the outermost call that uses the stand-in, which it frees when dropped.
pub(super) struct StandIn(());

impl StandIn {
    /// Makes the stand-in, unless an enclosing call has.
    #[cold]
    pub(super) fn if_absent() -> Option<StandIn> {
        let create = |stand_in: &ManuallyDrop<RefCell<Option<_>>>| {
            let is_absent = stand_in.borrow().is_none();
            is_absent.then(|| {
                stand_in.replace(Some(Rc::new(Slot::empty())));
                StandIn(())
            })
        };
        STAND_IN.try_with(create).ok()?
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        drop(STAND_IN.try_with(|stand_in| stand_in.take()));
    }
}
