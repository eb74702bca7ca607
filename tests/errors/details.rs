use std::fmt;

use errframe::{Annotate, Error, ErrorKind, Maybe, Traced, format_err, try_};

use crate::{Status, messages};

fn detailed() -> Error {
    format_err!(Status(1))
        .with_field("id", 7)
        .attach(Status(2))
        .with_help("inner help")
        .context("outer")
        .attach(Status(3))
        .with_field("id", "é")
        .with_help("outer help")
}

#[test]
fn each_kind_is_read_outermost_first() {
    let error = detailed();
    assert!(error.fields().eq([("id", "é"), ("id", "7")]));
    assert!(error.help().eq(["outer help", "inner help"]));
    assert!(error.attachments::<Status>().eq(&[Status(3), Status(2)]));
    assert_eq!((error.attachment(), error.attachment::<String>()), (Some(&Status(3)), None));
}

#[test]
fn no_detail_is_a_frame_a_message_or_a_downcast() {
    let error = try_!(Maybe::<()>::Err(detailed())).unwrap_err();
    assert_eq!((error.to_string(), messages(&error).len()), ("outer".into(), 2));
    let shown: Vec<_> = error.frames().map(|it| it.message().map(ToString::to_string)).collect();
    assert_eq!(shown, [None, Some("outer".into()), Some("status 1".into())]);
    assert_eq!([error.downcast_ref(), error.find()], [Some(&Status(1)); 2]);
    assert!(!error.is::<String>());

    let plain = Error::new(Status(1)).with_help("help");
    assert!(plain.reallocate_into_boxed_dyn_error_without_backtrace().is::<Status>());
}

#[test]
fn a_detail_belongs_to_the_handle_that_it_was_added_to() {
    let stored = Error::msg("down");
    let mine = stored.clone().with_field("request", 1).attach(1_u8).with_help("wait");
    assert!(mine.same_origin(&stored));
    assert_eq!((stored.fields().count(), stored.help().count()), (0, 0));
    assert!(stored.attachment::<u8>().is_none());
}

#[test]
fn the_readers_stop_at_a_join() {
    let joined = Error::join([detailed(), Error::msg("other")]).unwrap().with_field("batch", 1);
    assert!(joined.fields().eq([("batch", "1")]));
    assert!(joined.help().next().is_none() && joined.attachment::<Status>().is_none());
    assert_eq!(joined.branches()[0].fields().count(), 2);
}

#[test]
fn a_display_that_fails_does_not_panic() {
    struct Broken;
    impl fmt::Display for Broken {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            Err(fmt::Error)
        }
    }
    let error = Error::msg("no").with_field("value", Broken).with_help(Broken);
    assert!(error.fields().eq([("value", "<formatting failed>")]));
    assert!(error.help().eq(["<formatting failed>"]));
}

#[test]
fn annotate_keeps_the_type_and_formats_only_on_failure() {
    struct Unformatted;
    impl fmt::Display for Unformatted {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            panic!("formatted on success")
        }
    }
    assert_eq!(Maybe::<u8>::Ok(1).with_field("a", Unformatted).with_help(Unformatted).unwrap(), 1);

    let typed: Maybe<(), _> = Err(Traced::new(Status(1)));
    let typed = typed.attach(2_u8).with_field("a", 3).with_help("b").with_kind(ErrorKind::Conflict);
    let error = typed.unwrap_err();
    assert_eq!(
        (error.get(), error.attachment(), error.frames().len()),
        (&Status(1), Some(&2_u8), 1)
    );
    assert!(error.fields().eq([("a", "3")]) && error.help().eq(["b"]));
    assert_eq!(error.kind(), ErrorKind::Conflict);
}

#[test]
fn just_and_try_take_a_kind_and_evaluate_it_only_on_failure() {
    let bare = try_!(None::<u8>, kind: ErrorKind::Unauthenticated).unwrap_err();
    let explained =
        try_!("x".parse::<u8>(), kind: ErrorKind::InvalidValue, "port {}", 1).unwrap_err();
    assert_eq!((bare.kind(), bare.frames().len()), (ErrorKind::Unauthenticated, 1));
    assert_eq!(
        (explained.kind(), explained.to_string()),
        (ErrorKind::InvalidValue, "port 1".into())
    );
    let unused = || -> ErrorKind { panic!("evaluated on success") };
    assert_eq!(try_!(Some(1), kind: unused()).unwrap(), 1);
}
