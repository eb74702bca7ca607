use super::LAYERS;
use super::anyhow::{self, Error, Result};
use crate::support::{Boxed, Note, Request, Status, texts};

#[test]
fn new_from_and_the_question_mark_keep_type_and_sources() {
    fn ask() -> Result<()> {
        Err(Request(Status(503)))?
    }
    let request = || Request(Status(503));
    for error in [Error::new(request()), Error::from(request()), ask().unwrap_err()] {
        assert_eq!(texts(error.chain()), LAYERS[2..]);
        assert_eq!(error.downcast_ref(), Some(&request()));
    }
}

#[test]
fn msg_takes_anything_printable_and_ignores_its_sources() {
    assert_eq!(Error::msg(Note("late")).downcast_ref(), Some(&Note("late")));
    let error = Error::msg(Request(Status(503)));
    assert_eq!(texts(error.chain()), ["request failed"]);
    assert!(error.is::<Request>());
}

#[test]
fn from_boxed_keeps_sources_and_downcasts_to_the_box() {
    let error = Error::from_boxed(Box::new(Request(Status(503))));
    assert_eq!(texts(error.chain()), LAYERS[2..]);
    assert!(!error.is::<Request>());
    assert!(error.downcast::<Boxed>().unwrap().is::<Request>());
}

#[test]
fn constructors_are_plain_functions_with_one_type_argument() {
    let makers: [fn(Status) -> Error; 4] =
        [Error::new::<Status>, Error::msg::<Status>, Error::from, Into::into];
    for make in makers {
        assert_eq!(make(Status(1)).to_string(), "status 1");
    }
    let from_boxed: fn(Boxed) -> Error = Error::from_boxed;
    assert_eq!(from_boxed("text".into()).to_string(), "text");
}

#[test]
fn ok_fixes_the_error_type_of_a_closure() {
    let double = |text: &str| anyhow::Ok(text.parse::<u8>()? * 2);
    assert_eq!(double("21").unwrap(), 42);
    assert!(double("x").unwrap_err().is::<std::num::ParseIntError>());
}

#[test]
fn result_takes_another_error_type() {
    let typed: Result<u8, Status> = Result::Err(Status(1));
    assert_eq!(typed, Err(Status(1)));
}
