//! Makes the cargo commands: the user's own, and the one that builds through this tool.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use cargo_metadata::{Metadata, MetadataCommand};
use serde_json::json;

use super::arguments::{Arguments, Mode};
use super::settings::{self, STACK_GROWTH};

/// Tells backup programs to pass a folder by. Cargo writes one only in a folder that it created.
const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

fn cargo(subcommand: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.arg(subcommand);
    command
}

/// Returns the command that the user would have typed without us.
pub fn untraced(mode: Mode, arguments: &Arguments) -> Command {
    let mut command = cargo(mode.name());
    if let Some(folder) = &arguments.target_folder {
        command.arg("--target-dir").arg(folder);
    }
    command.args(&arguments.for_cargo).args(&arguments.for_program);
    command
}

/// Asks cargo about the workspace, and returns nothing if there is none that it can read.
pub fn workspace(arguments: &Arguments) -> Option<Metadata> {
    let mut command = cargo("metadata");
    command.args(["--format-version=1", "--no-deps"]).stdin(Stdio::null());
    for option in ["--manifest-path", "--config", "-Z"] {
        command.args(arguments.values_of(option).into_iter().flat_map(|value| [option, value]));
    }
    MetadataCommand::parse(String::from_utf8(command.output().ok()?.stdout).ok()?).ok()
}

/// Returns the target folder of the traced build, which is inside the user's.
pub fn traced_folder(arguments: &Arguments, workspace: &Metadata) -> io::Result<PathBuf> {
    let users_folder = match &arguments.target_folder {
        Some(folder) => std::path::absolute(folder)?,
        None => workspace.target_directory.clone().into(),
    };
    if !users_folder.exists() {
        fs::create_dir_all(&users_folder)?;
        fs::write(users_folder.join("CACHEDIR.TAG"), CACHE_TAG)?;
    }
    Ok(users_folder.join("errframe"))
}

/// Returns the command that builds in `folder`, with this tool around rustc.
pub fn traced(
    mode: Mode,
    arguments: &Arguments,
    workspace: &Metadata,
    folder: &Path,
) -> io::Result<Command> {
    let tool = env::current_exe()?;
    let file = tool.metadata()?;
    let built_at = file.modified()?.duration_since(std::time::UNIX_EPOCH).unwrap_or_default();

    let mut command = cargo(mode.name());
    command.args(&arguments.for_cargo).arg("--target-dir").arg(folder);
    // Unlike the environment, `--config` does not reach a cargo that the program starts.
    let mut configure = |key: &str, value| _ = command.arg(format!("--config={key}={value}"));
    configure("build.rustc-wrapper", json!(tool.to_string_lossy()));
    for profile in ["dev", "release"] {
        let key = format!("profile.{profile}.build-override.codegen-units");
        configure(&key, json!(settings::BUILD_TIME_CODEGEN_UNITS));
    }
    if workspace.build_directory.is_some() {
        configure("build.build-dir", json!(folder.to_string_lossy()));
    }
    // This variable outranks `--config`, so it is hidden from cargo and given back to the program.
    if let Ok(wrapper) = env::var("RUSTC_WRAPPER") {
        configure("env.RUSTC_WRAPPER", json!(wrapper));
    }
    command
        .args(&arguments.for_program)
        .env("RUST_MIN_STACK", thread_stack_bytes().saturating_mul(STACK_GROWTH).to_string())
        .env_remove("RUSTC_WRAPPER")
        .env(settings::USERS_WRAPPER, users_wrapper(arguments).unwrap_or_default())
        .env(settings::FOLDER, folder)
        .env(settings::TOOL, format!("{}-{}", file.len(), built_at.as_nanos()))
        .envs(arguments.skipped.iter().map(|name| (settings::skip_variable(name), "1")));
    Ok(command)
}

/// Returns the size that the standard library would give the stack of a new thread.
fn thread_stack_bytes() -> u64 {
    env::var("RUST_MIN_STACK").ok().and_then(|bytes| bytes.parse().ok()).unwrap_or(2 << 20)
}

/// Finds `build.rustc-wrapper` where cargo would, since stable cargo has no command that tells it.
fn users_wrapper(arguments: &Arguments) -> Option<OsString> {
    let here = env::current_dir().ok()?;
    let in_options = || {
        arguments.values_of("--config").into_iter().rev().find_map(|value| {
            wrapper_in_file(&here.join(value)).or_else(|| wrapper_in(value, &here))
        })
    };
    let in_files = || {
        let home = env::var_os("CARGO_HOME").map(PathBuf::from);
        let home = home.or_else(|| Some(env::home_dir()?.join(".cargo")));
        let folders = here.ancestors().map(|folder| folder.join(".cargo")).chain(home);
        let mut files = folders.flat_map(|it| [it.join("config"), it.join("config.toml")]);
        files.find_map(|file| wrapper_in_file(&file))
    };
    let in_variable = |name| Some(program_at(&env::var(name).ok()?, &here));
    in_variable("RUSTC_WRAPPER")
        .or_else(in_options)
        .or_else(|| in_variable("CARGO_BUILD_RUSTC_WRAPPER"))
        .or_else(in_files)
}

fn wrapper_in_file(file: &Path) -> Option<OsString> {
    wrapper_in(&fs::read_to_string(file).ok()?, file.parent()?.parent()?)
}

fn wrapper_in(config: &str, base: &Path) -> Option<OsString> {
    let table: toml::Table = config.parse().ok()?;
    Some(program_at(table.get("build")?.get("rustc-wrapper")?.as_str()?, base))
}

/// A bare name is looked up in `PATH`. Any other path starts at `base`.
fn program_at(program: &str, base: &Path) -> OsString {
    if program.contains(std::path::is_separator) {
        base.join(program).into()
    } else {
        program.into()
    }
}
