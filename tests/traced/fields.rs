use std::cell::Cell;
use std::fmt;

use async_trait::async_trait;
use errframe::{Maybe, Traced, bail, traced};
use futures::executor::block_on;

use crate::{fails, names};

fn fields<T>(result: Maybe<T>) -> Vec<String> {
    let error = result.err().expect("a failure");
    error.fields().map(|(name, value)| format!("{name}={value}")).collect()
}

#[test]
fn each_failure_that_leaves_gets_the_values_from_the_entry() {
    macro_rules! hidden_return {
        () => {
            return fails()
        };
    }
    #[traced(fields(way, name = &name, r#type = name.len()))]
    fn leave(mut way: u32, name: String) -> Maybe<u32> {
        way += 10;
        match way {
            10 => Ok(fails()? + 1),
            11 => bail!("{name}"),
            12 => hidden_return!(),
            _ => fails(),
        }
    }
    for way in 0..4 {
        let expected = [&format!("way={way}"), "name=ada", "type=3"];
        assert_eq!(fields(leave(way, "ada".into())), expected);
    }
    assert_eq!(names(leave(3, String::new())), ["leave", "fails"]);
}

#[test]
fn a_field_is_formatted_only_on_failure() {
    struct Counted<'a>(&'a Cell<u32>);
    impl fmt::Display for Counted<'_> {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.0.set(self.0.get() + 1);
            Ok(())
        }
    }
    #[traced(fields(counted))]
    fn pass(counted: Counted<'_>, result: Maybe<u32>) -> Maybe<u32> {
        result
    }
    let count = Cell::new(0);
    assert!(pass(Counted(&count), Ok(1)).is_ok() && count.get() == 0);
    assert!(pass(Counted(&count), fails()).is_err() && count.get() == 1);
}

#[test]
fn methods_futures_and_typed_errors_take_fields() {
    struct Store(u32, Vec<u32>);
    impl Store {
        #[traced(fields(store = self.0))]
        fn first(&mut self) -> Maybe<&mut u32> {
            fails()?;
            Ok(&mut self.1[0])
        }

        #[traced(fields(key))]
        async fn later(&self, key: &str, mut tries: u32) -> Maybe<u32> {
            tries += async { 1 }.await;
            Ok(fails()? + tries)
        }
    }
    #[traced(fields(id))]
    fn returned(id: u32) -> impl Future<Output = Maybe<u32>> {
        async move { fails() }
    }
    #[traced(fields(id))]
    fn typed(id: u32) -> Maybe<u32, Traced<fmt::Error>> {
        bail!(fmt::Error)
    }
    fn send<F: Send>(future: F) -> F {
        future
    }
    assert_eq!(fields(Store(1, vec![]).first()), ["store=1"]);
    assert_eq!(fields(block_on(send(Store(1, vec![]).later("a", 0)))), ["key=a"]);
    assert_eq!(fields(block_on(returned(2))), ["id=2"]);
    assert!(typed(3).unwrap_err().fields().eq([("id", "3")]));
}

#[test]
fn other_attributes_leave_the_fields_alone() {
    #[async_trait]
    trait Source {
        async fn read(&mut self, name: String) -> Maybe<u32>;
    }
    struct Store(u32);
    #[async_trait]
    impl Source for Store {
        #[traced(fields(store = self.0, name = &name))]
        async fn read(&mut self, name: String) -> Maybe<u32> {
            self.0 += 1;
            Ok(fails()? + name.len() as u32)
        }
    }
    #[tracing::instrument(err)]
    #[traced(fields(id))]
    async fn below(id: u32, other: u32) -> Maybe<u32> {
        Ok(fails()? + other)
    }
    #[traced(fields(id))]
    #[tracing::instrument(err)]
    fn above(id: u32, other: u32) -> Maybe<u32> {
        Ok(fails()? + other)
    }
    assert_eq!(fields(block_on(Store(1).read("ada".into()))), ["store=1", "name=ada"]);
    assert_eq!([fields(block_on(below(1, 0))), fields(above(1, 0))], [["id=1"]; 2]);
}

#[test]
#[cfg(feature = "cache")]
fn a_cache_never_stores_a_field() {
    #[traced(fields(request, key))]
    #[errframe::thread_local_cached(skip(request))]
    fn above(request: u32, key: &str) -> Maybe<u32> {
        fails()
    }
    #[errframe::shared_cached(skip(request))]
    #[traced(fields(request, key))]
    async fn below(request: u32, key: &str) -> Maybe<u32> {
        fails()
    }
    let first = [above(0, "a"), block_on(below(0, "a"))].map(Result::unwrap_err);
    for (result, first) in [above(1, "a"), block_on(below(1, "a"))].into_iter().zip(first) {
        assert!(result.as_ref().unwrap_err().same_origin(&first));
        assert_eq!(names(result.clone()).len(), 2);
        assert_eq!(fields(result), ["request=1", "key=a"]);
    }
}

#[test]
fn the_tail_is_still_coerced() {
    #[traced(fields(id))]
    fn boxed(id: u32) -> Maybe<Box<dyn fmt::Display>> {
        Ok(Box::new(id))
    }
    #[traced(fields(id))]
    #[allow(clippy::borrowed_box)]
    async fn borrowed(id: u32, name: &Box<str>) -> Maybe<&str> {
        Ok(name)
    }
    assert_eq!(boxed(7).unwrap().to_string(), "7");
    assert_eq!(block_on(borrowed(7, &"ada".into())).unwrap(), "ada");
}

#[test]
fn each_future_that_is_returned_gets_the_fields() {
    #[traced(fields(way))]
    fn start(way: u32) -> futures::future::BoxFuture<'static, Maybe<u32>> {
        if way == 0 {
            return Box::pin(async move { fails() });
        }
        match way {
            1 => Box::pin(async move { fails() }),
            _ if way == 2 => Box::pin(async move { bail!("two") }),
            _ => {
                if way == 3 {
                    Box::pin(async move { fails() })
                } else {
                    Box::pin(async move { Ok(1) })
                }
            }
        }
    }
    for way in 0..4 {
        assert_eq!(fields(block_on(start(way))), [format!("way={way}")]);
    }
}

#[test]
fn a_future_that_an_unsafe_block_or_a_break_gives_gets_the_fields() {
    unsafe fn unchecked() {}
    #[traced(fields(way))]
    fn start(way: u32) -> futures::future::BoxFuture<'static, Maybe<u32>> {
        'chosen: {
            if way == 0 {
                break 'chosen Box::pin(async move { fails() });
            }
            loop {
                let other = loop {
                    if way > 0 {
                        break async { 1 };
                    }
                };
                if way > 0 {
                    // SAFETY: it does nothing.
                    break unsafe {
                        unchecked();
                        Box::pin(async move { fails().and(Ok(other.await)) })
                    };
                }
            }
        }
    }
    assert_eq!([0, 1].map(|way| fields(block_on(start(way)))), [["way=0"], ["way=1"]]);
}

#[test]
#[cfg(feature = "cache")]
fn a_cached_function_may_lend_an_owned_argument_to_a_field() {
    #[traced(fields(name = &name))]
    #[errframe::thread_local_cached]
    fn load(name: String) -> Maybe<u32> {
        fails().map(|number| number + u32::from(name.is_empty()))
    }
    assert_eq!(fields(load("ada".into())), ["name=ada"]);
}

#[test]
fn a_future_that_a_closure_returns_is_not_the_functions() {
    #[traced(fields(id))]
    fn run(id: u32) -> futures::future::BoxFuture<'static, Maybe<u32>> {
        #[allow(clippy::needless_return, reason = "it is under test")]
        let count = || {
            return async { 1 };
        };
        Box::pin(async move { fails().and(Ok(count().await)) })
    }
    assert_eq!(fields(block_on(run(1))), ["id=1"]);
}

#[test]
#[allow(unused_parens, reason = "they are under test")]
fn a_choice_of_futures_in_parentheses_or_a_fragment_gets_the_fields() {
    macro_rules! define {
        ($choice:expr) => {
            #[traced(fields(way))]
            fn start(way: u32) -> futures::future::BoxFuture<'static, Maybe<u32>> {
                if way == 0 { $choice } else { ({ Box::pin(async move { fails() }) }) }
            }
        };
    }
    define!(if line!() > 0 {
        Box::pin(async move { fails() })
    } else {
        Box::pin(async move { Ok(1) })
    });
    assert_eq!([0, 1].map(|way| fields(block_on(start(way)))), [["way=0"], ["way=1"]]);
}

#[test]
fn an_argument_before_one_that_a_field_reads_is_still_dropped_after_it() {
    struct Noted<'a>(char, &'a Cell<Option<char>>);
    impl Drop for Noted<'_> {
        fn drop(&mut self) {
            self.1.set(Some(self.0));
        }
    }
    #[traced(fields(name = second.0))]
    fn both(_first: Noted<'_>, second: Noted<'_>) -> Maybe<u32> {
        fails()
    }
    let last = Cell::new(None);
    assert_eq!(fields(both(Noted('a', &last), Noted('b', &last))), ["name=b"]);
    assert_eq!(last.get(), Some('a'));
}

#[test]
fn a_future_that_a_guard_returns_or_that_is_cast_gets_the_fields() {
    type Answer = futures::future::BoxFuture<'static, Maybe<u32>>;
    fn ready(way: u32) -> bool {
        way > 0
    }
    #[traced(fields(way))]
    fn start(way: u32) -> Answer {
        match way {
            0 if ready(if way == 0 { return Box::pin(async move { fails() }) } else { way }) => {
                unreachable!()
            }
            _ => Box::pin(async move { fails() }) as Answer,
        }
    }
    assert_eq!([0, 1].map(|way| fields(block_on(start(way)))), [["way=0"], ["way=1"]]);
    assert_eq!(names(block_on(start(1))), ["start", "fails"]);
}

#[test]
fn a_future_gets_them_whichever_tail_cfg_leaves() {
    #[traced(fields(id))]
    fn first(id: u32) -> impl Future<Output = Maybe<u32>> {
        #[cfg(test)]
        {
            async move { fails() }
        }
        #[cfg(not(test))]
        {
            async move { Ok(0) }
        }
    }
    #[traced(fields(id))]
    fn last(id: u32) -> impl Future<Output = Maybe<u32>> {
        #[cfg(not(test))]
        {
            async move { Ok(0) }
        }
        #[cfg(test)]
        {
            async move { fails() }
        }
    }
    assert_eq!(fields(block_on(first(1))), ["id=1"]);
    assert_eq!(fields(block_on(last(2))), ["id=2"]);
}

#[test]
fn a_future_that_is_returned_from_inside_another_exit_gets_the_fields() {
    type Answer = futures::future::BoxFuture<'static, Maybe<u32>>;
    fn answer(value: u32) -> Answer {
        Box::pin(std::future::ready(Ok(value)))
    }
    #[traced(fields(way))]
    fn start(way: u32) -> Answer {
        answer(if way == 0 { return Box::pin(async move { fails() }) } else { way })
    }
    assert_eq!(fields(block_on(start(0))), ["way=0"]);
}

#[test]
fn a_field_borrows_an_owned_argument_below_instrument() {
    #[async_trait]
    trait Source {
        async fn read(&self, name: String) -> Maybe<u32>;
    }
    struct Store(u32);
    #[async_trait]
    impl Source for Store {
        #[tracing::instrument(skip(self))]
        #[traced(fields(store = self.0, name = &name))]
        async fn read(&self, name: String) -> Maybe<u32> {
            Ok(name.parse()?)
        }
    }
    #[tracing::instrument]
    #[traced(fields(name = &name))]
    async fn later(name: String, mut more: u32) -> Maybe<u32> {
        more += 1;
        Ok(name.parse::<u32>()? + more)
    }
    #[tracing::instrument(err)]
    #[traced(fields(name = &name))]
    fn logged(name: String) -> Maybe<u32> {
        Ok(name.parse()?)
    }
    assert_eq!(fields(block_on(Store(1).read("ada".into()))), ["store=1", "name=ada"]);
    for result in [block_on(later("ada".into(), 0)), logged("ada".into())] {
        assert_eq!(names(result.clone()).len(), 1);
        assert_eq!(fields(result), ["name=ada"]);
    }
}

#[test]
#[cfg(feature = "cache")]
fn a_cache_beside_instrument_never_stores_a_field() {
    #[tracing::instrument]
    #[errframe::thread_local_cached(skip(request))]
    #[traced(fields(request))]
    fn outside(request: u32) -> Maybe<u32> {
        fails()
    }
    #[errframe::thread_local_cached(skip(request))]
    #[tracing::instrument]
    #[traced(fields(request))]
    fn inside(request: u32) -> Maybe<u32> {
        fails()
    }
    for load in [outside, inside] {
        assert_eq!([0, 1].map(|request| fields(load(request))), [["request=0"], ["request=1"]]);
    }
}

#[test]
#[allow(clippy::toplevel_ref_arg)]
fn an_argument_may_have_cfg_or_a_pattern() {
    #[traced(fields(id))]
    fn absent(id: u32, #[cfg(not(test))] name: String) -> Maybe<u32> {
        fails()
    }
    #[traced(fields(id))]
    fn borrowed(id: u32, ref mut name: String) -> Maybe<u32> {
        name.push('x');
        Ok(name.parse()?)
    }
    #[traced(fields(id))]
    fn named_twice(id: u32, mut pair @ (_, last): (u32, u32)) -> Maybe<u32> {
        pair.0 += last;
        Ok(fails()? + pair.0)
    }
    for result in [absent(1), borrowed(1, String::new()), named_twice(1, (2, 3))] {
        assert_eq!(fields(result), ["id=1"]);
    }
}

#[test]
fn a_handler_adds_them_to_the_errors_that_it_passes() {
    #[traced(fields(id))]
    async fn handler(id: u32) -> Result<u32, crate::Response> {
        Ok(fails()? + id)
    }
    assert_eq!(fields(block_on(handler(7)).map_err(|response| response.0)), ["id=7"]);
}

#[test]
fn a_function_that_tracks_its_caller_still_does() {
    #[traced(fields(way))]
    #[track_caller]
    fn check(way: u32) -> Maybe<u32> {
        let line = std::panic::Location::caller().line();
        errframe::ensure!(way != 0, "{line}");
        match way {
            1 => bail!("{line}"),
            2 => Ok(errframe::just!(None, "{line}")),
            _ => Err(errframe::format_err!("{line}")),
        }
    }
    for way in 0..4 {
        assert_eq!(check(way).unwrap_err().to_string(), line!().to_string());
        assert_eq!((fields(check(way)), names(check(way)).len()), (vec![format!("way={way}")], 1));
    }
}

#[test]
fn a_value_that_is_not_sync_leaves_a_future_send() {
    struct Counter(Cell<u32>);
    impl fmt::Display for Counter {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.0.get().fmt(f)
        }
    }
    macro_rules! pass {
        ($result:expr) => {
            $result?
        };
    }
    #[traced(fields(counter))]
    async fn direct(counter: Counter) -> Maybe<u32> {
        Ok(async { fails() }.await? + 1)
    }
    #[traced(fields(counter))]
    async fn hidden(counter: Counter) -> Maybe<u32> {
        Ok(pass!(async { fails() }.await) + 1)
    }
    let futures: [futures::future::BoxFuture<'_, _>; 2] =
        [Box::pin(direct(Counter(1.into()))), Box::pin(hidden(Counter(1.into())))];
    assert_eq!(futures.map(|future| fields(block_on(future))), [["counter=1"]; 2]);
}
