//! All that the command needs of one file, so that its syntax tree need not be kept.

use std::ops::Range;

use errframe_syntax::fallible::Signs;

use super::macro_calls::IncludedPath;
use super::names::Names;

#[derive(Default)]
pub struct Outline {
    pub names: Names,
    /// The functions that lack the attribute.
    pub untraced: Vec<FunctionGroup>,
    pub has_traced_items: bool,
    /// The bytes and the line of each attribute on a function, an `impl` or a trait.
    pub attributes: Vec<(Range<usize>, usize)>,
    pub file_references: Vec<FileReference>,
    pub macro_calls: Vec<MacroCall>,
    /// The lines of the `include!`s whose file only a build can tell.
    pub unknown_includes: Vec<usize>,
    /// The functions, `impl`s and traits that have the skip comment.
    pub skipped: Vec<SkippedItem>,
    /// The lines of the comments that look meant to skip something, and do not.
    pub idle_comments: Vec<usize>,
    pub has_no_prelude: bool,
    pub syntax_error: Option<SyntaxError>,
}

/// A function alone, or those of an `impl` or a trait.
pub struct FunctionGroup {
    /// Where one attribute serves them all. `None` if that would also change a method that is to
    /// be left alone.
    pub whole: Option<ItemPlace>,
    pub functions: Vec<Function>,
}

pub struct Function {
    pub place: ItemPlace,
    pub is_const: bool,
    pub signs: Signs,
}

#[derive(Clone, Copy)]
pub struct ItemPlace {
    /// Where it takes the attribute: below its documentation, and above its other attributes, so
    /// that ours sees the body before `#[tokio::main]` and the like have wrapped it.
    pub insert_at: usize,
    pub end: usize,
    /// The line on which the item itself begins.
    pub line: usize,
    /// The offset of the `cfg_if!` or `cfg_select!` that it stands in.
    pub inside_macro: Option<usize>,
}

impl ItemPlace {
    /// Returns whether an attribute here traces `other` too. It reaches no item inside a macro.
    pub fn covers(&self, other: &Self) -> bool {
        (self.insert_at..self.end).contains(&other.insert_at)
            && self.inside_macro == other.inside_macro
    }
}

pub struct SkippedItem {
    pub place: ItemPlace,
    pub is_inside_traced: bool,
}

/// A `mod name;` or an `include!`.
pub struct FileReference {
    /// What it stands in, outermost first.
    pub inside: Vec<Nesting>,
    pub to: Destination,
    pub line: usize,
    /// Whether a `cfg` or a macro may leave it out.
    pub is_conditional: bool,
}

#[derive(Clone)]
pub enum Nesting {
    InlineModule(Module),
    Block,
}

pub enum Destination {
    Module(Module),
    Included(IncludedPath),
}

#[derive(Clone)]
pub struct Module {
    pub name: String,
    /// Each `#[path]` that it may have. `None` stands for having none.
    pub paths: Vec<Option<String>>,
}

/// The definition or a call of a macro, whose tokens cannot take the attribute.
pub struct MacroCall {
    pub name: String,
    pub line: usize,
    /// The names in the return types of the functions inside.
    pub returned_names: Vec<String>,
    /// Whether it names a file that cannot be followed.
    pub hides_file: bool,
}

pub struct SyntaxError {
    pub line: usize,
    pub column: usize,
    pub message: String,
}
