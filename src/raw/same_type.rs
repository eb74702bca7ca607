//! Recognises one of our own types behind a type parameter that need not be `'static`.
//!
//! `Any` cannot: it demands `'static`, which would stop some users' code from compiling.

use core::any::TypeId;
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};

use super::AppendOnly;

/// A type that is the only one with its `TypeId`, even among types that borrow.
///
/// # Safety
///
/// No lifetime appears in the type or in its type arguments.
pub(crate) unsafe trait LifetimeFree: 'static {}

/// Implements [`LifetimeFree`] for a type given by its bare name. That must not be an alias that hides
/// a lifetime.
macro_rules! lifetime_free {
    ($name:ident) => {
        #[allow(unsafe_code)]
        // SAFETY: the type has no lifetime, as the macro requires.
        unsafe impl $crate::raw::LifetimeFree for $name {}
    };
}
pub(crate) use lifetime_free;

/// Proof that `T` is `Ours`, or is transparent around it. In an optimized build, the check and the casts cost nothing.
pub(crate) struct SameType<T, Ours>(Invariant<T>, Invariant<Ours>);

type Invariant<T> = PhantomData<fn(T) -> T>;

impl<T, Ours: LifetimeFree> SameType<T, Ours> {
    #[inline]
    pub(crate) fn check() -> Option<Self> {
        (id_without_lifetimes::<T>() == TypeId::of::<Ours>())
            .then_some(Self(PhantomData, PhantomData))
    }

    /// As `check`, but `T` may also be a wrapper that [`list_wrapper`] has listed.
    #[inline]
    pub(crate) fn check_wrapped() -> Option<Self> {
        Self::check().or_else(|| {
            let ids = [id_without_lifetimes::<T>(), TypeId::of::<Ours>()];
            let is_listed = const { size_of::<T>() == size_of::<Ours>() }
                && WRAPPERS.find(|listed| *listed == ids).is_some();
            is_listed.then_some(Self(PhantomData, PhantomData))
        })
    }

    #[inline]
    pub(crate) fn to_ours(&self, value: T) -> Ours {
        // SAFETY: the types have one layout, and the original is not dropped.
        unsafe { mem::transmute_copy(&ManuallyDrop::new(value)) }
    }

    #[inline]
    pub(crate) fn to_theirs(&self, value: Ours) -> T {
        // SAFETY: as above.
        unsafe { mem::transmute_copy(&ManuallyDrop::new(value)) }
    }
}

/// A generic type that is nothing but an `Inner`, such as a `Traced<E>`.
///
/// # Safety
///
/// The type is `repr(transparent)` around an `Inner`.
pub(crate) unsafe trait Transparent<Inner>: 'static {}

/// Implements [`Transparent`] for a struct with one type parameter, which must be `repr(transparent)`
/// around `$inner`.
macro_rules! transparent {
    ($name:ident<$parameter:ident>, $inner:ty) => {
        #[allow(unsafe_code)]
        // SAFETY: the type is transparent, as the macro requires.
        unsafe impl<$parameter: 'static> $crate::raw::Transparent<$inner> for $name<$parameter> {}
    };
}
pub(crate) use transparent;

/// The ids of transparent types, each with that of its inner type. A `TypeId` does not tell which generic
/// type it is an instance of, so each instance is listed when its first value is made.
static WRAPPERS: AppendOnly<[TypeId; 2]> = AppendOnly::new();

/// Lets [`SameType::check_wrapped`] recognise a `Wrapper`.
#[inline]
pub(crate) fn list_wrapper<Wrapper: Transparent<Inner>, Inner: LifetimeFree>() {
    let ids = [TypeId::of::<Wrapper>(), TypeId::of::<Inner>()];
    if WRAPPERS.find(|listed| *listed == ids).is_none() {
        WRAPPERS.add(ids);
    }
}

/// Returns the id that `T` would have if each of its lifetimes were `'static`.
#[inline]
fn id_without_lifetimes<T>() -> TypeId {
    trait Identify {
        fn id(&self) -> TypeId
        where
            Self: 'static;
    }

    impl<T> Identify for PhantomData<T> {
        #[inline]
        fn id(&self) -> TypeId
        where
            Self: 'static,
        {
            TypeId::of::<T>()
        }
    }

    let borrowing: &dyn Identify = &PhantomData::<T>;
    // SAFETY: only a lifetime changes, and `id` reads nothing through its receiver.
    unsafe { mem::transmute::<&dyn Identify, &(dyn Identify + 'static)>(borrowing) }.id()
}

/// Downcasts what `Error::cause` returns, which unlike a source is not `'static`.
#[cfg(not(feature = "std"))]
pub(crate) fn downcast_cause<Ours: core::error::Error + LifetimeFree>(
    cause: &dyn core::error::Error,
) -> Option<&Ours> {
    use core::error::Error;
    // SAFETY: only a lifetime changes, and the result is used only if it is a type with none.
    unsafe { mem::transmute::<&dyn Error, &(dyn Error + 'static)>(cause) }.downcast_ref()
}
