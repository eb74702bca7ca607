//! What a traced function keeps while it runs: its `fields(…)`, and the macro call that it is in.

use core::cell::Cell;
use core::fmt::Display;

use super::returns::{HoldsResult, Returns};
use super::traced::Extra;
use crate::error::Error;
use crate::site::{Site, SiteTable};
use crate::traceable::Traceable;

/// One call of a function that has fields, or whose body runs as a closure since a macro in it may
/// return.
pub struct Call<Values, AddFields> {
    values: Values,
    add_fields: AddFields,
    /// The macro call that is running, which is where a failure that passed no site left.
    in_macro: Cell<Option<Site>>,
    /// The failure has passed a site, and so has its frame and its fields.
    is_recorded: Cell<bool>,
}

impl<Values, AddFields: Fn(Error, &Values) -> Error> Call<Values, AddFields> {
    /// Starts a call, with the values of its fields.
    #[inline]
    pub fn new(values: Values, add_fields: AddFields) -> Self {
        Self { values, add_fields, in_macro: Cell::new(None), is_recorded: Cell::new(false) }
    }

    /// Comes before a call of a macro that may return.
    #[inline]
    pub fn enter_macro<const N: usize>(&self, sites: &'static SiteTable<N>, index: usize) {
        self.in_macro.set(Some(sites.site(index)));
    }

    /// Comes before any other macro call, whose failure must not be put down to an earlier one.
    #[inline]
    pub fn forget_macro(&self) {
        self.in_macro.set(None);
    }

    /// Passes on the `value` of a macro call that `enter_macro` came before.
    #[inline]
    pub fn macro_value<T>(_entered: (), value: T, call: &Self) -> T {
        call.forget_macro();
        value
    }

    #[cold]
    fn complete(&self, error: Error) -> Error {
        match (self.is_recorded.get(), self.in_macro.get()) {
            (true, _) => error,
            (false, Some(site)) => self.finish(error.with_site_once(site)),
            (false, None) => self.finish(error),
        }
    }
}

impl<Values, AddFields: Fn(Error, &Values) -> Error> Extra for &Call<Values, AddFields> {
    #[cold]
    fn finish<X: Traceable>(self, error: X) -> X {
        self.is_recorded.set(true);
        error.map_untyped(|error| (self.add_fields)(error, &self.values))
    }
}

impl<R: HoldsResult<Failure: Traceable>> Returns<R> {
    /// Gives a failure that a macro returned what a site would have given it.
    #[inline]
    pub fn complete<Values>(
        self,
        result: R,
        call: &Call<Values, impl Fn(Error, &Values) -> Error>,
    ) -> R {
        result.update_failure(move |failure| failure.map_untyped(|error| call.complete(error)))
    }
}

impl<R> Returns<R, 2> {
    /// Leaves the result as it is.
    #[inline]
    pub fn complete(self, result: R, _: impl Copy) -> R {
        result
    }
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
