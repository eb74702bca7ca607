//! Sends errors between the first release and the working tree, in each family of serde formats.
//! `check` builds and runs this.

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Clone, Copy, Debug)]
enum Format {
    Json,
    Yaml,
    Ron,
    Cbor,
    PackedCbor,
    NamedMessagePack,
    MessagePack,
    /// Positional, though it says that it is human-readable.
    ReadableMessagePack,
    Postcard,
    Bincode,
    Bitcode,
}

use Format::*;

const BY_NAME: [Format; 5] = [Json, Yaml, Ron, Cbor, NamedMessagePack];
const BY_POSITION: [Format; 6] =
    [PackedCbor, MessagePack, ReadableMessagePack, Postcard, Bincode, Bitcode];

impl Format {
    fn write(self, value: &impl Serialize) -> Vec<u8> {
        match self {
            Json => serde_json::to_vec(value).unwrap(),
            Yaml => serde_yaml::to_string(value).unwrap().into(),
            Ron => ron::to_string(value).unwrap().into(),
            Cbor => serde_cbor::to_vec(value).unwrap(),
            PackedCbor => serde_cbor::ser::to_vec_packed(value).unwrap(),
            NamedMessagePack => rmp_serde::to_vec_named(value).unwrap(),
            MessagePack => rmp_serde::to_vec(value).unwrap(),
            ReadableMessagePack => {
                let mut serializer = rmp_serde::Serializer::new(Vec::new()).with_human_readable();
                value.serialize(&mut serializer).unwrap();
                serializer.into_inner()
            }
            Postcard => postcard::to_stdvec(value).unwrap(),
            Bincode => bincode::serde::encode_to_vec(value, bincode::config::standard()).unwrap(),
            Bitcode => bitcode::serialize(value).unwrap(),
        }
    }

    fn read<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T, Box<dyn std::error::Error>> {
        Ok(match self {
            Json => serde_json::from_slice(bytes)?,
            Yaml => serde_yaml::from_slice(bytes)?,
            Ron => ron::de::from_bytes(bytes)?,
            Cbor | PackedCbor => serde_cbor::from_slice(bytes)?,
            NamedMessagePack | MessagePack => rmp_serde::from_slice(bytes)?,
            ReadableMessagePack => {
                T::deserialize(&mut rmp_serde::Deserializer::new(bytes).with_human_readable())?
            }
            Postcard => postcard::from_bytes(bytes)?,
            Bincode => bincode::serde::decode_from_slice(bytes, bincode::config::standard())?.0,
            Bitcode => bitcode::deserialize(bytes)?,
        })
    }

    /// Returns the report of what arrives. A second value shows that the reader kept its place.
    fn send<T: DeserializeOwned + Debug>(self, error: &impl Serialize) -> Result<String, String> {
        let received = self.read::<(T, u32)>(&self.write(&(error, 77u32)));
        let (error, next) = received.map_err(|refusal| refusal.to_string())?;
        assert_eq!(next, 77, "{self:?}");
        Ok(format!("{error:?}"))
    }
}

/// Makes the same error with either crate, and passes two of its parts through `$decorate`.
macro_rules! sample {
    ($krate:ident, $decorate:expr) => {{
        let parsed: $krate::Maybe<u16> = $krate::try_!("http".parse(), "reading\nthe port");
        let stored = $decorate(parsed.unwrap_err().with_kind($krate::ErrorKind::InvalidValue));
        let rethrown = $krate::try_!(Err::<(), _>(&stored)).unwrap_err();
        $decorate($krate::Error::join([stored.context("starting"), rethrown]).unwrap())
    }};
}

fn main() {
    let old = sample!(release, |error| error);
    let new = sample!(errframe, |it: errframe::Error| it.with_field("id", 7).with_help("retry"));
    let (old_report, new_report) = (format!("{old:?}"), format!("{new:?}"));
    let is_detail = |line: &&str| line.contains("with id = 7") || line.contains("help: retry");
    let without_details = new_report.lines().filter(|line| !is_detail(line)).collect::<Vec<_>>();
    assert_eq!(new_report.lines().filter(is_detail).count(), 4);

    for format in BY_NAME.into_iter().chain(BY_POSITION) {
        assert_eq!(format.send::<errframe::Error>(&old), Ok(old_report.clone()), "{format:?}");
        assert_eq!(format.send::<errframe::Error>(&new), Ok(new_report.clone()), "{format:?}");
        let bytes = format.write(&old);
        let again = format.write(&format.read::<errframe::Error>(&bytes).unwrap());
        assert!(again == bytes, "{format:?}: an error without details is written as before");
    }
    for format in BY_NAME {
        let report = format.send::<release::Error>(&new);
        assert_eq!(report, Ok(without_details.join("\n")), "{format:?}");
    }
    for format in BY_POSITION {
        let refusal = format.send::<release::Error>(&new).unwrap_err();
        // These two drop the messages of their errors.
        let has_message = !matches!(format, Postcard | Bitcode);
        assert!(!has_message || refusal.contains("format version 2"), "{format:?}: {refusal}");
    }
    println!("the first release and this tree read each other's errors: ok");
}
