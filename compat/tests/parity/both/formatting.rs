use super::anyhow::{Error, anyhow};
use super::{LAYERS, layered};
use crate::support::Note;

#[test]
fn display_is_the_outermost_message_and_alternate_is_all() {
    assert_eq!(format!("{}", layered()), "starting");
    assert_eq!(format!("{:#}", layered()), LAYERS.join(": "));
}

#[test]
fn messages_are_verbatim() {
    let error = anyhow!("two\nlines\x1b[0m").context("").context("a\ttab");
    assert_eq!(format!("{error:#}"), "a\ttab: : two\nlines\x1b[0m");
}

#[test]
fn width_and_precision_are_ignored() {
    let error = Error::msg(Note("inner")).context(Note("outer"));
    assert_eq!(format!("{error:>12}|{error:.2}|{error:*<#20}"), "outer|outer|outer: inner");
}

#[test]
fn the_alternate_flag_does_not_reach_a_message() {
    let error = Error::msg(layered()).context(layered());
    assert_eq!(format!("{error:#}"), "starting: starting");
}

#[test]
fn a_link_is_formatted_as_its_value_is() {
    let error = Error::msg(Note("inner"));
    assert_eq!(format!("{0:>7}|{0:?}", error.root_cause()), r#"  inner|Note("inner")"#);
}

#[test]
fn debug_starts_with_the_outermost_message_and_has_the_rest_in_order() {
    let report = format!("{:?}", layered());
    let places = LAYERS.map(|message| report.find(message).unwrap());
    assert!(places[0] == 0 && places.is_sorted(), "{report}");
}

#[test]
fn as_a_dyn_error_it_leaves_its_sources_to_whoever_walks_them() {
    assert_eq!(format!("{:#}", &*layered()), LAYERS[0]);
    assert_eq!(format!("{:#}", layered().into_boxed_dyn_error()), LAYERS[0]);
}
