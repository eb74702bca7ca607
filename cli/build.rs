//! Compiles the two crates that rewritten code needs, so that the tool has them at hand for the compiler
//! that it was installed with. They would otherwise take two seconds of each project's first build.

#[path = "src/run/build/support/recipe.rs"]
mod recipe;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use errframe_runtime::{RUNTIME, SPLICE};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let (output, compiler) = (PathBuf::from(env::var("OUT_DIR")?), env::var("RUSTC")?);
    fs::write(output.join("compiler"), recipe::version(&compiler)?)?;
    // A tool for another platform could not load them.
    let is_native = env::var("HOST")? == env::var("TARGET")?;
    for (source, options) in
        [(RUNTIME, &recipe::RUNTIME_OPTIONS[..]), (SPLICE, &recipe::SPLICE_OPTIONS)]
    {
        let folder = output.join("support").join(source.crate_name);
        let options = Vec::from_iter(options.iter().map(ToString::to_string));
        let mut library = None;
        if is_native && recipe::compile(&compiler, source, &options, "installed", &folder)? {
            library = recipe::library_in(&folder)?;
        }
        fs::write(output.join(source.crate_name), library.map_or(Ok(Vec::new()), fs::read)?)?;
    }
    Ok(())
}
