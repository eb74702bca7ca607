//! Makes a macro's site the one frame of a step, where something else may have added a frame too.

use core::panic::Location;
use core::ptr;

use super::Error;
use super::node::{Node, Trace};
use crate::raw::SameType;
use crate::site::Site;

impl Error {
    /// Converts `failure` as `?` would, with `site` as the frame of that step, or with no frame.
    ///
    /// The conversion is `From`, which may be the user's own and takes no site. It records its
    /// caller, which is a line of this file, so those frames are then replaced.
    #[inline]
    pub(crate) fn convert_at<F: Into<Self>>(failure: F, site: Option<Site>) -> Self {
        #[inline]
        #[track_caller]
        fn convert<F: Into<Error>>(failure: F) -> (Error, &'static Location<'static>) {
            (failure.into(), Location::caller())
        }

        if let Some(same) = SameType::<F, Self>::check() {
            return same.to_ours(failure).with_frame(site.into());
        }
        let (mut error, here) = convert(failure);
        // Nearly every conversion makes one new node, and can do without the loop.
        if let Some(site) = site
            && let Some(node) = made_at(&mut error.trace, here)
            && node.tail_mut().is_none()
            && node.try_push(site)
        {
            node.label.caller = None;
            return error;
        }
        error.replace_callers(here, site)
    }

    /// Replaces the outermost frames that point to `here` with `site`, or adds it if there are none.
    #[inline(never)]
    fn replace_callers(mut self, here: &Location<'_>, site: Option<Site>) -> Self {
        let mut replaced = false;
        let mut next = Some(&mut self.trace);
        while let Some(node) = next.and_then(|trace| made_at(trace, here)) {
            node.label.caller = None;
            replaced |= site.is_some_and(|site| node.try_push(site));
            next = node.tail_mut();
        }
        if replaced { self } else { self.with_frame(site.into()) }
    }

    /// Adds `site`, unless the outermost frame is that of another macro at the same position.
    pub(crate) fn with_site_once(self, site: Site) -> Self {
        let outermost = self.nodes().find(|node| node.frame_count() > 0);
        let is_recorded = outermost
            .and_then(|node| node.items().last())
            .is_some_and(|last| *last != site && last.position() == site.position());
        if is_recorded { self } else { self.with_frame(Some(site).into()) }
    }
}

/// Returns the head of `trace`, if it is ours alone and was made for the caller `here`.
#[inline]
fn made_at<'a>(trace: &'a mut Trace, here: &Location<'_>) -> Option<&'a mut Node> {
    trace.head_mut().filter(|node| node.label.caller.is_some_and(|caller| ptr::eq(caller, here)))
}
