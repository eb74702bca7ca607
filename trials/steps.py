"""What is measured of a prepared trial. Each step can be run alone."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

import completeness
from trial import Results, Trial

# Those of rustc's lints that are off by default and look into a function.
RUSTC_LINTS = ["unused", "rust_2018_idioms", "let_underscore", "unused_results", "unreachable_pub",
               "unused_qualifications", "unused_lifetimes", "single_use_lifetimes", "trivial_casts",
               "trivial_numeric_casts", "unsafe_code", "missing_docs", "rust_2024_compatibility"]
CLIPPY_LINTS = ["clippy::all", "clippy::pedantic", "clippy::nursery"]


def place(trial: Trial, span: dict[str, Any]) -> str:
    """Returns where a diagnostic points. Inside a dependency's macro, that is the macro's call."""
    while os.path.isabs(span["file_name"]) and span["expansion"]:
        span = span["expansion"]["span"]
    file = span["file_name"]
    if os.path.isabs(file):
        return Path(file).name
    return f"{file}:{trial.published_lines(file)[span['line_start'] - 1]}:{span['column_start']}"


def diagnostics(trial: Trial, output: str) -> list[str]:
    found = set()
    for event in map(json.loads, output.splitlines()):
        if "message" in event and Path(event["manifest_path"]).parent == trial.package:
            message = event["message"]
            lint = (message["code"] or {}).get("code", message["level"])
            for span in message["spans"]:
                if span["is_primary"]:
                    found.add(f"{lint} at {place(trial, span)}: {message['message']}")
    return sorted(found)


def lints(trial: Trial) -> Results:
    """Collects what rustc and clippy say of the library and the programs, and where."""
    def flags(names: list[str]) -> list[str]:
        # A crate that denies warnings would stop at the first.
        return ["--cap-lints=warn", *(f"-W{name}" for name in names)]

    rustc = trial.rebuild("check", "--message-format=json", flags=" ".join(flags(RUSTC_LINTS)))
    clippy = trial.cargo("clippy", "--message-format=json", "--", *flags(CLIPPY_LINTS))
    return {"rustc": diagnostics(trial, rustc.stdout), "clippy": diagnostics(trial, clippy.stdout)}


def coverage(trial: Trial) -> Results:
    """Collects the lines that coverage counts, and those that the bad inputs reach."""
    # With one unit, the linker keeps the records of functions that the program never calls.
    trial.rebuild("build", "--bin", trial.crate.program,
                  flags="-Cinstrument-coverage -Ccodegen-units=1")
    profiles = trial.folder / "profiles"
    shutil.rmtree(profiles, ignore_errors=True)
    list(trial.failures({"LLVM_PROFILE_FILE": str(profiles / "%p.profraw"), "RUST_BACKTRACE": "0"}))
    merged = profiles / "merged"
    subprocess.run(["llvm-profdata", "merge", "-o", merged, *profiles.iterdir()], check=True)
    export = subprocess.check_output(["llvm-cov", "export", "--format=lcov", "--instr-profile",
                                      merged, trial.program("debug"), trial.package], text=True)
    counted, covered = [], []
    for path, records in re.findall(r"^SF:(.*?)$(.*?)^end_of_record", export, re.MULTILINE | re.DOTALL):
        file = str(Path(path).relative_to(trial.package))
        numbers = trial.published_lines(file)
        for line, count in re.findall(r"^DA:(\d+),(\d+)", records, re.MULTILINE):
            counted.append(f"{file}:{numbers[int(line) - 1]}")
            covered += counted[-1:] * (count != "0")
    assert covered, f"no line of {trial.crate.name} was covered"
    return {"counted lines": counted, "covered lines": covered}


def tests(trial: Trial) -> Results:
    """Collects the names of the tests that pass."""
    trial.forget_build()
    done = trial.cargo("test", "--no-fail-fast", *trial.crate.test_options, check=False)
    passed = re.findall(r"^test (.+?)(?: \(line \d+\).*?)? +\.\.\. ok$", done.stdout, re.MULTILINE)
    assert passed, f"no test of {trial.crate.name} passed:\n{done.stderr}"
    return {"passed tests": passed}


def traces(trial: Trial) -> Results:
    """Makes the program fail, and counts the functions that its reports name."""
    if trial.state == "anyhow" or not trial.crate.prints_report:
        return {}
    trial.rebuild("build", "--bin", trial.crate.program, "--features", "anyhow/backtrace")
    failures = []
    for arguments, report in trial.failures({"RUST_BACKTRACE": "1"}):
        fallible, named = completeness.compare(trial.package, report)
        missed = sorted(f"{one.name} ({one.file}:{one.line})" for one in fallible - named)
        failures.append({"arguments": arguments, "report": report, "fallible": len(fallible),
                         "missed": missed})
    return {"failures": failures}


def sizes(trial: Trial) -> Results:
    """Measures the release binary, and the least CPU time to build the package alone."""
    def seconds(*options: str) -> float:
        trial.rebuild("build", "--bin", trial.crate.program, *options)
        return sum(map(float, trial.seconds_file.read_text().split()))

    debug, release = (min(seconds(*options) for _ in range(trial.rounds))
                      for options in ([], ["--release"]))
    return {"debug": debug, "release": release, "bytes": trial.program("release").stat().st_size}
