#!/usr/bin/env python3
"""Moves published crates from anyhow, traces them, and prints what that changed.

Each crate is built three times in FOLDER: as published, moved, and moved and traced. That takes
too long for CI. Results are kept in FOLDER, so a run can be limited to what has changed. It exits
with 1 if tracing broke a promise.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import completeness
from crates import CRATES, Crate

ROOT = Path(__file__).resolve().parent.parent
CARGO = os.environ.get("CARGO", "cargo")
STATES = ["anyhow", "moved", "traced"]
FACADE = f'path = "{(ROOT / "compat").as_posix()}"'
SHIM = f"""
[package]
name = "anyhow"
version = "1.999.0"
edition = "2024"

[features]
default = ["std"]
std = ["errframe-anyhow/std"]
backtrace = ["errframe-anyhow/backtrace"]

[dependencies]
errframe-anyhow = {{ {FACADE}, default-features = false }}
"""

Results = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    """One crate in one state."""

    crate: Crate
    state: str
    folder: Path
    rounds: int

    @property
    def package(self) -> Path:
        return self.folder / self.state / f"{self.crate.name}-{self.crate.version}"

    def program(self, profile: str) -> Path:
        return self.folder / "target" / profile / self.crate.program

    def cargo(self, *arguments: str, check: bool = True,
              environment: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
        settings = {"CARGO_TARGET_DIR": str(self.folder / "target"), "CARGO_INCREMENTAL": "0",
                    "CARGO_PROFILE_DEV_DEBUG": "line-tables-only", "RUST_BACKTRACE": "0",
                    "CARGO_PROFILE_RELEASE_STRIP": "true", "CARGO_PROFILE_RELEASE_LTO": "false"}
        settings |= environment or {}
        done = subprocess.run([CARGO, *arguments], cwd=self.package, env=os.environ | settings,
                              capture_output=True, text=True, check=False)
        if check and done.returncode:
            sys.exit(f"`cargo {' '.join(arguments)}` failed in {self.package}:\n{done.stderr}")
        return done

    def sources(self) -> dict[Path, bytes]:
        return {file: file.read_bytes() for file in self.package.rglob("*") if file.is_file()}

    def trace(self, *options: str) -> str:
        tool = self.folder / "tool" / "bin" / "cargo-errframe"
        return subprocess.check_output([tool, "trace", *options], cwd=self.package, text=True)


def prepare(trial: Trial) -> Results:
    """Unpacks the crate, and brings it into its state."""
    crate, package = trial.crate, trial.package
    subprocess.run([CARGO, "info", f"{crate.name}@{crate.version}"], cwd=trial.folder,
                   capture_output=True, check=True)
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    shutil.rmtree(package, ignore_errors=True)
    with tarfile.open(next(home.glob(f"registry/cache/*/{package.name}.crate"))) as archive:
        archive.extractall(package.parent, filter="data")
    # With the newest versions, the crates can share the builds of their dependencies.
    (package / "Cargo.lock").unlink(missing_ok=True)

    manifest = (package / "Cargo.toml").read_text() + "\n[workspace]\n" + crate.manifest
    if crate.program == "driver":
        shutil.copy(ROOT / "trials" / "drivers" / f"{crate.name}.rs", package / "src" / "driver.rs")
        subprocess.run(["rustfmt", "src/driver.rs"], cwd=package, check=True)
        manifest += '[[bin]]\nname = "driver"\npath = "src/driver.rs"\n'
    if trial.state != "anyhow" and crate.patched:
        (trial.folder / "shim" / "src").mkdir(parents=True, exist_ok=True)
        (trial.folder / "shim" / "Cargo.toml").write_text(SHIM)
        (trial.folder / "shim" / "src" / "lib.rs").write_text("pub use errframe_anyhow::*;\n")
        manifest += '[patch.crates-io]\nanyhow.path = "../../shim"\n'
    elif trial.state != "anyhow":
        manifest = re.sub(r"(\[dependencies\.anyhow\]\n)version = .*",
                          rf'\1package = "errframe-anyhow"\n{FACADE}', manifest)
    (package / "Cargo.toml").write_text(manifest)
    trial.cargo("generate-lockfile")

    lines = sum(file.read_text().count("\n") for file in (package / "src").rglob("*.rs"))
    results: Results = {"lines": lines, "edition": re.findall(r'edition = "(\d+)"', manifest)[0]}
    if trial.state == "traced":
        before = trial.sources()
        results["items"] = int(trial.trace().split()[1])
        trial.trace("--check")
        trial.trace("--remove")
        results["restored"] = trial.sources() == before
        trial.trace()
    return results


def verify(trial: Trial) -> Results:
    """Collects the warnings, the passing tests and rustfmt's verdict."""
    if trial.state == "moved":
        return {}
    warnings: set[tuple[str, str]] = set()
    for command in [["clippy", "--all-targets"], ["test", "--no-run"]]:
        # A crate that denies warnings would stop at the first that a newer clippy has for it.
        cap = ["--", "--cap-lints=warn"] if command[0] == "clippy" else []
        output = trial.cargo(*command, "--message-format=json-diagnostic-short", *cap).stdout
        for event in map(json.loads, output.splitlines()):
            if "message" in event and Path(event["manifest_path"]).parent == trial.package:
                text = event["message"]["rendered"].strip()
                # Lines move and anyhow's name changes, so the text is compared without those.
                warnings.add((re.sub(r":\d+:\d+|errframe_", "", text), text))
    output = trial.cargo("test", "--no-fail-fast", "--", *trial.crate.test_options, check=False)
    passed = re.findall(r"^test (.+?)(?: \(line \d+\).*?)? +\.\.\. ok$", output.stdout, re.MULTILINE)
    return {"warnings": sorted(text for text, _ in warnings), "passed": passed,
            "formatted": trial.cargo("fmt", "--check", check=False).returncode == 0}


def fail(trial: Trial) -> Results:
    """Makes the program fail, and counts the functions that its reports name."""
    if trial.state == "anyhow":
        return {}
    trial.cargo("build", "--bin", trial.crate.program, "--features", "anyhow/backtrace")
    scratch = trial.folder / "input" / trial.crate.name
    scratch.mkdir(parents=True, exist_ok=True)
    failures = []
    for arguments in trial.crate.failures(trial.program("debug"), scratch):
        done = subprocess.run([trial.program("debug"), *arguments], cwd=scratch, text=True,
                              env=os.environ | {"RUST_BACKTRACE": "1"}, capture_output=True,
                              timeout=60, check=False)
        assert done.returncode == 1, f"{arguments} did not fail with an error:\n{done.stderr}"
        fallible, named = completeness.compare(trial.package, done.stderr)
        missed = sorted(f"{one.name} ({one.file}:{one.line})" for one in fallible - named)
        failures.append({"arguments": arguments, "report": done.stderr, "fallible": len(fallible),
                         "missed": missed})
    return {"failures": failures}


def measure(trial: Trial) -> Results:
    """Measures the release binary, and the least CPU time to build the package alone."""
    log = trial.folder / "cpu-seconds"
    timed = {"RUSTC_WORKSPACE_WRAPPER": str(ROOT / "trials" / "timed_rustc.py"),
             "CPU_SECONDS_FILE": str(log)}

    def seconds(*options: str) -> float:
        trial.cargo("clean", "--package", trial.crate.name, *options)
        log.write_text("")
        trial.cargo("build", "--bin", trial.crate.program, *options, environment=timed)
        return sum(map(float, log.read_text().split()))

    debug, release = (min(seconds(*options) for _ in range(trial.rounds))
                      for options in ([], ["--release"]))
    return {"debug": debug, "release": release, "bytes": trial.program("release").stat().st_size}


STEPS: dict[str, Callable[[Trial], Results]] = {
    step.__name__: step for step in [prepare, verify, fail, measure]
}


def broken_promises(before: Results, traced: Results) -> list[str]:
    new = Counter(traced["warnings"]) - Counter(before["warnings"])
    lost = Counter(before["passed"]) - Counter(traced["passed"])
    return [
        *(f"a new warning, {count} times: {text}" for text, count in new.items()),
        *(f"no longer passes: {name}" for name in lost),
        *["is no longer formatted"] * (before["formatted"] and not traced["formatted"]),
        *["`--remove` did not restore it"] * (not traced["restored"]),
    ]


def summarize(name: str, anyhow: Results, moved: Results, traced: Results) -> bool:
    """Prints what is known of a crate, and returns whether tracing kept its promises."""
    print(f"\n{name}: edition {traced['edition']}, {traced['lines']} lines, {traced['items']} items")
    faults = []
    if "passed" in anyhow and "passed" in traced:
        for key in ["passed", "warnings"]:
            print(f"  {key}: {len(anyhow[key])} as published, {len(traced[key])} traced")
        print(f"  formatted: {anyhow['formatted']} as published, {traced['formatted']} traced")
        faults = broken_promises(anyhow, traced)
    for title, state in [("moved", moved), ("traced", traced)]:
        failures = state.get("failures", [])
        fallible = sum(one["fallible"] for one in failures)
        named = fallible - sum(len(one["missed"]) for one in failures)
        print(f"  {title}: {named} of {fallible} functions named, in {len(failures)} failures")
    for function, count in Counter(it for one in failures for it in one["missed"]).items():
        print(f"    missed {count} times: {function}")
    for key, form in [("bytes", "{:,}"), ("debug", "{:.2f} s"), ("release", "{:.2f} s")]:
        if all(key in state for state in (anyhow, moved, traced)):
            figures = " / ".join(form.format(state[key]) for state in (anyhow, moved, traced))
            print(f"  {key}: {figures}; tracing {traced[key] / moved[key] - 1:+.1%}")
    for fault in faults:
        print("  FAULT:", fault)
    return not faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a scratch folder outside the repository")
    names = [crate.name for crate in CRATES]
    for option, choices in [("--crates", names), ("--states", STATES), ("--steps", list(STEPS))]:
        parser.add_argument(option, nargs="*", choices=choices, default=choices)
    parser.add_argument("--rounds", type=int, default=3, help="how often to time each build")
    options = parser.parse_args()
    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    if "traced" in options.states and "prepare" in options.steps:
        subprocess.run([CARGO, "install", "--quiet", "--locked", "--debug", "--force",
                        "--path", ROOT / "cli", "--root", folder / "tool",
                        "--target-dir", folder / "tool" / "target"], check=True)

    kept = True
    for crate in (crate for crate in CRATES if crate.name in options.crates):
        results = []
        for state in STATES:
            file = folder / f"{crate.name}.{state}.json"
            known = json.loads(file.read_text()) if file.exists() else {}
            trial = Trial(crate, state, folder, options.rounds)
            for step in options.steps if state in options.states else []:
                # Results are void once their sources are unpacked again.
                known = ({} if step == "prepare" else known) | STEPS[step](trial)
                file.write_text(json.dumps(known, indent=1))
            results.append(known)
        if all(results):
            kept &= summarize(crate.name, *results)
    sys.exit(not kept)


if __name__ == "__main__":
    main()
