//! Provides the two crates that rewritten code needs, as the user's own compiler makes them.

mod recipe;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{env, fs, io};

use errframe_runtime::{RUNTIME, SPLICE, Source};

use self::recipe::{ERRORS, OUTPUT, RUNTIME_OPTIONS, SPLICE_OPTIONS};
use super::rustc::Rustc;
use crate::run::settings;

/// The `-C` options on which all the crates of a program must agree.
const SHARED_CODEGEN_OPTIONS: [&str; 4] =
    ["code-model", "relocation-model", "target-cpu", "target-feature"];

/// What the compiler that built this tool says of itself.
const INSTALLED_WITH: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/compiler"));

/// What that compiler made of each crate with these options, or nothing.
static INSTALLED: [(&[&str], &[u8]); 2] = [
    (&RUNTIME_OPTIONS, include_bytes!(concat!(env!("OUT_DIR"), "/__errframe_runtime"))),
    (&SPLICE_OPTIONS, include_bytes!(concat!(env!("OUT_DIR"), "/__errframe_splice"))),
];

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
    let mut runtime = RUNTIME_OPTIONS.map(String::from).to_vec();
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
    let mut splice = SPLICE_OPTIONS.map(String::from).to_vec();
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
        (source.files, &options, programs, env::var_os(settings::TOOL)).hash(&mut hasher);
        let id = format!("{:016x}", hasher.finish());
        let folder = PathBuf::from(env::var_os(settings::FOLDER).unwrap_or_default());
        let folder = folder.join("support").join(format!("{}-{id}", source.crate_name));
        Self { source, options, rustc: rustc.clone(), id, folder }
    }

    /// Returns the file that rustc puts in place, whole, before it generates code.
    fn metadata(&self) -> PathBuf {
        self.output("lib", ".rmeta")
    }

    fn output(&self, prefix: &str, suffix: &str) -> PathBuf {
        let Self { source, id, folder, .. } = self;
        folder.join(OUTPUT).join(format!("{prefix}{}-{id}{suffix}", source.crate_name))
    }

    /// Compiles it unless that was done.
    fn provide(&self) -> io::Result<Provided> {
        let Self { source, options, rustc, id, folder } = self;
        fs::create_dir_all(folder)?;
        let lock = fs::File::create(folder.join("lock"))?;
        fs4::FileExt::lock(&lock)?;
        let (built, errors) = (folder.join("done"), folder.join(ERRORS));
        if !built.exists() {
            if !self.unpack()? && !recipe::compile(rustc.compiler(), *source, options, id, folder)?
            {
                return Ok(Err(errors));
            }
            fs::File::create(&built)?;
        }
        recipe::library_in(folder)?
            .map_or(Ok(Err(errors)), |it| self.copy_beside_crate(&it).map(Ok))
    }

    /// Writes out the library that came with this tool, and returns whether that is what rustc would make.
    fn unpack(&self) -> io::Result<bool> {
        let fits =
            INSTALLED.iter().find(|(options, bytes)| self.options == *options && !bytes.is_empty());
        let Some((_, bytes)) = fits else { return Ok(false) };
        if recipe::version(self.rustc.compiler())? != INSTALLED_WITH {
            return Ok(false);
        }
        let (prefix, suffix) = if self.options == RUNTIME_OPTIONS {
            ("lib", ".rlib")
        } else {
            (DLL_PREFIX, DLL_SUFFIX)
        };
        let file = self.output(prefix, suffix);
        fs::create_dir_all(self.folder.join(OUTPUT))?;
        fs::write(file, bytes).map(|()| true)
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
