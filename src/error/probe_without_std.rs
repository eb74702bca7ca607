//! What `probe.rs` can do with no thread-local. An `Error` always gives its list as its `deref`. Of
//! transparent wrappers only a `Traced` is found, by itself or in a `Box` or an `Arc`: it gives its
//! list as its `cause()`, where other errors give their source.
#![expect(deprecated, reason = "`cause` is the only other method that pointers forward")]

use core::error::Error as StdError;
use core::ptr;

use super::node::Trace;
use super::sources::Link;
use crate::raw::{downcast_cause, lifetime_free};

lifetime_free!(Trace);

/// Returns `false` if `error` has no source and forwards to none of our errors.
#[inline]
pub(super) fn may_hold_ours(error: &(impl StdError + ?Sized)) -> bool {
    error.cause().is_some() || error.source().is_some()
}

pub(super) fn source_of(wrapper: Link<'_>) -> Option<Link<'_>> {
    wrapper.source()
}

/// Returns the error of ours to which `wrapper` forwards `source()`.
pub(super) fn source_forwarded_to(wrapper: &(impl StdError + ?Sized)) -> Option<Trace> {
    let cause: &Trace = downcast_cause(wrapper.cause()?)?;
    let is_source = wrapper.source().is_some_and(|source| ptr::addr_eq(source, cause));
    (!is_source).then(|| cause.clone())
}

/// Returns the error of ours inside `wrapper`, if the wrapper adds no text or source to it.
pub(super) fn behind_transparent(wrapper: &dyn StdError) -> Option<Trace> {
    source_forwarded_to(wrapper)
}

/// Only the list can be recognised when it comes back.
pub(super) fn wants_list() -> bool {
    true
}

/// There is never a probe to answer.
pub(super) fn answer_source(_: &Trace) -> bool {
    false
}

/// There is never a probe to answer.
pub(crate) fn answer_display(_: &Trace) -> Option<&'static str> {
    None
}
