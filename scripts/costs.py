#!/usr/bin/env python3
"""Prints the costs that a timing loop cannot see: instructions, stack, bytes and build time.

It generates small crates under target/costs, and needs valgrind and binutils.
"""

import argparse
import os
import re
import shutil
import subprocess
import time
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target" / "costs"
SITES = 1000
TARGETS = "\n| target | measured | bound | |\n|---|--:|--:|---|"
ERRFRAME = f'errframe = {{ path = "{ROOT.as_posix()}" }}'


@dataclass(frozen=True)
class Design:
    """One way to pass an error on. `hop` has `{}` where the call that can fail goes."""

    name: str
    dependencies: str
    error: str
    hop: str
    attribute: str = ""
    flags: str = ""
    sites_in_function: int = 1


PLAIN = Design("errframe, `?`", ERRFRAME, "errframe::Error", "{}?")
JUST = Design("errframe, `just!`", ERRFRAME, "errframe::Error", "errframe::just!({})")
TRACED = replace(PLAIN, name="errframe, `#[traced]`", attribute="#[errframe::traced]")
ANYHOW = Design("anyhow, `?`", 'anyhow = "1"', "anyhow::Error", "{}?")


def in_tens(design: Design) -> Design:
    return replace(design, name=f"{design.name}, ten to a function", sites_in_function=10)


def without_source(design: Design) -> Design:
    return replace(design, name=f"{design.name}, no source", flags="--cfg errframe_no_source")


DESIGNS = [
    PLAIN,
    JUST,
    TRACED,
    without_source(TRACED),
    in_tens(PLAIN),
    in_tens(JUST),
    in_tens(TRACED),
    without_source(in_tens(TRACED)),
    ANYHOW,
    Design("anyhow, `context`", 'anyhow = "1"', "anyhow::Error", 'anyhow::Context::context({}, "passing")?'),
    Design(
        "rootcause, `context`",
        'rootcause = "0.13"',
        "rootcause::Report",
        'rootcause::prelude::ResultExt::context({}, "passing")?',
    ),
]

# The program succeeds through every site, and prints how deep the stack was at the bottom.
MAIN = """
use std::hint::black_box;

#[inline(never)]
fn step0(number: u32) -> Result<u64, Error> {
    let local = 0_u8;
    if number == 0 { Err(std::fmt::Error.into()) } else { Ok(black_box(&raw const local).addr() as u64) }
}

fn main() {
    let calls: u32 = std::env::args().nth(1).unwrap().parse().unwrap();
    let (top, mut bottom) = (step0(black_box(1)).unwrap(), 0);
    for _ in 0..calls {
        bottom = LAST(black_box(1)).unwrap() - FUNCTIONS;
    }
    println!("{}", top - bottom);
}
"""


@dataclass(frozen=True)
class Costs:
    """What one site costs."""

    instructions: float
    busy_instructions: float
    stack: float
    code: float
    data: float


def run(*command: str | Path, folder: Path = WORK, flags: str = "") -> str:
    """Runs a command to its end, and returns all that it printed."""
    settings = {"CARGO_TARGET_DIR": str(WORK / "target"), "CARGO_INCREMENTAL": "0", "RUSTFLAGS": flags}
    done = subprocess.run(
        command, cwd=folder, env=os.environ | settings, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    if done.returncode != 0:
        raise SystemExit(f"{command} failed:\n{done.stdout}")
    return done.stdout


def write_crate(dependencies: str, source: str, name: str = "probe") -> Path:
    """Writes a program that uses the same versions as the workspace, and returns its folder."""
    folder = WORK / name
    (folder / "src").mkdir(parents=True, exist_ok=True)
    manifest = f'[package]\nname = "{name}"\nedition = "2024"\n[workspace]\n[dependencies]\n{dependencies}\n'
    (folder / "Cargo.toml").write_text(manifest)
    (folder / "src" / "main.rs").write_text(source)
    shutil.copy(ROOT / "Cargo.lock", folder)
    run("cargo", "fetch", folder=folder)
    return folder


def program(design: Design, sites: int, work: str = "") -> str:
    """Returns a chain of functions with `sites` sites in all, whose value goes through `work`."""
    functions = sites // design.sites_in_function
    main = MAIN.replace("LAST", f"step{functions}").replace("FUNCTIONS", str(functions))
    # Printing warnings would count as build time.
    lines = ["#![deny(warnings)]", f"type Error = {design.error};", main]
    for index in range(1, functions + 1):
        lines.append(f"{design.attribute} #[inline(never)]")
        lines.append(f"fn step{index}(number: u32) -> Result<u64, Error> {{")
        for offset in range(1, design.sites_in_function):
            lines.append(design.hop.format(f"step0(number + {offset})") + ";")
        value = design.hop.format(f"step{index - 1}(number)") + " + 1"
        lines.append(f"Ok({work}({value})) }}" if work else f"Ok({value}) }}")
    return "\n".join(lines)


def build_seconds(folder: Path, *options: str, flags: str = "") -> float:
    start = time.perf_counter()
    run("cargo", "build", "--offline", *options, folder=folder, flags=flags)
    return time.perf_counter() - start


def rebuild_seconds(*options: str, rounds: int) -> dict[Design, float]:
    """Times builds of each design's program alone, taking turns so that drift falls on all."""
    folders: dict[Design, Path] = {}
    for index, design in enumerate(DESIGNS):
        folders[design] = write_crate(design.dependencies, program(design, SITES), f"timed{index}")
        build_seconds(folders[design], *options, flags=design.flags)
    samples: dict[Design, list[float]] = {design: [] for design in DESIGNS}
    for _ in range(rounds):
        for design, folder in folders.items():
            (folder / "src" / "main.rs").touch()
            samples[design].append(build_seconds(folder, *options, flags=design.flags))
    return {design: min(seconds) for design, seconds in samples.items()}


def section_bytes(binary: Path) -> tuple[int, int]:
    """Returns the bytes of code, and of all else that is loaded: data, relocations, unwind tables."""
    rows = re.findall(r"^(\.\S+)\s+(\d+)\s+([1-9]\d*)$", run("size", "-A", binary), re.MULTILINE)
    sizes = {name: int(size) for name, size, _ in rows if name != ".relro_padding"}
    return sizes[".text"], sum(sizes.values()) - sizes[".text"]


def instructions(binary: Path, calls: int) -> int:
    output = run("valgrind", "--tool=callgrind", "--callgrind-out-file=callgrind.out", binary, str(calls))
    return int(re.findall(r"Collected : (\d+)", output)[0])


def instructions_per_site(design: Design, work: str) -> float:
    binary = WORK / "target" / "release" / "probe"
    counts = []
    for sites in (20, 120):
        folder = write_crate(design.dependencies, program(design, sites, work))
        build_seconds(folder, "--release", flags=design.flags)
        counts.append((instructions(binary, 200) - instructions(binary, 100)) / 100)
    return (counts[1] - counts[0]) / 100


def site_costs(design: Design) -> Costs:
    """Measures a program of `SITES` sites more than a small one, so that fixed costs cancel."""
    binary = WORK / "target" / "release" / "probe"
    folder = write_crate(design.dependencies, program(design, 20))
    build_seconds(folder, "--release", flags=design.flags)
    fixed_code, fixed_data = section_bytes(binary)
    fixed_stack = int(run(binary, "1"))

    write_crate(design.dependencies, program(design, 20 + SITES))
    build_seconds(folder, "--release", flags=design.flags)
    code, data = section_bytes(binary)
    stack = int(run(binary, "1"))
    return Costs(
        instructions=instructions_per_site(design, ""),
        busy_instructions=instructions_per_site(design, "black_box"),
        stack=(stack - fixed_stack) / SITES * design.sites_in_function,
        code=(code - fixed_code) / SITES,
        data=(data - fixed_data) / SITES,
    )


def clean_build_seconds(dependencies: dict[str, str], rounds: int) -> dict[str, float]:
    """Times clean debug builds of an empty program, taking turns so that drift falls on all."""
    samples: dict[str, list[float]] = {name: [] for name in dependencies}
    for _ in range(rounds):
        for name, lines in dependencies.items():
            folder = write_crate(lines, "fn main() {}")
            shutil.rmtree(WORK / "clean", ignore_errors=True)
            samples[name].append(build_seconds(folder, "--target-dir", str(WORK / "clean")))
    return {name: min(seconds) for name, seconds in samples.items()}


def target(what: str, measured: float, bound: float, unit: str) -> str:
    verdict = "met" if round(measured, 2) <= bound else "**missed**"
    return f"| {what} | {measured:.2f}{unit} | ≤ {bound:g}{unit} | {verdict} |"


def print_site_costs(rounds: int) -> None:
    print("| each site | instructions | with work after | stack, B | code, B | data, B | 1,000 sites: debug, s | release, s |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    debug, release = rebuild_seconds(rounds=rounds), rebuild_seconds("--release", rounds=rounds)
    sites: dict[Design, Costs] = {}
    for design in DESIGNS:
        costs = sites[design] = site_costs(design)
        print(
            f"| {design.name} | {costs.instructions:.0f} | {costs.busy_instructions:.0f} | {costs.stack:.0f}"
            f" | {costs.code:.0f} | {costs.data:.0f} | {debug[design]:.2f} | {release[design]:.2f} |",
            flush=True,
        )

    ours, plain, anyhow = sites[JUST], sites[PLAIN], sites[ANYHOW]
    print(TARGETS)
    print(target("instructions per hop, against anyhow's `?`", ours.instructions / anyhow.instructions, 1, "×"))
    print(target("the same, with work after the hop", ours.busy_instructions / anyhow.busy_instructions, 1, "×"))
    print(target("stack per hop, against anyhow's `?`", ours.stack / anyhow.stack, 1, "×"))
    print(target("code per `just!`, beyond `?`", ours.code - plain.code, 48, " B"))
    print(target("debug build of 1,000 `just!`s, against `?`", debug[JUST] / debug[PLAIN], 2, "×"))
    print(target("release build of 1,000 `just!`s, against `?`", release[JUST] / release[PLAIN], 2, "×"))

    data = sites[without_source(in_tens(TRACED))].data - sites[in_tens(PLAIN)].data
    build = release[in_tens(TRACED)] / release[in_tens(PLAIN)]
    print(target("data per traced site, ten to a function, beyond `?`", data, 64, " B"))
    print(target("release build of 1,000 of those, against `?`", build, 1.5, "×"))


def print_clean_builds(rounds: int) -> None:
    builds = clean_build_seconds(
        {
            "errframe": ERRFRAME,
            "errframe without `cache`": ERRFRAME.replace(" }", ', default-features = false, features = ["std"] }'),
            "the facade": f'anyhow = {{ package = "errframe-anyhow", path = "{ROOT.as_posix()}/compat" }}',
            "anyhow with cached": 'anyhow = "1"\ncached = "4"',
            "anyhow with thiserror": 'anyhow = "1"\nthiserror = "2"',
            "anyhow": 'anyhow = "1"',
            "rootcause": 'rootcause = "0.13"',
        },
        rounds,
    )
    print("| clean debug build | s |\n|---|--:|")
    for name, seconds in builds.items():
        print(f"| {name} | {seconds:.1f} |")
    print(TARGETS)
    print(target("clean build, against anyhow with cached", builds["errframe"] / builds["anyhow with cached"], 1.25, "×"))
    facade = builds["the facade"] / builds["anyhow with thiserror"]
    print(target("the facade, against anyhow with thiserror", facade, 1.3, "×"))


def main() -> None:
    parts = {"sites": print_site_costs, "builds": print_clean_builds}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts, help="the cost of a site, or the time of a clean build")
    parser.add_argument("--rounds", type=int, default=5, help="a build time is the best of this many")
    arguments = parser.parse_args()
    parts[arguments.part](arguments.rounds)


if __name__ == "__main__":
    main()
