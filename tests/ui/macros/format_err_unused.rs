#![deny(unused_must_use)]

fn main() {
    errframe::format_err!("meant to bail");
}
