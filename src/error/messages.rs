//! What a node says, as text. Reports and the wire format both start from this.

#[cfg(feature = "serde")]
use alloc::boxed::Box;
use core::fmt::{self, Display, Write};

use smallvec::SmallVec;

use super::layer::Node;
use super::sources::{End, Sources};

/// What one node says, outermost first. A message that the tail repeats is left to the tail.
#[derive(Default)]
pub(crate) struct Messages<'a> {
    pub(crate) texts: SmallVec<[&'a dyn Display; 2]>,
    /// The last message has sources that were not followed.
    pub(crate) cut: bool,
}

impl Node {
    pub(crate) fn messages(&self) -> Messages<'_> {
        let mut messages = Messages::default();
        if let Some(Sources { mut links, end }) = Sources::of(self) {
            if matches!(end, End::Echoes(_)) {
                links.pop();
            }
            messages.texts.extend(links.into_iter().map(|link| link as &dyn Display));
            messages.cut = matches!(end, End::Cut);
        } else if let Some(payload) = self.label.payload() {
            messages.texts.push(payload.text());
            #[cfg(feature = "serde")]
            if let Some(decoded) = self.decoded_message() {
                messages.cut = decoded.cut;
            }
        }
        messages
    }

    /// Returns the native stack that was captured here, or that came with a decoded message.
    pub(crate) fn native_stack(&self) -> Option<&dyn Display> {
        #[cfg(feature = "backtrace")]
        if let Some(backtrace) = self.label.backtrace() {
            return Some(backtrace);
        }
        #[cfg(feature = "serde")]
        if let Some(decoded) = self.decoded_message() {
            return Some(decoded.backtrace.as_ref()?);
        }
        None
    }

    #[cfg(feature = "serde")]
    fn decoded_message(&self) -> Option<&DecodedMessage> {
        self.label.value.as_ref()?.downcast_ref()
    }
}

/// A message that was decoded. The type is private, so that no downcast finds it.
#[cfg(feature = "serde")]
pub(crate) struct DecodedMessage {
    pub(crate) text: Box<str>,
    pub(crate) cut: bool,
    pub(crate) backtrace: Option<Box<str>>,
}

#[cfg(feature = "serde")]
impl Display for DecodedMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

#[cfg(feature = "serde")]
impl fmt::Debug for DecodedMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.text, f)
    }
}

/// A user's text that fails only if the output does: `to_string` panics on any other failure.
pub(crate) struct Lenient<T>(pub(crate) T);

impl<T: Display> Display for Lenient<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        struct Watched<W>(W, fmt::Result);

        impl<W: Write> Write for Watched<W> {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.1 = self.1.and_then(|()| self.0.write_str(text));
                self.1
            }
        }

        let mut output = Watched(f, Ok(()));
        match write!(output, "{}", self.0) {
            Ok(()) => output.1,
            Err(fmt::Error) => output.write_str("<formatting failed>"),
        }
    }
}
