"""The published packages, and how each is unpacked and built."""

import os
import re
import shutil
import subprocess
import tarfile
from dataclasses import dataclass
from pathlib import Path

CARGO = os.environ.get("CARGO", "cargo")
CARGO_HOME = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
ENVIRONMENT = os.environ | {
    "CARGO_PROFILE_DEV_DEBUG": "line-tables-only",
    "CARGO_TERM_COLOR": "never",
    "RUST_BACKTRACE": "0",
    # rathole's build script compiles libgit2 only to set these, so the trial leaves it out.
    **{f"VERGEN_{name}": "0" for name in ["BUILD_SEMVER", "BUILD_TIMESTAMP", "CARGO_TARGET_TRIPLE",
                                          "CARGO_PROFILE", "CARGO_FEATURES"]},
}


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    # The type that its errors travel in.
    errors: str
    program: str
    options: tuple[str, ...] = ()
    # For a library: the program is the one in drivers/, which depends on it.
    has_driver: bool = False

    def unpack(self, parent: Path) -> Path:
        """Returns the package's folder. Its Rust files are as published."""
        folder = parent / (self.program if self.has_driver else f"{self.name}-{self.version}")
        if folder.exists():
            return folder
        parent.mkdir(parents=True, exist_ok=True)
        if self.has_driver:
            (folder / "src").mkdir(parents=True)
            shutil.copy(Path(__file__).parent / "drivers" / f"{self.name}.rs", folder / "src/main.rs")
            manifest = (f'[package]\nname = "{self.program}"\nedition = "2024"\n'
                        f'[dependencies]\n{self.name} = "={self.version}"\n')
        else:
            subprocess.run([CARGO, "info", f"{self.name}@{self.version}"], cwd=parent,
                           capture_output=True, check=True)
            with tarfile.open(next(CARGO_HOME.glob(f"registry/cache/*/{folder.name}.crate"))) as crate:
                crate.extractall(parent, filter="data")
            # With one compiler, one profile and the newest versions, the packages share dependencies.
            for name in ["Cargo.lock", "rust-toolchain.toml"]:
                (folder / name).unlink(missing_ok=True)
            manifest = without_tables((folder / "Cargo.toml").read_text(), "profile")
            if self.name == "rathole":
                (folder / "build.rs").unlink()
                manifest = without_tables(manifest, "build-dependencies")
                manifest = manifest.replace('build = "build.rs"', "")
        (folder / "Cargo.toml").write_text(manifest + "\n[workspace]\n")
        return folder


def without_tables(manifest: str, name: str) -> str:
    return re.sub(rf"^\[{name}\..*\n([^\[\n].*\n|\n)*", "", manifest, flags=re.MULTILINE)


PROGRAMS = {package.program: package for package in [
    Package("csv", "1.3.1", "a box", "total", has_driver=True),
    Package("hound", "3.5.1", "an enum", "peak", has_driver=True),
    Package("xml-rs", "0.8.27", "a box", "xml-analyze"),
    Package("tuc", "1.2.0", "anyhow", "tuc"),
    Package("hexyl", "0.17.0", "anyhow, thiserror", "hexyl"),
    Package("toml2json", "1.3.2", "anyhow", "toml2json"),
    Package("sd", "1.0.0", "thiserror", "sd"),
    Package("zoxide", "0.10.0", "anyhow", "zoxide"),
    Package("fd-find", "10.5.0", "anyhow", "fd"),
    Package("xsv", "0.13.0", "an enum", "xsv"),
    Package("cargo-readme", "3.3.1", "String", "cargo-readme"),
    Package("obsidian-export", "25.3.0", "eyre, snafu", "obsidian-export"),
    Package("bore-cli", "0.6.0", "anyhow, async", "bore"),
    Package("rathole", "0.5.0", "anyhow, async", "rathole",
            options=("--no-default-features", "--features=server,client")),
]}

SUITES = {package.name: package for package in [
    Package("semver", "1.0.27", "a struct", ""),
    Package("csv", "1.3.1", "a struct", "", options=("--lib",)),
    PROGRAMS["hexyl"],
]}
