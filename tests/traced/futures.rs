use std::pin::Pin;

use errframe::{Error, Maybe, Traced, traced};
use futures::FutureExt;
use futures::executor::block_on;
use futures::future::BoxFuture;

use crate::{Response, fails, names};

type Answer<'a, T> = Pin<Box<dyn Future<Output = Maybe<T>> + Send + 'a>>;

#[traced]
mod returned {
    use super::*;

    pub fn bare(text: &str) -> impl Future<Output = Maybe<u32>> {
        async move { text.parse::<u32>().map(|_| fails())? }
    }

    pub fn pinned(text: &str) -> Pin<Box<dyn Future<Output = Maybe<u32>> + Send + '_>> {
        Box::pin(async move { text.parse::<u32>().map(|_| fails())? })
    }

    pub fn boxed(text: &str) -> BoxFuture<'_, Maybe<u32>> {
        async move { text.parse::<u32>().map(|_| fails())? }.boxed()
    }

    pub fn aliased(text: &str) -> Answer<'_, u32> {
        if text == "x" {
            return Box::pin(async { Ok(text.parse()?) });
        }
        Box::pin(async { fails() })
    }

    pub fn opaque() -> impl Future<Output = Maybe<impl Sized>> {
        async { fails() }
    }

    pub fn infallible() -> BoxFuture<'static, Option<u32>> {
        Box::pin(async { Some(None::<u32>? + 1) })
    }
}

#[test]
fn a_returned_block_is_traced_as_its_function() {
    for (text, origin) in [("x", None), ("1", Some("fails"))] {
        let expected = |name| [Some(name), origin].into_iter().flatten().collect::<Vec<_>>();
        assert_eq!(names(block_on(returned::bare(text))), expected("bare"));
        assert_eq!(names(block_on(returned::pinned(text))), expected("pinned"));
        assert_eq!(names(block_on(returned::boxed(text))), expected("boxed"));
        assert_eq!(names(block_on(returned::aliased(text))), expected("aliased"));
    }
    assert_eq!(names(block_on(returned::opaque())), ["opaque", "fails"]);
    assert_eq!(block_on(returned::infallible()), None);
}

#[test]
fn a_future_stays_send_and_grows_by_at_most_a_word() {
    fn size(future: impl Future + Send) -> usize {
        size_of_val(&future)
    }
    macro_rules! function {
        ($(#[$attribute:meta])* $name:ident, $error:ty) => {
            $(#[$attribute])*
            async fn $name(way: u32) -> Result<[u8; 100], $error> {
                let first = fetch([0; 100]).await?;
                if way == 0 {
                    return fetch(first).await;
                }
                match way {
                    1 => fetch(fetch(fetch(first).await?).await?).await,
                    2 => fetch(async { Ok::<_, $error>(fetch(first).await?.map(|n| n + 1)) }.await?).await,
                    _ => fetch(first).await,
                }
            }
        };
    }
    // Each kind of error type takes its own way through the library.
    macro_rules! compare {
        ($($error:ty),*) => {$({
            async fn fetch(padding: [u8; 100]) -> Result<[u8; 100], $error> {
                std::future::ready(Ok(padding)).await
            }
            function!(plain, $error);
            function!(#[traced] with_frames, $error);
            let growth = size(with_frames(0)).saturating_sub(size(plain(0)));
            assert!(growth <= size_of::<usize>(), "{growth} bytes with {}", stringify!($error));
        })*};
    }
    compare!(Error, Traced<std::fmt::Error>, Response);
}

#[test]
fn a_block_is_found_in_parentheses_in_a_fragment_and_under_an_opaque_output() {
    macro_rules! define {
        ($future:expr) => {
            #[traced]
            fn fragment() -> Answer<'static, u32> {
                Box::pin($future)
            }
        };
    }
    define!(async { fails() });
    #[traced]
    fn enclosed() -> Answer<'static, u32> {
        (async { fails() }).boxed()
    }
    #[traced]
    fn opaque() -> Pin<Box<dyn Future<Output = Maybe<impl Sized>>>> {
        Box::pin(async { fails() })
    }
    assert_eq!(names(block_on(fragment())), ["fragment", "fails"]);
    assert_eq!(names(block_on(enclosed())), ["enclosed", "fails"]);
    assert_eq!(names(block_on(opaque())), ["opaque", "fails"]);
}

#[test]
fn a_block_whose_output_is_not_known_to_be_the_functions_is_left_to_inference() {
    trait Job: Future<Output = Maybe<u32>> {}
    impl<F: Future<Output = Maybe<u32>>> Job for F {}
    #[traced]
    fn job() -> impl Job {
        async { Ok(fails()? + 1) }
    }
    #[traced]
    fn mapped(text: &str) -> impl Future<Output = Maybe<usize>> {
        async move { text.len() }.map(Ok)
    }
    assert_eq!(names(block_on(job())), ["job", "fails"]);
    assert_eq!(block_on(mapped("ab")).unwrap(), 2);
}

#[test]
fn a_forwarded_future_gets_a_frame() {
    use std::future::ready;
    #[traced]
    fn opaque(early: bool) -> impl Future<Output = Maybe<u32>> + Send + Unpin {
        if early {
            return ready(fails());
        }
        ready(fails())
    }
    #[traced]
    fn pinned() -> BoxFuture<'static, Maybe<u32>> {
        Box::pin(opaque(true))
    }
    // `T` need not outlive the future.
    #[traced]
    fn aliased<T>(future: Answer<'static, T>) -> Answer<'static, T> {
        future
    }
    assert_eq!(names(block_on(opaque(false))), ["opaque", "fails"]);
    assert_eq!(names(block_on(aliased(pinned()))), ["aliased", "pinned", "opaque", "fails"]);
}

#[test]
fn a_future_whose_type_must_stay_is_left_as_it_is() {
    use std::future::{Ready, ready};
    #[traced]
    fn named() -> Ready<Maybe<u32>> {
        ready(fails())
    }
    #[traced]
    fn cloned() -> impl Future<Output = Maybe<u32>> + Clone {
        named()
    }
    #[traced]
    fn recursive(depth: u32) -> impl Future<Output = Maybe<u32>> {
        if depth > 0 {
            return recursive(depth - 1);
        }
        named()
    }
    assert_eq!([names(block_on(cloned().clone())), names(block_on(recursive(1)))], [["fails"]; 2]);
}

#[test]
fn a_future_keeps_its_bounds_and_its_one_type() {
    use std::task::{Context, Poll};

    trait NamedFuture: Future {}
    enum Reply {
        Pending,
        Failed(u32),
    }
    impl NamedFuture for Reply {}
    impl Future for Reply {
        type Output = Maybe<u32>;

        fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Maybe<u32>> {
            if let Self::Failed(1) = *self { Poll::Ready(fails()) } else { Poll::Pending }
        }
    }
    #[traced]
    fn either(is_late: bool) -> impl Future<Output = Maybe<u32>> {
        if is_late { Reply::Pending } else { Reply::Failed(1) }
    }
    #[traced]
    fn named() -> Pin<Box<dyn NamedFuture<Output = Maybe<u32>>>> {
        Box::pin(Reply::Failed(1))
    }
    #[traced]
    fn opaque() -> Pin<Box<impl Future<Output = Maybe<u32>>>> {
        Box::into_pin(Box::new(Reply::Failed(1)))
    }
    assert_eq!(names(block_on(either(false))), ["either", "fails"]);
    assert!(block_on(named()).is_err() && block_on(opaque()).is_err());
}
