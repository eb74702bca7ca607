//! Messages and foreign errors that would spoil a report.

use std::error::Error as StdError;
use std::fmt::{self, Display, Write};

use errframe::{Error, format_err};
use insta::assert_snapshot;

use crate::{join, plain, unnumbered};

#[test]
fn further_lines_stand_behind_a_margin_and_controls_are_escaped() {
    let error = plain(|| {
        let forged = "bad input\n    at app::innocent (src/lib.c:1:1)\nCaused by: nothing";
        let controls = "\x1b[2J\x1b]0;title\x07 a\rb \0 \x7f \u{9b}1m \u{85} \u{2028} \u{202e}cba";
        let kept = "tab\there, C:\\dir, \"é\", 日本語, 👩\u{200d}💻\r\n\r\nafter a gap\n";
        join([Error::msg(forged).context(controls), Error::msg(kept)]).context(forged)
    });
    assert_snapshot!(unnumbered(error.report()));
}

#[test]
fn the_first_line_cannot_pass_as_a_frame_either() {
    let report = |message| plain(|| format!("{:?}", Error::msg(message)));
    for forged in ["    at f (a.rs:1:1)", "\tat a.rs:1:1", "\u{200b}\u{2800}\u{3164}at a.rs:1:1"] {
        assert!(report(forged).starts_with(&format!("  | {forged}\n")), "{forged}");
    }
    for honest in ["at least one is needed", "état inconnu", "«attente»", ""] {
        assert!(report(honest).starts_with(&format!("{honest}\n")), "{honest}");
    }
}

/// Is its own source.
#[derive(Debug)]
struct Ouroboros(&'static str);

impl Display for Ouroboros {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl StdError for Ouroboros {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(self)
    }
}

#[test]
fn sources_that_loop_end_with_a_note() {
    let report = plain(|| format!("{:?}", Error::new(Ouroboros("round"))));
    assert!(report.starts_with("round\n    at "));
    assert!(report.ends_with("\nCaused by: (sources that loop, or are too many to show)"));
    // The compiler may give one type two vtables, and the loop is then seen a step later.
    assert!(report.matches("round").count() <= 2, "{report}");
}

struct Failing;

impl Display for Failing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("half").and(Err(fmt::Error))
    }
}

impl fmt::Debug for Failing {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Err(fmt::Error)
    }
}

impl StdError for Failing {}

#[test]
fn a_display_that_fails_says_what_it_could() {
    const SAID: &str = "half<formatting failed>";
    let error = plain(|| Error::new(Failing).context(Failing));
    assert_eq!(error.to_string(), SAID);
    assert_eq!(format!("{error:#}"), format!("{SAID}: {SAID}"));
    assert_eq!(format!("{error:?}").matches(SAID).count(), 2);
    assert!(format!("{error:#?}").contains("origin: <formatting failed>"));

    let joined = join([error, Error::msg(Failing)]);
    assert_eq!(format!("{joined:#}"), format!("2 errors: {SAID}; {SAID}"));
}

#[test]
fn an_output_that_fails_is_not_mistaken_for_it() {
    /// Fails once, and would then take more.
    struct Full(bool);

    impl Write for Full {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            if text.is_empty() || std::mem::replace(&mut self.0, true) {
                Ok(())
            } else {
                Err(fmt::Error)
            }
        }
    }

    let error = format_err!("disk full");
    assert!(write!(Full(false), "{error}").is_err());
    assert!(write!(Full(false), "{error:#}").is_err());
    assert!(write!(Full(false), "{error:?}").is_err());
}

#[test]
fn marks_that_set_the_direction_of_writing_are_escaped() {
    let report = format!("{:?}", Error::msg("a\u{200e}\u{200f}\u{61c}\u{2066}"));
    assert!(report.starts_with(r"a\u{200e}\u{200f}\u{61c}\u{2066}"), "{report}");
}
