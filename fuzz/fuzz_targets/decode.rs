//! Decodes any bytes as JSON and as postcard, and checks what is accepted.
//!
//! `docs/wire-format.md` has the command.
#![no_main]

use errframe::{Error, try_};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let json = serde_json::from_slice(bytes).ok();
    for error in json.into_iter().chain(postcard::from_bytes(bytes).ok()) {
        check(error, bytes.len());
    }
});

fn check(error: Error, input_len: usize) {
    let document = serde_json::to_value(&error).unwrap();
    let nodes = document["nodes"].as_array().unwrap();
    let frames: usize = nodes.iter().map(|node| node["frames"].as_array().unwrap().len()).sum();

    let report = format!("{error:?}");
    for text in [&report, &error.report().origin_first(true).snippets(true).to_string()] {
        assert!(text.len() <= 128 * input_len, "the report is out of proportion");
        assert!(!text.contains(|it: char| it.is_control() && it != '\n' && it != '\t'));
        let is_frame = |line: &&str| line.starts_with(' ') && line.trim_start().starts_with("at ");
        assert!(text.lines().filter(is_frame).count() <= frames, "a frame is forged");
        assert!(!text.contains("same as #0") || document.to_string().contains("same as #0"));
    }
    let for_users = error.report().frames(false).to_string();
    assert!(!for_users.contains(|it: char| it.is_control() && it != '\n' && it != '\t'));
    let for_snapshots = error.report().positions(false).code(false);
    let _ = format!("{error}{}{for_snapshots}", error.report().color(true));
    for text in [format!("{error:#}"), format!("{error:#?}")] {
        assert!(text.len() <= 100 * input_len, "the messages are out of proportion");
    }
    let record = error.record().to_string();
    for text in [&record, &serde_json::to_string(&error.record()).unwrap()] {
        assert!(text.len() <= 64 << 10 && !text.contains(char::is_control));
    }
    assert_eq!(error.frames().rev().count(), error.frames().len());
    assert_eq!(error.chain().next().unwrap().to_string(), error.to_string());

    let again: Error = postcard::from_bytes(&postcard::to_stdvec(&error).unwrap()).unwrap();
    assert_eq!(format!("{again:?}"), report);
    assert!(again.fields().eq(error.fields()) && again.help().eq(error.help()));
    assert_eq!(again.fingerprint(), error.fingerprint());
    assert_eq!(serde_json::to_value(&again).unwrap(), document);

    let rethrown = try_!(Err::<(), _>(error)).unwrap_err();
    assert_eq!(rethrown.frames().len(), again.frames().len() + 1);
    assert_eq!(rethrown.kind(), again.kind());
}
