//! Conversions to and from the real `anyhow::Error`.

use std::error::Error as StdError;
use std::io;

use errframe::{Context, Error, ErrorKind, Maybe, format_err, just, try_};

use crate::round_trips::{assert_came_back, origin};
use crate::{Request, Status, function_names, messages};

#[test]
fn there_and_back() {
    let theirs = || anyhow::Error::from(origin());
    assert_eq!(format!("{:#}", theirs()), "calling: status 504");
    assert_came_back(&Error::from_anyhow(theirs()), &[]);
    assert_came_back(&Error::from_anyhow(theirs().context("theirs")), &["theirs"]);
    assert_came_back(&format_err!(theirs()), &[]);
    assert_came_back(&try_!(Err::<(), _>(theirs())).unwrap_err(), &[]);
    assert!(Error::from_anyhow(theirs()).downcast::<Status>().is_ok());
}

#[test]
fn its_values_stay_open_to_downcasts() {
    let theirs = || anyhow::Error::new(Status(1)).context("theirs");
    let mut error = Error::from_anyhow(theirs());
    assert_eq!(error.downcast_ref(), Some(&"theirs"));
    error.downcast_mut::<Status>().unwrap().0 = 2;
    assert_eq!(error.downcast::<Status>().unwrap(), Status(2));
    assert!(Error::from_anyhow(theirs()).downcast::<anyhow::Error>().is_ok());
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("step {0}")]
struct Step(u8);

/// Returns all that a program can learn from an error of anyhow's, but for downcasts to a string.
fn observed(error: &anyhow::Error) -> String {
    let types = |link: &(dyn StdError + 'static)| {
        [link.is::<Status>(), link.is::<Request>(), link.is::<io::Error>()]
    };
    let links: Vec<_> = error.chain().map(|link| (link.to_string(), types(link))).collect();
    let values = (error.downcast_ref::<Status>(), error.downcast_ref::<Step>());
    let is_boxed = error.is::<Box<dyn StdError + Send + Sync>>();
    let others = (error.is::<Request>(), error.is::<io::Error>(), is_boxed);
    format!("{error} / {error:#} / {links:?} / {values:?} / {others:?}")
}

#[test]
fn it_gets_the_error_that_it_would_have_made() {
    macro_rules! made_by {
        ($library:ident) => {{
            use $library::{Context, Error};
            let origins: [fn() -> Error; 9] = [
                || Error::new(Status(1)),
                || Error::new(Request(Status(2))),
                || io::Error::from(io::ErrorKind::BrokenPipe).into(),
                || Error::msg(Status(3)),
                || Error::msg("plain"),
                || (|| Ok::<_, Error>($library::ensure!(Step(0).0 > 0, Status(5))))().unwrap_err(),
                || (|| Ok::<_, Error>($library::ensure!(Step(0).0 > 0)))().unwrap_err(),
                || Error::from_boxed(Box::new(Status(4))),
                || Context::context(None::<()>, Step(0)).unwrap_err(),
            ];
            let layers: [fn(Error) -> Error; 4] = [
                |error| error,
                |error| error.context("literal"),
                |error| error.context(format!("number {}", 1)),
                |error| error.context(Step(1)),
            ];
            let pairs =
                layers.into_iter().flat_map(move |inner| layers.map(|outer| (inner, outer)));
            pairs.flat_map(move |(inner, outer)| origins.map(|origin| outer(inner(origin()))))
        }};
    }
    let ours: Vec<_> = made_by!(errframe).map(|error| observed(&error.into())).collect();
    let theirs: Vec<_> = made_by!(anyhow).map(|error| observed(&error)).collect();
    assert_eq!((ours.len(), ours), (144, theirs));
}

fn load() -> Maybe {
    just!(Err(Status(504)), "loading");
    Ok(())
}

fn callback() -> Maybe {
    just!(load());
    Ok(())
}

fn through_library(result: Maybe) -> Error {
    try_!(result.map_err(|error| anyhow::Error::from(error).context(Step(1)))).unwrap_err()
}

#[test]
fn frames_come_back_with_the_typed_values_however_often_they_go() {
    let mut error = through_library(Err(through_library(callback())));
    assert_eq!(function_names(&error), ["through_library", "through_library", "callback", "load"]);
    assert_eq!(messages(&error), ["step 1", "step 1", "loading", "status 504"]);
    let own_messages: Vec<_> =
        error.frames().map(|it| it.message().map(ToString::to_string)).collect();
    let expected = [Some("step 1"), Some("step 1"), None, Some("loading")];
    assert_eq!(own_messages, expected.map(|it| it.map(String::from)));
    assert_eq!(error.type_name(), Some("errors::Status"));
    assert_eq!(error.clone().into_traced::<Status>().unwrap().get(), &Status(504));
    assert!(error.clone().into_traced::<Step>().is_err());
    assert_eq!(error.downcast_ref(), Some(&Step(1)));
    assert!(error.root_cause().is::<Status>());
    error.downcast_mut::<Status>().unwrap().0 = 502;
    assert_eq!(error.frames().len(), 4);
    assert_eq!(error.downcast::<Status>().unwrap(), Status(502));
}

#[test]
fn a_report_reads_as_before_once_the_error_is_back() {
    let [kept, sent] = [(); 2].map(|()| callback().context("calling").unwrap_err());
    let sent = anyhow::Error::from(sent).context("inner").context("outer");
    let back = format!("{:?}", Error::from_anyhow(sent));
    let (added, own) = back.split_once("\nCaused by: inner\nCaused by: ").unwrap();
    assert!(added.starts_with("outer\n    at ") && added.lines().count() == 2, "{back}");
    assert_eq!(own, format!("{kept:?}"));
}

#[test]
fn where_frames_cannot_come_back_the_messages_and_values_do() {
    let of_the_origins_type = anyhow::Error::from(callback().unwrap_err()).context(Status(1));
    let back = Error::from_anyhow(of_the_origins_type);
    assert_eq!(
        (back.frames().len(), format!("{back:#}")),
        (1, "status 1: loading: status 504".into())
    );
    let back = through_library(Err(Error::msg(Step(2)).context("why")));
    assert_eq!((back.frames().len(), format!("{back:#}")), (1, "step 1: why: step 2".into()));
    assert!(back.is::<Step>());
}

#[test]
fn thousands_of_trips_keep_every_message() {
    for origin in [Error::new(Status(1)), Error::msg(Status(1))] {
        let trip = |error: Error, _| Error::from_anyhow(error.context("again").into());
        assert_eq!((0..2000).fold(origin, trip).chain().count(), 2001);
    }
}

#[test]
fn a_typed_value_can_be_taken_out_of_theirs() {
    let theirs = anyhow::Error::from(callback().unwrap_err());
    assert_eq!(theirs.downcast::<Status>().unwrap(), Status(504));
}

#[test]
fn a_wrapper_takes_the_error_inside_it_along() {
    #[derive(Debug, thiserror::Error)]
    #[error("wrapper")]
    struct Wrapper(#[source] Error);

    let wrapped = || Error::new(Wrapper(origin()));
    assert!(anyhow::Error::from(wrapped()).is::<Wrapper>());
    assert_came_back(&Error::from_anyhow(wrapped().into()), &["wrapper"]);
    let back = through_library(Err(wrapped()).context("why"));
    assert_eq!(messages(&back), ["step 1", "why", "wrapper", "calling", "status 504"]);
    assert_eq!(function_names(&back), ["through_library", "-", "-", "-", "origin"]);
    assert_eq!(back.kind(), ErrorKind::TimedOut);
}

#[test]
fn what_it_could_not_hold_comes_back_whole() {
    let there_and_back = |error: Error| Error::from_anyhow(error.into());
    let typed = || Error::new(Status(1));
    assert_eq!(there_and_back(typed().with_help("retry")).help().count(), 1);
    assert_eq!(there_and_back(typed().with_kind(ErrorKind::NotFound)).kind(), ErrorKind::NotFound);
    let joined = Error::join([typed(), typed()]).unwrap().context(Step(1));
    assert_eq!(there_and_back(joined).branches().len(), 2);
    let shared = typed();
    assert!(there_and_back(shared.clone().context(Step(1))).same_origin(&shared));
    assert!(shared.is::<Status>());
    assert_eq!(there_and_back(format_err!("plain")).frames().len(), 2);
}

#[test]
fn a_long_error_is_dropped_without_recursion() {
    let long = (0..200_000).fold(Error::new(Status(1)), |error, _| error.context("again"));
    assert_eq!(anyhow::Error::from(long).chain().count(), 200_001);
}

#[test]
fn boxing_keeps_the_frames_of_a_bare_typed_error() {
    let boxed = anyhow::Error::from_boxed(format_err!(Status(1)).into());
    assert_eq!(Error::from_anyhow(boxed).frames().len(), 2);
}
