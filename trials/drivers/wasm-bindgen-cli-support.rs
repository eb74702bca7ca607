//! Writes the bindings for a Wasm file into a folder.

// errframe: skip
fn main() -> anyhow::Result<()> {
    let words: Vec<_> = std::env::args().collect();
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(&words[1]).web(true)?;
    bindgen.generate(&words[2])
}
