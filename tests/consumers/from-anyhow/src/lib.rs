//! An old program's ways of using anyhow, and names that later editions reserve.

#[macro_use]
extern crate anyhow;

use anyhow as library;

#[path = "../../shared/by_path.rs"]
mod by_path;

mod globbed {
    #![expect(clippy::wildcard_imports)]
    use anyhow::*;

    pub(crate) fn port(text: &str) -> Result<u16> {
        let port = text.parse().context("no port")?;
        ensure!(port > 0, anyhow!("port {}", port));
        Ok(port)
    }
}

fn generation(gen: u8) -> anyhow::Result<u8> {
    ensure!(gen > 0);
    ensure!(gen < 9, "generation {} is too late", gen);
    if gen == 5 {
        bail!(gen);
    }
    gen.checked_sub(2).ok_or_else(|| format_err!("the first"))
}

/// Checks what the macros do.
///
/// # Panics
///
/// Panics if one misbehaves.
pub fn run() {
    by_path::run();
    assert_eq!(globbed::port("0").unwrap_err().to_string(), "port 0");
    assert_eq!(
        [0, 9, 5, 1].map(|gen| generation(gen).unwrap_err().to_string()),
        ["Condition failed: `gen > 0` (0 vs 0)", "generation 9 is too late", "5", "the first"]
    );
}
