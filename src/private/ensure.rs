//! The run-time half of `ensure!`.

use alloc::string::String;
use core::fmt::{self, Debug, Write};
use core::ops::Deref;

use crate::error::Error;
use crate::kind::ErrorKind;
use crate::site::Site;

/// The most bytes of an operand that a message shows, as in anyhow.
const MAX_OPERAND_LEN: usize = 40;

/// What `ensure!` can test.
#[diagnostic::on_unimplemented(
    message = "`ensure!` needs a condition, but this is `{Self}`",
    label = "expected a `bool`",
    note = "to unwrap a `Result` or an `Option`, use `just!`"
)]
pub trait Condition {
    /// Returns the truth value.
    fn holds(self) -> bool;
}

#[diagnostic::do_not_recommend]
impl Condition for bool {
    #[inline]
    fn holds(self) -> bool {
        self
    }
}

#[diagnostic::do_not_recommend]
impl Condition for &bool {
    #[inline]
    fn holds(self) -> bool {
        *self
    }
}

/// Returns whether `condition` is true.
#[inline]
pub fn holds(condition: impl Condition) -> bool {
    condition.holds()
}

/// Makes the error for a condition that has no message of its own.
#[cold]
#[inline(never)]
#[must_use]
pub fn check_failed(text: &'static str, site: Site) -> Error {
    Error::msg_at_site(text, site).with_kind(ErrorKind::CheckFailed)
}

/// As `check_failed`, with the operands if both can be shown.
///
/// `text` has `"…"` for each string literal. A literal that is an operand shows as one anyway, so
/// `text_before_operands` has it as it was written. `is_enclosed` says that the comparison stands in
/// parentheses or in a macro's fragment, where anyhow shows no operands.
#[cold]
#[inline(never)]
#[must_use]
pub fn comparison_failed(
    &(text, text_before_operands, is_enclosed): &(&'static str, &'static str, bool),
    operands: Option<(impl Debug, impl Debug)>,
    site: Site,
) -> Error {
    let message = |(left, right)| with_operands(text_before_operands, &left, &right, is_enclosed);
    match operands.and_then(message) {
        Some(message) => Error::msg_at_site(message, site).with_kind(ErrorKind::CheckFailed),
        None => check_failed(text, site),
    }
}

/// Quoted text may be a secret, so it shows only where anyhow shows it: if it is one short word.
fn with_operands(
    text: &str,
    left: &dyn Debug,
    right: &dyn Debug,
    is_enclosed: bool,
) -> Option<String> {
    let (left, right) = (short_debug(left)?, short_debug(right)?);
    let either_has =
        |a, b| [&left, &right].iter().any(|it| it.bytes().any(|it| it == a || it == b));
    let anyhow_shows = !is_enclosed && !either_has(b' ', b'\n');
    (anyhow_shows || !either_has(b'"', b'\'')).then(|| alloc::format!("{text} ({left} vs {right})"))
}

/// Formats `operand`, and stops early if it is too long or its `Debug` fails.
#[inline(never)]
fn short_debug(operand: &dyn Debug) -> Option<String> {
    struct Bounded(String);

    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            if self.0.len() + text.len() > MAX_OPERAND_LEN {
                return Err(fmt::Error);
            }
            self.0.write_str(text)
        }
    }

    let mut text = Bounded(String::new());
    write!(text, "{operand:?}").ok().map(|()| text.0)
}

/// Chooses how the operands are shown. Method lookup takes the first `shown` that applies along the
/// `Deref` chain: copies, then references, then nothing.
///
/// They are judged as a pair because a type that is not yet inferred passes for a `Scalar`, and
/// only the other operand can say otherwise.
pub struct Operands<'a, L: ?Sized, R: ?Sized>(Borrowed<'a, L, R>);

/// The second choice of [`Operands`].
pub struct Borrowed<'a, L: ?Sized, R: ?Sized>(&'a L, &'a R);

/// The last choice of [`Operands`].
pub struct Opaque;

/// What is worth copying: a reference would keep it out of a register while the check passes.
#[diagnostic::on_unimplemented(
    message = "`ensure!` needs to know the type of an operand, which is inferred only later",
    label = "annotate one side of this comparison as `{Self}`"
)]
pub trait Scalar: Copy + Debug {}

macro_rules! scalars {
    ($($scalar:ty)*) => { $(#[diagnostic::do_not_recommend] impl Scalar for $scalar {})* };
}

scalars!(bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

impl<'a, L: ?Sized, R: ?Sized> Operands<'a, L, R> {
    /// Wraps the two sides of a comparison.
    #[inline]
    pub fn new(left: &'a L, right: &'a R) -> Self {
        Self(Borrowed(left, right))
    }
}

impl<L: Scalar, R: Scalar> Operands<'_, L, R> {
    /// Returns copies to show.
    #[inline]
    pub fn shown(&self) -> Option<(L, R)> {
        Some((*self.0.0, *self.0.1))
    }
}

impl<'a, L: Debug + ?Sized, R: Debug + ?Sized> Borrowed<'a, L, R> {
    /// Returns references to show.
    #[inline]
    pub fn shown(&self) -> Option<(&'a L, &'a R)> {
        Some((self.0, self.1))
    }
}

impl Opaque {
    /// Returns nothing to show.
    #[inline]
    pub fn shown(&self) -> Option<((), ())> {
        None
    }
}

impl<'a, L: ?Sized, R: ?Sized> Deref for Operands<'a, L, R> {
    type Target = Borrowed<'a, L, R>;

    #[inline]
    fn deref(&self) -> &Borrowed<'a, L, R> {
        &self.0
    }
}

impl<L: ?Sized, R: ?Sized> Deref for Borrowed<'_, L, R> {
    type Target = Opaque;

    #[inline]
    fn deref(&self) -> &Opaque {
        &Opaque
    }
}
