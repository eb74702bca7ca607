//! Writes a failure's path, through the library's own report.

use errframe::Error;
use errframe_runtime::read::{Failure, Frame, Origin};
use serde_json::{Value, json};

use super::doubts::Doubts;

/// Frames under a heading.
struct Section<'a> {
    heading: String,
    frames: &'a [Frame],
}

/// Writes `failure` to standard error under `title`.
pub fn write_path(doubts: &Doubts<'_>, title: &str, failure: &Failure) {
    write_sections(&sections(format!("errframe: {title}"), &doubts.apply(failure)));
}

/// Writes failures of which any may be the one that mattered, or else that there was none.
pub fn write_candidates(doubts: &Doubts<'_>, subject: &str, failures: &[Failure]) {
    let failures: Vec<_> = failures.iter().map(|failure| doubts.apply(failure)).collect();
    let heading = match failures.len() {
        0 => format!("errframe: {subject}, and no failure was seen before that"),
        1 => format!("errframe: {subject}; this was the last failure, which it may have handled"),
        _ => format!(
            "errframe: {subject}; these were the last failures, likeliest first, and it may have \
             handled any of them"
        ),
    };
    let mut all = vec![Section { heading, frames: &[] }];
    for (failure, number) in failures.iter().zip(1..) {
        let heading = match failures.len() {
            1 => all.remove(0).heading,
            count => format!("[{number}/{count}]"),
        };
        all.extend(sections(heading, failure));
    }
    write_sections(&all);
}

/// Divides a path where its error changes type.
fn sections(heading: String, failure: &Failure) -> Vec<Section<'_>> {
    let mut all = vec![Section { heading, frames: &failure.frames }];
    let mut shown_type = None;
    for (index, frame) in failure.frames.iter().enumerate() {
        if let Some(name) = frame.error_type.as_ref().filter(|name| shown_type != Some(*name)) {
            shown_type = Some(name);
            let rest = &failure.frames[index..];
            let above = all.last_mut().expect("it starts with one");
            above.frames = &above.frames[..above.frames.len() - rest.len()];
            all.push(Section { heading: format!("  as {}", public_name(name)), frames: rest });
        }
    }
    let remark = |text: &str| Section { heading: format!("  {text}"), frames: &[] };
    match &failure.origin {
        Origin::Here { error_type } => {
            let name = error_type.as_ref().filter(|name| shown_type != Some(*name));
            all.extend(name.map(|name| remark(&format!("which began as {}", public_name(name)))));
        }
        Origin::Lost { guess } => {
            all.push(remark("the path was lost here: the error came from what cannot be followed"));
            if let Some(guess) = guess {
                all.extend(sections("  a guess at its earlier path:".to_owned(), guess));
            }
        }
        Origin::Forgotten => all.push(remark("the earlier frames were not kept")),
    }
    all
}

/// Spells the commonest types of the standard library as their users do.
pub fn public_name(name: &str) -> String {
    const NAMES: [(&str, &str); 5] = [
        ("std::io::error::Error", "std::io::Error"),
        ("alloc::boxed::Box", "Box"),
        ("alloc::string::String", "String"),
        ("core::error::Error", "Error"),
        ("core::marker::", ""),
    ];
    NAMES.iter().fold(name.to_owned(), |name, (long, short)| name.replace(long, short))
}

/// Writes all in one piece, so that the program's own output cannot come between the lines.
fn write_sections(sections: &[Section]) {
    let mut stderr = anstream::stderr();
    let mut text = String::new();
    for section in sections {
        text += &format!("\n{}", section.heading);
        // The report folds recursion and escapes the source text. Its first line is the message.
        let report = decoded(section.frames).report().color(true).to_string();
        text.extend(report.lines().skip(1).flat_map(|line| ["\n", line]));
    }
    crate::say(&mut stderr, text);
}

/// The wire format is the one public way to make an `Error` out of frames that are data.
fn decoded(frames: &[Frame]) -> Error {
    let frames = frames.iter().rev().map(|Frame { function, file, line, column, code, .. }| {
        let code = Some(code).filter(|code| !code.is_empty());
        json!({ "function": function, "file": file, "line": line, "column": column, "code": code })
    });
    let node = json!({ "message": "path", "frames": frames.collect::<Value>() });
    serde_json::from_value(json!({ "version": 1, "nodes": [node] })).unwrap_or_else(Error::from)
}
