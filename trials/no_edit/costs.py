"""What tracing costs: time to build, time to run, and memory."""

import os
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from packages import CARGO, ENVIRONMENT, Package

Seconds = tuple[float, float]

HANDLER = """
fn parse(text: &str) -> Result<u8, std::num::ParseIntError> { Ok(text.parse::<u8>()? / 2) }
fn fail(times: u64) { (0..times).for_each(|_| assert!(parse(std::hint::black_box("x")).is_err())) }
fn main() {
    let numbers: Vec<u64> = std::env::args().skip(1).map(|word| word.parse().unwrap()).collect();
    (0..numbers[0]).for_each(|_| { let n = numbers[1]; std::thread::spawn(move || fail(n)).join().unwrap() });
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    println!("{}", status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap());
}
"""


def timed(command: list[str], folder: Path) -> Seconds:
    """Returns the seconds on the clock, and those of all processors."""
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start = time.perf_counter(), used()
    subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, check=True)
    return time.perf_counter() - start[0], used() - start[1]


def ratios(name: str, measure: Callable[[str], Seconds], tool: str, rounds: int) -> None:
    """Takes turns between cargo and the tool, and prints the ratios of their least times."""
    turns = [(measure(CARGO), measure(tool)) for _ in range(rounds)]
    plain, traced = ([min(turn[side][kind] for turn in turns) for kind in (0, 1)] for side in (0, 1))
    print(f"| {name} | {plain[0]:.2f} s | {traced[0] / plain[0]:.2f}× "
          f"| {plain[1]:.2f} s | {traced[1] / plain[1]:.2f}× |", flush=True)


def heading() -> None:
    print("| | cargo, on the clock | traced | cargo, all processors | traced |\n|---|--:|--:|--:|--:|")


def build(package: Package, parent: Path, tool: str, rounds: int) -> None:
    shutil.rmtree(parent, ignore_errors=True)
    folder = package.unpack(parent)
    subprocess.run([CARGO, "fetch"], cwd=folder, capture_output=True, check=True)
    main = folder / "src/main.rs"
    # The programs with a driver succeed with no argument, and the others print their version.
    arguments = ["run", *package.options, *([] if package.has_driver else ["--", "--version"])]

    def clean(program: str) -> Seconds:
        target = folder / "target" / ("debug" if program == CARGO else "errframe")
        shutil.rmtree(target, ignore_errors=True)
        return timed([program, *arguments], folder)

    def edited(program: str) -> Seconds:
        if program == CARGO:
            head, start, rest = main.read_text().partition("fn main(")
            rest = rest.replace("{", f"{{ std::hint::black_box({time.time_ns()}_u64);", 1)
            main.write_text(head + start + rest)
        return timed([program, *arguments], folder)

    ratios(f"{package.program}: clean build", clean, tool, rounds)
    ratios(f"{package.program}: rebuild after one edit", edited, tool, rounds)


def parse_job(package: Package, folder: Path, data: Path, tool: str, rounds: int) -> None:
    """Times a release build: with the start of cargo and of the tool, and then the program alone."""
    def run(program: str) -> Seconds:
        return timed([program, "run", "--release", "--bin", package.program, str(data)], folder)

    def alone(program: str) -> Seconds:
        built = folder / "target" / ("" if program == CARGO else "errframe") / "release" / package.program
        with tempfile.TemporaryDirectory() as journals:
            return timed(["env", f"ERRFRAME_JOURNALS={journals}", str(built), str(data)], folder)

    run(CARGO), run(tool)
    name = f"{package.program}: parsing {data.stat().st_size >> 20} MB"
    ratios(f"{name}, the whole command", run, tool, rounds)
    ratios(f"{name}, the program alone", alone, tool, rounds)


def memory(folder: Path, tool: str) -> None:
    (folder / "src").mkdir(parents=True, exist_ok=True)
    (folder / "Cargo.toml").write_text('[package]\nname = "handler"\nedition = "2024"\n[workspace]\n')
    (folder / "src/main.rs").write_text(HANDLER)
    print("| threads, one after another | handled failures on each | peak memory |\n|--:|--:|--:|")
    for threads, failures in [(1, 100_000), (1, 100_000_000), (10, 10_000), (1000, 10_000)]:
        peak = subprocess.check_output([tool, "run", "-q", "--release", str(threads), str(failures)],
                                       cwd=folder, env=os.environ, text=True)
        print(f"| {threads:,} | {failures:,} | {int(peak):,} kB |", flush=True)
