//! Call sites, as the macros store them in a program.

use core::marker::PhantomData;

use crate::raw::{RowRef, Rows};

/// The `static` that describes the `N` call sites of one macro call, or of one traced function.
/// They share a file name, a function name and one string of source text.
///
/// The table gives each site as a `SiteType`, whose type chooses the code that records it.
pub struct SiteTable<const N: usize, SiteType = Site>(
    Rows<Shared, N>,
    PhantomData<fn() -> SiteType>,
);

struct Shared {
    file: &'static str,
    /// The source text of each site, one to a line. A site with none has an empty line.
    code: &'static str,
    /// Gives the path of a type declared in the function; `type_name` cannot run in a constant.
    marker: fn() -> &'static str,
}

impl<const N: usize, SiteType> SiteTable<N, SiteType> {
    /// Each of `sites` is a line, a column, and the offset of its text in `code`. Under
    /// `errframe_no_source`, `code` never reaches the binary.
    #[must_use]
    pub const fn new(
        file: &'static str,
        code: &'static str,
        marker: fn() -> &'static str,
        sites: [[u32; 3]; N],
    ) -> Self {
        Self(Rows::new(Shared { file, code: source_text(code, ""), marker }, sites), PhantomData)
    }
}

impl<const N: usize> SiteTable<N, Site> {
    /// Returns one of the sites.
    #[inline]
    #[must_use]
    pub const fn site(&'static self, index: usize) -> Site {
        Site(self.0.row(index))
    }
}

impl<const N: usize> SiteTable<N, InLine> {
    /// Returns one of the sites.
    #[inline]
    #[must_use]
    pub const fn site(&'static self, index: usize) -> InLine {
        InLine(Site(self.0.row(index)))
    }
}

/// A site that is recorded without a call. Only a function with few sites has these, so that tracing
/// adds little to the code of any function.
#[derive(Clone, Copy)]
pub struct InLine(Site);

impl From<InLine> for Site {
    #[inline]
    fn from(InLine(site): InLine) -> Self {
        site
    }
}

/// A call site: a one-word reference into a [`SiteTable`].
#[derive(Clone, Copy, PartialEq)]
pub struct Site(RowRef<Shared>);

impl Site {
    /// Fills a place where no site has been recorded yet.
    pub(crate) const NOWHERE: Self = {
        const TABLE: &SiteTable<1> = &SiteTable::new("", "", || "", [[0; 3]]);
        TABLE.site(0)
    };

    /// Returns the file, the line and the column.
    pub(crate) fn position(self) -> (&'static str, u32, u32) {
        let [line, column, _] = self.0.numbers();
        (self.0.header().file, line, column)
    }

    pub(crate) fn code(self) -> Option<&'static str> {
        let [_, _, start] = self.0.numbers();
        let rest = self.0.header().code.get(start as usize..)?;
        rest.split('\n').next().filter(|code| !code.is_empty())
    }

    pub(crate) fn function(self) -> Option<&'static str> {
        const CLOSURE: &str = "::{{closure}}";
        let (path, _marker) = (self.0.header().marker)().rsplit_once("::")?;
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
