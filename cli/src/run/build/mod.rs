//! Stands in for rustc. Cargo starts it once for each crate, as it would a compiler wrapper.

mod check;
mod dependency_file;
mod output;
mod rustc;
mod support;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{ExitCode, Stdio};
use std::{env, fs, io};

use check::Check;
use output::Output;
use rustc::Rustc;
use support::Support;

use super::doubts::{self, Crate};
use super::mirror::{Mirror, has_more_code_than};
use super::{launch, settings};
use crate::rewrite::Facts;
use crate::say;

/// How often a crate is tried with more files left untraced, before all of it is.
const MAX_ATTEMPTS: usize = 4;

/// Most of a dependency this large, such as `libc`, is often for other targets or features. Asking rustc
/// which files it needs is then quicker than rewriting them all.
const LARGE_CRATE_BYTES: usize = 1 << 20;

/// Keeps what rustc said of a mirror, for a bug report.
const ERRORS_FILE: &str = "errors.txt";

/// Does what the command in `words` would do, but traces the crate if it is one to trace.
pub fn stand_in(words: &[OsString]) -> io::Result<ExitCode> {
    let texts = words.iter().map(|word| word.to_str().map(String::from)).collect::<Option<_>>();
    let Some(rustc) = texts.and_then(Rustc::from_cargo).filter(|it| !runs_at_build_time(it)) else {
        launch::exit_as(rustc::wrapped(&without_mark(words)).status()?);
    };
    let package = env::var("CARGO_PKG_NAME").unwrap_or_default();
    let mut variables = [&package, rustc.crate_name()].map(settings::skip_variable).to_vec();
    // `#[traced]` calls into errframe while a failure is leaving, which would hide that failure's path.
    let succeeded = if package == "errframe" {
        compile_untraced(&rustc)?
    } else {
        let skipped_by: Vec<_> = variables.iter().filter(|it| env::var_os(it).is_some()).collect();
        compile(&rustc, &skipped_by)?
    };
    if succeeded {
        variables.push(settings::TOOL.to_owned());
        dependency_file::add_variables(&rustc.dependency_file(), &variables)?;
    }
    Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn runs_at_build_time(rustc: &Rustc) -> bool {
    rustc.codegen_option("codegen-units") == Some(&settings::BUILD_TIME_CODEGEN_UNITS.to_string())
        || rustc.values_of("--crate-type").contains(&"proc-macro")
        || rustc.crate_name().starts_with("build_script_")
}

/// Takes out the number that marks a crate for build time. Given any, rustc would not merge small units.
fn without_mark(words: &[OsString]) -> Vec<OsString> {
    let (mark, mut words) =
        (format!("codegen-units={}", settings::BUILD_TIME_CODEGEN_UNITS), words.to_vec());
    if let Some(index) = words.windows(2).position(|pair| pair[0] == "-C" && pair[1] == *mark) {
        words.drain(index..index + 2);
    }
    words
}

fn compile_untraced(rustc: &Rustc) -> io::Result<bool> {
    Ok(rustc.run(Stdio::inherit(), |line| say(io::stderr(), line))?.tell_cargo())
}

/// Compiles the crate traced, as far as it can be, unless a variable says to skip it. Returns false if
/// the crate itself is at fault.
fn compile(rustc: &Rustc, skipped_by: &[&String]) -> io::Result<bool> {
    let id =
        format!("{}-{}", rustc.crate_name(), rustc.codegen_option("metadata").unwrap_or_default());
    let folder = rustc.output_folder().join(format!("{id}.errframe"));
    let edition = rustc.value_of("--edition").and_then(|it| it.parse().ok()).unwrap_or(2015);
    let own = Crate { id: &id, file: rustc.file_name(), dependencies: rustc.dependencies() };
    let program = if rustc.links() { own.program() } else { 0 };
    // Cargo gives a relative path for the workspace's files, and for no others.
    let (in_workspace, is_traced) = (rustc.root_file().is_relative(), skipped_by.is_empty());
    // The first crate of a build has these compiled while it is rewritten.
    let support = is_traced.then(|| Support::start(rustc));
    let cfgs = rustc.cfgs();
    let is_large =
        !rustc.shows_warnings() && has_more_code_than(rustc.root_file(), &cfgs, LARGE_CRATE_BYTES);
    let skips_tests = !cfgs.iter().any(|it| it == "test");
    let facts = Facts { edition, in_workspace, program, skips_tests, ..Facts::default() };
    let mut mirror = Mirror::new(folder.join("mirror"), facts, cfgs, is_traced)?;
    if is_large {
        files_used_by(rustc, &folder)?.inspect(|files| mirror.keep_to(files));
    }
    mirror.add_code(rustc.root_file());
    for variable in skipped_by {
        doubts::save(&own, Some(variable), &mirror.unread(false))?;
    }
    let Some(mut support) = support else { return compile_untraced(rustc) };
    // A local crate goes on even so, as a macro may declare modules that the mirror does not know yet.
    if !mirror.differs() && !rustc.shows_warnings() {
        doubts::save(&own, None, &mirror.unread(false))?;
        return compile_untraced(rustc);
    }
    let mut check = Check::start(rustc, &folder.join("check"))?;
    let errors = match support.add_to(rustc)? {
        Err(errors) => Some(errors),
        Ok(rustc) if compile_traced(&rustc, &folder, &mut mirror, &mut check)? => None,
        Ok(_) => Some(folder.join(ERRORS_FILE)),
    };
    doubts::save(&own, None, &mirror.unread(errors.is_none()))?;
    let Some(errors) = errors else { return Ok(true) };
    let succeeded = check.passed() && compile_untraced(&rustc.clone().without_warnings())?;
    if succeeded {
        let (name, errors) = (rustc.crate_name(), errors.display());
        note(format!("`{name}` is built untraced, as it does not compile traced (see {errors})"));
    }
    Ok(succeeded)
}

/// Compiles the mirror, and after a failure mends it and tries again. Returns whether that worked.
fn compile_traced(
    rustc: &Rustc,
    folder: &Path,
    mirror: &mut Mirror,
    check: &mut Check,
) -> io::Result<bool> {
    let errors_file = folder.join(ERRORS_FILE);
    let (mut errors, mut restored) = (String::new(), Vec::new());
    for attempt in 0..MAX_ATTEMPTS {
        let output = compile_mirror(rustc, mirror, check)?;
        if !check.passed() {
            break;
        }
        if output.has_build_only_lint() {
            output::give_up();
            *check = Check::Ended { passed: false };
            break;
        }
        if output.succeeded {
            let reason = format!("which tracing breaks (see {})", errors_file.display());
            note_files(rustc, mirror, &restored, &reason);
            note_files(rustc, mirror, &mirror.code_read_as_data(), "which it also reads as data");
            return Ok(rustc.shows_warnings() || output.tell_cargo());
        }
        if attempt == 0 && add_missing_files(rustc, folder, mirror, &output)? {
            continue;
        }
        errors += &output.as_text();
        fs::write(&errors_file, &errors)?;
        let count = restored.len();
        restored.extend(output.files_with_errors().into_iter().filter(|file| mirror.restore(file)));
        if restored.len() == count || !mirror.differs() {
            break;
        }
    }
    Ok(false)
}

/// Compiles the mirror so that nothing made from it shows that it was not the original.
fn compile_mirror(rustc: &Rustc, mirror: &Mirror, check: &mut Check) -> io::Result<Output> {
    mirror.write()?;
    let root = rustc.root_file();
    let disguises = mirror.disguises(root);
    let mut call = rustc
        .clone()
        .with_root_file(&mirror.place_of(root))
        .with_lints_disarmed()
        .with_room_to_inline();
    // The last that fits wins, so the user's own come after ours, and are made to fit the mirror.
    let users =
        rustc.values_of("--remap-path-prefix").into_iter().filter_map(|it| it.rsplit_once('='));
    let users = users.filter(|(from, _)| Path::new(from).is_relative() == root.is_relative());
    let users = users.map(|(from, to)| (mirror.place_of(from.as_ref()), PathBuf::from(to)));
    for (from, to) in disguises.iter().cloned().chain(users) {
        call = call.with("--remap-path-prefix", format!("{}={}", from.display(), to.display()));
    }
    // What a macro prints is shown once.
    let stdout = if matches!(check, Check::Running(_)) { Stdio::null() } else { Stdio::inherit() };
    let output = call.run(stdout, |line| {
        if check.passed() {
            say(io::stderr(), line);
        }
    })?;
    if output.succeeded {
        let (from, to) = &disguises[0];
        dependency_file::replace_folder(&rustc.dependency_file(), from, to)?;
    }
    Ok(output)
}

/// Asks rustc which files the crate has. Returns `None` if it finds errors on the way.
fn files_used_by(rustc: &Rustc, folder: &Path) -> io::Result<Option<Vec<PathBuf>>> {
    let listing = rustc.emitting("dep-info", &folder.join("list"));
    fs::create_dir_all(listing.output_folder())?;
    let succeeded = listing.run(Stdio::null(), |_| {})?.succeeded;
    succeeded.then(|| dependency_file::sources(&listing.dependency_file())).transpose()
}

/// Adds the files of the crate that the mirror lacks, and returns whether there were any.
fn add_missing_files(
    rustc: &Rustc,
    folder: &Path,
    mirror: &mut Mirror,
    failed: &Output,
) -> io::Result<bool> {
    let mut missing = files_used_by(rustc, folder)?.unwrap_or_default();
    missing.retain(|file| !mirror.has(file));
    // The list does not say how a file is used, and data must not be rewritten.
    let has_modules = failed.misses_a_module();
    for file in &missing {
        match has_modules && file.extension().is_some_and(|it| it == "rs") {
            true => mirror.add_code(file),
            false => mirror.add_data(file),
        }
    }
    Ok(!missing.is_empty())
}

fn note_files(rustc: &Rustc, mirror: &Mirror, untraced: &[PathBuf], reason: &str) {
    if !untraced.is_empty() {
        let files: Vec<_> = untraced.iter().map(|file| mirror.shown_path(file)).collect();
        note(format!("`{}` is traced but for {}, {reason}", rustc.crate_name(), files.join(", ")));
    }
}

/// Cargo shows a line that is not JSON as it is, and again whenever the crate is fresh.
fn note(text: String) {
    say(io::stderr(), format_args!("errframe: {text}"));
}
