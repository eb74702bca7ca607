//! Re-exports errframe, as a team's own base crate would.

pub use errframe::*;

/// Bails unless a number is even.
#[macro_export]
macro_rules! ensure_even {
    ($number:expr) => {
        $crate::ensure!($number % 2 == 0, kind: $crate::ErrorKind::InvalidValue)
    };
}
