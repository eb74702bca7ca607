//! Without `std` there are no thread-locals, and only a `Traced` can be found, by itself or in a
//! `Box` or an `Arc`. It gives its list as its `cause()`, where other errors give their source.
#![expect(deprecated, reason = "`cause` is the only other method that pointers forward")]

use core::error::Error as StdError;
use core::ptr;

use crate::error::node::Trace;
use crate::raw::{downcast_cause, lifetime_free};

lifetime_free!(Trace);

/// Returns `false` if `error` has no source and forwards to none of our errors.
#[inline]
pub(crate) fn may_hold_ours(error: &(impl StdError + ?Sized)) -> bool {
    error.cause().is_some() || error.source().is_some()
}

/// Returns the error of ours to which `wrapper` forwards `source()`.
pub(crate) fn source_forwarded_to(wrapper: &(impl StdError + ?Sized)) -> Option<Trace> {
    let cause: &Trace = downcast_cause(wrapper.cause()?)?;
    let is_source = wrapper.source().is_some_and(|source| ptr::addr_eq(source, cause));
    (!is_source).then(|| cause.clone())
}

/// Returns the error of ours inside `wrapper`, if the wrapper adds no text or source to it.
pub(crate) fn content(wrapper: &dyn StdError) -> Option<Trace> {
    source_forwarded_to(wrapper)
}

/// There is never a probe to answer.
pub(crate) fn answer_source(_: &Trace) -> bool {
    false
}

/// There is never a probe to answer.
pub(crate) fn answer_display(_: &Trace) -> Option<&'static str> {
    None
}
