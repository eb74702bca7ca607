//! Resolves the WIT file or folder that is named.

// errframe: skip
fn main() -> anyhow::Result<()> {
    let path = std::env::args().nth(1).unwrap();
    wit_parser::Resolve::new().push_path(path).map(drop)
}
