//! The function-like macros. Each hands `$crate` to a procedural macro, which therefore works
//! through any rename or re-export.

/// Gives the value, or returns the error with this call site added.
///
/// ```
/// use errframe::{Maybe, just};
///
/// fn port(settings: &[&str]) -> Maybe<u16> {
///     let text = just!(settings.first());
///     Ok(just!(text.parse(), "{text:?} is not a port"))
/// }
///
/// let error = port(&["http"]).unwrap_err();
/// assert_eq!(format!("{error:#}"), r#""http" is not a port: invalid digit found in string"#);
/// assert_eq!(error.frames().len(), 1);
/// ```
///
/// | the expression is | on failure |
/// |---|---|
/// | a `Result` whose error `?` converts into an [`Error`](crate::Error) | that error |
/// | a `Result` of a `Box<dyn Error + Send + Sync>` or, with the feature, an `anyhow::Error` | that error, with its sources |
/// | a `Result` of a `String` or a `&'static str` | that message |
/// | a `Result` whose error is `()` | the message that you give |
/// | an `Option` | kind [`NotFound`](crate::ErrorKind::NotFound) |
/// | a `&Maybe<T>`, which gives a `&T` | a clone; the stored error stays as it was |
///
/// `kind:` after the expression sets the failure's kind, with or without a message:
/// `just!(text.parse(), kind: ErrorKind::InvalidValue, "bad port")`.
///
/// The expression is evaluated once, and the kind and the message only on failure. The error is
/// returned through `From`, as by `?`; where the function fails with a [`Traced<E>`](crate::Traced),
/// it may be anything that `E` is `From`. A `#[track_caller]` `From<Error>` of your own is not told this
/// site, which is the error's outermost frame. Success costs one branch.
///
/// As with `?`, a closure or an `async` block has to name its error type: end it with
/// `Ok::<_, Error>(value)`.
#[macro_export]
macro_rules! just {
    ($($expression_and_message:tt)*) => {
        $crate::__private_0_1_2::just!(($crate) $($expression_and_message)*)
    };
}

/// As [`just!`], but gives a [`Maybe`](crate::Maybe) and does not return.
///
/// ```
/// use errframe::{Maybe, try_};
///
/// let port: Maybe<u16> = try_!("http".parse(), "reading the port");
/// assert_eq!(port.unwrap_or(80), 80);
/// ```
///
/// It is no catch block: a `?` or a `just!` inside it still returns from the function.
#[macro_export]
macro_rules! try_ {
    ($($expression_and_message:tt)*) => {
        $crate::__private_0_1_2::try_!(($crate) $($expression_and_message)*)
    };
}

/// Makes an [`Error`](crate::Error), with this call site as its frame.
///
/// ```
/// use errframe::{ErrorKind, format_err};
///
/// let name = "ada";
/// assert_eq!(format_err!("no user {name}").to_string(), "no user ada");
/// assert_eq!(format_err!(kind: ErrorKind::NotFound, "no user").kind(), ErrorKind::NotFound);
/// assert_eq!(format_err!(kind: ErrorKind::TimedOut).to_string(), "timed out");
/// assert!(format_err!(std::fmt::Error).is::<std::fmt::Error>());
/// ```
///
/// A lone argument that is not a string literal is an error, which keeps its sources, or else any
/// value that is `Display + Debug`. An existing `Error` keeps its origin and kind, and gains a frame.
#[macro_export]
macro_rules! format_err {
    ($($kind_and_message:tt)*) => {
        $crate::__private_0_1_2::format_err!(($crate) $($kind_and_message)*)
    };
}

/// Returns a failure with this call site as its frame. It takes what [`format_err!`] takes.
///
/// ```
/// use errframe::{ErrorKind, Maybe, bail};
///
/// fn open(scheme: &str) -> Maybe<u16> {
///     match scheme {
///         "http" => Ok(80),
///         _ => bail!(kind: ErrorKind::Unimplemented, "no support for {scheme}"),
///     }
/// }
/// assert_eq!(open("ftp").unwrap_err().kind(), ErrorKind::Unimplemented);
/// ```
///
/// | the function fails with | `bail!` takes |
/// |---|---|
/// | an [`Error`](crate::Error), or a type that is not yet known | all that `format_err!` takes |
/// | another type that is `From<Error>` | the same, and converts the `Error`; a value of that very type is returned as it is, with no frame or kind |
/// | a [`Traced<E>`](crate::Traced) | anything that `E` is `From` |
#[macro_export]
macro_rules! bail {
    ($($kind_and_message:tt)*) => {
        $crate::__private_0_1_2::bail!(($crate) $($kind_and_message)*)
    };
}

/// [Bails](bail) unless a condition holds.
///
/// ```
/// use errframe::{ErrorKind, Maybe, ensure};
///
/// fn check(x: u32, token: &str) -> Maybe {
///     ensure!(x > 10);
///     ensure!(token == "sesame", kind: ErrorKind::InvalidValue, "wrong token");
///     Ok(())
/// }
/// assert_eq!(check(3, "").unwrap_err().to_string(), "Condition failed: `x > 10` (3 vs 10)");
/// assert_eq!(check(11, "guess").unwrap_err().to_string(), "wrong token");
/// ```
///
/// The kind is [`CheckFailed`](crate::ErrorKind::CheckFailed) unless one is given. With no message,
/// a comparison shows its operands if both are `Debug` and at most 40 bytes; quoted text shows only
/// if neither has a space, as in anyhow. Any other string literal in the condition is `"…"`. Each
/// operand is evaluated once, and is not moved.
#[macro_export]
macro_rules! ensure {
    ($($condition_and_message:tt)*) => {
        $crate::__private_0_1_2::ensure!(($crate) $($condition_and_message)*)
    };
}
