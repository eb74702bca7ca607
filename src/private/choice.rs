//! Lets an expansion choose code by a type that it cannot see.
//!
//! A macro calls a method on a value with no size, whose type has a `CHOICE` of 0. If no impl for
//! that type has the method, the compiler follows `Deref` to the same type with the next `CHOICE`,
//! and so on. A type that is not yet inferred fits the first impl that could apply, and is fixed by it.

/// Implements `Deref` from each `CHOICE` of a struct around a `PhantomData` to the next.
macro_rules! choices {
    ($name:ident<$parameter:ident>: $($from:literal -> $to:literal),*) => {
        $(impl<$parameter> core::ops::Deref for $name<$parameter, $from> {
            type Target = $name<$parameter, $to>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                &$name(core::marker::PhantomData)
            }
        })*

        impl<$parameter, const CHOICE: u8> Clone for $name<$parameter, CHOICE> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$parameter, const CHOICE: u8> Copy for $name<$parameter, CHOICE> {}
    };
}
pub(super) use choices;
