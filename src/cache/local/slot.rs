//! Finds a function's store on this thread.
//!
//! A `static` in a generic function or `impl` is one for all instantiations, and cannot name their
//! types. So a slot holds its stores as `dyn Any`, and each store's type includes a marker that is
//! distinct for each instantiation: one comparison checks both.

use core::any::{Any, TypeId};
use core::cell::RefCell;
use core::mem::ManuallyDrop;
use std::collections::BTreeMap;
use std::thread::LocalKey;

use crate::raw::Tagged;

std::thread_local! {
    /// Stands in for slots that the thread's exit has destroyed, so that a call from a destructor
    /// can still recurse cheaply and see a cycle. A [`Late`] empties it.
    static LATE: ManuallyDrop<Slot> = const { ManuallyDrop::new(Slot::empty()) };
}

/// The thread-local of one cached function.
pub struct Slot(pub(super) RefCell<Stores>);

impl Slot {
    /// A slot with no stores, which allocates nothing.
    pub const fn empty() -> Self {
        Slot(RefCell::new(Stores::new()))
    }

    /// Calls `f` with the slot behind `key`, or with its stand-in.
    pub(super) fn with<R>(key: &'static LocalKey<Slot>, f: impl FnOnce(&Slot) -> R) -> Option<R> {
        if is_destroyed(key) { LATE.try_with(|slot| f(slot)).ok() } else { key.try_with(f).ok() }
    }
}

#[inline]
fn is_destroyed(key: &'static LocalKey<Slot>) -> bool {
    key.try_with(|_| ()).is_err()
}

/// Held by the outermost call that uses the stand-in, which it empties when dropped.
pub(super) struct Late(());

impl Late {
    /// Returns a guard if a store made for `key` now would be the first in the stand-in.
    pub(super) fn claim(key: &'static LocalKey<Slot>) -> Option<Late> {
        let is_empty = |slot: &Slot| slot.0.try_borrow().is_ok_and(|all| all.first.is_none());
        (is_destroyed(key) && LATE.try_with(|slot| is_empty(slot)) == Ok(true)).then(|| Late(()))
    }
}

impl Drop for Late {
    fn drop(&mut self) {
        let take = |slot: &Slot| Some(slot.0.try_borrow_mut().ok()?.take());
        drop(LATE.try_with(|slot| take(slot)));
    }
}

/// At most one value of each type.
pub(super) struct Stores {
    /// The only one, unless the function is generic.
    first: Option<Tagged>,
    others: BTreeMap<TypeId, Tagged>,
}

impl Stores {
    const fn new() -> Self {
        Stores { first: None, others: BTreeMap::new() }
    }

    #[inline]
    pub(super) fn get<T: Any>(&self) -> Option<&T> {
        self.first.as_ref()?.downcast_ref().or_else(|| self.other())
    }

    #[cold]
    #[inline(never)]
    fn other<T: Any>(&self) -> Option<&T> {
        self.others.get(&TypeId::of::<T>())?.downcast_ref()
    }

    pub(super) fn get_mut<T: Any>(&mut self) -> Option<&mut T> {
        let first = self.first.as_mut()?.downcast_mut();
        first.or_else(|| self.others.get_mut(&TypeId::of::<T>())?.downcast_mut())
    }

    /// Adds `store`, unless there is one of its type.
    pub(super) fn insert(&mut self, store: Tagged) {
        let id = store.id();
        match self.first.as_ref() {
            None => self.first = Some(store),
            Some(first) if first.id() == id => {}
            Some(_) => _ = self.others.entry(id).or_insert(store),
        }
    }

    fn take(&mut self) -> Self {
        core::mem::replace(self, Stores::new())
    }
}
