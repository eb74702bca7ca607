//! Getting typed values back out of an error.

use core::error::Error as StdError;
use core::fmt::{Debug, Display};
use core::iter;

use super::node::Node;
use super::sources::{Sources, io_contents};
use super::{Error, Segment, Walk};
use crate::payload::BoxedError;
use crate::raw::Value;

impl Error {
    /// Returns whether [`downcast_ref`](Self::downcast_ref) would find an `E`.
    #[must_use]
    pub fn is<E: Display + Debug + Send + Sync + 'static>(&self) -> bool {
        self.downcast_ref::<E>().is_some()
    }

    /// Returns the outermost `E` among the contexts and the value that this error was made from.
    ///
    /// ```
    /// # use errframe::Context;
    /// use std::num::{IntErrorKind, ParseIntError};
    ///
    /// let error = "".parse::<u16>().context("reading the port").unwrap_err();
    /// let cause: &ParseIntError = error.downcast_ref().unwrap();
    /// assert_eq!(*cause.kind(), IntErrorKind::Empty);
    /// ```
    ///
    /// To look through sources and branches too, use [`find`](Self::find).
    #[must_use]
    pub fn downcast_ref<E: Display + Debug + Send + Sync + 'static>(&self) -> Option<&E> {
        self.locate().map(|(_, value)| value)
    }

    /// As [`downcast_ref`](Self::downcast_ref), but only while no clone shares the value.
    ///
    /// ```
    /// # use errframe::Error;
    /// let mut error = Error::msg(String::from("disk"));
    /// let clone = error.clone();
    /// assert!(error.downcast_mut::<String>().is_none());
    ///
    /// drop(clone);
    /// error.downcast_mut::<String>().unwrap().push_str(" full");
    /// assert_eq!(error.to_string(), "disk full");
    /// ```
    pub fn downcast_mut<E: Display + Debug + Send + Sync + 'static>(&mut self) -> Option<&mut E> {
        let depth = self.locate::<E>()?.0;
        // A cache's copy of a wrapper has a tail of its own, which could not follow a change.
        let is_copy = |node: &Node| node.copied_from().is_some() && node.tail().is_some();
        if self.nodes().nth(depth).is_some_and(|it| is_copy(it) && it.foreign_error().is_some()) {
            return None;
        }
        let node = self.unshared_node(depth)?;
        if node.foreign_error().is_some() && node.has_wrapped() {
            node.let_go_of_tail();
        }
        let value = node.label.value.as_mut()?;
        #[cfg(feature = "anyhow")]
        if !value.is::<E>() {
            return value.downcast_mut::<anyhow::Error>()?.downcast_mut();
        }
        value.downcast_mut()
    }

    /// Takes out the value that [`downcast_ref`](Self::downcast_ref) finds.
    ///
    /// ```
    /// # use errframe::Error;
    /// let error = Error::new(std::fmt::Error).context("printing");
    /// assert_eq!(error.downcast::<std::fmt::Error>().unwrap(), std::fmt::Error);
    /// ```
    ///
    /// # Errors
    ///
    /// Gives the error back unchanged if it has no `E`, or if a clone shares the value.
    pub fn downcast<E: Display + Debug + Send + Sync + 'static>(mut self) -> Result<E, Self> {
        let depth = self.locate::<E>().map(|(depth, _)| depth);
        let value = depth.and_then(|depth| self.unshared_at(depth)?.take());
        value.and_then(unpack).ok_or(self)
    }

    /// Returns the first `E` anywhere in this error: in its contexts, its sources or its branches.
    ///
    /// ```
    /// # use errframe::Error;
    /// let both = Error::join([Error::msg("no route"), Error::new(std::fmt::Error)]).unwrap();
    /// assert!(both.downcast_ref::<std::fmt::Error>().is_none());
    /// assert!(both.find::<std::fmt::Error>().is_some());
    /// ```
    ///
    /// It goes outermost first, takes branches in order, and visits a shared node once.
    #[must_use]
    pub fn find<E: StdError + 'static>(&self) -> Option<&E> {
        Walk::new(self.head()).flat_map(Segment::nodes).find_map(find_in)
    }

    /// Takes out the outermost value, if it is a foreign error that no clone shares.
    pub(crate) fn into_foreign(mut self) -> Result<BoxedError, Self> {
        let depth = self.nodes().position(|node| node.payload().is_some());
        let Some(place) = depth.and_then(|depth| self.unshared_at(depth)) else {
            return Err(self);
        };
        match place.take().map(Value::into_error) {
            Some(Ok(error)) => return Ok(error),
            Some(Err(value)) => *place = Some(value),
            None => {}
        }
        Err(self)
    }

    /// Returns the value that downcasts see, and how many nodes lie above it.
    fn locate<E: Display + Debug + Send + Sync + 'static>(&self) -> Option<(usize, &E)> {
        for (depth, node) in self.nodes().enumerate() {
            let Some(value) = node.held() else { continue };
            if let Some(found) = peek(value) {
                return Some((depth, found));
            }
            // What lies behind a foreign error is its source, which is for `find`.
            if node.foreign_error().is_some() {
                break;
            }
        }
        None
    }

    /// Returns the value of the node at `depth`, if no clone shares that node.
    pub(super) fn unshared_at(&mut self, depth: usize) -> Option<&mut Option<Value>> {
        Some(&mut self.unshared_node(depth)?.label.value)
    }

    /// Returns the node at `depth`, or the one that it is a copy of, if no clone shares it.
    fn unshared_node(&mut self, depth: usize) -> Option<&mut Node> {
        let mut node = self.trace.head_mut()?;
        for _ in 0..depth {
            // What a node remembers for the caches is no clone, and can be worked out again.
            if let Some(rare) = &mut node.label.rare {
                rare.tail_without_fields = None;
            }
            node = node.tail_mut()?.head_mut()?;
        }
        if node.copied_from().is_none() {
            return Some(node);
        }
        node.label.rare.as_mut()?.original.as_mut()?.head_mut()
    }
}

pub(super) fn peek<E: Display + Debug + Send + Sync + 'static>(value: &Value) -> Option<&E> {
    #[cfg(feature = "anyhow")]
    if !value.is::<E>() {
        return value.downcast_ref::<anyhow::Error>()?.downcast_ref();
    }
    value.downcast_ref()
}

pub(super) fn unpack<E: Display + Debug + Send + Sync + 'static>(value: Value) -> Option<E> {
    #[cfg(feature = "anyhow")]
    if !value.is::<E>() {
        return value.downcast::<anyhow::Error>().ok()?.downcast().ok();
    }
    value.downcast().ok()
}

fn find_in<E: StdError + 'static>(node: &Node) -> Option<&E> {
    node.value().or_else(|| {
        let links = Sources::of(node)?.links.into_iter();
        links
            .flat_map(|link| iter::once(link).chain(io_contents(link)))
            .find_map(|e| e.downcast_ref())
    })
}
