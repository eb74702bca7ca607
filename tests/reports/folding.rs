//! Recursion and short loops fold into a count.

use errframe::{Error, Maybe, format_err, try_};
use insta::assert_snapshot;

use crate::{join, plain, unnumbered};

/// Passes an error through one site for each letter, the last letter outermost.
fn through(error: Error, path: &str) -> Error {
    let hop = |failure: Maybe, site| {
        let (a, b, c) = (failure.clone(), failure.clone(), failure);
        match site {
            'a' => try_!(a),
            'b' => try_!(b),
            'c' => try_!(c, "again"),
            _ => try_!(c, "{site}"),
        }
    };
    path.chars().fold(Err(error), hop).unwrap_err()
}

fn origin() -> Error {
    plain(|| format_err!("too deep"))
}

fn report(path: &str) -> String {
    unnumbered(through(origin(), path).report())
}

#[test]
fn recursion_is_a_few_lines_and_a_count() {
    let paths = ["a".repeat(10_000), "ab".repeat(5_000), "ac".repeat(5_000), "aaaab".repeat(2_000)];
    assert_snapshot!(paths.map(|path| report(&path)).join("\n\n"));
}

#[test]
fn it_folds_from_the_origin_too() {
    let error = through(origin(), &("ab".repeat(5_000) + "a"));
    assert_snapshot!(unnumbered(error.report().origin_first(true)));
}

#[test]
fn short_runs_and_different_messages_are_left_whole() {
    assert!(!report("aaa").contains("repeated"));
    assert!(!report("aabaab").contains("repeated"));
    let text = report("0123456789");
    assert!((0..9).all(|digit| text.contains(&format!("Caused by: {digit}\n"))), "{text}");
}

#[test]
fn the_counts_add_up_to_the_frames() {
    // Each bit chooses a site, so this is every path of 12 hops.
    for bits in 0..1 << 12 {
        let path: String =
            (0..12).map(|hop| if bits >> hop & 1 == 0 { 'a' } else { 'b' }).collect();
        let mut unfolded = String::new();
        for line in report(&path).lines() {
            if let Some((_, count)) = line.split_once("... the last ") {
                let numbers: Vec<usize> = count.split(' ').flat_map(str::parse).collect();
                let period = if numbers.len() == 2 { numbers[0] } else { 1 };
                unfolded += &unfolded[unfolded.len() - period..].repeat(numbers[numbers.len() - 1]);
            } else if let Some((_, site)) = line.split_once("): ") {
                unfolded += site;
            }
        }
        assert_eq!(unfolded.chars().rev().collect::<String>(), path);
    }
}

#[test]
fn a_line_that_a_branch_points_to_is_never_folded_away() {
    let shared = through(origin(), &"a".repeat(50));
    let error = plain(|| join([through(shared.clone(), &"a".repeat(20)), shared]));
    assert_snapshot!(unnumbered(format!("{error:?}\n\n{}", error.report().origin_first(true))));
}

#[test]
fn a_group_folds_once_it_has_two_copies_that_hide_three_lines() {
    let counts = |path: &str| -> Vec<String> {
        let report = report(path);
        report.lines().filter_map(|line| Some(line.split_once("... ")?.1.to_owned())).collect()
    };
    assert_eq!(counts("aaaa"), ["the last frame repeated 3 more times"]);
    assert_eq!(counts("ababab"), ["the last 2 frames repeated 2 more times"]);
    assert_eq!(counts("aabaabaab"), ["the last 3 frames repeated 2 more times"]);
    assert_eq!(counts("aabaabaa"), [""; 0]);
    // The short run comes first, and the longer group hides more.
    assert_eq!(
        counts(&"baaaa".repeat(3)).last().unwrap(),
        "the last 5 frames repeated 2 more times"
    );
}
