//! One value for one path.

use std::collections::BTreeSet;

use errframe::{Error, ErrorKind, Maybe, bail, collect_all, just, try_};

use crate::{join, on_a_small_stack};

fn origin(name: &str) -> Maybe<u8> {
    bail!("no {name}")
}

fn billing(name: &str) -> Error {
    try_!(origin(name)).unwrap_err()
}

fn search(name: &str) -> Error {
    try_!(origin(name)).unwrap_err()
}

fn even(n: u32) -> Maybe<u8> {
    if n == 0 { origin("number") } else { Ok(just!(odd(n - 1))) }
}

fn odd(n: u32) -> Maybe<u8> {
    if n == 0 { origin("number") } else { Ok(just!(even(n - 1))) }
}

fn distinct(errors: impl IntoIterator<Item = Error>) -> usize {
    errors.into_iter().map(|error| error.fingerprint()).collect::<BTreeSet<_>>().len()
}

#[test]
fn messages_kinds_details_and_sharing_do_not_count() {
    let stored = billing("c");
    let decorated = stored.clone().with_kind(ErrorKind::Cycle).with_field("id", 1).attach(2);
    assert_eq!(distinct([billing("a"), billing("b"), decorated, stored]), 1);
}

#[test]
fn every_call_site_counts() {
    let on_one_line = [Error::msg("a"), Error::msg("a")];
    let paths = [origin("a").unwrap_err(), billing("a"), search("a"), billing("a").context("b")];
    assert_eq!(distinct(paths.into_iter().chain(on_one_line)), 6);
}

#[test]
fn functions_that_one_macro_call_makes_count_apart() {
    macro_rules! failing {
        ($($name:ident)*) => { $(fn $name() -> Maybe { bail!("down") })* };
    }
    failing!(read write read_the_first_file read_the_other_file);
    let errors = [read(), write(), read_the_first_file(), read_the_other_file()];
    let errors = errors.map(Result::unwrap_err);
    #[cfg(feature = "serde")]
    assert_eq!(crate::decoded(&errors[2]).fingerprint(), errors[2].fingerprint());
    assert_eq!(distinct(errors), 4);
}

#[test]
fn the_depth_of_recursion_does_not_count() {
    fn descend(depth: u32) -> Maybe<u8> {
        if depth == 0 { origin("bottom") } else { Ok(just!(descend(depth - 1), "at {depth}")) }
    }
    assert_eq!(distinct([1, 2, 3, 12, 513, 1_500].map(|n| descend(n).unwrap_err())), 1);
    let mutual = [2, 3, 4, 5, 100, 1_001].into_iter().flat_map(|n| [even(n), odd(n)]);
    assert_eq!(distinct(mutual.map(Result::unwrap_err)), 1);
}

#[test]
fn a_join_counts_the_paths_of_its_branches_but_not_their_number_or_order() {
    let all = |paths: &[fn(&str) -> Error]| {
        collect_all::<(), ()>(paths.iter().map(|path| Err(path("a")))).unwrap_err()
    };
    assert_eq!(distinct([all(&[billing, search]), all(&[search, billing, search])]), 1);
    assert_eq!(distinct([all(&[billing, search]), all(&[billing, billing]), billing("a")]), 3);
}

#[test]
fn nested_joins_need_no_stack_and_are_read_once() {
    on_a_small_stack(|| {
        let nest = |depth| (0..depth).fold(billing("a"), |it, _| join([it.clone(), it]));
        assert_eq!(distinct([1, 2, 100_000].map(nest)), 1);
    });
}

#[cfg(feature = "std")]
#[test]
fn another_process_gives_the_same_value() {
    use crate::child;

    let value = join([billing("a"), search("b")]).fingerprint().to_string();
    if child::is_running() {
        return eprint!("{value}");
    }
    assert_eq!(child::stderr(&mut child::command()), value);
}

#[cfg(feature = "serde")]
mod decoded {
    use serde_json::json;

    use super::*;

    fn at(file: &str, lines: impl Iterator<Item = u32>) -> Error {
        let frames: Vec<_> =
            lines.map(|n| json!({ "file": file, "line": n, "column": 1 })).collect();
        let document = json!({ "version": 1, "nodes": [{ "message": "a", "frames": frames }] });
        serde_json::from_value(document).unwrap()
    }

    #[test]
    fn the_machine_that_built_a_dependency_does_not_count() {
        let files = ["/home/a/.cargo/db-1.0/src/lib.rs", r"C:\cargo\db-1.0\src\lib.rs"];
        assert_eq!(distinct(files.map(|file| at(file, 1..3))), 1);
        let files = ["db/src/lib.rs", "web/src/lib.rs", "src/lib.rs", "src/main.rs"];
        assert_eq!(distinct(files.map(|file| at(file, 1..3))), 4);
    }

    /// The value may change between versions, but that regroups users' alerts, so not by accident.
    #[test]
    fn the_value_is_the_same_on_every_platform() {
        assert_eq!(at("db/src/lib.rs", 1..3).fingerprint(), 0xa14a_3c4d_2c80_3d7c);
    }

    #[test]
    fn one_site_among_thousands_counts() {
        let without = |line| at("a.rs", (1..3_000).filter(move |other| *other != line));
        assert_eq!(distinct([0, 1, 700, 1_500, 2_999].map(without)), 5);
        assert_eq!(distinct([without(0), at("a.rs", (1..3_000).chain(1..3_000))]), 1);
    }
}
