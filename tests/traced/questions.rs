use std::fmt::Debug;
use std::io;
use std::task::Poll;

use errframe::{Context, Error, Maybe, traced};
use futures::executor::block_on;

use crate::{codes, fails, names};

#[test]
fn each_question_mark_adds_its_site() {
    #[traced]
    fn sum(text: &str) -> Maybe<u32> {
        let n: u32 = text.parse()?;
        Ok(n + Maybe::<Maybe<u32>>::Ok(fails())??)
    }
    let line = line!();
    let converted = sum("x").unwrap_err();
    let frame = converted.frames().next().unwrap();
    assert_eq!((frame.file(), frame.line(), frame.column()), (file!(), line - 3, 22));
    assert_eq!(codes(sum("x")), ["text.parse()"]);

    assert_eq!(names(sum("1")), ["sum", "fails"]);
    assert_eq!(codes(sum("1"))[0], "Maybe::<Maybe<u32>>::Ok(fails())?");
}

#[test]
fn a_maybe_is_known_by_its_type() {
    type Answer = Result<u32, Error>;
    #[traced]
    fn aliased() -> Answer {
        Ok(fails()? + 1)
    }
    #[traced]
    fn opaque(text: &str) -> Maybe<impl Iterator<Item = char> + Debug> {
        fails()?;
        Ok(text.chars())
    }
    #[traced]
    fn boxed() -> Maybe<Box<dyn Debug>> {
        if fails()? == 0 {
            return Ok(Box::new("none"));
        }
        Ok(Box::new(1))
    }
    assert_eq!(names(aliased()), ["aliased", "fails"]);
    assert_eq!(names(opaque("")), ["opaque", "fails"]);
    assert_eq!(names(boxed()), ["boxed", "fails"]);
}

struct Store<T>(T);

#[traced]
impl<T: Clone> Store<T> {
    fn method(&self) -> Maybe<&T> {
        fails()?;
        Ok(&self.0)
    }

    #[traced]
    fn twice() -> Maybe<u32> {
        Ok(fails()? + 1)
    }

    async fn later(&self) -> Maybe<u32> {
        Ok(async { fails() }.await? + async { 1 }.await)
    }

    fn optional(option: Option<u8>) -> Option<u8> {
        Some(option? + 1)
    }

    fn io() -> Maybe<u8, io::Error> {
        Err(io::ErrorKind::NotFound)?
    }

    fn generic<E>(result: Result<u8, E>) -> Result<u8, E> {
        Ok(result? + 1)
    }

    fn opaque_error() -> Result<u8, impl Debug> {
        Err(1_u8)?;
        Err(2_u8)
    }
}

#[test]
fn an_impl_block_traces_its_maybes_once() {
    assert_eq!(names(Store(1).method()), ["method", "fails"]);
    assert_eq!(names(Store::<u8>::twice()), ["twice", "fails"]);
    let error = block_on(Store(1).later()).unwrap_err();
    assert_eq!(names::<()>(Err(error)), ["later", "fails"]);
}

#[test]
fn other_return_types_are_left_alone() {
    assert_eq!([Some(1), None].map(Store::<u8>::optional), [Some(2), None]);
    assert_eq!(Store::<u8>::io().unwrap_err().kind(), io::ErrorKind::NotFound);
    assert_eq!(Store::<u8>::generic(Err("kept")), Err("kept"));
    assert_eq!(format!("{:?}", Store::<u8>::opaque_error()), "Err(1)");
}

#[test]
fn polls_and_borrowed_errors_pass_as_without_the_attribute() {
    #[traced]
    fn read(one: Poll<Maybe>, many: Poll<Option<Maybe>>, stored: &Maybe<u32>) -> Maybe<u32> {
        let _ = (one?, many?);
        Ok(*stored.as_ref()?)
    }
    let failed = || fails().map(drop);
    let cases = [
        (read(Poll::Ready(failed()), Poll::Pending, &Ok(1)), "one"),
        (read(Poll::Pending, Poll::Ready(Some(failed())), &Ok(1)), "many"),
        (read(Poll::Pending, Poll::Pending, &fails()), "stored.as_ref()"),
    ];
    for (result, code) in cases {
        assert_eq!(codes(result), [code, "-"]);
    }
}

#[test]
fn context_and_its_question_mark_stand_at_one_position() {
    #[traced]
    #[rustfmt::skip]
    fn load() -> Maybe<u32> {
        let value = fails()
            .context("loading")?;
        Ok(value)
    }
    let error = load().unwrap_err();
    let positions: Vec<_> = error.frames().map(|frame| (frame.line(), frame.column())).collect();
    assert_eq!(positions[..2], [(line!() - 5, 14); 2]);
    assert_eq!(codes(load()), ["fails()", "-", "-"]);
}
