//! Parses and checks the .proto file that is named.

// errframe: skip
fn main() -> anyhow::Result<()> {
    let path = std::env::args().nth(1).unwrap();
    let mut parser = protobuf_parse::Parser::new();
    parser.pure().include(".").input(path);
    parser.file_descriptor_set().map(drop)
}
