use std::error::Error as StdError;
use std::num::ParseIntError;
use std::sync::Arc;
use std::task::Poll;
use std::{fmt, io};

use errframe::{
    Annotate, Context, Error, ErrorKind, Maybe, Traced, bail, ensure, format_err, just, traced,
    try_,
};

use crate::{Status, function_names, messages};

#[derive(Debug, thiserror::Error)]
enum Repo {
    #[error("no user {0}")]
    Missing(u32),
    #[error("bad row")]
    Syntax(#[from] ParseIntError),
    #[error("lower")]
    Lower(#[from] Traced<Status>),
    #[error(transparent)]
    Other(#[from] Error),
}

type Typed<T = u32> = Maybe<T, Traced<Repo>>;

fn missing() -> Typed {
    bail!(Repo::Missing(7))
}

fn lower() -> Maybe<u32, Traced<Status>> {
    bail!(kind: ErrorKind::Unavailable, Status(503))
}

fn untyped() -> Maybe<u32> {
    bail!("untyped")
}

#[test]
fn it_is_one_word_and_clones_whatever_its_value_is() {
    assert_eq!([size_of::<Traced<io::Error>>(), size_of::<Typed<()>>()], [size_of::<usize>(); 2]);
    let error = Traced::new(io::Error::other("not Clone"));
    assert!(std::ptr::eq(error.clone().get(), error.get()));
}

#[test]
fn it_prints_as_an_error_does() {
    let typed = missing().unwrap_err().context("loading");
    let error: &Error = &typed;
    let all = |it: &dyn StdError| format!("{it} {it:?} {it:#?}");
    assert_eq!(all(&typed), all(&**error));
    assert_eq!(format!("{typed:#}"), "loading: no user 7");
    assert!(typed.source().unwrap().is::<Repo>());
}

#[test]
fn its_value_is_never_a_context() {
    let error = Traced::new(Status(1)).context(Status(2)).attach(Status(3));
    assert_eq!((error.get(), error.downcast_ref()), (&Status(1), Some(&Status(2))));
    assert_eq!(error.into_inner().unwrap(), Status(1));
    assert!(Error::msg("other").context(Status(2)).into_traced::<Status>().is_err());
}

#[test]
fn a_shared_value_stays_in() {
    let error = Traced::new(Status(1));
    let outer = error.clone().context("outer").into_inner().unwrap_err();
    assert_eq!(format!("{outer:#}"), "outer: status 1");
    drop(outer);
    assert_eq!(error.into_inner().unwrap(), Status(1));
}

#[test]
fn a_plain_question_mark_takes_the_value_or_the_traced() {
    fn pass(way: u32) -> Typed {
        if way == 0 { Err(Repo::Missing(0))? } else { Ok(missing()? + 1) }
    }
    assert_eq!(pass(0).unwrap_err().frames().next().unwrap().line(), line!() - 2);
    assert_eq!(function_names(&pass(1).unwrap_err()), ["missing"]);
}

#[test]
#[cfg_attr(not(feature = "std"), ignore = "a transparent variant needs `std`")]
fn the_macros_and_the_attribute_take_whatever_the_value_is_from() {
    macro_rules! check {
        ($(#[$attribute:meta])* |$operand:ident| $pass:expr) => {{
            $(#[$attribute])*
            fn pass(way: u32) -> Typed {
                Ok(match way {
                    0 => { let $operand = Err(Repo::Missing(0)); $pass }
                    1 => { let $operand = "x".parse::<u32>(); $pass }
                    2 => { let $operand = missing(); $pass }
                    3 => { let $operand = lower(); $pass }
                    4 => { let $operand = untyped(); $pass }
                    _ => { let $operand = missing().context("why"); $pass }
                })
            }
            let errors = [0, 1, 2, 3, 4, 5].map(|way| pass(way).unwrap_err());
            assert!(matches!(
                errors.each_ref().map(Traced::get),
                [Repo::Missing(0), Repo::Syntax(_), Repo::Missing(7), Repo::Lower(_), Repo::Other(_), Repo::Missing(7)]
            ));
            assert_eq!(
                errors.each_ref().map(|error| function_names(error).join(" ")),
                ["pass", "pass", "pass missing", "pass lower", "pass untyped", "pass - missing"]
            );
            assert_eq!(errors[3].kind(), ErrorKind::Unavailable);
            assert_eq!(
                [3, 4, 5].map(|way| format!("{:#}", errors[way])),
                ["lower: status 503", "untyped", "why: no user 7"]
            );
        }};
    }
    check!(|result| just!(result));
    check!(
        #[traced]
        |result| result?
    );
    check!(
        #[traced]
        |result| result?
    );
}

#[test]
#[cfg_attr(not(feature = "std"), ignore = "a transparent variant needs `std`")]
fn a_tail_call_and_a_poll_keep_the_type() {
    #[traced]
    fn tail() -> Typed {
        missing()
    }
    #[traced]
    fn poll(way: u32) -> Poll<Typed> {
        ensure!(way != 0, Repo::Missing(0));
        ensure!(way != 1, "a message");
        just!(if way == 2 { tail() } else { Ok(0) });
        Poll::Ready(tail())
    }
    let paths = [0, 1, 2, 3].map(|way| match poll(way) {
        Poll::Ready(Err(error)) => function_names(&error).join(" "),
        _ => String::new(),
    });
    assert_eq!(paths, ["poll", "poll", "poll tail missing", "poll tail missing"]);
}

#[test]
#[cfg_attr(not(feature = "std"), ignore = "a transparent variant needs `std`")]
fn messages_kinds_options_and_borrows_work_in_a_typed_function() {
    fn fail(way: u32, stored: &Typed) -> Typed {
        ensure!(way != 0);
        ensure!(way != 1, "x".parse::<u32>().unwrap_err());
        match way {
            2 => bail!("way {way}"),
            3 => Ok(just!("x".parse(), kind: ErrorKind::InvalidValue, "way {way}")),
            4 => Ok(just!(None, "nobody")),
            _ => Ok(*just!(stored)),
        }
    }
    let errors = [0, 1, 2, 3, 4, 5].map(|way| fail(way, &missing()).unwrap_err());
    assert_eq!(
        errors.each_ref().map(|it| (it.to_string(), it.kind(), it.frames().len())),
        [
            ("Condition failed: `way != 0` (0 vs 0)".into(), ErrorKind::CheckFailed, 1),
            ("bad row".into(), ErrorKind::CheckFailed, 1),
            ("way 2".into(), ErrorKind::Other, 1),
            ("way 3".into(), ErrorKind::InvalidValue, 1),
            ("nobody".into(), ErrorKind::NotFound, 1),
            ("no user 7".into(), ErrorKind::Other, 2),
        ]
    );
    assert!(matches!(errors[3].get(), Repo::Syntax(_)));
}

#[test]
fn as_an_error_it_gives_its_own_list() {
    let typed = || missing().map_err(|error| error.context("loading"));
    let errors = [
        Error::from(typed().unwrap_err()),
        Error::new(typed().unwrap_err()),
        format_err!(typed().unwrap_err()),
        try_!(typed()).unwrap_err(),
    ];
    for error in errors {
        assert_eq!(messages(&error), ["loading", "no user 7"]);
        assert_eq!(function_names(&error)[1..], ["-", "missing"]);
        assert!(error.frames().all(|frame| frame.file() == file!()));
        assert!(matches!(error.downcast(), Ok(Repo::Missing(7))));
    }
}

#[test]
fn its_path_goes_on_through_a_box_or_a_pointer() {
    let typed = || lower().with_field("id", 7).unwrap_err();
    let errors = [
        Error::from_boxed(Box::new(typed())),
        Error::new(Arc::new(typed())),
        Error::new(Box::new(typed())),
        Error::from(Traced::new(typed()).into_inner().unwrap()),
    ];
    for error in errors {
        assert_eq!(function_names(&error), ["-", "lower"]);
        assert_eq!((error.kind(), error.fields().count()), (ErrorKind::Unavailable, 1));
        assert_eq!((format!("{error:#}"), error.find()), ("status 503".into(), Some(&Status(503))));
    }
}

#[test]
fn callers_can_use_anyhow_or_eyre() {
    let typed = || missing().map_err(|error| error.context("loading"));
    let with_anyhow = || -> anyhow::Result<u32> { Ok(typed()?) };
    let with_eyre = || -> eyre::Result<u32> { Ok(typed()?) };
    assert_eq!(format!("{:#}", with_anyhow().unwrap_err()), "loading: no user 7");
    assert_eq!(format!("{:#}", with_eyre().unwrap_err()), "loading: no user 7");
    assert!(with_anyhow().unwrap_err().is::<Traced<Repo>>());
}

#[test]
fn bail_and_ensure_convert_for_any_type_that_is_from_an_error() {
    fn boxed(way: u32) -> Result<(), Box<dyn StdError + Send + Sync>> {
        ensure!(way > 0);
        bail!(fmt::Error)
    }
    fn bare(way: u32) -> Result<(), Repo> {
        ensure!(way > 0, "too small");
        ensure!(way > 1, Status(400));
        bail!(Repo::Missing(way))
    }
    let back = |way| Error::from_boxed(boxed(way).unwrap_err());
    assert_eq!((back(0).kind(), back(1).is::<fmt::Error>()), (ErrorKind::CheckFailed, true));
    assert!(matches!(bare(0), Err(Repo::Other(error)) if function_names(&error) == ["bare"]));
    assert!(matches!(bare(1), Err(Repo::Other(error)) if error.is::<Status>()));
    assert!(matches!(bare(2), Err(Repo::Missing(2))));
}

#[test]
fn where_the_return_type_is_unknown_bail_still_makes_it_an_error() {
    let message = |way: u32| {
        ensure!(way > 0);
        Ok(way)
    };
    let value = |way: u32| if way > 0 { bail!(Status(1)) } else { Ok(way) };
    let block = async {
        ensure!(message(1)? == 0, "no");
        Ok(())
    };
    assert_eq!(message(0).unwrap_err().frames().len(), 1);
    assert!(value(1).unwrap_err().is::<Status>());
    assert_eq!(futures::executor::block_on(block).unwrap_err().kind(), ErrorKind::CheckFailed);
}

#[test]
#[cfg(feature = "cache")]
fn both_caches_store_it() {
    #[errframe::thread_local_cached]
    #[traced]
    fn local() -> Typed {
        missing()
    }
    #[traced]
    #[errframe::shared_cached]
    fn shared() -> Typed {
        local()
    }
    #[traced]
    fn caller() -> Typed {
        shared()
    }
    let (first, second) = (caller().unwrap_err(), caller().unwrap_err());
    assert!(first.same_origin(&second) && matches!(second.get(), Repo::Missing(7)));
    assert_eq!(function_names(&second), ["caller", "shared", "local", "missing"]);
}
