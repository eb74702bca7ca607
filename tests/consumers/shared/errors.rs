//! Each form of the macros that make and pass errors, and of `#[traced]`. Needs no `std`.

use alloc::string::ToString;
use core::convert::Infallible;
use core::future::{self, Future};
use core::num::ParseIntError;
use core::pin::pin;
use core::task::{Context as Task, Poll, Waker};

use errframe::{
    Annotate, Context, Error, ErrorKind, Maybe, Traced, bail, ensure, format_err, just, traced,
    try_,
};

fn checked(n: u8, ratio: f32) -> Maybe<u8> {
    ensure!(n != 0);
    ensure!(n.is_power_of_two() || n < 9);
    ensure!(n != 1, "one");
    ensure!(n != 2, kind: ErrorKind::OutOfRange);
    ensure!(n != 3, kind: ErrorKind::InvalidValue, "{n} and {}", n + 1);
    ensure!(n != 4, core::fmt::Error);
    ensure!(ratio < 1.0);
    match n {
        5 => bail!("five"),
        6 => bail!(kind: ErrorKind::Unimplemented),
        7 => bail!(format_err!(kind: ErrorKind::TimedOut, "{n} seconds")),
        _ => Ok(n),
    }
}

fn first(words: &[&str], stored: &Maybe<u8>) -> Maybe<u8> {
    let word = just!(words.first());
    let n = just!(word.parse(), "{word:?} is no number");
    just!(checked(*just!(stored), 0.5), "checking the stored one");
    try_!(checked(n, 0.5))
}

fn in_closures<T: core::str::FromStr<Err: Into<Error>>>(word: &str) -> Maybe<T> {
    let parse = || -> Maybe<T> { Ok(just!(word.parse())) };
    try_!(parse(), "parsing {} bytes", word.len())
}

#[traced]
fn plain(n: u8) -> Maybe<u8> {
    checked(8, 0.5)?;
    Ok(checked(n, 0.5)? + n.checked_add(1).context("too large")?)
}

#[traced]
fn grouped(stored: &mut Result<u8, core::fmt::Error>) -> Maybe<u8> {
    const STEP: u8 = 1;
    let n = (*stored)? + (if stored.is_ok() { plain(8) } else { plain(0) })?;
    Ok({ plain(8) }? + n + STEP)
}

fn never_succeeds() -> Maybe<Infallible> {
    bail!("stopped");
}

#[traced]
fn with_empty_types(n: u8) -> Maybe {
    let wide: u32 = just!(Ok::<_, Infallible>(n.into()));
    try_!((wide > 0).then_some(()))?;
    if wide == 1 {
        never_succeeds()?;
    }
    match just!(never_succeeds()) {}
}

struct Reader(u8);

#[traced]
impl Reader {
    async fn read(&self) -> Maybe<u8> {
        let n = future::ready(plain(self.0)).await?;
        Ok(just!(self.widen(n).ok_or("too wide")))
    }

    fn widen(&self, n: u8) -> Option<u8> {
        n.checked_mul(self.0)?.checked_add(1)
    }
}

#[traced]
fn typed(word: &str) -> Maybe<u8, Traced<ParseIntError>> {
    Ok(word.parse()?)
}

#[traced(fields(word))]
fn by_every_exit(word: &str) -> Maybe<u8> {
    let parse = || -> Maybe<u8> { Ok(typed(word)?) };
    match word {
        "" => return checked(0, 0.5),
        "-" => bail!("a dash"),
        _ => {}
    }
    parse().attach(7_u8).with_help("give a number")
}

pub(crate) fn now<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Task::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => panic!("the future waits"),
    }
}

pub(crate) fn run() {
    let messages = [0, 1, 2, 3, 5, 6, 7].map(|n| checked(n, 0.5).unwrap_err().to_string());
    let expected = [
        "Condition failed: `n != 0` (0 vs 0)",
        "one",
        "Condition failed: `n != 2` (2 vs 2)",
        "3 and 4",
        "five",
        "not implemented",
        "7 seconds",
    ];
    assert_eq!(messages, expected);
    assert!(checked(4, 0.5).unwrap_err().is::<core::fmt::Error>());
    assert_eq!(first(&["8"], &Ok(8)).unwrap(), 8);
    assert_eq!(first(&[], &Ok(8)).unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(in_closures::<u8>("x").unwrap_err().frames().len(), 2);
    assert_eq!([0, 1, 2].map(|n| with_empty_types(n).unwrap_err().frames().len()), [1, 2, 2]);

    assert_eq!(grouped(&mut Ok(0)).unwrap(), 35);

    assert_eq!(["", "-"].map(|word| by_every_exit(word).unwrap_err().frames().len()), [2, 1]);
    let error = by_every_exit("x").unwrap_err();
    assert!(
        error.frames().any(|frame| frame.function().is_some_and(|name| name.ends_with("::typed")))
    );
    assert!(error.fields().eq([("word", "x")]) && error.help().eq(["give a number"]));
    assert_eq!(error.attachment(), Some(&7_u8));
    assert!(error.into_traced::<ParseIntError>().is_ok());

    let error = now(Reader(5).read()).unwrap_err();
    assert_eq!(error.frames().len(), 3);
    assert!(error.frames().all(|frame| frame.file() == file!()));
    assert_eq!(now(Reader(8).read()).unwrap(), 137);
}
