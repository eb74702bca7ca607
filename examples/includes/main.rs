//! Follows the `#include` lines of the C headers under a folder, and reports each header that
//! needs a missing file. A failure is found once, and every header above it adds its own path.
//!
//! ```sh
//! cargo run --release --example includes -- [DIR [MORE_DIRS_TO_SEARCH]...]
//! ```
//!
//! It reads lines, not C: an `#include` counts even under an `#if` or in a block comment.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use errframe::{Context, ErrorKind, Maybe, ensure, just, thread_local_cached, traced};
use walkdir::WalkDir;

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/includes/sample");

/// Loads a header and all that it includes.
#[thread_local_cached(unbounded, skip(search), handle = loaded)]
fn load(header: &Path, search: &[PathBuf]) -> Maybe {
    let bytes = just!(fs::read(header), "cannot read {}", header.display());
    ensure!(!bytes.contains(&0), "{} is binary or UTF-16", header.display());
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    for (line, number) in text.split(['\n', '\r']).zip(1..) {
        let Some((name, is_quoted)) = included(line) else { continue };
        let beside = header.parent().filter(|_| is_quoted);
        let result = find(name, beside, search).and_then(|next| load(&next, search));
        // Include guards make a cycle harmless, and the cache has seen it for us.
        if !result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cycle) {
            just!(result, "{}:{number} includes {name}", header.display());
        }
    }
    Ok(())
}

/// Returns the name in `#include "name"` or `#include <name>`, and whether it is the quoted form.
fn included(line: &str) -> Option<(&str, bool)> {
    let directive = line.trim_start_matches('\u{feff}').trim_start().strip_prefix('#')?;
    let operand = directive.trim_start().strip_prefix("include")?.trim_start();
    let (name, _) = operand.strip_prefix(['"', '<'])?.split_once(['"', '>'])?;
    Some((name, operand.starts_with('"')))
}

#[traced]
fn find(name: &str, beside: Option<&Path>, search: &[PathBuf]) -> Maybe<PathBuf> {
    let folders = beside.into_iter().chain(search.iter().map(PathBuf::as_path));
    let found = folders.map(|folder| folder.join(name)).find(|path| path.is_file());
    // One spelling for each file, so that it is one key.
    Ok(found.with_context(|| format!("{name} is missing"))?.canonicalize()?)
}

#[traced]
fn check(header: &Path, search: &[PathBuf]) -> Maybe {
    let header = header.canonicalize().with_context(|| header.display().to_string())?;
    load(&header, search)
}

fn main() -> Maybe {
    let mut search: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    if search.is_empty() {
        search.push(SAMPLE.into());
    }
    let mut out = io::stdout().lock();
    let (mut files, mut failures) = (0, 0);
    for entry in WalkDir::new(&search[0]).sort_by_file_name() {
        let path = just!(entry).into_path();
        if path.extension().is_some_and(|extension| extension == "h") && !path.is_dir() {
            files += 1;
            if let Err(error) = check(&path, &search) {
                failures += 1;
                just!(writeln!(out, "{error:?}\n"));
            }
        }
    }
    let (misses, hits) = (loaded().stats().misses, loaded().stats().hits);
    just!(writeln!(
        out,
        "{failures} of {files} headers do not load ({misses} misses, {hits} hits)"
    ));
    Ok(())
}

#[test]
fn the_sample_fails_wherever_the_missing_file_is_reached() {
    let search = [PathBuf::from(SAMPLE)];
    let cause = |name| Some(check(&search[0].join(name), &search).err()?.root_cause().to_string());
    // `peer.h` reaches the missing file only through its cycle with `socket.h`.
    for name in ["app.h", "net/peer.h", "net/socket.h"] {
        assert_eq!(cause(name).as_deref(), Some("tls/session.h is missing"), "{name}");
    }
    assert_eq!([cause("util/log.h"), cause("util/types.h")], [None, None]);
}
