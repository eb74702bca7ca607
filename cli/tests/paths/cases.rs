//! Programs in which the comment above each `pub fn` is the path that its failure must have. A path that
//! ends in `lost` may have any guess.

use std::fmt::Write;

use crate::support::{Program, outline};

fn check(cases: &str, edition: u16, flags: &[&str]) {
    let lines: Vec<_> = cases.lines().collect();
    let expected = lines.windows(2).filter_map(|pair| {
        Some((pair[1].strip_prefix("pub fn ")?.split_once('(')?.0, pair[0].strip_prefix("/// ")?))
    });
    let mut text = format!("{}{cases}fn main() {{\n", include_str!("programs/common.rs"));
    for (name, _) in expected.clone() {
        _ = writeln!(text, "on_thread({name:?}, || drop({name}().unwrap()));");
    }
    let found = Program::traced(&(text + "}"), edition, flags).unwrapped();
    let mut faults = String::new();
    for (name, path) in expected.clone() {
        let expected = path.replace("self", name);
        // A case that panics by itself never gives `main` its failure.
        let caller = if name.starts_with("panics") { "" } else { "main " };
        let expected = format!("{caller}{expected}");
        let found =
            found.iter().rfind(|it| it.0 == name).map(|it| outline(&it.1)).unwrap_or_default();
        if found != expected && !found.starts_with(&format!("{expected}, guess")) {
            _ = writeln!(faults, "{name}:\n  expected {expected}\n  found    {found}");
        }
    }
    assert!(faults.is_empty() && expected.count() > 20, "{faults}");
}

#[test]
fn the_path_goes_on() {
    check(include_str!("programs/goes_on.rs"), 2024, &[]);
}

#[test]
fn a_handled_failure_is_no_part_of_another() {
    check(include_str!("programs/lies.rs"), 2021, &["-O"]);
}
