//! What is dropped when. The tests of `cli` run this file in edition 2021 too, so it stands alone.

use std::cell::RefCell;
use std::pin::pin;
use std::task::{Context, Waker};

use errframe::{Maybe, bail, traced};

type Log = RefCell<Vec<&'static str>>;

struct Noisy<'a>(&'static str, &'a Log);

impl Noisy<'_> {
    fn result(&self, _: u32) -> Maybe<u32> {
        bail!("no")
    }

    fn temporary(&self) -> Self {
        Noisy("temporary", self.1)
    }
}

impl Drop for Noisy<'_> {
    fn drop(&mut self) {
        self.1.borrow_mut().push(self.0);
    }
}

/// A body that calls this runs as a closure.
macro_rules! may_return {
    ($way:expr) => {
        if $way == WAYS {
            return Ok(0);
        }
    };
}

/// For all that the attribute can see, this may hide a `continue`.
macro_rules! opaque {
    () => {
        0
    };
}

const WAYS: u32 = 8;

macro_rules! functions {
    ($($(#[$attribute:meta])* [$($signature:tt)*] $($hidden:ident)?)*) => {$(
        $(#[$attribute])*
        $($signature)*(way: u32, first: Noisy<'_>, second: Noisy<'_>) -> Maybe<u32> {
            let local = Noisy("local", second.1);
            $($hidden!(way);)?
            for round in 0..2 {
                match way + round * WAYS {
                    0 => return second.temporary().result(0),
                    1 => _ = second.temporary().result(0)?,
                    2 => return {
                        let _inner = Noisy("inner", local.1);
                        second.temporary().result(0)
                    },
                    3 => return {
                        let _inner = Noisy("inner", local.1);
                        second.temporary().result(opaque!())
                    },
                    4 => return if first.temporary().0.is_empty() {
                        Ok(0)
                    } else {
                        let _inner = Noisy("inner", local.1);
                        second.temporary().result(opaque!())
                    },
                    5 => return match first.temporary().result(0) {
                        Ok(_) => Ok(0),
                        Err(_) => Noisy("in an arm", local.1).result(0),
                    },
                    _ => {}
                }
            }
            if way == 6 {
                drop(first);
            }
            second.temporary().result(0)
        }
    )*};
}

functions! {
    [fn plain]
    #[traced] [fn with_frames]
    #[traced] [fn with_closure] may_return
    #[traced(fields(id = 1))] [fn with_fields]
    [async fn plain_async]
    #[traced] [async fn with_frames_async]
    #[traced] [async fn with_closure_async] may_return
    #[traced(fields(id = 1))] [async fn with_fields_async]
}

type Function = fn(u32, Noisy<'_>, Noisy<'_>) -> Maybe<u32>;

fn assert_same_orders(functions: [Function; 4]) {
    for way in 0..WAYS {
        let orders = functions.map(|function| {
            let log = Log::default();
            function(way, Noisy("first", &log), Noisy("second", &log)).unwrap_err();
            log.into_inner()
        });
        assert_eq!([&orders[1], &orders[2], &orders[3]], [&orders[0]; 3], "way {way}");
    }
}

#[test]
fn a_function_drops_its_values_in_the_same_order() {
    assert_same_orders([plain, with_frames, with_closure, with_fields]);
}

#[test]
fn a_future_drops_its_values_in_the_same_order() {
    fn finish(future: impl std::future::Future<Output = Maybe<u32>>) -> Maybe<u32> {
        match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
            std::task::Poll::Ready(result) => result,
            std::task::Poll::Pending => panic!("nothing in it waits"),
        }
    }
    assert_same_orders([
        |way, first, second| finish(plain_async(way, first, second)),
        |way, first, second| finish(with_frames_async(way, first, second)),
        |way, first, second| finish(with_closure_async(way, first, second)),
        |way, first, second| finish(with_fields_async(way, first, second)),
    ]);
}

#[test]
fn a_number_as_a_field_leaves_the_earlier_arguments_in_order() {
    #[traced(fields(id))]
    fn consume(first: Noisy<'_>, second: Noisy<'_>, id: u32) -> Maybe {
        let _ = &second;
        if id > 5 {
            drop(first);
        }
        Ok(())
    }
    let log = Log::default();
    consume(Noisy("first", &log), Noisy("second", &log), 1).unwrap();
    assert_eq!(log.into_inner(), ["second", "first"]);
}
