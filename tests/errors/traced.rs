use std::fmt::Debug;
use std::io;
use std::task::Poll;

use async_trait::async_trait;
use errframe::{Context, Error, Maybe, bail, just, traced};
use futures::executor::block_on;

use crate::{Status, assert_send, codes, function_names};

fn fails() -> Maybe<u32> {
    bail!("no")
}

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
    assert_eq!(codes(&converted), ["text.parse()"]);

    let passed = sum("1").unwrap_err();
    assert_eq!(function_names(&passed), ["sum", "fails"]);
    assert_eq!(codes(&passed)[0], "Maybe::<Maybe<u32>>::Ok(fails())?");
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
    assert_eq!(function_names(&aliased().unwrap_err()), ["aliased", "fails"]);
    assert_eq!(function_names(&opaque("").unwrap_err()), ["opaque", "fails"]);
    assert_eq!(function_names(&boxed().unwrap_err()), ["boxed", "fails"]);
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
        Err(Status(1))?;
        Err(Status(2))
    }
}

#[test]
fn an_impl_block_traces_its_maybes_once() {
    assert_eq!(function_names(&Store(1).method().unwrap_err()), ["method", "fails"]);
    assert_eq!(function_names(&Store::<u8>::twice().unwrap_err()), ["twice", "fails"]);
    let error = block_on(assert_send(Store(1).later())).unwrap_err();
    assert_eq!(function_names(&error), ["later", "fails"]);
}

#[test]
fn other_return_types_are_left_alone() {
    assert_eq!([Some(1), None].map(Store::<u8>::optional), [Some(2), None]);
    assert_eq!(Store::<u8>::io().unwrap_err().kind(), io::ErrorKind::NotFound);
    assert_eq!(Store::<u8>::generic(Err("kept")), Err("kept"));
    assert_eq!(format!("{:?}", Store::<u8>::opaque_error()), "Err(Status(1))");
}

#[test]
fn closures_blocks_items_and_macro_arguments_are_left_alone() {
    #[traced]
    fn outer(which: u8) -> Maybe<u32> {
        fn item() -> Maybe<u32> {
            Ok(fails()? + 1)
        }
        let closure = || -> Maybe<u32> { Ok(fails()? + 1) };
        let _: Option<u8> = None.and_then(|n: Option<u8>| Some(n? + 1));
        let _: u8 = "1".parse()?;
        match which {
            0 => item(),
            1 => closure(),
            2 => block_on(async { Ok(fails()? + 1) }),
            _ => Ok(just!(Some(fails()?))),
        }
    }
    for which in 0..4 {
        assert_eq!(function_names(&outer(which).unwrap_err()), ["fails"]);
    }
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
        assert_eq!(codes(&result.unwrap_err()), [code, "-"]);
    }
}

#[async_trait]
trait Source {
    async fn read(&self) -> Maybe<u32>;
}

#[test]
fn async_trait_works_in_either_order() {
    struct Above;
    #[traced]
    #[async_trait]
    impl Source for Above {
        async fn read(&self) -> Maybe<u32> {
            Ok(fails()? + 1)
        }
    }

    struct Below;
    #[async_trait]
    #[traced]
    impl Source for Below {
        async fn read(&self) -> Maybe<u32> {
            Ok(fails()? + 1)
        }
    }

    struct Method;
    #[async_trait]
    impl Source for Method {
        #[traced]
        async fn read(&self) -> Maybe<u32> {
            Ok(fails()? + 1)
        }
    }

    for source in [&Above as &dyn Source, &Below, &Method] {
        assert_eq!(function_names(&block_on(source.read()).unwrap_err()), ["read", "fails"]);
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
    assert_eq!(codes(&error), ["fails()", "-", "-"]);
}

#[test]
fn a_default_method_can_be_traced() {
    trait Load {
        #[traced]
        fn load(&self) -> Maybe<u32> {
            Ok(fails()? + 1)
        }
    }
    impl Load for () {}
    assert_eq!(function_names(&().load().unwrap_err()), ["load", "fails"]);
}
