#!/usr/bin/env python3
"""Moves published crates from anyhow as the README says, traces them, and prints what that changed.

Each crate is built three times in FOLDER: as published, moved, and moved and traced. That takes
too long for CI. Results are kept in FOLDER, so a run can be limited to what has changed. It exits
with 1 if moving or tracing broke a promise. The `coverage` step needs `llvm-cov` and
`llvm-profdata` on the PATH, of the LLVM version that `rustc -vV` prints.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import steps
from crates import CRATES
from trial import CARGO, ROOT, STATES, Results, Trial, prepare

STEPS: dict[str, Callable[[Trial], Results]] = {
    step.__name__: step
    for step in [prepare, steps.lints, steps.coverage, steps.tests, steps.traces, steps.sizes]
}
# The lists that tracing must leave exactly as they were.
UNCHANGED = ["rustc", "clippy", "counted lines", "covered lines", "passed tests"]


def differences(key: str, before: Results, after: Results) -> Iterator[str]:
    """Compares in both directions, if both states have the list."""
    if key in before and key in after:
        old, new = Counter(before[key]), Counter(after[key])
        yield from (f"{key}: lost {entry}" for entry in (old - new).elements())
        yield from (f"{key}: new {entry}" for entry in (new - old).elements())


def summarize(name: str, anyhow: Results, moved: Results, traced: Results) -> bool:
    """Prints what is known of a crate, and returns whether every promise was kept."""
    states = [anyhow, moved, traced]
    print(f"\n{name}, as published / moved / traced")
    faults = [f"moving: {one}" for one in differences("passed tests", anyhow, moved)]
    if traced:
        print(f"  edition {traced['edition']}, {traced['lines']} lines, {traced['items']} items")
        faults += ["tracing: `--remove` did not restore it"] * (not traced["restored"])
        faults += ["tracing: not formatted"] * (moved.get("formatted", False) > traced["formatted"])
    for key in UNCHANGED:
        print(f"  {key}:", " / ".join(str(len(one[key])) if key in one else "-" for one in states))
        faults += (f"tracing: {one}" for one in differences(key, moved, traced))
    # Another library's types and macros may rightly get other advice, so these are only shown.
    for key in ["rustc", "clippy"]:
        changes = Counter(one.split(" at ")[0] for one in differences(key, anyhow, moved))
        for change, count in changes.items():
            print(f"    by moving, {change}, {count} times")
    for title, state in [("moved", moved), ("traced", traced)]:
        if failures := state.get("failures"):
            fallible = sum(one["fallible"] for one in failures)
            named = fallible - sum(len(one["missed"]) for one in failures)
            print(f"  {title}: {named} of {fallible} functions named, in {len(failures)} failures")
    missed = Counter(it for one in traced.get("failures", []) for it in one["missed"])
    for function, count in missed.items():
        print(f"    missed {count} times: {function}")
    for key, form in [("bytes", "{:,}"), ("debug", "{:.2f} s"), ("release", "{:.2f} s")]:
        if all(key in state for state in states):
            figures = " / ".join(form.format(state[key]) for state in states)
            print(f"  {key}: {figures}; tracing {traced[key] / moved[key] - 1:+.1%}")
    for fault in faults:
        print("  FAULT of", fault)
    sys.stdout.flush()
    return not faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a scratch folder outside the repository")
    names = [crate.name for crate in CRATES]
    for option, choices in [("--crates", names), ("--states", STATES), ("--steps", list(STEPS))]:
        parser.add_argument(option, nargs="*", choices=choices, default=choices)
    parser.add_argument("--rounds", type=int, default=3, help="how often to time each build")
    parser.add_argument("--tool", type=Path, help="a built cargo-errframe, to spare building one")
    options = parser.parse_args()
    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    tool = (options.tool or folder / "tool" / "bin" / "cargo-errframe").resolve()
    if not options.tool and "traced" in options.states and "prepare" in options.steps:
        subprocess.run([CARGO, "install", "--quiet", "--locked", "--debug", "--force",
                        "--path", ROOT / "cli", "--root", folder / "tool",
                        "--target-dir", folder / "tool" / "target"], check=True)

    kept = True
    for crate in (crate for crate in CRATES if crate.name in options.crates):
        results = []
        for state in STATES:
            file = folder / f"{crate.name}.{state}.json"
            known = json.loads(file.read_text()) if file.exists() else {}
            trial = Trial(crate, state, folder, tool, options.rounds)
            for step in options.steps if state in options.states else []:
                # Results are void once their sources are unpacked again.
                known = ({} if step == "prepare" else known) | STEPS[step](trial)
                file.write_text(json.dumps(known, indent=1))
            results.append(known)
        kept &= summarize(crate.name, *results)
    sys.exit(not kept)


if __name__ == "__main__":
    main()
