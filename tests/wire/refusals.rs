//! Input that is not an error, or is too large a one.

use std::io::{self, BufReader, Read};

use errframe::Error;
use serde::Deserialize;
use serde::de::value::{self, MapDeserializer, SeqDeserializer};

use crate::{from_nodes, plain};

const LIMIT: usize = 4_000_000;

#[track_caller]
fn assert_refused<T>(outcome: Result<T, impl ToString>, expected: &str) {
    let Err(refusal) = outcome else { panic!("accepted; expected: {expected}") };
    let refusal = refusal.to_string();
    assert!(refusal.contains(expected), "{refusal}");
}

#[test]
fn another_version_is_refused_before_its_nodes_are_read() {
    for version in [0, 2] {
        let json = format!(r#"{{"version": {version}, "nodes": "of another shape"}}"#);
        let expected = format!("format version {version}, and this errframe reads version 1");
        assert_refused(serde_json::from_str::<Error>(&json), &expected);
    }
    let version_last = r#"{"graph": {}, "version": 2}"#;
    assert_refused(serde_json::from_str::<Error>(version_last), "format version 2");
    assert_eq!(postcard::from_bytes::<Error>(&[2]).unwrap_err(), postcard::Error::SerdeDeCustom);
}

#[test]
fn what_is_not_a_document_is_refused() {
    let decode = serde_json::from_str::<Error>;
    assert_refused(decode(r#""disk full""#), "expected an errframe error");
    assert_refused(decode(r#"{"nodes": [{"message": "a"}]}"#), "missing field `version`");
    assert_refused(decode(r#"{"version": 1}"#), "missing field `nodes`");
    assert_refused(from_nodes(""), "the error has no nodes");
    assert_refused(from_nodes(r#"{"message": "a", "frames": [{}]}"#), "missing field `file`");
}

#[test]
fn a_dangling_or_circular_reference_is_refused() {
    for (nodes, from, to) in [
        (r#"{"message": "a"}, {"tail": 4294967295}"#, 1, u32::MAX),
        (r#"{"tail": 0}"#, 0, 0),
        (r#"{"tail": 1}, {"tail": 0}"#, 0, 1),
        (r#"{"message": "a"}, {"message": "b", "branches": [0, 1]}"#, 1, 1),
        (r#"{"message": "a"}, {"message": "b", "branches": [7, 0]}"#, 1, 7),
    ] {
        let expected = format!("node {from} of the error refers to node {to}, which does not come");
        assert_refused(from_nodes(nodes), &expected);
    }
}

#[test]
fn a_node_that_no_error_can_have_is_refused() {
    for (node, expected) in [
        ("{}", "node 1 of the error has neither a message nor a tail"),
        (r#"{"tail": 0, "cut": true}"#, "node 1 of the error is cut, but has no message"),
        (r#"{"message": "b", "tail": 0, "backtrace": ""}"#, "has both a tail and a backtrace"),
        (r#"{"message": "b", "tail": 0, "branches": [0, 0]}"#, "has both a tail and branches"),
        (r#"{"message": "b", "branches": [0]}"#, "has one branch"),
        (r#"{"message": "b"}"#, "node 0 of the error is not the last, and no node refers to it"),
    ] {
        assert_refused(from_nodes(&format!(r#"{{"message": "a"}}, {node}"#)), expected);
    }
}

#[test]
fn every_truncation_is_refused() {
    let bytes = include_bytes!("fixtures/v1.postcard");
    for length in 0..bytes.len() {
        assert!(postcard::from_bytes::<Error>(&bytes[..length]).is_err(), "{length} bytes");
    }
}

#[test]
fn a_list_that_states_too_great_a_length_is_refused_unread() {
    // The items are not nodes or frames, so reading one would be refused for another reason.
    let list = || SeqDeserializer::<_, value::Error>::new(0..=LIMIT);
    let nodes = MapDeserializer::new([("nodes", list())].into_iter());
    assert_refused(Error::deserialize(nodes), "limit of 4000000 nodes");

    let node = MapDeserializer::new([("frames", list())].into_iter());
    let nodes =
        MapDeserializer::new([("nodes", SeqDeserializer::new([node].into_iter()))].into_iter());
    assert_refused(Error::deserialize(nodes), "limit of 4000000 frames");
}

#[test]
fn a_list_that_never_ends_is_refused() {
    struct Zeros(std::iter::Cycle<std::str::Bytes<'static>>);

    impl Read for Zeros {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            buffer.fill_with(|| self.0.next().unwrap());
            Ok(buffer.len())
        }
    }

    let start = &br#"{"version": 1, "nodes": [{"message": "a"}, {"branches": ["#[..];
    // The end is there only so that a broken limit fails this test instead of hanging it.
    let input = start.chain(Zeros("0,".bytes().cycle())).take(3 * LIMIT as u64);
    let outcome = serde_json::from_reader::<_, Error>(BufReader::new(input));
    assert_refused(outcome, "limit of 4000000 branches");
}

/// Returns postcard's form of a node with a message and the given branches.
fn node(branches: Vec<u32>) -> impl serde::Serialize {
    (Some(""), None::<()>, Vec::<()>::new(), None::<()>, branches, false, None::<()>)
}

#[test]
fn the_limits_are_on_the_whole_error_and_the_encoder_keeps_them_too() {
    let half = LIMIT / 2;
    let decode = |more: usize| {
        let nodes = vec![node(vec![]), node(vec![0; half]), node(vec![1; half + more])];
        postcard::from_bytes::<Error>(&postcard::to_stdvec(&(1u32, nodes)).unwrap())
    };
    assert_eq!(decode(1).err(), Some(postcard::Error::SerdeDeCustom));

    let largest = decode(0).unwrap();
    let larger = plain(|| Error::join([largest, Error::msg("a")]));
    assert_refused(serde_json::to_writer(io::sink(), &larger), "limit of 4000000 branches");
}

#[test]
fn too_much_text_is_refused_both_ways() {
    // Zeroed pages that are only read take up no memory.
    let text = String::from_utf8(vec![0; (512 << 20) + 1]).unwrap();
    let node = MapDeserializer::<_, value::Error>::new([("file", &*text)].into_iter());
    let node =
        MapDeserializer::new([("frames", SeqDeserializer::new([node].into_iter()))].into_iter());
    let nodes =
        MapDeserializer::new([("nodes", SeqDeserializer::new([node].into_iter()))].into_iter());
    assert_refused(Error::deserialize(nodes), "limit of 536870912 bytes of text");

    let long = std::sync::Arc::<str>::from("x".repeat(1 << 20));
    let error = (0..512).fold(Error::msg("a"), |error, _| error.context(long.clone()));
    assert_refused(serde_json::to_writer(io::sink(), &error), "limit of 536870912 bytes of text");
}

#[test]
fn a_value_of_the_wrong_type_is_refused_with_the_right_one() {
    assert_refused(from_nodes(r#"{"message": 1}"#), "expected a string");
    assert_refused(from_nodes(r#"{"message": "a", "frames": 1}"#), "expected a list");
    assert_refused(from_nodes(r#"{"message": "a", "kind": 1}"#), "expected the name of a kind");
    let keyed_by_bools = MapDeserializer::<_, value::Error>::new([(true, 1)].into_iter());
    assert_refused(Error::deserialize(keyed_by_bools), "expected the name of a field");
}

#[test]
fn a_key_that_comes_twice_is_refused() {
    let decode = serde_json::from_str::<Error>;
    let nodes = r#""nodes": [{"message": "a"}]"#;
    let versions = format!(r#"{{"version": 1, "version": 1, {nodes}}}"#);
    assert_refused(decode(&versions), "duplicate field `version`");
    let lists = format!(r#"{{"version": 1, {nodes}, {nodes}}}"#);
    assert_refused(decode(&lists), "duplicate field `nodes`");
}

#[test]
fn too_many_frames_are_refused_both_ways() {
    // postcard's form of a node with a message, a tail or none, and frames that are all zeros.
    let node = |frames: usize, tail: Option<u32>| {
        let start = postcard::to_stdvec(&(Some(""), None::<()>, frames)).unwrap();
        let end = postcard::to_stdvec(&(tail, Vec::<()>::new(), false, None::<()>)).unwrap();
        [start, vec![0; 5 * frames], end].concat()
    };
    let decode = |more: usize| {
        let nodes = [vec![1, 2], node(LIMIT - 1, None), node(1 + more, Some(0))];
        postcard::from_bytes::<Error>(&nodes.concat())
    };
    assert_eq!(decode(1).err(), Some(postcard::Error::SerdeDeCustom));
    let larger = decode(0).unwrap().context("one more");
    assert_refused(serde_json::to_writer(io::sink(), &larger), "limit of 4000000 frames");
}

#[test]
fn the_encoder_refuses_too_many_nodes() {
    #[derive(Debug, thiserror::Error)]
    #[error("")]
    struct Layer(#[source] Option<&'static Layer>);
    static LAYERS: [Layer; 4] =
        [Layer(Some(&LAYERS[1])), Layer(Some(&LAYERS[2])), Layer(Some(&LAYERS[3])), Layer(None)];

    // Each source is a node of the document.
    let error = plain(|| Error::join((0..LIMIT / 4).map(|_| Error::new(&LAYERS[0]))));
    assert_refused(serde_json::to_writer(io::sink(), &error), "limit of 4000000 nodes");
}
