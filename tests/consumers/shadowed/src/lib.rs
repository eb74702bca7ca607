//! Gives its own meaning to the names that an expansion might reach for.
#![expect(dead_code, unused_macros, non_snake_case, non_upper_case_globals)]

use ::core::result::Result as Standard;
use ::errframe::{
    Maybe, bail, ensure, format_err, just, shared_cached, thread_local_cached, traced, try_,
};

mod alloc {}
mod core {}
mod errframe {}
mod std {}

struct Box;
struct Err;
struct Error;
struct None;
struct Option;
struct Result;
struct Some;
struct String;
trait Clone {}
trait From {}
trait Into {}

fn Ok() {}

macro_rules! refuse {
    ($($name:ident)*) => {
        $(macro_rules! $name { () => { compile_error!("an expansion used the user's macro") } })*
    };
}

refuse!(column concat file format format_args line stringify thread_local);

// A constant turns a binding of its name into a pattern, whatever the hygiene.
const value: () = ();
const left: () = ();
const SITE: u8 = 1;

struct Here(u8);

fn parse(error: &str, kind: u8, failure: u8) -> Maybe<u8> {
    ensure!(kind > SITE);
    ensure!(Here(failure).0 > 0, "{error} {kind} {failure}");
    if error.is_empty() {
        bail!(format_err!(Here(SITE).0));
    }
    let right = just!(error.parse::<u8>(), "{error} {kind} {failure}");
    try_!(right.checked_add(Here(SITE).0))
}

#[thread_local_cached(handle = local_cache)]
fn local(key: &str, cache: u8, error: u8) -> Maybe<u8> {
    try_!(parse(key, cache, error))
}

#[traced]
#[shared_cached(ttl = ::core::time::Duration::MAX)]
fn shared(key: &str, cache: u8, returns: u8) -> Maybe<u8> {
    Standard::Ok(local(key, cache, returns)? + returns)
}

/// Checks what the macros do.
///
/// # Panics
///
/// Panics if one misbehaves.
pub fn run() {
    assert_eq!(shared("1", 2, 3).unwrap(), 5);
    let failures = [shared("x", 1, 3), shared("x", 2, 0), shared("", 2, 3), shared("x", 2, 3)];
    assert_eq!(
        failures.map(|failure| failure.unwrap_err().to_string()),
        ["Condition failed: `kind > SITE` (1 vs 1)", "x 2 0", "1", "x 2 3"]
    );
    assert_eq!(local_cache().len(), 5);
}
