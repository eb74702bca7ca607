//! What a traced function keeps while it runs: its `fields(…)`, and the macro call that it is in.

use core::fmt::Display;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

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
    in_macro: Option<Site>,
    /// The failure has passed a site, and so has its frame and its fields.
    /// A `Cell` would keep the future from being `Sync`.
    is_recorded: AtomicBool,
}

impl<Values, AddFields: Fn(Error, &Values) -> Error> Call<Values, AddFields> {
    /// Starts a call, with the values of its fields.
    #[inline]
    pub fn new(values: Values, add_fields: AddFields) -> Self {
        Self { values, add_fields, in_macro: None, is_recorded: AtomicBool::new(false) }
    }

    /// Comes before a call of a macro that may return. It returns the site that it replaces.
    #[inline]
    pub fn enter_macro<const N: usize>(
        &mut self,
        sites: &'static SiteTable<N>,
        index: usize,
    ) -> Option<Site> {
        self.in_macro.replace(sites.site(index))
    }

    /// Comes before any other macro call, whose failure must not be put down to an earlier one.
    #[inline]
    pub fn forget_macro(&mut self) {
        self.in_macro = None;
    }

    /// Passes on the `value` of a macro call that `enter_macro` came before.
    #[inline]
    pub fn macro_value<T>(outer: Option<Site>, value: T, call: &mut Self) -> T {
        call.in_macro = outer;
        value
    }

    #[cold]
    fn complete(&self, error: Error) -> Error {
        match (self.is_recorded.load(Relaxed), self.in_macro) {
            (true, _) => error,
            (false, Some(site)) => self.finish(error.with_site_once(site)),
            (false, None) => self.finish(error),
        }
    }
}

impl<Values, AddFields: Fn(Error, &Values) -> Error> Extra for &Call<Values, AddFields> {
    #[cold]
    fn finish<X: Traceable>(self, error: X) -> X {
        self.is_recorded.store(true, Relaxed);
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
