use std::error::Error as StdError;
use std::io;
use std::panic::Location;

use errframe::{Error, ErrorKind, Maybe, format_err, try_};

use crate::{Request, Status, function_names, messages};

pub(crate) fn origin() -> Error {
    format_err!(kind: ErrorKind::TimedOut, Status(504)).context("calling")
}

#[track_caller]
pub(crate) fn assert_came_back(error: &Error, wrappers: &[&str]) {
    assert_eq!(function_names(error)[1..], ["-", "origin"]);
    assert_eq!(error.frames().next().unwrap().file(), Location::caller().file());
    assert_eq!(error.kind(), ErrorKind::TimedOut);
    assert_eq!(error.find(), Some(&Status(504)));
    assert_eq!(messages(error), [wrappers, &["calling", "status 504"]].concat());
    assert!(error.root_cause().is::<Status>());
}

#[derive(Debug, thiserror::Error)]
enum App {
    #[error("from")]
    From(#[from] Error),
    #[error("source")]
    Source(#[source] Error),
    #[error("io")]
    Io(#[source] io::Error),
    #[error(transparent)]
    Transparent(Error),
}

#[test]
fn through_a_box() {
    let boxed = || Box::<dyn StdError + Send + Sync>::from(origin());
    assert_came_back(&Error::from_boxed(boxed()), &[]);
    assert_came_back(&format_err!(boxed()), &[]);
    assert_came_back(&try_!(Err::<(), _>(boxed())).unwrap_err(), &[]);
    assert_came_back(&try_!(Err::<(), _>(boxed()), "why").unwrap_err(), &["why"]);
    assert!(Error::from_boxed(boxed()).downcast::<Status>().is_ok());
}

#[test]
fn narrower_boxes_and_references_show_the_messages() {
    let error = origin();
    let (send, plain): (Box<dyn StdError + Send>, Box<dyn StdError>) =
        (error.clone().into(), error.clone().into());
    let sync: &(dyn StdError + Send + Sync) = error.as_ref();
    for view in [&*send, &*plain, sync, AsRef::<dyn StdError>::as_ref(&error)] {
        assert_eq!(view.to_string(), "calling");
        assert!(view.source().unwrap().is::<Status>());
    }
}

#[test]
fn through_an_io_error() {
    assert_came_back(&io::Error::other(origin()).into(), &[]);
    assert_came_back(&io::Error::other(io::Error::other(origin())).into(), &[]);
    assert_came_back(&App::Io(io::Error::other(origin())).into(), &["io"]);
    assert_came_back(&io::Error::other(App::From(origin())).into(), &["from"]);

    let error = Error::new(io::Error::new(io::ErrorKind::InvalidData, origin()));
    assert_eq!(error.downcast_ref::<io::Error>().unwrap().kind(), io::ErrorKind::InvalidData);
}

#[test]
fn an_io_error_twice_around_prints_the_message_once() {
    let once = Error::new(io::Error::other(origin()));
    assert_eq!(messages(&io::Error::other(once).into()), ["calling", "status 504"]);
}

#[test]
fn an_io_error_around_ours_adds_a_frame_but_no_message() {
    let error = Error::new(io::Error::other(origin()));
    let messages: Vec<_> = error.frames().map(|it| it.message().map(ToString::to_string)).collect();
    assert_eq!(messages, [None, Some("calling".into()), Some("status 504".into())]);
}

#[test]
fn find_looks_inside_an_io_error() {
    assert_eq!(Error::new(io::Error::other(Status(1))).find(), Some(&Status(1)));
}

#[test]
fn through_a_thiserror_field() {
    assert_came_back(&App::from(origin()).into(), &["from"]);
    assert_came_back(&try_!(Err::<(), _>(App::Source(origin()))).unwrap_err(), &["source"]);
    assert_came_back(&Error::from_boxed(Box::new(App::From(origin()))), &["from"]);
}

#[test]
fn a_wrapper_shares_the_origin_and_gives_it_back_whole() {
    let inner = origin();
    let outer = Error::new(App::From(inner.clone()));
    assert!(outer.same_origin(&inner) && !outer.is::<Status>());
    drop(inner);
    let Ok(App::From(inner)) = outer.downcast() else { panic!("the wrapper is gone") };
    assert_eq!(inner.downcast::<Status>().unwrap(), Status(504));
}

#[test]
fn through_a_transparent_variant() {
    assert_came_back(&Error::new(App::Transparent(origin())), &[]);
}

#[test]
fn reallocating_gives_the_typed_error_only_where_nothing_is_lost_but_frames() {
    let reallocate = Error::reallocate_into_boxed_dyn_error_without_backtrace;
    let passed = (0..30).fold(try_!(Err(Status(1))), |result: Maybe, _| try_!(result));
    assert!(reallocate(passed.unwrap_err()).is::<Status>());
    assert!(reallocate(Error::from_boxed(Box::new(Request(Status(1))))).is::<Request>());

    assert_came_back(&Error::from_boxed(reallocate(origin())), &[]);
    let shared = Error::new(Status(1));
    assert!(Error::from_boxed(reallocate(shared.clone())).same_origin(&shared));
}
