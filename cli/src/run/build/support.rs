//! Compiles the two crates that rewritten code needs, with the user's own compiler.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use errframe_runtime::{RUNTIME, SPLICE, Source};

use super::rustc::Rustc;
use crate::run::settings;

/// The `-C` options on which all the crates of a program must agree.
const SHARED_CODEGEN_OPTIONS: [&str; 4] =
    ["code-model", "relocation-model", "target-cpu", "target-feature"];

/// Returns `rustc` with both crates at hand, or else the file with the errors that compiling one gave.
pub fn add_to(rustc: &Rustc) -> io::Result<Result<Rustc, PathBuf>> {
    // In one unit it takes half the work, and the splice has the other core meanwhile.
    let mut runtime =
        ["--crate-type=rlib", "-Copt-level=3", "-Ccodegen-units=1"].map(String::from).to_vec();
    for option in ["--target", "--sysroot", "-Z"] {
        runtime
            .extend(rustc.values_of(option).into_iter().flat_map(|it| [option.into(), it.into()]));
    }
    for name in SHARED_CODEGEN_OPTIONS {
        runtime.extend(rustc.codegen_option(name).map(|value| format!("-C{name}={value}")));
    }
    let mut splice = ["--crate-type=proc-macro", "--extern=proc_macro", "-Cprefer-dynamic"]
        .map(String::from)
        .to_vec();
    splice.push("-Copt-level=1".into());
    if rustc.value_of("--target").is_none() {
        splice.extend(rustc.codegen_option("linker").map(|linker| format!("-Clinker={linker}")));
    }
    let (runtime, splice) = std::thread::scope(|scope| {
        let splice = scope.spawn(|| provide(&SPLICE, &splice, rustc));
        (provide(&RUNTIME, &runtime, rustc), splice.join().expect("it does not panic"))
    });
    Ok(match (runtime?, splice?) {
        (Ok(runtime), Ok(splice)) => {
            Ok(rustc.clone().with("--extern", runtime).with("--extern", splice))
        }
        (Err(errors), _) | (_, Err(errors)) => Err(errors),
    })
}

/// Compiles `source` unless that was done, and returns the value for `--extern`.
fn provide(
    source: &Source,
    options: &[String],
    rustc: &Rustc,
) -> io::Result<Result<String, PathBuf>> {
    let changed_at = |program: &Path| program.metadata().and_then(|it| it.modified()).ok();
    let mut hasher = DefaultHasher::new();
    // A compiler that is found through `PATH` is updated together with its cargo.
    let cargo = env::var("CARGO").unwrap_or_default();
    let programs = [rustc.compiler(), &cargo].map(|it| (it, changed_at(it.as_ref())));
    (source.files, options, programs).hash(&mut hasher);
    let id = format!("{:016x}", hasher.finish());
    let folder = PathBuf::from(env::var_os(settings::FOLDER).unwrap_or_default());
    let folder = folder.join("support").join(format!("{}-{id}", source.crate_name));
    fs::create_dir_all(&folder)?;

    let lock = fs::File::create(folder.join("lock"))?;
    fs4::FileExt::lock(&lock)?;
    let (built, errors) = (folder.join("built"), folder.join("errors.txt"));
    if !built.exists() {
        for (name, text) in source.files {
            let file = folder.join("src").join(name);
            fs::create_dir_all(file.parent().unwrap_or(&folder))?;
            fs::write(file, text)?;
        }
        let unfinished = tempfile::tempdir_in(&folder)?;
        let status = Command::new(rustc.compiler())
            .args(["--crate-name", source.crate_name, "--edition", source.edition])
            .args([
                "--cap-lints=allow",
                &format!("-Cmetadata={id}"),
                &format!("-Cextra-filename=-{id}"),
            ])
            .args(options)
            .arg(folder.join("src").join(source.files[0].0))
            .arg("--out-dir")
            .arg(unfinished.path())
            .stdout(Stdio::null())
            .stderr(fs::File::create(&errors)?)
            .status()?;
        if !status.success() {
            return Ok(Err(errors));
        }
        fs::rename(unfinished.path(), &built)?;
    }
    // Beside the crate that needs it, every later call of rustc or rustdoc finds it with no option.
    let mut library = None;
    for entry in fs::read_dir(&built)? {
        let (entry, copy) =
            entry.map(|it| (it.path(), rustc.output_folder().join(it.file_name())))?;
        if entry.extension().is_some_and(|it| it == "rlib" || it == env::consts::DLL_EXTENSION) {
            if !copy.exists() {
                fs::copy(&entry, folder.join("copy"))?;
                fs::rename(folder.join("copy"), &copy)?;
            }
            library = Some(format!("{}={}", source.crate_name, copy.display()));
        }
    }
    Ok(library.ok_or(errors))
}
