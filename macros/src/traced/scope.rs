//! One body that is to be traced, and the names that its prologue declares.

use proc_macro2::{Ident, Span};
use syn::Signature;

use super::fields::Fields;
use super::options::Options;
use super::output::{ErrorType, Output};
use super::package::Package;
use crate::arguments::local;

/// What is known of a body from outside it.
#[derive(Clone)]
pub struct Scope<'a> {
    pub options: &'a Options,
    pub signature: &'a Signature,
    pub output: Output,
    pub fields: Option<Fields>,
    /// The body is the function's own, and so may take its arguments.
    pub owns_arguments: bool,
    /// `Location::caller()` in it gives the function's caller, which it would not in a closure.
    pub tracks_caller: bool,
}

impl Scope<'_> {
    /// Returns the scope of a closure or an `async` block inside this body.
    pub fn inner(&self, output: Output, fields: Option<Fields>) -> Self {
        Self { output, fields, owns_arguments: false, tracks_caller: false, ..*self }
    }

    pub fn package(&self) -> std::rc::Rc<Package> {
        Package::around(self.signature.ident.span())
    }

    /// Tells whether a traced `?` may take more than a plain one, as it does for a `Traced`.
    pub fn may_convert_more(&self) -> bool {
        self.output.may_fail()
            && match self.output.error_type() {
                ErrorType::Traced => true,
                ErrorType::Unknown => self.package().may_use_traced,
                ErrorType::Error | ErrorType::Foreign => false,
            }
    }
}

/// Names the local that stands for the body's return type.
pub fn returns_name() -> Ident {
    local("function_returns", Span::mixed_site())
}

/// Names the local that holds the library's `Call`.
pub fn call_name() -> Ident {
    local("call", Span::mixed_site())
}
