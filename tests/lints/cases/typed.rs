#![warn(clippy::pedantic, clippy::nursery)]
#![allow(clippy::missing_errors_doc)]

use std::io::{self, Write};

type Result<T> = errframe::Maybe<T, errframe::Traced<io::Error>>;

// attribute
pub fn converts(n: u32) -> Result<u32> {
    Ok(n.checked_sub(1).ok_or(io::ErrorKind::InvalidInput)?)
}

// attribute
pub fn io_amount(n: u32) -> Result<u32> {
    io::stdout().write(b"x")?;
    Ok(n)
}
