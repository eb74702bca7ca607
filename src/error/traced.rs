//! [`Traced`]: an error whose cause has a known type.

use core::any::type_name;
use core::error::Error as StdError;
use core::fmt::{self, Debug, Display};
use core::marker::PhantomData;
use core::ops::Deref;

use super::downcast::{peek, unpack};
use super::node::{Node, Step};
use super::{Error, probe};
use crate::kind::ErrorKind;
use crate::payload::Payload;
use crate::raw::{list_wrapper, transparent};

/// An [`Error`] that was made from an `E`, for code whose callers must match on its failures.
///
/// ```
/// use errframe::{Maybe, Traced, ensure, traced};
///
/// #[derive(Debug, thiserror::Error)]
/// enum PortError {
///     #[error("not a number")]
///     Syntax(#[from] std::num::ParseIntError),
///     #[error("port {0} is reserved")]
///     Reserved(u16),
/// }
///
/// #[traced]
/// fn port(text: &str) -> Maybe<u16, Traced<PortError>> {
///     let port = text.parse()?;
///     ensure!(port >= 1024, PortError::Reserved(port));
///     Ok(port)
/// }
///
/// let error = port("80").unwrap_err();
/// assert!(matches!(error.get(), PortError::Reserved(80)));
/// assert_eq!(error.frames().len(), 1);
/// ```
///
/// It is one word, clones in O(1) whatever `E` is, and prints as an `Error` does, whose methods it has
/// through `Deref`. It is also a standard error, so a caller can use anyhow, eyre or a box. When it
/// becomes an `Error`, that error has the same list: its frames go on, and downcasts find the `E`.
///
/// # Returning one
///
/// | in a function that returns a `Traced<E>` | takes |
/// |---|---|
/// | a plain `?` | an `E` or a `Traced<E>` |
/// | [`just!`](crate::just), and `?` under [`#[traced]`](crate::traced) | those, and anything that `E` is `From` |
/// | [`bail!`](crate::bail) and [`ensure!`](crate::ensure) | the same |
///
/// If `E` is `From<Error>`, they also take a message, and `just!` takes an `Option`. An `Error` that
/// was made from an `E`, as by `port(text).context(…)`, is then retyped and not wrapped.
///
/// The type is exact, and does not coerce to one with other lifetimes:
///
/// ```compile_fail
/// # use errframe::Traced;
/// struct Hook<F>(F);
///
/// fn narrow(error: Traced<Hook<fn(&u8)>>) -> Traced<Hook<fn(&'static u8)>> {
///     error
/// }
/// ```
///
/// # Limits
///
/// - If `E` is `From<Traced<E>>`, the macros cannot choose a conversion: convert by hand.
/// - A cached function that returns a `Traced<E>` reports a [cycle](ErrorKind::Cycle) only if `E`
///   is `From<Error>`, and otherwise panics.
/// - Without `std`, the path does not go on through `#[error(transparent)]`, and the deprecated
///   `cause()` repeats the outermost message.
#[repr(transparent)]
pub struct Traced<E> {
    /// Invariant: `made_from::<E>` finds a value in it.
    error: Error,
    /// Not covariant: a subtype of `E` has another `TypeId`, by which the value would not be found.
    made_from: PhantomData<fn(E) -> E>,
}

transparent!(Traced<E>, Error);

impl<E: StdError + Send + Sync + 'static> Traced<E> {
    /// Makes an error from `error`, with a frame for the caller.
    ///
    /// ```
    /// let error = errframe::Traced::new(std::fmt::Error);
    /// assert_eq!(*error.get(), std::fmt::Error);
    /// ```
    #[cold]
    #[must_use]
    #[track_caller]
    pub fn new(error: E) -> Self {
        Self::new_at(error, Step::caller())
    }

    /// Returns the value that this error was made from, and never a context of the same type.
    ///
    /// It walks the nodes in front of the value.
    #[must_use]
    #[expect(clippy::missing_panics_doc, reason = "every constructor stores or finds an `E`")]
    pub fn get(&self) -> &E {
        self.error.made_from().expect("a `Traced` holds its value").1
    }

    /// Takes out the value that this error was made from.
    ///
    /// ```
    /// let error = errframe::Traced::new(std::fmt::Error).context("printing");
    /// let clone = error.clone();
    /// let error = error.into_inner().unwrap_err();
    ///
    /// drop(clone);
    /// assert_eq!(error.into_inner().unwrap(), std::fmt::Error);
    /// ```
    ///
    /// # Errors
    ///
    /// Gives the error back unchanged while a clone shares the value.
    pub fn into_inner(mut self) -> Result<E, Self> {
        let depth = self.error.made_from::<E>().map(|(depth, _)| depth);
        let value = depth.and_then(|depth| self.error.unshared_at(depth)?.take());
        value.and_then(unpack).ok_or(self)
    }

    /// As [`Error::context`].
    #[must_use]
    #[track_caller]
    pub fn context<C: Display + Send + Sync + 'static>(self, context: C) -> Self {
        Self::retype(self.error.context(context))
    }

    /// As [`Error::with_kind`].
    #[must_use]
    pub fn with_kind(self, kind: ErrorKind) -> Self {
        Self::retype(self.error.with_kind(kind))
    }

    /// As [`Error::attach`].
    #[must_use]
    pub fn attach<A: Send + Sync + 'static>(self, value: A) -> Self {
        Self::retype(self.error.attach(value))
    }

    /// As [`Error::with_field`].
    #[must_use]
    pub fn with_field(self, name: &'static str, value: impl Display) -> Self {
        Self::retype(self.error.with_field(name, value))
    }

    /// As [`Error::with_help`].
    #[must_use]
    pub fn with_help(self, text: impl Display) -> Self {
        Self::retype(self.error.with_help(text))
    }

    #[inline]
    pub(crate) fn new_at(error: E, step: Step) -> Self {
        Self::first_typed(Error::holding_at(error, step))
    }

    /// As `retype`, for an error that has not been a `Traced<E>` before. A traced `?` in a closure knows
    /// a `Traced` only by the list.
    #[inline]
    fn first_typed(error: Error) -> Self {
        list_wrapper::<Self, Error>();
        Self::retype(error)
    }
}

impl<E> Traced<E> {
    /// Wraps an error that is known to be made from an `E`.
    #[inline]
    pub(crate) fn retype(error: Error) -> Self {
        Self { error, made_from: PhantomData }
    }

    #[inline]
    pub(crate) fn untype(self) -> Error {
        self.error
    }
}

impl Error {
    /// Gives this error a type, if it was made from an `E`. The frames and the contexts stay.
    ///
    /// ```
    /// # use errframe::Error;
    /// let error = Error::new(std::fmt::Error).context("printing");
    /// let typed = error.into_traced::<std::fmt::Error>().unwrap();
    /// assert_eq!(typed.to_string(), "printing");
    /// ```
    ///
    /// # Errors
    ///
    /// Gives the error back unchanged if it was made from something else.
    pub fn into_traced<E: StdError + Send + Sync + 'static>(self) -> Result<Traced<E>, Self> {
        if self.made_from::<E>().is_some() { Ok(Traced::first_typed(self)) } else { Err(self) }
    }

    /// Returns the outermost value that is neither a context nor a detail, if it is an `E`, and how
    /// many nodes lie in front of it.
    fn made_from<E: StdError + Send + Sync + 'static>(&self) -> Option<(usize, &E)> {
        let is_failure = |node: &Node| !matches!(node.payload(), None | Some(Payload::Context(_)));
        let (depth, node) = self.nodes().enumerate().find(|(_, node)| is_failure(node))?;
        // In an error of anyhow's, `peek` would find a context too.
        let is_made_from = node.held()?.is::<E>() || node.foreign_error()?.is::<E>();
        Some((depth, peek(node.held()?).filter(|_| is_made_from)?))
    }
}

/// Returns a clone of the `Error` in `error`, if that is a `Traced` of any type.
#[inline]
pub(super) fn untyped_clone<F: StdError>(error: &F) -> Option<Error> {
    // The compiler works out both tests. The name only tells a `Traced` from a wrapper around one:
    // the list comes from asking the value, so a type of the same name does no harm.
    let is_traced = size_of::<F>() == size_of::<Error>()
        && type_name::<F>().starts_with(concat!(module_path!(), "::Traced<"));
    is_traced.then(|| probe::source_forwarded_to(error))?.map(Error::from_trace)
}

/// What `?` calls. It adds a frame for the `?`.
impl<E: StdError + Send + Sync + 'static> From<E> for Traced<E> {
    #[cold]
    #[track_caller]
    fn from(error: E) -> Self {
        Self::new_at(error, Step::caller())
    }
}

impl<E> Clone for Traced<E> {
    #[inline]
    fn clone(&self) -> Self {
        Self::retype(self.error.clone())
    }
}

impl<E> Deref for Traced<E> {
    type Target = Error;

    #[inline]
    fn deref(&self) -> &Error {
        &self.error
    }
}

impl<E> Display for Traced<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&self.error, f)
    }
}

impl<E> Debug for Traced<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(&self.error, f)
    }
}

/// Its message is the outermost, and its sources are the rest of the [chain](Error::chain).
impl<E: StdError + Send + Sync + 'static> StdError for Traced<E> {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        self.error.trace.source()
    }

    #[cfg(not(feature = "std"))]
    fn cause(&self) -> Option<&dyn StdError> {
        Some(&self.error.trace)
    }
}
