//! Places in source code.

#[cfg(feature = "serde")]
use alloc::boxed::Box;

/// A call site. Each use of a macro makes one `static` of this type.
pub struct Site {
    pub(crate) file: &'static str,
    pub(crate) line: u32,
    pub(crate) column: u32,
    /// Empty where there is none.
    code: &'static str,
    /// Gives the path of a type declared at the site; `type_name` cannot run in a constant.
    marker: fn() -> &'static str,
}

impl Site {
    /// Describes a site. Under `errframe_no_source`, `code` never reaches the binary.
    #[must_use]
    pub const fn new(
        file: &'static str,
        line: u32,
        column: u32,
        code: &'static str,
        marker: fn() -> &'static str,
    ) -> Self {
        let code = source_text(code, "");
        Self { file, line, column, code, marker }
    }

    pub(crate) fn code(&self) -> Option<&'static str> {
        (!self.code.is_empty()).then_some(self.code)
    }

    pub(crate) fn function(&self) -> Option<&'static str> {
        const CLOSURE: &str = "::{{closure}}";
        let (path, _marker) = (self.marker)().rsplit_once("::")?;
        let path = path.trim_end_matches(CLOSURE);
        // A function declared inside a closure or an `async fn` has a closure in mid-path. Cutting
        // that out would need an allocation, so such a function goes by its own name alone.
        if path.contains(CLOSURE) {
            return path.rsplit("::").next();
        }
        Some(path)
    }
}

/// Returns `text`, which quotes source code, or `substitute` if the build leaves source out.
#[must_use]
pub const fn source_text(text: &'static str, substitute: &'static str) -> &'static str {
    if cfg!(errframe_no_source) { substitute } else { text }
}

/// A call site that was decoded, and so lies in another program's source.
#[cfg(feature = "serde")]
pub(crate) struct DecodedSite {
    pub(crate) file: Box<str>,
    pub(crate) line: u32,
    pub(crate) column: u32,
    pub(crate) function: Option<Box<str>>,
    pub(crate) code: Option<Box<str>>,
}
