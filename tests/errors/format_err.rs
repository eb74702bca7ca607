use std::cell::RefCell;
use std::fmt;

use errframe::{Error, ErrorKind, Maybe, bail, format_err};

use crate::{Request, Status, function_names, messages};

#[test]
fn a_lone_literal_is_interpolated() {
    let name = "ada";
    assert_eq!(format_err!("no user {name}").to_string(), "no user ada");
    assert_eq!(format_err!("{{}}").to_string(), "{}");
    assert_eq!(format_err!("\x7bname\x7d").to_string(), "ada");
    assert_eq!(format_err!(r#"a "raw" one"#,).to_string(), r#"a "raw" one"#);
    assert_eq!(format_err!(concat!("{}", "!"), name).to_string(), "ada!");
}

#[test]
fn a_literal_is_held_as_a_str_and_a_formatted_message_as_a_string() {
    assert_eq!(format_err!("plain").downcast::<&str>().unwrap(), "plain");
    assert_eq!(format_err!("tab\t").downcast::<&str>().unwrap(), "tab\t");
    assert_eq!(format_err!("{}", "folded").downcast::<String>().unwrap(), "folded");
}

#[test]
fn bail_fits_a_match_arm() {
    fn unwrap(option: Option<u8>) -> Maybe<u8> {
        let n = match option {
            Some(n) => n,
            None => bail!("nothing"),
        };
        Ok(n + 1)
    }
    assert_eq!(unwrap(Some(1)).unwrap(), 2);
    assert_eq!(function_names(&unwrap(None).unwrap_err()), ["unwrap"]);
}

#[test]
fn a_kind_comes_first_or_alone() {
    let first = format_err!(kind: ErrorKind::OutOfRange, "index {}", 9);
    assert_eq!((first.kind(), first.to_string()), (ErrorKind::OutOfRange, "index 9".into()));
    let alone = format_err!(kind: ErrorKind::Unimplemented);
    assert_eq!(alone.kind(), ErrorKind::Unimplemented);
    assert_eq!(alone.to_string(), "not implemented");
    assert_eq!((first.frames().len(), alone.frames().len()), (1, 1));
}

#[test]
fn the_kind_may_borrow_what_the_message_moves() {
    let error = Error::msg("late").with_kind(ErrorKind::TimedOut);
    assert_eq!(format_err!(kind: error.kind(), error).kind(), ErrorKind::TimedOut);
}

#[test]
fn a_variable_or_module_named_kind_is_no_label() {
    mod kind {
        pub const TEXT: &str = "from a module";
    }
    let kind = "from a variable";
    assert_eq!(format_err!(kind).to_string(), kind);
    assert_eq!(format_err!(kind::TEXT).to_string(), kind::TEXT);
    assert_eq!(format_err!("{kind}", kind = 1).to_string(), "1");
}

#[test]
fn a_value_keeps_its_sources_if_it_has_any() {
    let boxed: Box<dyn std::error::Error + Send + Sync> = Box::new(Request(Status(500)));
    for error in [format_err!(Request(Status(500))), format_err!(boxed)] {
        assert_eq!(messages(&error), ["request failed", "status 500"]);
        assert_eq!(function_names(&error), ["a_value_keeps_its_sources_if_it_has_any"]);
    }
    assert_eq!(format_err!(404_u16).downcast::<u16>().unwrap(), 404);
}

#[test]
fn an_existing_error_gains_a_frame_and_keeps_origin_and_kind() {
    let existing = format_err!(kind: ErrorKind::NotFound, "gone");
    for error in [format_err!(&existing), format_err!(existing.clone())] {
        assert!(error.same_origin(&existing));
        assert_eq!((error.kind(), error.frames().len()), (ErrorKind::NotFound, 2));
        assert_eq!(messages(&error), ["gone"]);
    }
}

#[test]
fn a_values_temporaries_end_with_the_macro() {
    let last = RefCell::new(String::from("late"));
    let (error, free) = (format_err!(last.borrow().clone()), last.try_borrow_mut().is_ok());
    assert_eq!((error.to_string(), free), (String::from("late"), true));
}

#[test]
fn an_argument_whose_display_fails_does_not_panic() {
    struct Broken;
    impl fmt::Display for Broken {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            Err(fmt::Error)
        }
    }
    assert_eq!(format_err!("got {Broken}").to_string(), "got <formatting failed>");
}

#[test]
fn every_kind_has_its_own_text() {
    use ErrorKind::*;
    let kinds = [Other, CheckFailed, InvalidValue, OutOfRange, TypeMismatch];
    let more = [NotFound, TimedOut, OutOfMemory, Unimplemented, Cycle];
    assert_eq!(
        kinds.map(|kind| kind.to_string()),
        ["other error", "check failed", "invalid value", "out of range", "type mismatch"]
    );
    assert_eq!(
        more.map(|kind| kind.to_string()),
        ["not found", "timed out", "out of memory", "not implemented", "cycle"]
    );
}
