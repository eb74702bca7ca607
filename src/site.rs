//! Call sites, as the macros store them in a program.

use alloc::string::String;

use crate::raw::{AppendOnly, RowRef, Rows};

/// The `static` that describes the `N` call sites of one macro call, or of one traced function.
/// They share a file name, a function name and one string of source text.
pub struct SiteTable<const N: usize>(Rows<Shared, N>);

struct Shared {
    file: &'static str,
    /// The source text of each site, one to a line. A site with none has an empty line.
    code: &'static str,
    /// Gives the path of a type declared in the function; `type_name` cannot run in a constant.
    marker: fn() -> &'static str,
}

impl<const N: usize> SiteTable<N> {
    /// Each of `sites` is a line, a column, and the offset of its text in `code`. Under
    /// `errframe_no_source`, `code` never reaches the binary.
    #[must_use]
    pub const fn new(
        file: &'static str,
        code: &'static str,
        marker: fn() -> &'static str,
        sites: [[u32; 3]; N],
    ) -> Self {
        Self(Rows::new(Shared { file, code: source_text(code, ""), marker }, sites))
    }

    /// Returns one of the sites.
    #[inline]
    #[must_use]
    pub const fn site(&'static self, index: usize) -> Site {
        Site(self.0.row(index))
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
        let len = rest.bytes().position(|byte| byte == b'\n').unwrap_or(rest.len());
        rest.get(..len).filter(|code| !code.is_empty())
    }

    pub(crate) fn function(self) -> Option<&'static str> {
        // Each name that had to be put together, after the path that it was made from.
        static REWRITTEN: AppendOnly<(&str, String)> = AppendOnly::new();

        let mut path = (self.0.header().marker)().strip_suffix("::__ErrframeHere")?;
        while let Some(outer) = path.strip_suffix(CLOSURE) {
            path = outer;
        }
        if !path.as_bytes().windows(3).any(|bytes| matches!(bytes, b"::{" | b"::<")) {
            return Some(path);
        }
        let known = REWRITTEN.find(|(original, _)| *original == path);
        Some(&known.unwrap_or_else(|| REWRITTEN.add((path, plain_name(path)))).1)
    }
}

/// In the path of a function that is declared inside a closure or an `async fn`.
const CLOSURE: &str = "::{{closure}}";

/// In the path of a method whose `impl` is in another module than its type and its trait.
const IMPL: &str = "::<impl ";

/// Spells the compiler's path of a function as that of any other: `db::<impl db::inner::Database>::open`
/// as `db::Database::open`, and `db::<impl Trait for Type>::open` as `<Type as Trait>::open`.
#[cold]
fn plain_name(path: &str) -> String {
    if let Some((before, after)) = split_last(path, CLOSURE) {
        return plain_name(&concat(&[before, after]));
    }
    let method = split_last(path, IMPL).and_then(|(module, _)| {
        // From the `<` on, so that the `::` after its `>` is outside all brackets.
        let rest = path.get(module.len() + "::".len()..)?;
        let mut header = rest;
        while let Some((shorter, _)) = split_last(header, "::") {
            header = shorter;
        }
        Some((module, header.strip_prefix("<impl ")?.strip_suffix('>')?, rest.get(header.len()..)?))
    });
    let Some((module, header, function)) = method else { return path.into() };
    match split_last(header, " for ") {
        Some((of_trait, ty)) => concat(&["<", ty, " as ", of_trait, ">", function]),
        None => {
            let name = split_last(header, "::").map_or(header, |(_, name)| name);
            concat(&[&plain_name(module), "::", name, function])
        }
    }
}

/// The `concat` of slices would add a kilobyte to every program.
#[inline(never)]
fn concat(parts: &[&str]) -> String {
    let mut whole = String::new();
    parts.iter().for_each(|part| whole.push_str(part));
    whole
}

/// Splits `text` at the last `pattern` that is not between a `<` and its `>`. The searchers of `str`
/// would add some kilobytes to every program.
#[inline(never)]
fn split_last<'a>(text: &'a str, pattern: &str) -> Option<(&'a str, &'a str)> {
    let (bytes, mut depth) = (text.as_bytes(), 0);
    let at = (0..bytes.len()).rev().find(|&at| {
        let closes = bytes[at] == b'>' && !bytes[..at].ends_with(b"-");
        depth += i32::from(closes) - i32::from(bytes[at] == b'<');
        depth == 0 && bytes[at..].starts_with(pattern.as_bytes())
    })?;
    Some((text.get(..at)?, text.get(at + pattern.len()..)?))
}

/// Returns `text`, which quotes source code, or `substitute` if the build leaves source out.
#[must_use]
pub const fn source_text(text: &'static str, substitute: &'static str) -> &'static str {
    if cfg!(errframe_no_source) { substitute } else { text }
}
