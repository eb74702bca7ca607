//! Which iterators give a lazy closure its items.
//!
//! Between two items of `lines.map(|line| line.unwrap())` the reader runs, and may handle the failure of some
//! other iterator. The closure must not take that for its item's, and it cannot see the type of `lines`.

use std::any::type_name;

use super::function::Function;
use super::mixers;
use super::name_set::NameSet;
use super::site::CLOSURE;
use super::type_names::{is_adaptor, receiver_in};

/// The names of the first adaptors that were made of one closure. A generic function may make several.
pub struct Upstream(NameSet<8>);

/// Returns what the `static` for one closure starts as.
pub const fn upstream() -> Upstream {
    Upstream(NameSet::new())
}

/// Wraps the call that makes an adaptor of the closure.
#[inline]
pub fn adapted<T>(adaptor: T, upstream: &Upstream) -> T {
    if is_adaptor::<T>() {
        upstream.note(type_name::<T>());
    }
    adaptor
}

impl Upstream {
    #[inline(never)]
    extern "C" fn note(&self, name: &'static str) {
        self.0.add(name);
    }

    fn receivers(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.0.iter().filter_map(receiver_in)
    }

    /// Tells whether `function` surely makes items for the closure.
    pub(super) fn holds(&self, function: &Function) -> bool {
        const CALLERS: [&str; 6] =
            ["::Map<", "::FilterMap<", "::MapWhile<", "::Scan<", "::FromFn<", "::RepeatWith<"];
        self.receivers().any(|receiver| {
            mixers::holds(receiver, function)
                && (function.key != CLOSURE || CALLERS.iter().any(|it| receiver.contains(it)))
        })
    }

    /// Tells whether there may be an iterator beneath whose type is not known.
    pub(super) fn is_hidden(&self) -> bool {
        self.0.is_full() || self.receivers().any(mixers::hides_type)
    }
}
