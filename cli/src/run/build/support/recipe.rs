//! How the two crates are compiled. The tool's build script uses this too.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use errframe_runtime::Source;

/// In one unit each takes the least work, and leaves the other cores to cargo.
pub const RUNTIME_OPTIONS: [&str; 4] =
    ["--crate-type=rlib", "--emit=metadata,link", "-Copt-level=3", "-Ccodegen-units=1"];
pub const SPLICE_OPTIONS: [&str; 5] = [
    "--crate-type=proc-macro",
    "--extern=proc_macro",
    "-Cstrip=debuginfo",
    "-Copt-level=1",
    "-Ccodegen-units=1",
];

/// The folder that rustc writes to.
pub const OUTPUT: &str = "output";
/// The file that it writes its errors to.
pub const ERRORS: &str = "errors.txt";

/// Compiles `source` in `folder`, and returns whether that worked. `id` tells it from other builds.
pub fn compile(
    compiler: &str,
    source: Source,
    options: &[String],
    id: &str,
    folder: &Path,
) -> io::Result<bool> {
    for (name, text) in source.files {
        let file = folder.join("src").join(name);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(file, text)?;
    }
    let status = Command::new(compiler)
        .args(["--crate-name", source.crate_name, "--edition", source.edition])
        .args([
            "--cap-lints=allow",
            &format!("-Cmetadata={id}"),
            &format!("-Cextra-filename=-{id}"),
        ])
        .args(options)
        .arg(folder.join("src").join(source.files[0].0))
        .arg("--out-dir")
        .arg(folder.join(OUTPUT))
        // This is part of a crate's identity, and crates may hold the metadata of an interrupted try.
        .current_dir(folder)
        .stdout(Stdio::null())
        .stderr(fs::File::create(folder.join(ERRORS))?)
        .status()?;
    Ok(status.success())
}

/// Returns the library that has been compiled in `folder`.
pub fn library_in(folder: &Path) -> io::Result<Option<PathBuf>> {
    let is_library = |file: &PathBuf| {
        file.extension().is_some_and(|it| it == "rlib" || it == env::consts::DLL_EXTENSION)
    };
    Ok(fs::read_dir(folder.join(OUTPUT))?.flatten().map(|entry| entry.path()).find(is_library))
}

/// Returns what a compiler says of itself. Two that say the same can read each other's libraries.
pub fn version(compiler: &str) -> io::Result<Vec<u8>> {
    Ok(Command::new(compiler).arg("-vV").output()?.stdout)
}
