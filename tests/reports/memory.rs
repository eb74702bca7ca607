//! What the readers allocate.

use std::fmt::{self, Write};
use std::hint::black_box;

use errframe::{Error, try_};

use crate::heap::{Account, without_leaks};

/// Counts the bytes written, and the most that the account held meanwhile.
struct Meter {
    account: &'static Account,
    written: usize,
    most_held: usize,
}

impl Write for Meter {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.written += text.len();
        self.most_held = self.most_held.max(self.account.live_bytes());
        Ok(())
    }
}

/// Returns the bytes that printing `text` writes, and the most that it holds.
fn measure(account: &'static Account, text: fmt::Arguments<'_>) -> (usize, usize) {
    let before = account.live_bytes();
    let mut meter = Meter { account, written: 0, most_held: before };
    meter.write_fmt(text).unwrap();
    (meter.written, meter.most_held - before)
}

fn with_frames(frames: usize) -> Error {
    (1..frames).fold(Error::msg("origin"), |error, _| try_!(Err::<(), _>(error)).unwrap_err())
}

#[test]
fn a_fingerprint_without_joins_allocates_nothing() {
    without_leaks(|account| {
        let with_causes =
            Error::new(crate::Request(crate::Status(503))).context("a").with_help("b");
        for error in [with_frames(9), with_frames(100_000), with_causes] {
            assert_eq!(account.allocations_in(|| _ = black_box(error.fingerprint())), 0);
        }
        #[cfg(feature = "serde")]
        {
            let frames =
                (0..10_000).map(|n| serde_json::json!({ "file": "", "line": n, "column": 1 }));
            let nodes =
                serde_json::json!([{ "message": "", "frames": frames.collect::<Vec<_>>() }]);
            let document = serde_json::json!({ "version": 1, "nodes": nodes });
            let error: Error = serde_json::from_value(document).unwrap();
            assert_eq!(account.allocations_in(|| _ = black_box(error.fingerprint())), 0);
        }
    });
}

#[test]
fn a_record_allocates_for_its_message_and_its_list_of_frames() {
    without_leaks(|account| {
        let error = with_frames(9);
        assert_eq!(account.allocations_in(|| _ = black_box(error.record())), 0);
        let print = || _ = measure(account, format_args!("{}", error.record()));
        assert_eq!(account.allocations_in(print), 2);
        #[cfg(feature = "serde")]
        {
            let serialize = || serde_json::to_writer(std::io::sink(), &error.record()).unwrap();
            assert_eq!(account.allocations_in(serialize), 2);
        }
    });
}

#[test]
fn branches_that_share_a_message_print_in_proportion_to_their_encoded_size() {
    without_leaks(|account| {
        for (character, length) in [("x", 500_000), ("😀", 200), ("\x1b", 200), ("x", 0)] {
            for branches in [10, 100, 100_000] {
                let message = character.repeat(length);
                // In postcard, a branch is one byte.
                let encoded = message.len() + branches;
                let error = Error::join(vec![Error::msg(message); branches]).unwrap();
                let brief = measure(account, format_args!("{error:#}"));
                let dump = measure(account, format_args!("{error:#?}"));
                for (written, held) in [brief, dump] {
                    assert!(written + held <= 100 * encoded, "{written} + {held} for {encoded}");
                }
            }
        }
    });
}
