use std::sync::Arc;

use super::anyhow::{Context, Error, anyhow};
use super::{LAYERS, layered};
use crate::support::{Note, Request, Status, texts};

#[test]
fn downcasts_see_contexts_and_the_origin_but_not_its_sources() {
    let error = layered().context(Note("top"));
    assert!(error.is::<Note>() && error.is::<&str>() && error.is::<Request>());
    assert!(!error.is::<Status>() && !error.is::<String>() && !error.is::<Error>());
}

#[test]
fn the_outermost_of_a_type_wins() {
    let error = || Err::<(), _>(Status(1)).context(Status(2)).context("why").unwrap_err();
    assert_eq!(error().downcast_ref(), Some(&Status(2)));
    assert_eq!(error().downcast_mut(), Some(&mut Status(2)));
    assert_eq!(error().downcast::<Status>().unwrap(), Status(2));
}

#[test]
fn the_context_of_a_none_can_be_taken() {
    let error = None::<()>.context(Note("absent")).unwrap_err();
    assert_eq!(error.downcast::<Note>().unwrap(), Note("absent"));
}

#[test]
fn a_change_through_downcast_mut_shows_in_the_text() {
    let mut error = layered();
    error.downcast_mut::<Request>().unwrap().0 = Status(404);
    *error.downcast_mut::<&str>().unwrap() = "stopping";
    assert_eq!(format!("{error:#}"), "stopping: fetching: request failed: status 404");
}

#[test]
fn a_wrong_type_gives_the_error_back() {
    let mut error = layered().downcast::<Note>().unwrap_err();
    assert!(error.downcast_mut::<Note>().is_none());
    assert_eq!(texts(error.chain()), LAYERS);
}

#[test]
fn taking_one_value_drops_the_others() {
    let (number, text) = (Arc::new(1), Arc::new("why"));
    let error = || Error::msg(Arc::clone(&number)).context(Arc::clone(&text));
    let owners = || (Arc::strong_count(&number), Arc::strong_count(&text));

    let origin = error().downcast::<Arc<i32>>().unwrap();
    assert_eq!(owners(), (2, 1));
    let context = error().downcast::<Arc<&str>>().unwrap();
    assert_eq!(owners(), (2, 2));
    drop((origin, context, error()));
    assert_eq!(owners(), (1, 1));
}

#[derive(Debug, thiserror::Error)]
#[error("outer")]
struct Outer(#[source] Error);

#[test]
fn the_deref_and_a_source_field_are_the_typed_value() {
    let error = Error::new(Status(1));
    assert!((*error).is::<Status>());
    assert_eq!(format!("{:?}", &*error), "Status(1)");
    assert!(std::error::Error::source(&Outer(error)).unwrap().is::<Status>());
    assert!(!(*Error::new(Status(1)).context("fetching")).is::<Status>());
}

#[test]
fn a_source_that_is_replaced_inside_a_wrapper_is_the_one_printed() {
    let mut error = Error::new(Outer(Error::msg("secret")));
    error.downcast_mut::<Outer>().unwrap().0 = Error::msg("hidden");
    assert_eq!(format!("{error:#}"), "outer: hidden");
}

#[test]
fn an_error_inside_another_can_be_changed_and_taken() {
    #[derive(Debug, thiserror::Error)]
    #[error("outer")]
    struct Outer(#[source] Error);

    let mut error = anyhow!(Outer(anyhow!(Status(1)))).context("why");
    for code in [2, 3] {
        error.downcast_mut::<Outer>().unwrap().0.downcast_mut::<Status>().unwrap().0 = code;
        assert_eq!(format!("{error:#}"), format!("why: outer: {}", Status(code)));
    }
    let inside = &mut error.downcast_mut::<Outer>().unwrap().0;
    assert_eq!(std::mem::replace(inside, anyhow!("gone")).downcast::<Status>().unwrap().0, 3);
    assert_eq!(format!("{error:#}"), "why: outer: gone");
}
