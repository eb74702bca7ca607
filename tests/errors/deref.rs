//! `*error` and `as_ref()` are the typed value where anyhow's are.
#![cfg(feature = "std")]

use std::error::Error as StdError;
use std::{io, iter};

use errframe::{Error, Maybe, try_};

use crate::{Request, Status, function_names};

/// Describes what a caller who knows only `dyn Error` can learn of `error` and its sources.
fn seen(error: &(dyn StdError + 'static)) -> Vec<String> {
    let describe = |link: &(dyn StdError + 'static)| {
        format!("{link} {:?}", [link.is::<Status>(), link.is::<Request>(), link.is::<io::Error>()])
    };
    iter::successors(Some(error), |&link| link.source()).map(describe).collect()
}

/// Returns what is seen of many errors, each bare and in each kind of wrapper.
macro_rules! all_that_is_seen {
    ($error:ty) => {{
        #[derive(Debug, thiserror::Error)]
        enum Outer {
            #[error("outer")]
            Source(#[source] $error),
            #[error(transparent)]
            Transparent($error),
        }
        let makers: [fn() -> $error; 6] = [
            || io::Error::from(io::ErrorKind::NotFound).into(),
            || Request(Status(1)).into(),
            || <$error>::msg(Status(1)),
            || <$error>::new(Status(1)).context("why"),
            || Outer::Source(Status(1).into()).into(),
            || Outer::Transparent(Request(Status(1)).into()).into(),
        ];
        makers.map(|make| {
            let (source, transparent) = (Outer::Source(make()), Outer::Transparent(make()));
            let is_outer = (*make()).is::<Outer>();
            (seen(&*make()), seen(make().as_ref()), seen(&source), seen(&transparent), is_outer)
        })
    }};
}

#[test]
fn sources_downcast_as_anyhows_do() {
    assert_eq!(all_that_is_seen!(Error), all_that_is_seen!(anyhow::Error));
}

#[test]
fn frames_and_details_do_not_hide_the_typed_value() {
    let failure: Maybe = Err(Error::new(Status(1)).with_field("id", 7).attach(1));
    let error = (0..30).fold(failure, |failure, _| try_!(failure)).unwrap_err();
    assert_eq!((*error).downcast_ref(), Some(&Status(1)));
    assert_eq!(format!("{:?}", &*error), "Status(1)");
}

#[derive(Debug, thiserror::Error)]
enum App {
    #[error("source")]
    Source(#[source] Error),
    #[error(transparent)]
    Transparent(Error),
}

#[test]
fn the_frames_of_a_typed_error_pass_through_a_field() {
    fn origin() -> Error {
        try_!(Err::<(), _>(Request(Status(1)))).unwrap_err()
    }
    for (wrap, text) in [(App::Source as fn(_) -> _, "source: "), (App::Transparent, "")] {
        let error = Error::new(wrap(origin()));
        assert_eq!(function_names(&error), ["-", "origin"]);
        assert_eq!(format!("{error:#}"), format!("{text}request failed: status 1"));
    }
}

#[test]
fn a_context_that_is_added_inside_a_wrapper_shows() {
    for (wrap, text) in [(App::Source as fn(_) -> _, "source: "), (App::Transparent, "")] {
        let mut error = Error::new(wrap(Error::new(Status(1))));
        let (App::Source(inner) | App::Transparent(inner)) = error.downcast_mut().unwrap();
        *inner = inner.clone().context("later");
        assert_eq!(format!("{error:#}"), format!("{text}later: status 1"));
    }
}

#[test]
fn a_detail_that_is_added_inside_a_wrapper_repeats_no_message() {
    for (wrap, text) in [(App::Source as fn(_) -> _, "source: "), (App::Transparent, "")] {
        let mut error = Error::new(wrap(Error::msg("disk full")));
        let (App::Source(inner) | App::Transparent(inner)) = error.downcast_mut().unwrap();
        *inner = inner.clone().with_field("id", 7);
        assert_eq!(format!("{error:#}"), format!("{text}disk full"));
    }
}

#[test]
fn a_cause_that_is_replaced_inside_a_wrapper_no_longer_shows() {
    for (wrap, text) in [(App::Source as fn(_) -> _, "source: "), (App::Transparent, "")] {
        let mut error = Error::new(wrap(Error::msg("secret").with_field("id", 7))).context("why");
        assert!(error.downcast_mut::<App>().is_some());
        assert_eq!((error.frames().len(), error.fields().count()), (3, 1));

        let (App::Source(inner) | App::Transparent(inner)) = error.downcast_mut().unwrap();
        *inner = Error::new(Status(2)).context("hidden");
        assert_eq!(format!("{error:#}"), format!("why: {text}hidden: status 2"));
        assert!(!format!("{error:?} {error:#?}").contains("secret"));
        assert!(error.root_cause().is::<Status>() && error.fields().next().is_none());
    }
}
