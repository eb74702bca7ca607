use std::fmt::{self, Debug, Display};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use errframe::{Error, ErrorKind, Maybe, try_};

use crate::{Request, Status, messages};

#[test]
fn downcasts_see_contexts_and_the_origin_but_not_its_sources() {
    let error = Error::new(Request(Status(1))).context(7_u8).context("why").context(8_u8);
    assert_eq!(error.downcast_ref(), Some(&8_u8));
    assert_eq!(error.downcast_ref(), Some(&"why"));
    assert!(error.is::<Request>());
    assert!(!error.is::<Status>());
    assert_eq!(error.find(), Some(&Status(1)));
    assert_eq!(error.context(Status(2)).find(), Some(&Status(2)));
}

#[test]
fn owned_and_mutable_downcasts_wait_until_no_clone_lives() {
    let stored = Error::new(Status(1));
    let mut error = try_!(Maybe::<()>::Err(stored.clone()), "why").unwrap_err();
    let report = format!("{error:?}");
    assert!(error.downcast_mut::<Status>().is_none());
    let mut error = error.downcast::<Status>().unwrap_err();
    assert_eq!(format!("{error:?}"), report);

    drop(stored);
    error.downcast_mut::<Status>().unwrap().0 = 2;
    assert_eq!(messages(&error), ["why", "status 2"]);
    assert_eq!(error.downcast::<Status>().unwrap(), Status(2));
}

#[test]
fn a_clone_of_the_head_shares_the_origin_too() {
    let mut error = Error::new(Status(1)).context("why");
    let _clone = error.clone();
    assert!(error.downcast_mut::<Status>().is_none());
}

#[test]
fn ones_own_context_over_a_shared_origin_can_be_taken() {
    let stored = Error::msg("no");
    assert_eq!(stored.clone().context(Status(1)).downcast::<Status>().unwrap(), Status(1));
    assert_eq!(messages(&stored), ["no"]);
}

#[test]
fn a_wrong_type_gives_the_error_back() {
    let mut error = Error::new(Status(1)).downcast::<String>().unwrap_err();
    assert!(error.downcast_mut::<String>().is_none());
    assert_eq!(error.to_string(), "status 1");
}

#[derive(Debug)]
struct Counted<T>(Arc<()>, T);

impl<T: Debug> Display for Counted<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.1.fmt(f)
    }
}

impl<T: Debug> std::error::Error for Counted<T> {}

fn survives_and_drops_once<T: Clone + PartialEq + Debug + Send + Sync + 'static>(value: T) {
    let owners = Arc::new(());
    let make = || Error::new(Counted(Arc::clone(&owners), value.clone()));
    let mut error = make();
    assert_eq!(error.to_string(), format!("{value:?}"));
    assert!(std::ptr::from_ref(error.downcast_ref::<Counted<T>>().unwrap()).is_aligned());
    assert_eq!(error.downcast_mut::<Counted<T>>().unwrap().1, value);
    let taken = make().downcast::<Counted<T>>().unwrap();
    let boxed = make().reallocate_into_boxed_dyn_error_without_backtrace();
    assert_eq!((&taken.1, Arc::strong_count(&taken.0)), (&value, 4));
    assert_eq!(boxed.downcast_ref::<Counted<T>>().unwrap().1, value);
    drop((error, taken, boxed));
    assert_eq!(Arc::strong_count(&owners), 1);
}

#[test]
fn values_of_every_size_and_alignment_survive_and_drop_once() {
    #[derive(Clone, Debug, PartialEq)]
    #[repr(align(64))]
    struct Aligned;

    survives_and_drops_once(());
    survives_and_drops_once([7_u8; 16]);
    survives_and_drops_once([7_u8; 17]);
    survives_and_drops_once([7_u64; 30]);
    survives_and_drops_once(String::from("text"));
    survives_and_drops_once(Aligned);
    assert_eq!(Error::msg(u128::MAX).downcast::<u128>().unwrap(), u128::MAX);
    assert!(Error::new(fmt::Error).downcast::<fmt::Error>().is_ok());
}

#[test]
fn a_value_may_change_behind_a_shared_reference() {
    let error = Error::new(Counted(Arc::new(()), AtomicU32::new(1)));
    error.downcast_ref::<Counted<AtomicU32>>().unwrap().1.store(2, Ordering::Relaxed);
    assert_eq!(error.to_string(), "2");
}

#[test]
fn a_destructor_that_panics_or_fails_leaks_nothing_behind_it() {
    #[derive(Debug)]
    struct Explodes;
    impl Drop for Explodes {
        fn drop(&mut self) {
            drop(Error::msg("made while dropping").context("why"));
            std::panic::resume_unwind(Box::new(()));
        }
    }
    let owners = Arc::new(());
    let error = Error::new(Counted(Arc::clone(&owners), ()));
    let error = error.context(Counted(Arc::clone(&owners), Explodes));
    assert!(std::panic::catch_unwind(|| drop(error)).is_err());
    assert_eq!(Arc::strong_count(&owners), 1);
    assert_eq!(messages(&Error::msg("next")), ["next"]);
}

#[test]
fn the_type_name_is_that_of_the_standard_error_at_the_origin() {
    let error = Error::new(Request(Status(1))).context(Status(2)).with_field("id", 7);
    assert_eq!(error.type_name(), Some("errors::Request"));
    assert_eq!(errframe::Traced::new(Status(1)).type_name(), Some("errors::Status"));
    assert_eq!(Error::join([error.clone(), error]).unwrap().type_name(), None);
    assert_eq!(Error::msg(Status(1)).type_name(), None);
}

#[derive(Debug, thiserror::Error)]
#[error("outer")]
struct Outer(#[source] Error);

#[test]
fn the_frames_and_the_kind_are_those_of_the_error_that_a_wrapper_now_holds() {
    let mut error = Error::new(Outer(Error::msg("old").with_kind(ErrorKind::NotFound)));
    let new = Error::msg("new").context("why").with_kind(ErrorKind::TimedOut);
    error.downcast_mut::<Outer>().unwrap().0 = new.clone();
    assert_eq!(messages(&error), ["outer", "why", "new"]);
    assert_eq!((error.kind(), error.frames().len()), (ErrorKind::TimedOut, 3));
    assert!(error.same_origin(&new));
}

#[test]
fn threads_agree_on_what_a_changed_wrapper_holds() {
    for _ in 0..20 {
        let mut error = Error::new(Outer(Error::msg("old")));
        error.downcast_mut::<Outer>().unwrap().0 = Error::msg("new");
        std::thread::scope(|scope| {
            (0..3).for_each(|_| _ = scope.spawn(|| assert_eq!(error.frames().len(), 2)));
        });
    }
}

#[test]
fn a_changed_wrapper_that_comes_to_hold_its_own_error_is_not_followed_for_ever() {
    static SOURCE: OnceLock<Error> = OnceLock::new();
    #[derive(Debug)]
    struct Turncoat(Error);
    impl Display for Turncoat {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("turncoat")
        }
    }
    impl std::error::Error for Turncoat {
        fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
            Some(&**SOURCE.get().unwrap_or(&self.0))
        }
    }
    let mut error = Error::new(Turncoat(Error::msg("first")));
    assert!(error.downcast_mut::<Turncoat>().is_some() && SOURCE.set(error.clone()).is_ok());
    assert_eq!(error.frames().len(), 1);
    assert!(format!("{error:?}").starts_with("turncoat"));
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn wrappers_that_were_all_changed_are_read_and_dropped_without_recursion() {
    for is_read in [false, true] {
        let mut error = Error::msg("origin");
        for _ in 0..100_000 {
            error = Error::new(Outer(error));
            assert!(error.downcast_mut::<Outer>().is_some());
        }
        assert!(!is_read || error.frames().len() == 100_001);
    }
}
