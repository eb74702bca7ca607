//! Native stacks: when to capture them, and what of them to show.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;
use core::fmt::{self, Debug, Display};
use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// The native stack at an error's origin. `Display` looks up its symbols.
pub struct Backtrace {
    /// Innermost first.
    frames: Vec<backtrace::Frame>,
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

/// One function on the stack. Inlining can put several in a frame.
#[derive(Default)]
struct Call {
    name: Option<String>,
    file: Option<PathBuf>,
    line: Option<u32>,
    column: Option<u32>,
}

impl Backtrace {
    /// Returns the program's own calls, innermost first.
    fn calls(&self) -> Vec<Call> {
        let mut calls = Vec::new();
        for frame in &self.frames {
            let known = calls.len();
            backtrace::resolve_frame(frame, |symbol| {
                calls.push(Call {
                    name: symbol.name().map(|name| format!("{name:#}")),
                    file: symbol.filename().map(Path::to_path_buf),
                    line: symbol.lineno(),
                    column: symbol.colno(),
                });
            });
            if calls.len() == known {
                calls.push(Call::default());
            }
        }
        // The standard library marks where it hands over to `main`, a thread or a test.
        if let Some(entry) = calls.iter().position(|call| call.is("__rust_begin_short_backtrace")) {
            calls.truncate(entry);
        }
        // Line tables alone give no module paths, so our own calls are known by their folder too.
        let capture = calls.iter().position(|call| call.lies_in(file!()));
        let ours = capture.and_then(|at| Some(calls[at].file.as_ref()?.parent()?.to_path_buf()));
        calls.drain(..capture.unwrap_or(0));
        calls.retain(|call| !call.is_plumbing(ours.as_deref()));
        calls
    }
}

impl Call {
    fn is(&self, function: &str) -> bool {
        self.name.as_ref().is_some_and(|name| name.contains(function))
    }

    fn lies_in(&self, file: &str) -> bool {
        self.file.as_ref().is_some_and(|path| path.ends_with(file))
    }

    /// Returns whether the call is in this crate, the unwinder or the standard library.
    fn is_plumbing(&self, ours: Option<&Path>) -> bool {
        const CRATES: [&str; 5] = ["errframe", "backtrace", "std", "core", "alloc"];

        if let (Some(file), Some(ours)) = (&self.file, ours) {
            let in_library = |folder: &Path| {
                folder.parent().is_some_and(|parent| parent.ends_with("library"))
                    && CRATES.iter().any(|name| folder.ends_with(name))
            };
            return file.starts_with(ours) || file.ancestors().any(in_library);
        }
        let in_crates =
            |path: &str| path.split_once("::").is_some_and(|(first, _)| CRATES.contains(&first));
        let name = self.name.as_deref().unwrap_or_default();
        // Under v0 mangling, these carry no crate of their own: a method of a primitive type, as in
        // `<bool>::then`, and the shim that calls a user's function.
        let qualified = name.strip_prefix('<').and_then(|name| name.split_once(">::"));
        if qualified.is_some_and(|(own, _)| !own.contains("::"))
            || self.is(" as core::ops::function::Fn")
        {
            return true;
        }
        let name = name.trim_start_matches('<');
        match name.split_once(" as ") {
            // A type with no path is a parameter, so the code is the trait's crate's.
            Some((own, of)) => in_crates(if own.contains("::") { own } else { of }),
            None => in_crates(name),
        }
    }
}

/// One call a line, innermost first, without those of errframe and the standard library.
impl Display for Backtrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ADVICE: &str = "`debug = \"line-tables-only\"` in the Cargo profile";

        // System libraries have symbols of their own, so it is the innermost call that tells.
        let calls = self.calls();
        let Some(innermost) = calls.first().filter(|call| call.name.is_some()) else {
            return write!(f, "(symbols are missing: set `strip = false` and {ADVICE})");
        };
        let here = env::current_dir().unwrap_or_default();
        for (index, call) in calls.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "\n" })?;
            write!(f, "{index}: {}", call.name.as_deref().unwrap_or("<unknown>"))?;
            if let (Some(file), Some(line)) = (&call.file, call.line) {
                write!(f, " ({}:{line}", file.strip_prefix(&here).unwrap_or(file).display())?;
                call.column.map_or(Ok(()), |column| write!(f, ":{column}"))?;
                f.write_str(")")?;
            }
        }
        if innermost.file.is_none() {
            write!(f, "\n(line numbers are missing: set {ADVICE})")?;
        }
        Ok(())
    }
}

/// The same as `Display`.
impl Debug for Backtrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
