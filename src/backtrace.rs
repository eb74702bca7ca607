//! Native stacks: when to capture them, and what of them to show.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;
use core::fmt::{self, Debug, Display};
use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// The native stack at an error's origin, from [`Error::backtrace`](crate::Error::backtrace).
///
/// An error's frames are the call sites that it passed on its way up. A backtrace is the thread's
/// whole stack at the moment of the failure, so it also has the callers that added no frame.
///
/// ```
/// use errframe::{Backtrace, format_err, with_backtraces};
///
/// let error = with_backtraces(true, || format_err!("disk full"));
/// let backtrace: &Backtrace = error.backtrace().unwrap();
/// println!("{backtrace}");
/// ```
///
/// It prints one call on each line, innermost first, without those of errframe and the standard
/// library. The [report](crate::Error::report) ends with the same lines.
///
/// ```text
/// 0: app::config::read (src/config.rs:8:8)
/// 1: app::main (src/main.rs:31:5)
/// ```
///
/// # When there is one
///
/// [`with_backtraces`] decides, or else the variables `RUST_LIB_BACKTRACE` and `RUST_BACKTRACE`.
/// The stack is captured once, at the origin, and every clone and rethrow shares it. A cached
/// failure therefore shows the stack of the call that first failed.
///
/// A stripped build has no function names, and one without debug information has no lines. The text
/// then says which setting of the Cargo profile brings them back.
///
/// # Cost
///
/// Capturing walks the stack and keeps its addresses, which takes far longer than the rest of a
/// failure. Each printing looks up their symbols, and the first reads the executable's debug
/// information.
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
    /// Returns `true` if this thread is known not to capture. It costs one comparison, so a failure
    /// asks this before it calls `capture`.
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
struct NativeCall {
    name: Option<String>,
    file: Option<PathBuf>,
    line: Option<u32>,
    column: Option<u32>,
}

impl Backtrace {
    /// Returns the program's own calls, innermost first.
    fn calls(&self) -> Vec<NativeCall> {
        let mut calls = Vec::new();
        for frame in &self.frames {
            let known = calls.len();
            backtrace::resolve_frame(frame, |symbol| {
                calls.push(NativeCall {
                    name: symbol.name().map(|name| format!("{name:#}")),
                    file: symbol.filename().map(Path::to_path_buf),
                    line: symbol.lineno(),
                    column: symbol.colno(),
                });
            });
            if calls.len() == known {
                calls.push(NativeCall::default());
            }
        }
        // The standard library calls this function just before `main`, a thread's closure or a test.
        let entry = calls.iter().position(|call| call.name_has("__rust_begin_short_backtrace"));
        let capture = calls.iter().position(|call| call.is_in_file(file!()));
        // A build with only line tables has no module paths in its names, so errframe and the
        // standard library are recognised by the folders that these two calls lie in.
        let file_of = |index: Option<usize>| calls[index?].file.as_deref();
        let errframe = file_of(capture).and_then(Path::parent).map(Path::to_path_buf);
        let rust = file_of(entry).and_then(rust_source_root).map(Path::to_path_buf);

        calls.truncate(entry.unwrap_or(calls.len()));
        calls.drain(..capture.unwrap_or(0).min(calls.len()));
        calls.retain(|call| match (&call.file, &errframe) {
            (Some(file), Some(errframe)) => {
                !file.starts_with(errframe) && !is_in_standard_library(file, rust.as_deref())
            }
            _ => !call.has_library_name(),
        });
        calls
    }
}

/// Returns the folder above `library/core`, `library/alloc` or `library/std`, if `file` is in one.
fn rust_source_root(file: &Path) -> Option<&Path> {
    let crates = ["library/core", "library/alloc", "library/std"];
    let folder = file.ancestors().find(|folder| crates.iter().any(|it| folder.ends_with(it)))?;
    folder.parent()?.parent()
}

/// A user's project can have a `library/core` too, so the folder above it has to be Rust's: the one
/// that was seen on this stack, `/rustc/<commit>`, or rustup's copy of the source.
fn is_in_standard_library(file: &Path, seen_root: Option<&Path>) -> bool {
    rust_source_root(file).is_some_and(|root| {
        Some(root) == seen_root
            || root.parent() == Some(Path::new("/rustc"))
            || root.ends_with("rustlib/src/rust")
    })
}

impl NativeCall {
    fn name_has(&self, text: &str) -> bool {
        self.name.as_ref().is_some_and(|name| name.contains(text))
    }

    fn is_in_file(&self, file: &str) -> bool {
        self.file.as_ref().is_some_and(|path| path.ends_with(file))
    }

    /// Returns whether the name puts the call in errframe, the unwinder or the standard library.
    fn has_library_name(&self) -> bool {
        const CRATES: [&str; 5] = ["errframe", "backtrace", "std", "core", "alloc"];

        let in_crates =
            |path: &str| path.split_once("::").is_some_and(|(first, _)| CRATES.contains(&first));
        let name = self.name.as_deref().unwrap_or_default();
        // Under v0 mangling, these carry no crate of their own: a method of a primitive type, as in
        // `<bool>::then`, and the shim that calls a user's function.
        let qualified = name.strip_prefix('<').and_then(|name| name.split_once(">::"));
        if qualified.is_some_and(|(own, _)| !own.contains("::"))
            || self.name_has(" as core::ops::function::Fn")
        {
            return true;
        }
        let name = name.trim_start_matches('<');
        match name.split_once(" as ") {
            // In `<T as Trait>`, a type with no path is a generic parameter. The function then
            // belongs to the crate of the trait.
            Some((own, of_trait)) => in_crates(if own.contains("::") { own } else { of_trait }),
            None => in_crates(name),
        }
    }
}

/// One call a line, innermost first, without those of errframe and the standard library.
impl Display for Backtrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ADVICE: &str = "`debug = \"line-tables-only\"` in the Cargo profile";

        // System libraries keep their symbols when the program is stripped, so only the innermost
        // call, which is the program's, shows what is missing.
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

#[cfg(test)]
mod tests {
    use super::NativeCall;

    /// Only a build with v0 mangling has these names.
    #[test]
    fn a_method_of_a_primitive_and_a_shim_belong_to_the_standard_library() {
        let is_library = |name: &str| {
            NativeCall { name: Some(name.into()), file: None, line: None, column: None }
                .has_library_name()
        };
        assert!(is_library("<bool>::then"));
        assert!(is_library(
            "<app::main::{closure#0} as core::ops::function::FnOnce<()>>::call_once"
        ));
        assert!(!is_library("<app::Config>::read"));
    }
}
