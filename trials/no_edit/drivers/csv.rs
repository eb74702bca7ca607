//! Adds up the second column of a CSV file.

use std::env;
use std::error::Error;

fn total(path: &str) -> Result<u64, Box<dyn Error>> {
    let mut reader = csv::Reader::from_path(path)?;
    let mut total = 0;
    for row in reader.deserialize() {
        let (_name, amount): (String, u64) = row?;
        total += amount;
    }
    Ok(total)
}

fn main() -> Result<(), Box<dyn Error>> {
    for path in env::args().skip(1) {
        println!("{}", total(&path)?);
    }
    Ok(())
}
