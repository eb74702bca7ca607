//! The broad classes of failure.

use core::fmt;

/// What sort of failure an [`Error`](crate::Error) is, for callers that branch on it.
///
/// ```
/// use errframe::{ErrorKind, format_err};
///
/// let error = format_err!(kind: ErrorKind::TimedOut, "no reply").context("calling billing");
/// assert_eq!(error.kind(), ErrorKind::TimedOut);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No kind was set. Every foreign error starts as this, `io::Error` too.
    Other,
    /// The condition of an [`ensure!`](crate::ensure) did not hold.
    CheckFailed,
    /// A value has the right type, but is not acceptable.
    InvalidValue,
    /// An index or a number lies outside its bounds.
    OutOfRange,
    /// A value has the wrong type.
    TypeMismatch,
    /// Something is missing. A `None` fails with this kind.
    NotFound,
    /// The time allowed ran out.
    TimedOut,
    /// Memory, or a budget of it, ran out.
    OutOfMemory,
    /// The operation is not implemented.
    Unimplemented,
    /// A cached call needed its own result.
    Cycle,
    /// The caller is known, and may not do this.
    PermissionDenied,
    /// The caller has not shown who it is.
    Unauthenticated,
    /// What was to be created is there already.
    AlreadyExists,
    /// The operation clashes with another change, or with the present state.
    Conflict,
    /// Something that the operation needs is down, and may come back.
    Unavailable,
    /// There were too many calls in too short a time.
    RateLimited,
    /// The operation was called off.
    Cancelled,
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Other => "other error",
            Self::CheckFailed => "check failed",
            Self::InvalidValue => "invalid value",
            Self::OutOfRange => "out of range",
            Self::TypeMismatch => "type mismatch",
            Self::NotFound => "not found",
            Self::TimedOut => "timed out",
            Self::OutOfMemory => "out of memory",
            Self::Unimplemented => "not implemented",
            Self::Cycle => "cycle",
            Self::PermissionDenied => "permission denied",
            Self::Unauthenticated => "not authenticated",
            Self::AlreadyExists => "already exists",
            Self::Conflict => "conflict",
            Self::Unavailable => "unavailable",
            Self::RateLimited => "rate limited",
            Self::Cancelled => "cancelled",
        })
    }
}
