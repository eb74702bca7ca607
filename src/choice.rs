//! Lets an expansion choose code by a type that it cannot see.
//!
//! A macro has only the spelling of a type, and an alias can hide anything. Two impls of a trait cannot
//! overlap, so a trait cannot say "this for a `Maybe`, and that for the rest". Method lookup can: it
//! skips an impl whose type or bounds do not fit, follows `Deref`, and tries again.
//!
//! ```text
//! struct Returns<R, const CHOICE: u8 = 0>(PhantomData<R>);
//! choices!(Returns<R>: 0 -> 1);
//!
//! impl<T> Returns<Maybe<T>, 0> { fn name(self) -> &'static str { "ours" } }
//! impl<R> Returns<R, 1>        { fn name(self) -> &'static str { "other" } }
//!
//! Returns::<Maybe<u8>>(PhantomData).name()   // "ours": the first impl fits
//! Returns::<String>(PhantomData).name()      // "other": it does not, so `Deref` leads to `CHOICE` 1
//! ```
//!
//! The choice is made where the call is written, so the call has to be in the expansion itself. A type
//! that is not yet inferred fits the first impl that could apply, and is then fixed by it.
//!
//! `Deref` cannot move a value. Where the receiver holds one, the second choice is a method of a trait,
//! which lookup tries after the type's own methods.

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
pub(crate) use choices;
