use std::error::Error as StdError;
use std::io;

use super::anyhow::{Error, anyhow};
use super::{LAYERS, layered};
use crate::support::{Boxed, Request, Status, sources, texts};

#[test]
fn every_box_keeps_the_messages() {
    assert_eq!(sources(&*layered().into_boxed_dyn_error()), LAYERS);
    assert_eq!(sources(&*Boxed::from(layered())), LAYERS);
    assert_eq!(sources(&*Box::<dyn StdError + Send>::from(layered())), LAYERS);
    assert_eq!(sources(&*Box::<dyn StdError>::from(layered())), LAYERS);
    assert_eq!(sources(&*layered().reallocate_into_boxed_dyn_error_without_backtrace()), LAYERS);
}

#[test]
fn only_the_reallocated_box_downcasts_to_the_original() {
    let error = || Error::new(Status(1));
    assert!(!error().into_boxed_dyn_error().is::<Status>());
    assert!(error().reallocate_into_boxed_dyn_error_without_backtrace().is::<Status>());

    let boxed = error().context("why").reallocate_into_boxed_dyn_error_without_backtrace();
    assert!(!boxed.is::<Status>() && boxed.source().unwrap().is::<Status>());
}

#[test]
fn a_box_that_comes_back_has_the_same_chain() {
    assert_eq!(texts(Error::from_boxed(layered().into()).chain()), LAYERS);
    assert_eq!(texts(anyhow!(Boxed::from(layered())).chain()), LAYERS);
}

#[test]
fn deref_and_as_ref_give_a_standard_error() {
    let error = layered();
    assert_eq!(sources(&*error), LAYERS);
    assert_eq!(sources(AsRef::<dyn StdError>::as_ref(&error)), LAYERS);
    assert_eq!(sources(AsRef::<dyn StdError + Send + Sync>::as_ref(&error)), LAYERS);
    assert!(Error::new(Request(Status(1))).source().unwrap().is::<Status>());
    assert!(anyhow!("alone").source().is_none());
}

#[test]
fn an_io_error_stands_in_for_the_first_message() {
    let wrapped = io::Error::other(layered());
    assert_eq!(sources(&wrapped), LAYERS);

    let back = Error::from(wrapped);
    assert_eq!(texts(back.chain()), LAYERS);
    assert_eq!(format!("{back:#}"), LAYERS.join(": "));
    assert!(back.is::<io::Error>() && !back.is::<Request>());
}

#[derive(Debug, thiserror::Error)]
enum Library {
    #[error("in the library")]
    Source(#[from] Error),
    #[error(transparent)]
    Transparent(Error),
}

#[test]
fn thiserror_takes_it_as_a_source() {
    let wrapped = Library::from(layered());
    assert_eq!(sources(&wrapped)[1..], LAYERS);

    let back = Error::from(wrapped);
    assert_eq!(format!("{back:#}"), format!("in the library: {}", LAYERS.join(": ")));
    assert!(!back.is::<Request>() && back.chain().any(|link| link.is::<Request>()));
    let Ok(Library::Source(inner)) = back.downcast() else { panic!("not the wrapper") };
    assert_eq!(inner.downcast::<Request>().unwrap(), Request(Status(503)));
}

#[test]
fn thiserror_forwards_to_it() {
    let wrapped = Library::Transparent(layered());
    assert_eq!(sources(&wrapped), LAYERS);
    assert_eq!(format!("{:#}", Error::from(wrapped)), LAYERS.join(": "));
}
