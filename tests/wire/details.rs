//! Fields and help cross the wire, and attachments do not.

use std::{io, thread};

use errframe::{Error, ErrorKind, format_err, try_};
use serde::Deserialize;
use serde::de::value::{self, MapDeserializer, SeqDeserializer};
use serde_json::{Value, json};

use crate::{from_nodes, plain, texts};

const JSON: &str = include_str!("fixtures/v1-details.json");
const POSTCARD: &[u8] = include_bytes!("fixtures/v2.postcard");

fn check_fixture(error: &Error) {
    assert_eq!(error.fields().collect::<Vec<_>>(), [("request_id", "7")]);
    assert_eq!(error.kind(), ErrorKind::Unavailable);
    let [first, second] = error.branches() else { panic!("expected two branches") };
    assert_eq!(first.fields().collect::<Vec<_>>(), [("path", "café.toml")]);
    assert_eq!(second.fields().collect::<Vec<_>>(), [("user", "ana"), ("path", "café.toml")]);
    assert_eq!(second.help().collect::<Vec<_>>(), ["run `app init`\nor pass --config"]);
    assert_eq!(second.kind(), ErrorKind::PermissionDenied);
}

#[test]
fn the_fixtures_open_and_are_what_is_written() {
    for error in [serde_json::from_str(JSON).unwrap(), postcard::from_bytes(POSTCARD).unwrap()] {
        check_fixture(&error);
        assert_eq!(serde_json::to_value(&error).unwrap(), JSON.parse::<Value>().unwrap());
        assert_eq!(postcard::to_stdvec(&error).unwrap(), POSTCARD);
    }
}

#[test]
fn a_reader_by_name_sees_version_1_and_one_by_position_sees_version_2() {
    let error = Error::msg("a").with_help("b");
    let json = serde_json::to_string(&error).unwrap();
    assert!(json.starts_with(r#"{"positional_version":2,"version":1,"nodes":["#), "{json}");
    assert_eq!(postcard::to_stdvec(&error).unwrap()[0], 2);
}

#[test]
fn keys_may_come_in_any_order() {
    let nodes = &JSON.parse::<Value>().unwrap()["nodes"];
    let reordered = format!(r#"{{"nodes": {nodes}, "version": 1, "positional_version": 2}}"#);
    check_fixture(&serde_json::from_str(&reordered).unwrap());
}

#[test]
fn a_positional_format_may_be_human_readable() {
    let origin = json!(["a", null, [], null, [], false, null, null, null]);
    let help = json!([null, null, [], 0, [], false, null, ["id", "7"], "b"]);
    let error: Error = serde_json::from_value(json!([2, 1, [origin, help]])).unwrap();
    assert_eq!(format!("{error:?}"), "a\n    with id = 7\n    help: b");

    let refusal = |document| serde_json::from_value::<Error>(document).unwrap_err().to_string();
    assert!(refusal(json!([3])).contains("version 3, and this errframe reads versions 1 and 2"));
    assert!(refusal(json!([2, 2, []])).contains("starts as version 2, but is not one"));
}

#[test]
fn keys_may_be_positions() {
    let nodes = json!([{ "message": "a", "help": "b" }]);
    for values in [vec![json!(1), nodes.clone()], vec![json!(2), json!(1), nodes]] {
        let error = Error::deserialize(MapDeserializer::new((0u64..).zip(values))).unwrap();
        assert_eq!(format!("{error:?}"), "a\n    help: b");
    }
}

#[test]
fn an_attachment_changes_no_byte() {
    let error = plain(|| format_err!("disk full"));
    let attached = error.clone().attach(1).attach("two");
    assert_eq!(postcard::to_stdvec(&attached), postcard::to_stdvec(&error));
    assert_eq!(serde_json::to_string(&attached).unwrap(), serde_json::to_string(&error).unwrap());
}

#[test]
fn a_typed_error_is_written_as_its_error() {
    let sent = errframe::Traced::new(std::fmt::Error).context("printing").with_field("id", 7);
    let result: Result<(), _> = Err(sent.clone());
    let received: errframe::Maybe = serde_json::from_value(json!(result)).unwrap();
    assert_eq!(texts(&received.unwrap_err()), texts(&sent));
}

#[test]
fn a_writer_may_put_details_on_any_node() {
    let nodes = r#"{"message": "a", "field": {"name": "id", "value": "7"}, "help": "b"}"#;
    assert_eq!(format!("{:?}", from_nodes(nodes).unwrap()), "a\n    with id = 7\n    help: b");
    assert!(from_nodes(r#"{"help": "b"}"#).is_err());
}

#[test]
fn each_later_kind_has_its_name_for_ever() {
    use ErrorKind::*;
    for (kind, name) in [
        (PermissionDenied, "PermissionDenied"),
        (Unauthenticated, "Unauthenticated"),
        (AlreadyExists, "AlreadyExists"),
        (Conflict, "Conflict"),
        (Unavailable, "Unavailable"),
        (RateLimited, "RateLimited"),
        (Cancelled, "Cancelled"),
    ] {
        let document = serde_json::to_value(Error::msg("a").with_kind(kind)).unwrap();
        assert_eq!(document["nodes"][0]["kind"], name);
        assert_eq!(serde_json::from_value::<Error>(document).unwrap().kind(), kind);
    }
}

#[test]
fn every_truncation_is_refused() {
    for length in 0..POSTCARD.len() {
        assert!(postcard::from_bytes::<Error>(&POSTCARD[..length]).is_err(), "{length} bytes");
    }
}

#[test]
fn details_count_against_the_limit_on_text() {
    let error = (0..256).fold(Error::msg("a"), {
        let long = "x".repeat(1 << 20);
        move |error, _| error.with_field("", &long).with_help(&long)
    });
    let refusal = serde_json::to_writer(io::sink(), &error).unwrap_err().to_string();
    assert!(refusal.contains("limit of 536870912 bytes of text"), "{refusal}");
    drop(error);

    let half = String::from_utf8(vec![0; (256 << 20) + 1]).unwrap();
    let field =
        MapDeserializer::<_, value::Error>::new([("name", &*half), ("value", &*half)].into_iter());
    let node = MapDeserializer::new([("field", Present(field))].into_iter());
    let nodes = SeqDeserializer::new([node].into_iter());
    let refusal = Error::deserialize(MapDeserializer::new([("nodes", nodes)].into_iter()));
    assert!(refusal.unwrap_err().to_string().contains("limit of 536870912 bytes of text"));
}

/// Gives a value where an optional one is expected.
struct Present<D>(D);

impl<'de, D: serde::Deserializer<'de>> serde::Deserializer<'de> for Present<D> {
    type Error = D::Error;

    fn deserialize_any<V: serde::de::Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        visitor.visit_some(self.0)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl<'de, D: serde::Deserializer<'de>> serde::de::IntoDeserializer<'de, D::Error> for Present<D> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

#[test]
fn a_million_need_no_stack() {
    let run = || {
        let add = |it: Error, n: u32| {
            if n.is_multiple_of(2) { it.with_field("n", n) } else { it.with_help(n) }
        };
        let sent = (0..1_000_000).fold(Error::msg("a"), add);
        let received: Error = postcard::from_bytes(&postcard::to_stdvec(&sent).unwrap()).unwrap();
        assert!(received.fields().eq(sent.fields()) && received.help().eq(sent.help()));
        assert_eq!(received.help().count(), 500_000);
    };
    thread::Builder::new().stack_size(128 << 10).spawn(run).unwrap().join().unwrap();
}

#[test]
fn bincode_takes_real_errors_and_refuses_a_huge_stated_string() {
    let config = bincode::config::standard();
    let decode = |bytes: &[u8]| bincode::serde::decode_from_slice::<Error, _>(bytes, config);
    let without_details = plain(|| try_!(None::<()>)).unwrap_err();
    for sent in [without_details.clone().with_field("id", 7), without_details] {
        let bytes = bincode::serde::encode_to_vec(&sent, config).unwrap();
        let (received, length) = decode(&bytes).unwrap();
        assert_eq!((texts(&received), length), (texts(&sent), bytes.len()));
    }
    // Version 1, one node, and a message, a kind or a frame's file that claims 2^62 bytes.
    for start in [&[1, 1, 1][..], &[1, 1, 0, 1], &[1, 1, 0, 0, 1]] {
        let refusal = decode(&[start, &[253, 0, 0, 0, 0, 0, 0, 0, 64]].concat()).unwrap_err();
        assert!(matches!(refusal, bincode::error::DecodeError::UnexpectedEnd { .. }));
    }
}

#[test]
fn a_format_that_writes_the_number_of_fields_carries_them() {
    let error: Error = serde_json::from_str(JSON).unwrap();
    for bytes in [rmp_serde::to_vec(&error), rmp_serde::to_vec_named(&error)] {
        check_fixture(&rmp_serde::from_slice(&bytes.unwrap()).unwrap());
    }
}
