//! The report's layout.

use std::io;

use errframe::{Context, Error, ErrorKind, Maybe, bail, just, traced, try_};
use insta::assert_snapshot;

use crate::{Job, Request, Status, join, plain, unnumbered};

fn send() -> Result<(), Request> {
    Err(Request(Status(503)))
}

fn fetch() -> Maybe {
    just!(send(), "fetching the settings");
    Ok(())
}

fn load() -> Maybe {
    just!(fetch());
    Ok(())
}

fn start() -> Maybe {
    let loaded = load().map_err(|error| error.with_kind(ErrorKind::TimedOut));
    just!(loaded.context("loading prod"), "cannot start the server");
    Ok(())
}

fn stored() -> Error {
    fn write() -> Maybe {
        bail!(kind: ErrorKind::OutOfMemory, "disk full")
    }
    try_!(write()).unwrap_err()
}

fn rethrow(error: &Error) -> Error {
    try_!(Err::<(), _>(error)).unwrap_err()
}

fn both_orders(error: &Error) -> String {
    unnumbered(format!("{error:?}\n\n{}", error.report().origin_first(true)))
}

#[test]
fn each_message_heads_the_frames_that_carried_it() {
    assert_snapshot!(both_orders(&plain(|| try_!(start()).unwrap_err())));
}

#[test]
fn a_location_is_file_line_and_column() {
    let (error, line) = (plain(|| Error::msg("no route")), line!());
    assert_eq!(format!("{error:?}"), format!("no route\n    at {}:{line}:35", file!()));
}

#[test]
fn a_kind_stands_after_the_message_where_it_was_last_set() {
    let headings = |error: Error| {
        let report = format!("{error:?}");
        report.lines().filter(|line| !line.starts_with(' ')).collect::<Vec<_>>().join("|")
    };
    let error = plain(stored);
    let with = |kind| error.clone().with_kind(kind);
    assert_eq!(headings(error.clone().context("a")), "a|Caused by: disk full [OutOfMemory]");
    assert_eq!(headings(with(ErrorKind::Cycle)), "disk full [Cycle]");
    assert_eq!(headings(with(ErrorKind::Other)), "disk full");
    assert_eq!(
        headings(error.clone().context("a").with_kind(ErrorKind::NotFound)),
        "a [NotFound]|Caused by: disk full [OutOfMemory]"
    );
}

#[test]
fn context_under_traced_is_one_line() {
    #[traced]
    fn port(text: &str) -> Maybe<u16> {
        let port = text.parse::<u16>().context("reading the port")?;
        Ok(port)
    }
    let error = plain(|| port("http").unwrap_err());
    assert_eq!(error.frames().len(), 2);
    assert_snapshot!(unnumbered(error.report()));
}

#[test]
fn an_error_made_inside_a_traced_expression_is_one_line() {
    use errframe::format_err as anyhow;

    #[traced]
    #[rustfmt::skip]
    fn port(way: u8, text: &str) -> Maybe<u16> {
        match way {
            0 => Ok(text.parse::<u16>().map_err(|error| anyhow!("bad port: {error}"))?),
            1 => Ok(text
                .parse::<u16>()
                .map_err(|error| {
                    errframe::format_err!("bad port: {error}")
                })?),
            2 => text.parse::<u16>().ok().ok_or_else(|| anyhow!("bad port")),
            3 => Ok(Err(anyhow!("bad port"))?),
            _ => Err(anyhow!("bad port")),
        }
    }
    for way in 0..5 {
        let report = format!("{:?}", plain(|| port(way, "http").unwrap_err()));
        assert_eq!(report.lines().count(), 2, "{report}");
        assert!(report.contains("::port ("), "{report}");
    }
}

#[test]
fn a_function_that_calls_itself_keeps_a_line_for_each_call() {
    #[traced]
    fn descend(depth: u8) -> Maybe {
        if depth > 0 { descend(depth - 1) } else { bail!("bottom") }
    }
    let report = format!("{:?}", plain(|| descend(1).unwrap_err()));
    assert_eq!(report.matches("::descend (").count(), 2, "{report}");
}

#[test]
fn a_wrapped_errors_frames_show_once() {
    let error = plain(|| {
        let through_io = try_!(Err::<(), _>(io::Error::other(stored()))).unwrap_err();
        try_!(Err::<(), _>(Job(through_io))).unwrap_err()
    });
    assert_snapshot!(unnumbered(error.report()));
}

#[test]
fn a_tail_that_branches_share_is_shown_once() {
    let error = plain(|| {
        let shared = stored();
        let nested = join([shared.clone().context("saving"), Error::msg("no route")]);
        join([rethrow(&shared), rethrow(&shared), nested.clone(), nested]).context("closing")
    });
    assert_snapshot!(both_orders(&error));
}

#[test]
fn a_join_with_its_own_clone_stays_small_at_any_depth() {
    let error = plain(|| (0..30).fold(stored(), |error, _| join([error.clone(), error])));
    for origin_first in [false, true] {
        let report = error.report().origin_first(origin_first).to_string();
        assert_eq!(report.matches("disk full").count(), 1);
        assert_eq!(report.lines().count(), 30 * 3 + 3);
        assert!(report.lines().all(|line| line.len() - line.trim_start().len() <= 36));
        assert!(report.contains("[2/2, depth 30] same as #30\n"), "{report}");
    }
}

#[test]
fn long_source_text_is_shortened() {
    let (failing, ééééééééé) = (|_: [u8; 9]| None::<()>, 0);
    #[rustfmt::skip]
    let error = try_!(failing([
        ééééééééé, ééééééééé, ééééééééé, ééééééééé, ééééééééé,
        ééééééééé, ééééééééé, ééééééééé, ééééééééé,
    ]));
    let shown = format!("): failing([{}ééé...", "ééééééééé, ".repeat(8));
    assert!(error.unwrap_err().report().positions(false).to_string().ends_with(&shown));
}

#[test]
fn colour_adds_styles_and_nothing_else() {
    let error = plain(|| join([start().unwrap_err(), stored().context("two\nlines")]));
    let coloured = error.report().color(true).to_string();
    let mut parts = coloured.split('\x1b');
    let mut stripped = parts.next().unwrap().to_owned();
    stripped.extend(parts.map(|part| part.split_once('m').unwrap().1));
    assert_eq!(stripped, format!("{error:?}"));
    assert_snapshot!(unnumbered(coloured.replace('\x1b', "␛")));
}

#[test]
fn a_width_does_not_pad_the_parts() {
    let error = plain(|| start().unwrap_err());
    assert_eq!(format!("{error:40?}"), format!("{error:?}"));
}

#[test]
fn debug_of_a_report_or_a_record_is_its_display() {
    let error = fetch().unwrap_err();
    assert_eq!(format!("{:?}", error.report()), error.report().to_string());
    assert_eq!(format!("{:?}", error.record()), error.record().to_string());
}

#[test]
fn a_branch_gives_its_depth_only_where_indentation_has_stopped() {
    let nest = |depth| (0..depth).fold(Error::msg("a"), |it, _| join([it, Error::msg("b")]));
    assert!(!format!("{:?}", plain(|| nest(8))).contains(", depth"));
    assert!(format!("{:?}", plain(|| nest(9))).contains("[1/2, depth 9] a"));
}
