//! The run-time half of `#[traced(fields(…))]`.

use core::fmt::Display;

use super::returns::ResultLike;
use crate::error::Error;
use crate::traceable::Traceable;

/// A return type whose failure can take fields.
#[diagnostic::on_unimplemented(
    message = "`fields(…)` needs a function that fails with an `Error` or a `Traced`",
    label = "this function returns `{Self}`",
    note = "return a `Maybe`, or remove `fields(…)`"
)]
pub trait TakesFields {
    /// Applies `add` to a failure.
    fn add_fields(self, add: impl Copy + FnOnce(Error) -> Error) -> Self;
}

#[diagnostic::do_not_recommend]
impl<R: ResultLike<Failure: Traceable>> TakesFields for R {
    #[inline]
    fn add_fields(self, add: impl Copy + FnOnce(Error) -> Error) -> Self {
        self.update_failure(move |error| error.map_untyped(add))
    }
}

/// Applies `add` to the failure in a body's `result`.
#[inline]
pub fn add_fields<R: TakesFields>(result: R, add: impl Copy + FnOnce(Error) -> Error) -> R {
    result.add_fields(add)
}

/// Runs a body. As an `FnOnce` it may return what borrows from a `&mut` argument.
#[inline]
pub fn run_body<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// The value of a field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a field, since it is not `Display`",
    label = "a field is stored as text",
    note = "give a part of it, as in `id = user.id`, or `path = path.display()` for a path"
)]
pub trait FieldValue {
    /// Returns the value, to be formatted.
    fn text(&self) -> &dyn Display;
}

#[diagnostic::do_not_recommend]
impl<V: Display> FieldValue for V {
    fn text(&self) -> &dyn Display {
        self
    }
}

/// Adds one field.
#[inline]
pub fn field(error: Error, name: &'static str, value: &impl FieldValue) -> Error {
    error.with_field(name, value.text())
}
