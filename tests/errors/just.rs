use std::cell::Cell;
use std::collections::HashMap;
use std::num::ParseIntError;
use std::task::Poll;

use errframe::{Error, ErrorKind, Maybe, bail, just, try_};
use futures::executor::block_on;

use crate::{Status, assert_send, codes, function_names, messages};

fn fails() -> Maybe<u32> {
    bail!("no")
}

fn outermost(result: Maybe<impl Sized>) -> (String, u32) {
    let error = result.err().unwrap();
    let frame = error.frames().next().unwrap();
    assert_eq!(frame.file(), file!());
    (frame.function().unwrap().to_owned(), frame.line())
}

#[test]
fn a_frame_records_file_line_column_function_and_code() {
    fn load() -> Maybe<u32> {
        let value = just!(fails());
        Ok(value)
    }
    let error = load().unwrap_err();
    let frame = error.frames().next().unwrap();
    assert_eq!((frame.file(), frame.line(), frame.column()), (file!(), line!() - 5, 21));
    assert_eq!(
        frame.function(),
        Some("errors::just::a_frame_records_file_line_column_function_and_code::load")
    );
    assert_eq!(frame.code(), Some("fails()"));
    assert!(frame.message().is_none());
}

#[test]
fn closures_and_async_blocks_go_by_their_function() {
    let here = "errors::just::closures_and_async_blocks_go_by_their_function".to_owned();
    let closure = || -> Maybe<u32> { Ok(just!(fails())) };
    assert_eq!(outermost(closure()), (here.clone(), line!() - 1));
    let future = || async { Maybe::<u32>::Ok(just!(fails())) };
    assert_eq!(outermost(block_on(future())), (here, line!() - 1));
}

#[test]
fn a_function_inside_a_closure_shows_no_closure_marker() {
    let run = || {
        fn inner() -> Maybe<u32> {
            try_!(fails())
        }
        inner()
    };
    assert_eq!(
        outermost(run()).0,
        concat!(module_path!(), "::a_function_inside_a_closure_shows_no_closure_marker::inner")
    );
}

struct Table<T>(T);

impl<T> Table<T> {
    fn read<U>(&self, _: U) -> Maybe<u32> {
        Ok(just!(fails()))
    }
}

#[test]
fn a_generic_method_has_a_clean_name() {
    assert_eq!(outermost(Table(1).read("x")).0, "errors::just::Table<_>::read");
}

#[test]
fn inside_a_users_macro_the_frame_is_where_that_macro_is_called() {
    macro_rules! doubled {
        ($result:expr, $message:literal) => {
            try_!($result.map(|n| n * 2), $message)
        };
    }
    let result = doubled!(fails(), "doubling");
    assert_eq!(outermost(result.clone()).1, line!() - 1);
    let error = result.unwrap_err();
    assert_eq!(codes(&error)[0], "fails().map(|n| n * 2)");
    assert_eq!(messages(&error), ["doubling", "no"]);
}

#[test]
#[rustfmt::skip]
#[expect(clippy::bind_instead_of_map, reason = "the expression is here for its shape")]
fn code_is_one_line_without_comments() {
    let error = try_!(
        fails() // a comment
            .and_then(|n| {
                Ok(u32::max(
                    n,
                    "two
                     lines".len() as u32,
                ))
            })
            .map(|n| [-1, n as i64][0])
    );
    assert_eq!(
        codes(&error.unwrap_err())[0],
        r#"fails().and_then(|n| { Ok(u32::max(n, "…".len() as u32)) }).map(|n| [-1, n as i64][0])"#
    );
}

#[test]
fn commas_in_generics_and_closures_do_not_end_the_expression() {
    let error = try_!(HashMap::<u8, u8>::new().remove(&1), "key {}", 1).unwrap_err();
    assert_eq!(codes(&error), ["HashMap::<u8, u8>::new().remove(&1)"]);
    assert_eq!(error.to_string(), "key 1");
    assert_eq!(try_!(Result::<u8, Status>::Ok(1),).unwrap(), 1);
}

#[test]
fn the_value_type_is_inferred_through_the_macro() {
    fn parse(text: &str) -> Maybe<u32> {
        let n: u32 = just!(text.parse());
        Ok(n)
    }
    assert_eq!(parse("7").unwrap(), 7);
    let error = parse("x").unwrap_err();
    assert!(error.is::<ParseIntError>());
    assert_eq!(function_names(&error), ["parse"]);
}

#[test]
fn every_accepted_failure_gets_exactly_one_frame() {
    let boxed = || Box::<dyn std::error::Error + Send + Sync>::from("boxed");
    let cases: [(Maybe, Maybe, &[&str]); 4] = [
        (try_!(Err(Status(1))), try_!(Err(Status(1)), "why"), &["why", "status 1"]),
        (try_!(Err(boxed())), try_!(Err(boxed()), "why"), &["why", "boxed"]),
        (try_!(Err("str")), try_!(Err("str"), "why"), &["why", "str"]),
        (try_!(Err("own".to_owned())), try_!(Err("own".to_owned()), "why"), &["why", "own"]),
    ];
    for (plain, explained, expected) in cases {
        let (plain, explained) = (plain.unwrap_err(), explained.unwrap_err());
        assert_eq!(messages(&plain), expected[1..]);
        assert_eq!(messages(&explained), expected);
        for error in [plain, explained] {
            assert_eq!(function_names(&error), ["every_accepted_failure_gets_exactly_one_frame"]);
            let frame = error.frames().next().unwrap();
            assert_eq!(frame.message().unwrap().to_string(), error.to_string());
        }
    }
}

#[test]
fn none_is_not_found() {
    let plain = try_!(None::<u8>).unwrap_err();
    let explained = try_!(None::<u8>, "no user {}", 7).unwrap_err();
    assert_eq!(messages(&plain), ["expected a value, found `None`"]);
    assert_eq!(messages(&explained), ["no user 7"]);
    for error in [plain, explained] {
        assert_eq!((error.kind(), error.frames().len()), (ErrorKind::NotFound, 1));
    }
}

#[test]
fn a_borrowed_maybe_gives_a_reference_and_stays_as_it_was() {
    let (good, bad): (Maybe<String>, _) = (Ok("text".into()), fails());
    let text: &String = try_!(&good).unwrap();
    assert_eq!(text, "text");
    assert_eq!(try_!(&bad).unwrap_err().frames().len(), 2);
    assert_eq!(try_!(bad.as_ref(), "why").unwrap_err().frames().len(), 2);
    assert_eq!(bad.unwrap_err().frames().len(), 1);
}

#[test]
fn a_users_own_conversion_leaves_no_frame_in_the_library() {
    struct Code;
    impl From<Code> for Error {
        #[track_caller]
        fn from(_: Code) -> Self {
            Error::msg("code").context("translating").with_kind(ErrorKind::InvalidValue)
        }
    }
    for result in [try_!(Err::<(), _>(Code)), try_!(Err::<(), _>(Code), "why")] {
        let error = result.unwrap_err();
        assert!(error.frames().all(|frame| frame.file() == file!()), "{error:?}");
        assert_eq!(error.kind(), ErrorKind::InvalidValue);
        assert_eq!(error.root_cause().to_string(), "code");
    }
}

#[test]
fn the_expression_runs_once_and_the_message_only_on_failure() {
    let (runs, renders) = (Cell::new(0), Cell::new(0));
    let count = |counter: &Cell<u32>| counter.replace(counter.get() + 1);
    let attempt = || try_!((count(&runs) == 0).then_some(()), "{}", count(&renders));
    assert!(attempt().is_ok());
    assert_eq!((runs.get(), renders.get()), (1, 0));
    assert!(attempt().is_err());
    assert_eq!((runs.get(), renders.get()), (2, 1));
}

#[test]
fn the_error_is_returned_through_from() {
    #[derive(Debug, thiserror::Error)]
    #[error("app")]
    struct App(#[from] Error);

    fn typed() -> Result<u32, App> {
        Ok(just!(fails()))
    }
    fn polled() -> Poll<Maybe<u32>> {
        Poll::Ready(Ok(just!(fails())))
    }
    fn streamed() -> Poll<Option<Maybe<u32>>> {
        Poll::Ready(Some(Ok(just!(fails()))))
    }
    assert_eq!(function_names(&typed().unwrap_err().0), ["typed", "fails"]);
    assert!(matches!(polled(), Poll::Ready(Err(error)) if error.frames().len() == 2));
    assert!(matches!(streamed(), Poll::Ready(Some(Err(error))) if error.frames().len() == 2));
}

#[test]
fn a_plain_question_mark_between_maybes_adds_nothing() {
    fn passes() -> Maybe<u32> {
        Ok(fails()? + 1)
    }
    assert_eq!(function_names(&passes().unwrap_err()), ["fails"]);
}

#[test]
fn futures_stay_send() {
    async fn fetch() -> Maybe<u32> {
        fails()
    }
    async fn handle(id: u32) -> Maybe<u32> {
        let _ = std::future::ready(try_!(fetch().await, "id {id}")).await;
        let _ = std::future::ready(errframe::format_err!("id {id}")).await;
        errframe::ensure!(id < std::future::ready(10).await);
        errframe::ensure!(id != 0, "id {id}");
        Ok(just!(fetch().await, "id {id}") + fetch().await?)
    }
    assert_eq!(block_on(assert_send(handle(7))).unwrap_err().to_string(), "id 7");
}

#[test]
fn a_message_with_arguments_is_a_string_even_if_the_compiler_folds_them() {
    assert!(try_!(None::<u8>, "port {}", 80).unwrap_err().is::<String>());
    assert!(try_!(None::<u8>, "port {{80}}").unwrap_err().is::<&str>());
}

#[test]
fn the_text_of_a_call_has_no_space_before_its_arguments() {
    #[rustfmt::skip]
    let error = try_!(i32::checked_div
        (1, vec!
            [0; 1][0]) /* a comment */ .or(None)).unwrap_err();
    assert_eq!(codes(&error), ["i32::checked_div(1, vec![0; 1][0]).or(None)"]);
}
