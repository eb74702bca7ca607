//! The lines after a journal's mapped part, one for each time that a failure ended a thread or a test.
//!
//! A line has its paths in full, since other tests go on overwriting steps. Its fields are parted by tabs:
//! the kind, the thread's name, and each path as the numbers of its steps.

use std::io::Write;
use std::thread;

use super::journal::{Journal, Step};

/// `main` returned the failure.
pub const LEFT_MAIN: &str = "main";
/// A test returned the failure.
pub const LEFT_TEST: &str = "test";
/// The failure was unwrapped.
pub const UNWRAPPED: &str = "unwrap";
/// A panic was caught, so what the thread unwrapped has ended nothing.
pub const CAUGHT: &str = "caught";
/// The function that caught a panic has let it go on.
pub const RESUMED: &str = "resumed";
/// A test panicked, after these failures.
pub const TEST_PANICKED: &str = "panic";

pub(super) fn write(journal: &Journal, kind: &str, last_steps: &[u32]) {
    let name = thread::current().name().unwrap_or_default().replace(['\t', '\n'], " ");
    let mut line = format!("{kind}\t{name}");
    for &last in last_steps {
        line.push('\t');
        for Step { kind, row, table, result } in journal.path(last) {
            line += &format!("{kind} {row} {table} {result} ");
        }
    }
    line.push('\n');
    // The program must go on as it would have, whether or not this can be written.
    let _ = Journal::appendix().map(|mut file| file.write_all(line.as_bytes()));
}

/// Returns the kind, the thread's name and the paths of a line.
pub fn parse(line: &str) -> Option<(&str, &str, Vec<Vec<Step>>)> {
    let path = |field: &str| {
        let numbers =
            field.split_whitespace().map(|it| it.parse().ok()).collect::<Option<Vec<u32>>>()?;
        let step = |it: &[u32]| Step { kind: it[0], row: it[1], table: it[2], result: it[3] };
        Some(numbers.chunks_exact(4).map(step).collect())
    };
    let mut fields = line.split('\t');
    Some((fields.next()?, fields.next()?, fields.map(path).collect::<Option<_>>()?))
}
