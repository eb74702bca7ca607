//! A user's value, of any type, stored inside a node.

use alloc::boxed::Box;
use alloc::string::String;
use core::any::TypeId;
use core::cell::UnsafeCell;
use core::mem::{self, ManuallyDrop, MaybeUninit};

#[cfg(feature = "std")]
use super::nested_drops::{NestedDrop, drop_in_turn};
use super::spare_blocks::{drop_box, drop_string, new_box};
use crate::payload::{BoxedError, Payload, Role};

/// A value of any type. One of up to three words, such as a `String`, needs no allocation.
///
/// Invariants, for the type `V` given to [`Value::new`]:
///
/// 1. `storage` holds an initialized `V` if `fits::<V>()`, and otherwise a `Box<V>`.
/// 2. `vtable` was made for `V`. Neither field is ever replaced without the other.
/// 3. `V` is `Send + Sync + 'static`.
/// 4. The value leaves `storage` once: by `downcast`, which forgets `self`, or by `drop`.
pub(crate) struct Value {
    storage: Storage,
    vtable: &'static Vtable,
}

/// An `UnsafeCell`, because the value may change behind a shared reference, as a `Mutex` does.
struct Storage(UnsafeCell<MaybeUninit<[usize; 3]>>);

struct Vtable {
    type_id: fn() -> TypeId,
    type_name: Option<fn() -> &'static str>,
    payload: unsafe fn(&Storage) -> Option<Payload<'_>>,
    into_error: fn(Value) -> Result<BoxedError, Value>,
    #[cfg(feature = "anyhow")]
    into_anyhow: fn(Value, Option<anyhow::Error>) -> Option<anyhow::Error>,
    #[cfg(feature = "anyhow")]
    way_back: fn(anyhow::Error) -> Value,
    drop: Option<unsafe fn(&mut Value)>,
}

// SAFETY: a shared `Value` gives out only shared references to a `V` that is `Sync` (3).
unsafe impl Sync for Value {}

const fn fits<V>() -> bool {
    size_of::<V>() <= size_of::<Storage>() && align_of::<V>() <= align_of::<Storage>()
}

impl Value {
    #[inline]
    pub(crate) fn new<V: Send + Sync + 'static, R: Role<V>>(value: V) -> Self {
        let storage = Storage(UnsafeCell::new(MaybeUninit::uninit()));
        if fits::<V>() {
            // SAFETY: the storage is large enough for a `V` and aligned for one.
            unsafe { storage.0.get().cast::<V>().write(value) };
        } else {
            // SAFETY: a box of a sized type is one word.
            unsafe { storage.0.get().cast::<Box<V>>().write(new_box(value)) };
        }
        let vtable = const {
            &Vtable {
                type_id: TypeId::of::<V>,
                type_name: R::TYPE_NAME,
                payload: Storage::payload::<V, R>,
                into_error: |value| match R::INTO_ERROR {
                    Some(into_error) => value.downcast().map(into_error),
                    None => Err(value),
                },
                #[cfg(feature = "anyhow")]
                into_anyhow: |value, beneath| R::into_anyhow(value.downcast().ok()?, beneath),
                #[cfg(feature = "anyhow")]
                way_back: Self::new::<anyhow::Error, R::InAnyhow>,
                drop: if fits::<V>() && !mem::needs_drop::<V>() {
                    None
                } else {
                    Some(Self::drop_as::<V>)
                },
            }
        };
        Self { storage, vtable }
    }

    pub(crate) fn payload(&self) -> Option<Payload<'_>> {
        // SAFETY: the function was made for the type in the storage (1, 2).
        unsafe { (self.vtable.payload)(&self.storage) }
    }

    /// Boxes the value, if its role is that of a standard error.
    pub(crate) fn into_error(self) -> Result<BoxedError, Self> {
        (self.vtable.into_error)(self)
    }

    /// Moves the value into an error of anyhow's, over the messages `beneath` it.
    #[cfg(feature = "anyhow")]
    pub(crate) fn into_anyhow(self, beneath: Option<anyhow::Error>) -> Option<anyhow::Error> {
        (self.vtable.into_anyhow)(self, beneath)
    }

    /// Returns what stores an error of anyhow's that this value has moved into: see [`Role::InAnyhow`].
    #[cfg(feature = "anyhow")]
    pub(crate) fn way_back(&self) -> fn(anyhow::Error) -> Self {
        self.vtable.way_back
    }

    /// Names the value's type, if its role is that of a standard error.
    pub(crate) fn type_name(&self) -> Option<&'static str> {
        self.vtable.type_name.map(|name| name())
    }

    pub(crate) fn is<V: 'static>(&self) -> bool {
        (self.vtable.type_id)() == TypeId::of::<V>()
    }

    pub(crate) fn downcast_ref<V: 'static>(&self) -> Option<&V> {
        // SAFETY: the type was just checked (1, 2).
        self.is::<V>().then(|| unsafe { self.storage.get() })
    }

    pub(crate) fn downcast_mut<V: 'static>(&mut self) -> Option<&mut V> {
        // SAFETY: the type was just checked (1, 2).
        self.is::<V>().then(|| unsafe { self.storage.get_mut() })
    }

    pub(crate) fn downcast<V: 'static>(self) -> Result<V, Self> {
        if !self.is::<V>() {
            return Err(self);
        }
        // SAFETY: the type was just checked (1, 2), and `self` is not dropped (4).
        Ok(unsafe { ManuallyDrop::new(self).storage.take() })
    }

    /// Requires that `self` was made for a `V`, and is not used again.
    unsafe fn drop_as<V: 'static>(&mut self) {
        if TypeId::of::<V>() == TypeId::of::<String>() {
            // SAFETY: the caller vouches for a `V`, which is a `String`.
            return drop_string(unsafe { self.storage.take() });
        }
        #[cfg(feature = "std")]
        if TypeId::of::<V>() == TypeId::of::<std::io::Error>() {
            // SAFETY: the caller vouches for a `V`, which is an `io::Error`.
            let error = unsafe { self.storage.get::<std::io::Error>() };
            // The commonest error of all owns nothing unless it holds another.
            if error.get_ref().is_none() {
                return;
            }
        }
        #[cfg(feature = "std")]
        let _nested = match mem::needs_drop::<V>().then(NestedDrop::enter) {
            // SAFETY: `self` is not used again, so this moves it.
            Some(None) => return drop_in_turn(unsafe { core::ptr::read(self) }),
            entered => entered,
        };
        // SAFETY: the caller vouches for the contents.
        unsafe { self.storage.drop_value::<V>() };
    }
}

impl Drop for Value {
    #[inline]
    fn drop(&mut self) {
        if let Some(drop) = self.vtable.drop {
            // SAFETY: the function was made for the type in the storage (1, 2), still there (4).
            unsafe { drop(self) };
        }
    }
}

/// Each method requires that the storage was filled with a `V` as in (1), and still holds it. After
/// `take` or `drop_value` it no longer does.
impl Storage {
    unsafe fn get<V: 'static>(&self) -> &V {
        let storage = self.0.get();
        // SAFETY: the caller vouches for the contents, and `&self` rules out a `&mut` to them.
        unsafe { if fits::<V>() { &*storage.cast::<V>() } else { &*storage.cast::<Box<V>>() } }
    }

    unsafe fn get_mut<V: 'static>(&mut self) -> &mut V {
        let storage = self.0.get();
        // SAFETY: the caller vouches for the contents, and `&mut self` rules out other references.
        unsafe {
            if fits::<V>() { &mut *storage.cast::<V>() } else { &mut *storage.cast::<Box<V>>() }
        }
    }

    unsafe fn take<V>(&mut self) -> V {
        let storage = self.0.get();
        // SAFETY: the caller vouches for the contents, and does not use them again.
        unsafe {
            if fits::<V>() { storage.cast::<V>().read() } else { *storage.cast::<Box<V>>().read() }
        }
    }

    unsafe fn drop_value<V: 'static>(&mut self) {
        let storage = self.0.get();
        if fits::<V>() {
            // SAFETY: the caller vouches for the contents, and does not use them again.
            unsafe { storage.cast::<V>().drop_in_place() };
        } else {
            // SAFETY: as above.
            drop_box(unsafe { storage.cast::<Box<V>>().read() });
        }
    }

    unsafe fn payload<V: 'static, R: Role<V>>(&self) -> Option<Payload<'_>> {
        // SAFETY: `get` has the same requirement as this method.
        R::payload(unsafe { self.get() })
    }
}
