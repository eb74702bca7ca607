//! Ordinary code that takes an unusual way into an error.

use std::task::Poll;

use errframe::{Error, ErrorKind, Maybe, ensure, try_};

use crate::{Status, messages};

#[test]
fn no_frame_is_a_line_of_the_standard_library() {
    fn poll() -> Poll<Maybe> {
        Err(Status(1))?;
        Poll::Pending
    }
    let Poll::Ready(polled) = poll() else { panic!("it fails at once") };
    let failed = || Err::<(), _>(Status(1));
    let results = [
        polled,
        failed().map_err(Error::from),
        failed().map_err(Into::into),
        failed().map_err(Error::new),
        failed().map_err(Error::msg),
    ];
    for result in results {
        let error = try_!(result).unwrap_err();
        assert!(error.frames().map(|frame| frame.file()).eq([file!()]), "{error:?}");
        assert!(format!("{error:?}").starts_with("status 1\n    at errors::"), "{error:?}");
    }
}

#[test]
fn for_a_failure_of_unit_the_message_is_the_error() {
    let explained = try_!(Err::<u16, ()>(()), "no port").unwrap_err();
    assert_eq!((messages(&explained), explained.frames().len()), (vec!["no port".into()], 1));
    assert_eq!(explained.kind(), ErrorKind::Other);
    assert_eq!(
        try_!(Err::<u16, ()>(())).unwrap_err().to_string(),
        "expected a value, found `Err(())`"
    );
}

#[test]
fn an_enclosed_condition_may_read_a_packed_field() {
    #[repr(C, packed)]
    struct Header {
        tag: u8,
        length: u32,
        sums: [u32; 2],
    }
    macro_rules! check {
        ($condition:expr) => {
            ensure!($condition)
        };
    }
    fn validate(header: &Header, length: u32) -> Maybe {
        ensure!((header.length == length));
        check!(0 < header.sums[0]);
        ensure!((length > u32::from(header.tag)));
        Ok(())
    }
    let message = |length, sum| {
        validate(&Header { tag: 9, length: 4, sums: [sum; 2] }, length).unwrap_err().to_string()
    };
    assert_eq!(message(5, 1), "Condition failed: `(header.length == length)`");
    assert_eq!(message(4, 0), "Condition failed: `0 < header.sums[0]`");
    assert!(message(4, 1).ends_with("(4 vs 9)"));
}

#[test]
fn the_debug_of_a_context_in_the_chain_is_escaped() {
    let error = Error::msg("cause").context("\x1b[2J\"cleared\"\n");
    assert_eq!(format!("{:?}", error.chain().next().unwrap()), r#""\u{1b}[2J\"cleared\"\n""#);
}
