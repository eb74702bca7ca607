//! `#[traced]` on a tail call, against its `?` and against `just!`.
//!
//! ```text
//! RUST_BACKTRACE=0 cargo bench --bench traced
//! ```

mod support;

use std::hint::black_box;

use errframe::{Maybe, bail, just, traced};
use support::{Bench, Target};

/// Large enough that a copy of it would be most of the time.
type Page = [u8; 4096];

#[inline(never)]
fn origin<T: Copy>(value: Option<&T>) -> Maybe<T> {
    match value {
        Some(value) => Ok(*value),
        None => bail!("no value"),
    }
}

/// Defines a module whose `call` reaches `origin` through 8 functions with the given body.
macro_rules! path {
    ($(#[$attribute:meta])* $module:ident, |$callee:ident, $value:ident| $body:expr) => {
        mod $module {
            use super::*;
            path!(@hops [$(#[$attribute])*] $callee $value $body;
                call > h7, h7 > h6, h6 > h5, h5 > h4, h4 > h3, h3 > h2, h2 > h1, h1 > origin);
        }
    };
    (@hops $attributes:tt $callee:ident $value:ident $body:expr; $($hop:ident > $next:ident),*) => {
        $(path!(@hop $attributes $callee $value $body; $hop > $next);)*
    };
    (@hop [$($attribute:tt)*] $callee:ident $value:ident $body:expr; $hop:ident > $next:ident) => {
        $($attribute)*
        #[inline(never)]
        pub fn $hop<T: Copy>($value: Option<&T>) -> Maybe<T> {
            let $callee = $next::<T>;
            $body
        }
    };
}

path!(untraced, |callee, value| callee(value));
path!(
    #[traced]
    tail_call,
    |callee, value| callee(value)
);
path!(
    #[traced]
    #[allow(clippy::needless_question_mark)]
    question_mark,
    |callee, value| Ok(callee(value)?)
);
path!(
    #[allow(clippy::needless_question_mark)]
    untraced_question_mark,
    |callee, value| Ok(callee(value)?)
);
path!(just_macro, |callee, value| Ok(just!(callee(value))));

/// Returns the nanoseconds of a traced tail call, a traced `?`, a `just!` and a plain tail call.
fn time_each<T: Copy>(bench: &mut Bench, work: &str, value: Option<&T>) -> [f64; 4] {
    bench.time(work, "untraced ?", || untraced_question_mark::call(black_box(value)));
    [
        bench.time(work, "traced tail call", || tail_call::call(black_box(value))),
        bench.time(work, "traced ?", || question_mark::call(black_box(value))),
        bench.time(work, "just!", || just_macro::call(black_box(value))),
        bench.time(work, "untraced tail call", || untraced::call(black_box(value))),
    ]
}

fn cases(bench: &mut Bench) {
    let bound = || Target::AtMost(1.05);
    let [tail, question, ..] = time_each(bench, "success, 8 hops", Some(&7_u64));
    bench.target("success: tail call, against `?`", tail / question, bound());

    let [tail, question, just, _] = time_each::<u64>(bench, "failure, 8 hops", None);
    bench.target("failure: tail call, against `just!`", tail / just, bound());
    bench.target("failure: `?`, against `just!`", question / just, bound());

    // One copy, at the origin, is in every design. A second would double the time.
    let [tail, .., untraced] =
        time_each::<Page>(bench, "success with 4 KiB, 8 hops", Some(&[7; 4096]));
    bench.target("4 KiB: tail call, against an untraced one", tail / untraced, Target::AtMost(1.5));
}

fn main() {
    let expected = just_macro::call::<u64>(None).unwrap_err().frames().len();
    for call in [tail_call::call::<u64>, question_mark::call] {
        assert_eq!(call(None).unwrap_err().frames().len(), expected, "each hop records a frame");
    }
    let mut bench = Bench::new();
    bench.in_rounds(20, cases);
    bench.finish();
}
