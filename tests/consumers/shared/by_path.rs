//! Every macro and attribute, where errframe is known only as `crate::library`.

use crate::library::{self, ErrorKind, Maybe, bail, just, shared_cached, traced};

fn parse(text: &str) -> Maybe<u8> {
    library::ensure!(text.len() < 4);
    if text.is_empty() {
        bail!(kind: ErrorKind::InvalidValue, library::format_err!("empty"));
    }
    Ok(just!(text.parse(), "parsing {text}"))
}

#[library::thread_local_cached(crate = library, handle = local_cache)]
fn local(text: &str) -> Maybe<u8> {
    library::try_!(parse(text))
}

#[traced(crate = crate::library)]
#[shared_cached(crate = crate::library)]
fn shared(text: &str) -> Maybe<u8> {
    Ok(local(text)? + 1)
}

pub(crate) fn run() {
    assert_eq!(shared("1").unwrap(), 2);
    assert_eq!(["long", "", "x"].map(|text| shared(text).unwrap_err().frames().len()), [3, 4, 3]);
    assert_eq!(local_cache().len(), 4);
}
