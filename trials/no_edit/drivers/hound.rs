//! Prints the loudest sample of a WAV file.

use std::env;

fn peak(path: &str) -> hound::Result<i16> {
    let mut reader = hound::WavReader::open(path)?;
    let samples = reader.samples::<i16>().collect::<hound::Result<Vec<_>>>()?;
    Ok(samples.into_iter().max().unwrap_or(0))
}

fn main() {
    for path in env::args().skip(1) {
        println!("{}", peak(&path).expect("a readable WAV file"));
    }
}
