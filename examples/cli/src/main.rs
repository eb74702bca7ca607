//! `tally` adds up the counts in files whose lines read `apples 3`.
//!
//! It shows how a command-line program fails: with every mistake at once, with advice, with a status
//! that a script can test, and without a word about its own source. From this folder:
//!
//! ```sh
//! cargo run -- sample/stock.txt
//! cargo run -- sample/typos.txt missing.txt
//! RUST_BACKTRACE=1 cargo run -- sample/typos.txt    # the developer's report
//! ```

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Command, arg, value_parser};
use errframe::{Annotate, Context, Maybe, collect_all, exit_code, traced};

/// clap ends with 2 for a wrong argument, and `exit_code` with 1 where no status is attached.
const BAD_INPUT: u8 = 3;

struct Entry {
    name: String,
    count: u32,
}

fn main() -> ExitCode {
    let arguments = Command::new("tally")
        .about("Adds up the counts in files whose lines read `apples 3`")
        .arg(arg!(<FILE> ... "A text file in UTF-8").value_parser(value_parser!(PathBuf)))
        .after_help("Exit status: 1 if the output fails, 2 for a wrong argument, 3 for bad input")
        .get_matches();
    exit_code(run(arguments.get_many("FILE").into_iter().flatten()))
}

#[traced]
fn run<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Maybe {
    let files: Vec<Vec<Entry>> =
        collect_all(paths.map(|path| read_file(path))).attach(ExitCode::from(BAD_INPUT))?;

    let mut totals = BTreeMap::new();
    for Entry { name, count } in files.into_iter().flatten() {
        *totals.entry(name).or_default() += u64::from(count);
    }

    match print(&totals) {
        // The reader has all that it wants, as in `tally stock.txt | head -1`.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the totals"),
    }
}

#[traced]
fn read_file(path: &Path) -> Maybe<Vec<Entry>> {
    let name = path.display();
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
    // Editors differ in how they end a line, and some begin a file with a byte order mark.
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let lines = text.split(['\n', '\r']).map(str::trim).zip(1_u64..);
    collect_all(lines.filter(|(line, _)| !line.is_empty()).map(|(line, number)| {
        parse_line(line).with_context(|| format!("cannot use line {number} of {name}"))
    }))
}

#[traced]
fn parse_line(line: &str) -> Maybe<Entry> {
    let (name, count) = line
        .rsplit_once(char::is_whitespace)
        .with_context(|| format!("`{line}` is not a name and a count"))
        .with_help("write a line as in `apples 3`")?;
    let count = count
        .parse()
        .with_context(|| format!("`{count}` is not a count"))
        .with_help(format_args!("a count is a whole number from 0 to {}", u32::MAX))?;
    Ok(Entry { name: name.trim_end().to_owned(), count })
}

/// Uses `writeln!`, since `println!` panics where it cannot write.
fn print(totals: &BTreeMap<String, u64>) -> io::Result<()> {
    let mut output = BufWriter::new(io::stdout().lock());
    for (name, total) in totals {
        writeln!(output, "{name} {total}")?;
    }
    output.flush()
}
