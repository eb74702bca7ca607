//! A million frames, in each shape that an error can take, are read and dropped on a small stack.

#[path = "support/heap.rs"]
mod heap;

use std::sync::{Barrier, Mutex};
use std::{fmt, io};

use errframe::{Error, ErrorKind, Maybe, Traced, format_err, try_};
use heap::without_leaks;

const MILLION: usize = 1_000_000;

fn origin() -> Error {
    format_err!(kind: ErrorKind::TimedOut, fmt::Error)
}

fn build(frames: usize, step: impl Fn(Error) -> Error) -> Error {
    (1..frames).fold(origin(), |error, _| step(error))
}

fn hop(error: Error) -> Error {
    try_!(Maybe::<()>::Err(error)).unwrap_err()
}

fn check_list(error: &Error, messages: usize) {
    assert_eq!(error.frames().len(), MILLION);
    assert_eq!(error.frames().rev().count(), MILLION);
    assert_eq!(error.chain().count(), messages);
    assert_eq!(error.kind(), ErrorKind::TimedOut);
    assert!(error.root_cause().is::<fmt::Error>());
    assert!(error.find::<fmt::Error>().is_some());
    assert!(error.same_origin(&error.clone()));
}

#[test]
fn plain_frames() {
    without_leaks(|_| check_list(&build(MILLION, hop), 1));
}

#[test]
fn frames_with_context() {
    without_leaks(|_| {
        let error = build(MILLION, |error| error.context("passing"));
        check_list(&error, MILLION);
        assert_eq!(error.downcast::<fmt::Error>().unwrap(), fmt::Error);
    });
}

#[test]
fn frames_that_are_each_wrapped_in_a_typed_error() {
    #[derive(Debug, thiserror::Error)]
    #[error("wrapper")]
    struct Wrapper(#[source] Error);

    without_leaks(|_| check_list(&build(MILLION, |error| Wrapper(error).into()), MILLION));
}

#[test]
#[cfg(feature = "std")]
fn frames_that_are_each_wrapped_in_an_io_error() {
    without_leaks(|_| {
        let error = build(MILLION, |error| io::Error::other(error).into());
        assert_eq!(error.frames().len(), MILLION);
        assert!(error.source().is_none());
        assert_eq!(error.root_cause().to_string(), fmt::Error.to_string());
        assert_eq!(format!("{error:#}"), fmt::Error.to_string());
    });
}

#[test]
fn transparent_wrappers_do_not_multiply_the_work() {
    #[derive(Debug, thiserror::Error)]
    #[error(transparent)]
    struct Hidden(Error);

    let error = build(100, |error| Hidden(error).into());
    assert!(error.source().is_none());
    assert_eq!(error.to_string(), fmt::Error.to_string());
}

/// Reads and prints 100,000 wrappers that each hide the one before behind their own `source()`.
#[cfg(feature = "std")]
fn check_transparent(wrap: fn(Error) -> Error) {
    without_leaks(|_| {
        let error = build(100_000, wrap);
        assert_eq!(error.frames().len(), 100_000);
        assert_eq!(error.kind(), ErrorKind::TimedOut);
        assert_eq!(error.chain().count(), 1);
        assert!(error.source().is_none());
        assert!(error.find::<fmt::Error>().is_some());
        let message = fmt::Error.to_string();
        assert_eq!([format!("{error}"), format!("{error:#}")], [&*message; 2]);
        assert_eq!(format!("{error:?}").matches(&message).count(), 1);
        assert!(format!("{error:#?}").contains(&message));
    });
}

#[test]
#[cfg(feature = "std")]
fn frames_that_are_each_behind_a_transparent_variant() {
    #[derive(Debug, thiserror::Error)]
    #[error(transparent)]
    struct Other(Error);

    check_transparent(|error| Other(error).into());
    // The first `Traced` of each type takes a few bytes for good.
    drop(Traced::new(Other(format_err!("first"))));
    check_transparent(|error| Error::clone(&Traced::new(Other(error))));
}

#[test]
#[cfg(feature = "std")]
fn frames_that_are_each_behind_an_arc() {
    check_transparent(|error| {
        std::sync::Arc::<dyn std::error::Error + Send + Sync>::from(error.into_boxed_dyn_error())
            .into()
    });
}

#[test]
fn layers_that_are_each_a_traced_in_the_field_of_the_next() {
    #[derive(Debug, thiserror::Error)]
    #[error("layer")]
    struct Layer(#[source] Option<Traced<Layer>>);

    // The first `Traced` of each type takes a few bytes for good.
    drop(Traced::new(Layer(None)));
    without_leaks(|_| {
        let innermost = Traced::new(Layer(None)).with_kind(ErrorKind::TimedOut);
        let error = (1..100_000).fold(innermost, |inner, _| Traced::new(Layer(Some(inner))));
        assert_eq!(error.frames().len(), 100_000);
        assert_eq!(error.kind(), ErrorKind::TimedOut);
        assert_eq!(format!("{error:#}").matches("layer").count(), 100_000);
        assert!(format!("{error:?}").starts_with("layer"));
        assert!(format!("{error:#?}").contains("layer"));
        assert!(error.get().0.is_some());
    });
}

#[test]
fn details() {
    without_leaks(|_| {
        let error = (0..MILLION).fold(origin(), |error, index| match index % 3 {
            0 => error.attach(index),
            1 => error.with_field("index", index),
            _ => error.with_help(index),
        });
        let counts =
            [error.attachments::<usize>().count(), error.fields().count(), error.help().count()];
        assert_eq!(counts, [333_334, 333_333, 333_333]);
        assert_eq!(error.frames().len(), 1);
        assert_eq!(format!("{error:#}"), fmt::Error.to_string());
        assert!(format!("{error:?}").contains("999997"));
    });
}

#[test]
fn errors_that_are_each_a_value_of_the_next() {
    without_leaks(|_| {
        drop(build(100_000, |error| origin().attach(error)));
        drop(build(100_000, |error| origin().context(error)));
        drop(build(100_000, Error::msg));
    });
}

#[test]
#[cfg(feature = "std")]
fn errors_that_are_each_hidden_in_a_value_of_the_next() {
    #[derive(Debug, thiserror::Error)]
    #[error("retries")]
    struct Retries(Vec<Error>, [u8; 64]);

    without_leaks(|_| {
        drop(build(100_000, |error| origin().attach(Mutex::new(Some(error)))));
        drop(build(100_000, |error| {
            Retries(vec![origin().attach(vec![1]), error], [0; 64]).into()
        }));
    });
}

#[test]
#[cfg(feature = "std")]
fn a_destructor_that_panics_deep_inside_leaves_no_value_undropped() {
    struct Explodes;
    impl Drop for Explodes {
        fn drop(&mut self) {
            std::panic::resume_unwind(Box::new(()));
        }
    }

    without_leaks(|_| {
        for depth in 10..70 {
            let wrap = |error| origin().attach(vec![error]);
            let inner = origin().attach((Explodes, build(100, wrap)));
            let error = (0..depth).fold(inner, |error, _| wrap(error));
            assert!(std::panic::catch_unwind(|| drop(error)).is_err());
        }
    });
}

#[test]
fn nested_joins() {
    without_leaks(|_| {
        let error = build(MILLION / 2, |error| Error::join([Error::msg("other"), error]).unwrap());
        assert!(error.find::<fmt::Error>().is_some());
        assert!(error.find::<io::Error>().is_none());
    });
}

#[test]
fn two_threads_drop_the_last_two_handles_at_once() {
    without_leaks(|account| {
        for round in 0..200 {
            let error = build(20_000, hop);
            // In odd rounds the threads meet at a shared tail instead of at the head.
            let pass = if round % 2 == 0 { std::convert::identity } else { hop };
            let handles = Mutex::new(vec![pass(error.clone()), pass(error)]);
            let together = Barrier::new(2);
            account.on_threads(2, || {
                let mine = handles.lock().unwrap().pop();
                together.wait();
                drop(mine);
            });
        }
    });
}
