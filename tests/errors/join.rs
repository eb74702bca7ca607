use errframe::{Error, ErrorKind, Maybe, collect_all, format_err, try_};

use crate::{Request, Status, messages};

#[test]
fn no_errors_join_to_none_and_one_stays_itself() {
    assert!(Error::join([]).is_none());
    let one = Error::msg("alone");
    let joined = Error::join([one.clone()]).unwrap();
    assert!(joined.same_origin(&one) && joined.branches().is_empty());
    assert_eq!(joined.frames().len(), 1);
}

#[test]
fn a_join_is_a_new_origin() {
    let first = format_err!(kind: ErrorKind::NotFound, Status(1));
    let error = Error::join([first.clone(), first.clone(), Error::msg("no")]).unwrap();
    assert_eq!(error.frames().map(|frame| frame.line()).collect::<Vec<_>>(), [line!() - 1]);
    assert_eq!(messages(&error), ["3 errors"]);
    assert_eq!(error.kind(), ErrorKind::Other);
    assert!(!error.same_origin(&first) && !error.is::<Status>() && !error.is::<String>());
}

#[test]
fn branches_are_seen_through_context() {
    let error = Error::join([Error::msg("a"), Error::msg("b")]).unwrap().context("why");
    assert_eq!(error.branches().iter().flat_map(messages).collect::<Vec<_>>(), ["a", "b"]);
}

#[test]
fn find_takes_branches_in_order_and_follows_their_sources() {
    let inner = Error::join([Error::msg("a"), Error::new(Request(Status(1)))]).unwrap();
    let error = Error::join([inner.context("why"), Error::new(Status(2))]).unwrap();
    assert_eq!(error.find(), Some(&Status(1)));
}

#[test]
fn find_visits_a_shared_node_once() {
    let mut diamond = Error::msg("origin");
    for _ in 0..100 {
        diamond = Error::join([diamond.clone().context("left"), diamond]).unwrap();
    }
    assert!(diamond.find::<Status>().is_none());
    assert_eq!(Error::join([diamond, Status(1).into()]).unwrap().find(), Some(&Status(1)));
}

fn parse_all<C: FromIterator<u8>>(texts: &[&str]) -> Maybe<C> {
    collect_all(texts.iter().map(|text| try_!(text.parse(), "{text}")))
}

#[test]
fn collect_all_gives_every_value_or_every_failure() {
    assert_eq!(parse_all::<Vec<_>>(&["1", "2"]).unwrap(), [1, 2]);
    assert_eq!(parse_all::<Vec<_>>(&["1", "x"]).unwrap_err().to_string(), "x");
    let error = parse_all::<Vec<_>>(&["x", "2", "y"]).unwrap_err();
    assert_eq!(error.branches().iter().map(Error::to_string).collect::<Vec<_>>(), ["x", "y"]);
    assert_eq!(error.frames().next().unwrap().file(), file!());
}

#[test]
fn collect_all_sees_failures_past_a_collection_that_stops_early() {
    let result: Maybe<Option<Vec<u8>>> = collect_all([Ok(None), Err(Error::msg("late"))]);
    assert_eq!(result.unwrap_err().to_string(), "late");
}

#[test]
fn a_join_has_the_kind_that_all_its_branches_share() {
    let missing = format_err!(kind: ErrorKind::NotFound, "no user");
    for count in [1, 2, 100] {
        let like = || (0..count).map(|_| missing.clone().context("loading"));
        let collected: Maybe = collect_all(like().map(Err::<(), _>));
        let error = collected.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotFound);
        assert_eq!(Error::join(like().chain([error])).unwrap().kind(), ErrorKind::NotFound);
        for unlike in [Error::msg("no kind"), missing.clone().with_kind(ErrorKind::TimedOut)] {
            assert_eq!(Error::join(like().chain([unlike])).unwrap().kind(), ErrorKind::Other);
        }
    }
}
