use super::anyhow::{Chain, Error};
use super::{LAYERS, layered};
use crate::support::{Request, Status, texts};

#[test]
fn the_chain_runs_from_the_outermost_context_to_the_last_source() {
    assert_eq!(texts(layered().chain()), LAYERS);
    assert_eq!(texts(Error::msg("alone").chain()), ["alone"]);
}

#[test]
fn it_runs_from_both_ends_and_knows_its_length() {
    let error = layered();
    let mut chain = error.chain();
    assert_eq!((chain.len(), chain.size_hint()), (4, (4, Some(4))));
    assert_eq!(chain.next().unwrap().to_string(), "starting");
    assert_eq!(chain.next_back().unwrap().to_string(), "status 503");
    assert_eq!(chain.len(), 2);
    assert_eq!(texts(chain.by_ref().rev()), ["request failed", "fetching"]);
    assert!(chain.next().is_none() && chain.next_back().is_none());
}

#[test]
fn a_clone_goes_on_from_the_same_place() {
    let error = layered();
    let mut chain = error.chain();
    chain.next();
    assert_eq!(texts(chain.clone()), LAYERS[1..]);
    assert_eq!(chain.len(), 3);
}

#[test]
fn the_default_is_empty() {
    assert_eq!(Chain::default().len(), 0);
}

#[test]
fn new_walks_any_standard_error() {
    assert_eq!(texts(Chain::new(&Request(Status(503)))), LAYERS[2..]);
    assert_eq!(texts(Chain::new(layered().as_ref())), LAYERS);
}

#[test]
fn each_links_source_is_the_next_link() {
    let error = layered();
    assert_eq!(texts(error.chain().filter_map(|link| link.source())), LAYERS[1..]);
}

#[test]
fn links_downcast_to_errors_but_not_to_contexts() {
    let error = layered().context(Status(1));
    let statuses: Vec<&Status> = error.chain().filter_map(|link| link.downcast_ref()).collect();
    assert_eq!(statuses, [&Status(503)]);
    assert_eq!(error.chain().position(|link| link.is::<Request>()), Some(3));
}

#[test]
fn the_root_cause_is_the_last_link() {
    assert_eq!(layered().root_cause().downcast_ref(), Some(&Status(503)));
    assert_eq!(Error::new(Status(1)).root_cause().downcast_ref(), Some(&Status(1)));
    assert_eq!(Error::msg("inner").context("outer").root_cause().to_string(), "inner");
}
