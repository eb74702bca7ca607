//! A cached function otherwise behaves as it would without the attribute.

use std::fmt::Display;
use std::panic::catch_unwind;
use std::sync::Arc;

use errframe::Maybe;

use super::cached;
use crate::support::Count;

#[test]
fn a_function_without_arguments_or_result_runs_once() {
    static RUNS: Count = Count::new();
    /// Has docs and other attributes.
    #[cached]
    #[inline(never)]
    #[allow(unused_variables, clippy::mixed_attributes_style)]
    fn prepare() {
        #![allow(unused_mut)]
        let mut unused = RUNS.add();
    }
    prepare();
    prepare();
    assert_eq!(RUNS.get(), 1);
}

#[test]
fn a_mut_argument_is_keyed_as_it_was_passed() {
    static RUNS: Count = Count::new();
    #[cached]
    fn shout(mut word: String) -> String {
        RUNS.add();
        word.push('!');
        word
    }
    assert_eq!([shout("a".into()), shout("a".into()), shout("a!".into())], ["a!", "a!", "a!!"]);
    assert_eq!(RUNS.get(), 2);
}

#[test]
fn patterns_bind_as_usual_and_the_whole_argument_is_the_key() {
    static RUNS: Count = Count::new();
    #[cached]
    #[allow(clippy::toplevel_ref_arg)]
    fn sum((a, _): (u8, u8), &[b, c]: &[u8; 2], _: u8, ref d: u8, mut _e: u8) -> u8 {
        RUNS.add();
        _e += 1;
        a + b + c + *d + _e
    }
    assert_eq!(sum((1, 0), &[2, 3], 0, 4, 5), 16);
    assert_eq!(sum((1, 0), &[2, 3], 0, 4, 5), 16);
    assert_eq!(RUNS.get(), 1);
    sum((1, 9), &[2, 3], 0, 4, 5);
    sum((1, 0), &[2, 3], 9, 4, 5);
    assert_eq!(RUNS.get(), 3);
}

#[test]
fn early_returns_are_cached() {
    static RUNS: Count = Count::new();
    #[cached]
    fn parse(text: &str) -> Maybe<u8> {
        RUNS.add();
        if text.is_empty() {
            return Ok(0);
        }
        Ok(text.parse()?)
    }
    for _ in 0..2 {
        assert_eq!([parse("").ok(), parse("7").ok(), parse("x").ok()], [Some(0), Some(7), None]);
    }
    assert_eq!(RUNS.get(), 3);
}

#[test]
fn results_coerce_to_the_declared_type() {
    #[cached]
    fn label(number: bool) -> Arc<dyn Display + Send + Sync> {
        if number {
            return Arc::new(1);
        }
        Arc::new("one")
    }
    assert_eq!(format!("{} {}", label(true), label(false)), "1 one");
    assert!(Arc::ptr_eq(&label(true), &label(true)));
}

#[test]
fn a_result_may_be_opaque() {
    static RUNS: Count = Count::new();
    #[cached]
    fn count_to(end: u8) -> impl Iterator<Item = u8> + Clone {
        RUNS.add();
        1..=end
    }
    #[cached]
    fn parse(text: String) -> Maybe<impl Display + Clone> {
        RUNS.add();
        Ok(text.parse::<u8>()?)
    }
    #[cached]
    fn halve(n: u8) -> Result<u8, impl Display + Clone> {
        RUNS.add();
        if n.is_multiple_of(2) { Ok(n / 2) } else { Err("odd") }
    }
    for _ in 0..2 {
        assert_eq!(halve(3).unwrap_err().to_string(), "odd");
        assert_eq!(count_to(3).sum::<u8>(), 6);
        assert_eq!(parse("07".into()).unwrap().to_string(), "7");
    }
    assert_eq!(RUNS.get(), 3);
}

#[test]
fn each_receiver_gets_its_own_answer() {
    static RUNS: Count = Count::new();
    #[derive(Clone, Hash, PartialEq, Eq)]
    struct Scale(u32);
    impl Scale {
        #[cached]
        fn borrowed(&self, n: u32) -> u32 {
            RUNS.add();
            self.0 * n
        }
        #[cached]
        fn owned(mut self, n: u32) -> u32 {
            RUNS.add();
            self.0 *= n;
            self.0
        }
        #[cached]
        fn counted(self: Arc<Self>, n: u32) -> u32 {
            RUNS.add();
            self.0 * n
        }
    }
    for factor in [2, 3, 2, 3] {
        assert_eq!(Scale(factor).borrowed(5), factor * 5);
        assert_eq!(Scale(factor).owned(5), factor * 5);
        assert_eq!(Arc::new(Scale(factor)).counted(5), factor * 5);
    }
    assert_eq!(RUNS.get(), 6);
}

#[test]
fn a_macro_can_write_the_function() {
    static RUNS: Count = Count::new();
    macro_rules! length {
        ($name:ident($argument:ident: $ty:ty) -> $output:ty $body:block) => {
            #[cached]
            fn $name($argument: $ty) -> $output $body
        };
    }
    length!(measure(text: &str) -> usize { RUNS.add() * text.len() });
    assert_eq!([measure(&String::from("abc")), measure("abc")], [3, 3]);
}

#[test]
fn a_panic_does_not_poison_the_key() {
    static RUNS: Count = Count::new();
    #[cached]
    fn flaky() -> Maybe<usize> {
        assert!(RUNS.add() > 1, "the first run panics");
        Ok(RUNS.get())
    }
    assert!(catch_unwind(flaky).is_err());
    assert_eq!([flaky().unwrap(), flaky().unwrap()], [2, 2]);
}

#[test]
#[allow(unused_parens, reason = "they are under test")]
fn a_receiver_may_have_a_type_and_a_type_may_have_parentheses() {
    #[derive(Hash, PartialEq, Eq, Clone)]
    struct Scale(usize);
    impl Scale {
        #[cached]
        fn apply(self: &Arc<Self>, text: (&str)) -> usize {
            self.0 * text.len()
        }
    }
    assert_eq!([2, 3].map(|n| Arc::new(Scale(n)).apply(&String::from("ab"))), [4, 6]);
}

#[test]
fn an_option_may_bind_the_name_of_an_argument() {
    #[cached(cache_if = |number| *number > 0)]
    fn same(number: u8) -> u8 {
        number
    }
    assert_eq!(same(1), 1);
}

#[test]
fn a_future_that_clones_is_a_result_like_any_other() {
    use futures::FutureExt;
    static RUNS: Count = Count::new();
    #[cached]
    fn start() -> impl Future<Output = usize> + Clone {
        std::future::ready(RUNS.add())
    }
    assert_eq!([start().now_or_never(), start().now_or_never()], [Some(1); 2]);
}

#[test]
fn an_error_type_may_be_opaque() {
    #[cached]
    fn refuse(code: u8) -> Result<u8, impl Display + Clone> {
        Err(code)
    }
    assert_eq!(refuse(7).err().unwrap().to_string(), "7");
}
