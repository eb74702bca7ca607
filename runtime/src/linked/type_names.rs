//! Reads types from their names, which works for any type and asks nothing of inference. The optimizer
//! knows each name, so the tests for a prefix cost nothing in a release build.

use std::any::type_name;

const RESULT: &str = "core::result::Result<";
const OPTION: &str = "core::option::Option<";
const POLL: &str = "core::task::poll::Poll<";

/// This is [`RESULT`], as a pattern because a debug build would call `starts_with` and all below it.
#[inline(always)]
#[rustfmt::skip]
pub(super) fn is_result<T>() -> bool {
    matches!(type_name::<T>().as_bytes(), [
        b'c', b'o', b'r', b'e', b':', b':', b'r', b'e', b's', b'u', b'l', b't', b':', b':', b'R', ..
    ])
}

/// Tells whether `T` is one of the standard iterators, as [`is_result`] does.
#[inline(always)]
pub(super) fn is_adaptor<T>() -> bool {
    matches!(type_name::<T>().as_bytes(), [b'c', b'o', b'r', b'e', b':', b':', b'i', b't', ..])
}

/// Tells whether `name` is that of a `Poll`, or of an `Option` of a `Result`.
#[inline]
pub(super) fn may_hold_result(name: &str) -> bool {
    name.starts_with("core::option::Option<core::result::Result<") || name.starts_with(POLL)
}

/// Tells whether `name` is that of a future which puts the output of another in an `Ok`, untouched.
#[inline]
pub(super) fn is_known_timeout(name: &str) -> bool {
    let path = name.split('<').next().unwrap_or(name);
    path.ends_with("tokio::time::timeout::Timeout") || path == "async_std::future::timeout::timeout"
}

/// Returns the `Result` that `name` is, or has inside an `Option` or a `Poll`.
pub(super) fn result_in(mut name: &str) -> Option<&str> {
    while let Some(inner) = name.strip_prefix(OPTION).or_else(|| name.strip_prefix(POLL)) {
        name = inner.strip_suffix('>')?;
    }
    name.starts_with(RESULT).then_some(name)
}

/// Returns the error type of the `Result` in `name`.
pub fn error_in(name: &str) -> Option<&str> {
    let arguments = result_in(name)?.strip_prefix(RESULT)?.strip_suffix('>')?;
    split_first(arguments).map(|(_, error)| error)
}

/// Returns the iterator that the `adaptor` of this name was made of.
pub(super) fn receiver_in(adaptor: &str) -> Option<&str> {
    split_first(adaptor.split_once('<')?.1).map(|(receiver, _)| receiver)
}

/// Returns the first of several generic arguments, and the others.
fn split_first(arguments: &str) -> Option<(&str, &str)> {
    let (mut depth, mut previous) = (0, b' ');
    for (index, byte) in arguments.bytes().enumerate() {
        match byte {
            b'<' | b'(' | b'[' => depth += 1,
            b'>' if previous == b'-' => {}
            b'>' | b')' | b']' => depth -= 1,
            b',' if depth == 0 => {
                return Some((&arguments[..index], arguments[index + 1..].trim_start()));
            }
            _ => {}
        }
        previous = byte;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_type_is_found_behind_any_success_type() {
        type Awkward = Result<(fn(u8, u8) -> Vec<u8>, [u8; 2]), Result<u8, char>>;
        let expected = Some(type_name::<Result<u8, char>>());
        assert_eq!(error_in(type_name::<Awkward>()), expected);
        assert_eq!(error_in(type_name::<std::task::Poll<Option<Awkward>>>()), expected);
        assert_eq!(error_in(type_name::<Vec<Awkward>>()), None);
        assert!(is_result::<Awkward>() && !is_result::<&Awkward>());
    }
}
