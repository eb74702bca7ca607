//! Native stacks, and when to capture them.

use alloc::vec::Vec;
use core::cell::Cell;
use std::env;
use std::sync::LazyLock;

/// The native stack at an error's origin. `Display` looks up its symbols.
pub struct Backtrace {
    /// Innermost first.
    pub(crate) frames: Vec<backtrace::Frame>,
}

std::thread_local! {
    /// Whether this thread captures. Outside any scope, it is unset until the first failure.
    static CAPTURING: Cell<Option<bool>> = const { Cell::new(None) };
}

static ENVIRONMENT_ASKS: LazyLock<bool> = LazyLock::new(|| {
    let setting = env::var_os("RUST_LIB_BACKTRACE").or_else(|| env::var_os("RUST_BACKTRACE"));
    setting.is_some_and(|setting| setting != "0")
});

/// Turns the capture of native backtraces on or off for this thread while `f` runs.
///
/// ```
/// use errframe::{format_err, with_backtraces};
///
/// assert!(with_backtraces(true, || format_err!("traced")).backtrace().is_some());
/// assert!(with_backtraces(false, || format_err!("cheap")).backtrace().is_none());
/// ```
///
/// Scopes nest, and a panic ends them too. Outside any scope `RUST_LIB_BACKTRACE` decides, and then
/// `RUST_BACKTRACE`; both are read once per process.
pub fn with_backtraces<R>(on: bool, f: impl FnOnce() -> R) -> R {
    struct Restore(Option<bool>);

    impl Drop for Restore {
        fn drop(&mut self) {
            CAPTURING.set(self.0);
        }
    }

    let _restore = Restore(CAPTURING.replace(Some(on)));
    f()
}

impl Backtrace {
    /// Returns `true` where `capture` is known to give nothing, at the cost of one comparison.
    #[inline(always)]
    pub(crate) fn is_off() -> bool {
        CAPTURING.get() == Some(false)
    }

    /// Captures this thread's stack, if it is asked for.
    pub(crate) fn capture() -> Option<Self> {
        let on = CAPTURING.get().unwrap_or_else(|| *ENVIRONMENT_ASKS);
        CAPTURING.set(Some(on));
        on.then(|| {
            let mut frames = Vec::new();
            backtrace::trace(|frame| {
                frames.push(frame.clone());
                true
            });
            Self { frames }
        })
    }
}
