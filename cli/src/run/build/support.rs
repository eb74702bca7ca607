//! Compiles the two crates that rewritten code needs, with the user's own compiler.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{env, fs, io};

use errframe_runtime::{RUNTIME, SPLICE, Source};

use super::rustc::Rustc;
use crate::run::settings;

/// The `-C` options on which all the crates of a program must agree.
const SHARED_CODEGEN_OPTIONS: [&str; 4] =
    ["code-model", "relocation-model", "target-cpu", "target-feature"];

/// The folder that rustc writes to.
const OUTPUT: &str = "output";

/// A library's file, or else the file with the errors that compiling it gave.
type Provided = Result<PathBuf, PathBuf>;

/// The two crates, while threads compile them or find that this was done.
pub struct Support {
    runtime: Library,
    runtime_thread: Option<JoinHandle<io::Result<Provided>>>,
    splice_thread: Option<JoinHandle<io::Result<Provided>>>,
}

impl Support {
    pub fn start(rustc: &Rustc) -> Self {
        let start = |library: Library| Some(thread::spawn(move || library.provide()));
        let runtime = Library::new(RUNTIME, runtime_options(rustc), rustc);
        let splice_thread = start(Library::new(SPLICE, splice_options(rustc), rustc));
        Self { runtime_thread: start(runtime.clone()), runtime, splice_thread }
    }

    /// Waits until `rustc` can use both, and returns it with them, or else the file with the errors.
    pub fn add_to(&mut self, rustc: &Rustc) -> io::Result<Result<Rustc, PathBuf>> {
        let join = |thread: JoinHandle<_>| thread.join().expect("it does not panic");
        let splice = join(self.splice_thread.take().expect("they are added once"))?;
        // As in cargo, a crate that links nothing can start on the metadata, which is ready long before the code.
        let runtime = loop {
            if let Some(thread) =
                self.runtime_thread.take_if(|it| it.is_finished() || rustc.links())
            {
                break join(thread)?;
            }
            if self.runtime.metadata().exists() {
                break Ok(self.runtime.copy_beside_crate(&self.runtime.metadata())?);
            }
            thread::sleep(Duration::from_millis(10));
        };
        let with = |rustc: Rustc, source: Source, file: PathBuf| {
            rustc.with("--extern", format!("{}={}", source.crate_name, file.display()))
        };
        Ok(runtime.and_then(|it| Ok(with(with(rustc.clone(), RUNTIME, it), SPLICE, splice?))))
    }
}

impl Drop for Support {
    /// Once cargo sees this crate done, it may link a program. That reports a library that is missing.
    fn drop(&mut self) {
        let threads = [self.runtime_thread.take(), self.splice_thread.take()];
        threads.into_iter().flatten().for_each(|thread| _ = thread.join());
    }
}

fn runtime_options(rustc: &Rustc) -> Vec<String> {
    // In one unit it takes the least work, and leaves the other cores to cargo.
    let mut runtime =
        ["--crate-type=rlib", "--emit=metadata,link", "-Copt-level=3", "-Ccodegen-units=1"]
            .map(String::from)
            .to_vec();
    for option in ["--target", "--sysroot", "-Z"] {
        runtime
            .extend(rustc.values_of(option).into_iter().flat_map(|it| [option.into(), it.into()]));
    }
    for name in SHARED_CODEGEN_OPTIONS {
        runtime.extend(rustc.codegen_option(name).map(|value| format!("-C{name}={value}")));
    }
    runtime
}

fn splice_options(rustc: &Rustc) -> Vec<String> {
    let mut splice = ["--crate-type=proc-macro", "--extern=proc_macro", "-Cprefer-dynamic"]
        .map(String::from)
        .to_vec();
    splice.push("-Copt-level=1".into());
    if rustc.value_of("--target").is_none() {
        splice.extend(rustc.codegen_option("linker").map(|linker| format!("-Clinker={linker}")));
    }
    splice
}

/// One of the two crates, as the crate that `rustc` compiles needs it.
#[derive(Clone)]
struct Library {
    source: Source,
    options: Vec<String>,
    rustc: Rustc,
    id: String,
    folder: PathBuf,
}

impl Library {
    fn new(source: Source, options: Vec<String>, rustc: &Rustc) -> Self {
        let changed_at = |program: &Path| program.metadata().and_then(|it| it.modified()).ok();
        let mut hasher = DefaultHasher::new();
        // A compiler that is found through `PATH` is updated together with its cargo.
        let cargo = env::var("CARGO").unwrap_or_default();
        let programs = [rustc.compiler(), &cargo].map(|it| (it, changed_at(it.as_ref())));
        (source.files, &options, programs).hash(&mut hasher);
        let id = format!("{:016x}", hasher.finish());
        let folder = PathBuf::from(env::var_os(settings::FOLDER).unwrap_or_default());
        let folder = folder.join("support").join(format!("{}-{id}", source.crate_name));
        Self { source, options, rustc: rustc.clone(), id, folder }
    }

    /// Returns the file that rustc puts in place, whole, before it generates code.
    fn metadata(&self) -> PathBuf {
        self.folder.join(OUTPUT).join(format!("lib{}-{}.rmeta", self.source.crate_name, self.id))
    }

    /// Compiles it unless that was done.
    fn provide(&self) -> io::Result<Provided> {
        let Self { source, options, rustc, id, folder } = self;
        fs::create_dir_all(folder)?;
        let lock = fs::File::create(folder.join("lock"))?;
        fs4::FileExt::lock(&lock)?;
        let (built, errors) = (folder.join("done"), folder.join("errors.txt"));
        if !built.exists() {
            for (name, text) in source.files {
                let file = folder.join("src").join(name);
                fs::create_dir_all(file.parent().unwrap_or(folder))?;
                fs::write(file, text)?;
            }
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
                .arg(folder.join(OUTPUT))
                // This is part of a crate's identity, and crates may hold the metadata of an interrupted try.
                .current_dir(folder)
                .stdout(Stdio::null())
                .stderr(fs::File::create(&errors)?)
                .status()?;
            if !status.success() {
                return Ok(Err(errors));
            }
            fs::File::create(&built)?;
        }
        for entry in fs::read_dir(folder.join(OUTPUT))? {
            let file = entry?.path();
            if file.extension().is_some_and(|it| it == "rlib" || it == env::consts::DLL_EXTENSION) {
                return self.copy_beside_crate(&file).map(Ok);
            }
        }
        Ok(Err(errors))
    }

    /// Beside the crate that needs it, every later call of rustc or rustdoc finds `file` with no option.
    fn copy_beside_crate(&self, file: &Path) -> io::Result<PathBuf> {
        let copy = self.rustc.output_folder().join(file.file_name().unwrap_or_default());
        if !copy.exists() {
            let unfinished = tempfile::tempdir_in(&self.folder)?;
            fs::copy(file, unfinished.path().join("copy"))?;
            fs::rename(unfinished.path().join("copy"), &copy)?;
        }
        Ok(copy)
    }
}
