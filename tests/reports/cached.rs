//! A failure that comes from a cache's store says so.

use errframe::{Cache, Error, Maybe, bail, try_};

use crate::{join, plain};

fn read() -> Maybe<u8> {
    bail!("timed out")
}

fn load(cache: &Cache<u8, u8>) -> Error {
    plain(|| try_!(cache.get_or_run(&0, || try_!(read()))).unwrap_err())
}

fn cache() -> Cache<u8, u8> {
    Cache::builder().error_ttl(std::time::Duration::MAX).build()
}

/// Returns a report with each frame shortened to its code, or else to `at`.
fn outline(error: &Error, origin_first: bool) -> Vec<String> {
    let report = error.report().origin_first(origin_first).to_string();
    let shortened = |line: &str| match line.strip_prefix("at ") {
        Some(frame) => frame.split_once("): ").map_or("at", |(_, code)| code).to_owned(),
        None => line.to_owned(),
    };
    report.lines().map(|line| shortened(line.trim())).collect()
}

#[test]
fn one_line_stands_where_the_stored_part_begins() {
    let cache = cache();
    let (first, replay) = (load(&cache), load(&cache));
    let caller = "cache.get_or_run(&0, || try_!(read()))";
    assert_eq!(outline(&first, false), ["timed out", caller, "read()", "at"]);
    let below = "(cached: the part below ran earlier)";
    assert_eq!(outline(&replay, false), ["timed out", caller, below, "read()", "at"]);
    let above = "(cached: the part above ran earlier)";
    assert_eq!(outline(&replay, true), ["timed out", "at", "read()", above, caller]);
    assert_eq!(replay.report().frames(false).to_string(), "timed out");
    #[cfg(feature = "serde")]
    assert_eq!(format!("{:?}", crate::decoded(&replay)), format!("{replay:?}"));
}

#[test]
fn the_record_says_so_and_the_fingerprint_does_not() {
    let cache = cache();
    let (first, replay) = (load(&cache), load(&cache));
    assert_eq!(replay.record().to_string(), format!("{} cached=true", first.record()));
    assert_eq!(replay.fingerprint(), first.fingerprint());
    #[cfg(feature = "serde")]
    assert_eq!(serde_json::to_value(replay.record()).unwrap()["cached"], true);
}

#[test]
fn what_was_cached_inside_a_stored_failure_gets_no_line_of_its_own() {
    let (a, b, outer) = (cache(), cache(), cache());
    let marks = |error: &Error| format!("{error:?}").matches("(cached: ").count();
    let replay = |cache: &Cache<u8, u8>| [load(cache), load(cache)][1].clone();
    let both = || outer.get_or_run(&0, || Err(join([replay(&a), replay(&b)]))).unwrap_err();
    assert_eq!([marks(&both()), marks(&both())], [2, 1]);
    assert_eq!(marks(&join([both(), replay(&cache())])), 2);

    let nested = || outer.get_or_run(&1, || Err(replay(&a))).unwrap_err();
    assert_eq!([marks(&nested()), marks(&nested())], [1, 1]);
}
