"""One published crate in one state: as published, moved from anyhow, or moved and traced."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crates import Crate

ROOT = Path(__file__).resolve().parent.parent
CARGO = os.environ.get("CARGO", "cargo")
STATES = ["anyhow", "moved", "traced"]
ATTRIBUTE_LINE = re.compile(r"\s*#\[(::)?anyhow::traced\(crate = (::)?anyhow\)\]\s*")

Results = dict[str, Any]
Done = subprocess.CompletedProcess[str]


@dataclass(frozen=True)
class Trial:
    crate: Crate
    state: str
    folder: Path
    tool: Path
    rounds: int

    @property
    def package(self) -> Path:
        return self.folder / self.state / f"{self.crate.name}-{self.crate.version}"

    @property
    def seconds_file(self) -> Path:
        return self.folder / "cpu-seconds"

    def program(self, profile: str) -> Path:
        return self.folder / "target" / profile / self.crate.program

    def cargo(self, *arguments: str, check: bool = True,
              environment: dict[str, str] | None = None) -> Done:
        # One target folder and one profile, so that the crates share their dependencies' builds.
        settings = {"CARGO_TARGET_DIR": str(self.folder / "target"), "CARGO_INCREMENTAL": "0",
                    "CARGO_PROFILE_DEV_DEBUG": "line-tables-only", "RUST_BACKTRACE": "0",
                    "CARGO_PROFILE_DEV_PANIC": "unwind",
                    "CARGO_PROFILE_RELEASE_STRIP": "true", "CARGO_PROFILE_RELEASE_LTO": "false"}
        settings |= environment or {}
        done = subprocess.run([CARGO, *arguments], cwd=self.package, env=os.environ | settings,
                              capture_output=True, text=True, check=False)
        if check and done.returncode:
            sys.exit(f"`cargo {' '.join(arguments)}` failed in {self.package}:\n"
                     f"{done.stdout[-4000:]}{done.stderr}")
        return done

    def forget_build(self, *profile: str) -> None:
        """Cargo would take one state's build for another's: they have the same name and dates."""
        self.cargo("clean", "--package", self.crate.name, *profile)

    def rebuild(self, *arguments: str, flags: str = "") -> Done:
        """Builds the package anew with more flags for rustc, and its dependencies as ever."""
        self.forget_build(*{"--release"}.intersection(arguments))
        self.seconds_file.write_text("")
        return self.cargo(*arguments, environment={
            "RUSTC_WORKSPACE_WRAPPER": str(ROOT / "trials" / "wrapped_rustc.py"),
            "TRIAL_FLAGS": flags, "TRIAL_SECONDS_FILE": str(self.seconds_file)})

    def failures(self, environment: dict[str, str]) -> Iterator[tuple[list[str], str]]:
        """Gives the debug build each bad input, and yields the arguments and what it printed."""
        scratch = self.folder / "input" / self.crate.name
        scratch.mkdir(parents=True, exist_ok=True)
        for arguments in self.crate.failures(self.program("debug"), scratch):
            done = subprocess.run([self.program("debug"), *arguments], cwd=scratch, text=True,
                                  env=os.environ | environment, capture_output=True, timeout=60,
                                  check=False)
            assert done.returncode == 1, f"{arguments} did not fail with an error:\n{done.stderr}"
            yield arguments, done.stderr

    def published_lines(self, file: str) -> list[str]:
        """Returns, for each line of a file, its number before tracing, or that of the next line
        and a remark if it is an attribute that tracing added."""
        numbers, number = [], 1
        for line in (self.package / file).read_text().split("\n"):
            is_added = bool(ATTRIBUTE_LINE.fullmatch(line))
            numbers.append(f"{number} (the attribute)" if is_added else str(number))
            number += not is_added
        return numbers

    def sources(self) -> dict[Path, bytes]:
        return {file: file.read_bytes() for file in self.package.rglob("*") if file.is_file()}

    def trace(self, *options: str) -> str:
        return subprocess.check_output([self.tool, "trace", "--allow-no-vcs", *options],
                                       cwd=self.package, text=True)


def readme_route() -> tuple[str, list[str]]:
    """Returns what the README says to add to the manifest, and its `cargo update`."""
    readme = (ROOT / "README.md").read_text()
    patch = re.search(r"^```toml\n(\[patch\.crates-io\]\n.*?)^```", readme, re.MULTILINE | re.DOTALL)
    update = re.search(r"^cargo (update[^#&\n]*)", readme, re.MULTILINE)
    assert patch and update, "the README does not show the patch and its `cargo update`"
    return patch[1].replace("../errframe", ROOT.as_posix()), update[1].split()


def prepare(trial: Trial) -> Results:
    """Unpacks the crate with its lock file, and brings it into its state."""
    crate, package = trial.crate, trial.package
    subprocess.run([CARGO, "info", f"{crate.name}@{crate.version}"], cwd=trial.folder,
                   capture_output=True, check=True)
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    shutil.rmtree(package, ignore_errors=True)
    with tarfile.open(next(home.glob(f"registry/cache/*/{package.name}.crate"))) as archive:
        archive.extractall(package.parent, filter="data")

    manifest = (package / "Cargo.toml").read_text() + "\n[workspace]\n" + crate.manifest
    if crate.program == "driver":
        shutil.copy(ROOT / "trials" / "drivers" / f"{crate.name}.rs", package / "src" / "driver.rs")
        subprocess.run(["rustfmt", "src/driver.rs"], cwd=package, check=True)
        manifest += '[[bin]]\nname = "driver"\npath = "src/driver.rs"\n'
    patch, update = readme_route()
    if trial.state != "anyhow" and crate.moves_alone:
        facade = f'package = "errframe-anyhow"\npath = "{(ROOT / "compat").as_posix()}"'
        manifest = re.sub(r"(\[dependencies\.anyhow\]\n)version = .*", rf"\1{facade}", manifest)
    elif trial.state != "anyhow":
        manifest += patch
    (package / "Cargo.toml").write_text(manifest)
    # In every state, so that all three have the same versions of everything else.
    trial.cargo(*update)
    is_moved = 'name = "errframe"' in (package / "Cargo.lock").read_text()
    assert is_moved == (trial.state != "anyhow"), f"the README's words did not move {crate.name}"

    lines = sum(file.read_text().count("\n") for file in (package / "src").rglob("*.rs"))
    results: Results = {"lines": lines, "edition": re.findall(r'edition = "(\d+)"', manifest)[0]}
    if trial.state == "traced":
        before = trial.sources()
        results["items"] = int(trial.trace().split()[1])
        trial.trace("--check")
        trial.trace("--remove")
        results["restored"] = trial.sources() == before
        trial.trace()
    results["formatted"] = trial.cargo("fmt", "--check", check=False).returncode == 0
    return results
