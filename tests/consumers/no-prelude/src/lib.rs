//! Uses every macro and attribute where no name is in scope.
#![no_implicit_prelude]

fn parse(text: &str) -> ::errframe::Maybe<u8> {
    ::errframe::ensure!(text.len() < 4);
    ::errframe::ensure!(text.is_ascii());
    ::errframe::ensure!(text != "0", kind: ::errframe::ErrorKind::OutOfRange, "{text}");
    if text.is_empty() {
        ::errframe::bail!(::errframe::format_err!("empty"));
    }
    let n = ::errframe::just!(text.parse::<u8>(), "parsing {text}");
    ::errframe::try_!(n.checked_add(1), "too large")
}

#[::errframe::thread_local_cached(
    capacity = 8,
    error_ttl = ::core::time::Duration::MAX,
    handle = local_cache
)]
fn local(text: &str) -> ::errframe::Maybe<u8> {
    ::errframe::try_!(parse(text))
}

#[::errframe::traced]
#[::errframe::shared_cached(cache_if = ::core::result::Result::is_ok, handle = shared_cache)]
fn shared(text: &str, extra: u8) -> ::errframe::Maybe<u8> {
    ::core::result::Result::Ok(local(text)? + extra)
}

#[::errframe::thread_local_cached]
async fn local_width<T: 'static>() -> usize {
    ::core::future::ready(::core::mem::size_of::<T>()).await
}

#[::errframe::shared_cached(key: usize = text.len())]
async fn shared_length(text: &str) -> usize {
    ::core::future::ready(text.len()).await
}

/// Checks what the macros do.
///
/// # Panics
///
/// Panics if one misbehaves.
pub fn run() {
    use ::core::future::Future as _;
    use ::core::iter::ExactSizeIterator as _;
    use ::core::task::{Context, Poll, Waker};

    ::std::assert_eq!(shared("1", 2).unwrap(), 4);
    ::std::assert_eq!(shared("x", 2).unwrap_err().frames().len(), 3);
    ::std::assert_eq!((local_cache().len(), shared_cache().len()), (2, 1));

    let both = ::core::pin::pin!(async { (local_width::<u16>().await, shared_length("a").await) });
    ::std::assert_eq!(both.poll(&mut Context::from_waker(Waker::noop())), Poll::Ready((2, 1)));
}
