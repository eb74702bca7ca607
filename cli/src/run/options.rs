//! Reads an option from the command line of cargo or rustc.

/// Returns each value of `option`, in any of the forms `--name x`, `--name=x` and `-Nx`.
pub fn values_of<'a>(words: impl IntoIterator<Item = &'a str>, option: &str) -> Vec<&'a str> {
    let mut words = words.into_iter();
    let mut values = Vec::new();
    while let Some(word) = words.next() {
        values.extend(match word.strip_prefix(option) {
            Some("") => words.next(),
            rest if option.len() == 2 => rest,
            rest => rest.and_then(|rest| rest.strip_prefix('=')),
        });
    }
    values
}
