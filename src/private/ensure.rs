//! The run-time half of `ensure!`.

use alloc::string::String;
use core::fmt::{self, Debug, Write};
use core::ops::Deref;

use crate::error::Error;
use crate::kind::ErrorKind;
use crate::site::Site;

/// The most bytes of an operand that a message shows.
const MAX_OPERAND_LEN: usize = 200;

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
    #[inline(always)]
    fn holds(self) -> bool {
        self
    }
}

#[diagnostic::do_not_recommend]
impl Condition for &bool {
    #[inline(always)]
    fn holds(self) -> bool {
        *self
    }
}

/// Returns whether `condition` is true.
#[inline(always)]
pub fn holds(condition: impl Condition) -> bool {
    condition.holds()
}

/// Makes the error for a condition that has no message of its own.
#[cold]
#[inline(never)]
#[must_use]
pub fn check_failed(text: &'static str, site: &'static Site) -> Error {
    Error::message_at(text, site).with_kind(ErrorKind::CheckFailed)
}

/// As `check_failed`, with the operands if both can be shown.
#[cold]
#[inline(never)]
#[must_use]
pub fn comparison_failed(
    text: &'static str,
    left: Option<impl Debug>,
    right: Option<impl Debug>,
    site: &'static Site,
) -> Error {
    match (left, right) {
        (Some(left), Some(right)) => with_operands(text, &left, &right, site),
        _ => check_failed(text, site),
    }
}

fn with_operands(
    text: &'static str,
    left: &dyn Debug,
    right: &dyn Debug,
    site: &'static Site,
) -> Error {
    let message = alloc::format!("{text} ({} vs {})", shorten(left), shorten(right));
    Error::message_at(message, site).with_kind(ErrorKind::CheckFailed)
}

/// Formats `operand`, and stops early if it is long or its `Debug` fails.
fn shorten(operand: &dyn Debug) -> String {
    struct Bounded(String);

    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for character in text.chars() {
                if self.0.len() + character.len_utf8() > MAX_OPERAND_LEN {
                    return Err(fmt::Error);
                }
                self.0.push(character);
            }
            Ok(())
        }
    }

    let mut text = Bounded(String::new());
    if write!(text, "{operand:?}").is_err() {
        text.0.push('…');
    }
    text.0
}

/// Chooses how an operand is shown. Method lookup takes the first `shown` that applies along the
/// `Deref` chain: a copy, then a reference, then nothing.
pub struct Operand<'a, T: ?Sized>(Borrowed<'a, T>);

/// The second choice of [`Operand`].
pub struct Borrowed<'a, T: ?Sized>(&'a T);

/// The last choice of [`Operand`].
pub struct Opaque;

/// What is worth copying: a reference would keep it out of a register while the check passes.
pub trait Scalar: Copy + Debug {}

macro_rules! scalars {
    ($($scalar:ty)*) => { $(impl Scalar for $scalar {})* };
}

scalars!(bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

impl<'a, T: ?Sized> Operand<'a, T> {
    /// Wraps an operand.
    #[inline(always)]
    pub fn new(operand: &'a T) -> Self {
        Self(Borrowed(operand))
    }
}

impl<T: Scalar> Operand<'_, T> {
    /// Returns a copy to show.
    #[inline(always)]
    pub fn shown(&self) -> Option<T> {
        Some(*self.0.0)
    }
}

impl<'a, T: Debug + ?Sized> Borrowed<'a, T> {
    /// Returns a reference to show.
    #[inline(always)]
    pub fn shown(&self) -> Option<&'a T> {
        Some(self.0)
    }
}

impl Opaque {
    /// Returns nothing to show.
    #[inline(always)]
    pub fn shown(&self) -> Option<()> {
        None
    }
}

impl<'a, T: ?Sized> Deref for Operand<'a, T> {
    type Target = Borrowed<'a, T>;

    #[inline(always)]
    fn deref(&self) -> &Borrowed<'a, T> {
        &self.0
    }
}

impl<T: ?Sized> Deref for Borrowed<'_, T> {
    type Target = Opaque;

    #[inline(always)]
    fn deref(&self) -> &Opaque {
        &Opaque
    }
}
