#!/usr/bin/env python3
"""Tries `cargo errframe run` and `test` on published programs, and prints what it finds as tables.

It needs Linux and gdb, and takes too long for CI. It exits with 1 if a program behaved otherwise
than under cargo, or a trace had a wrong frame.
"""

import argparse
import json
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import costs
import judge
from cases import BORE_PORT, CASES, FILES, LOOPBACK, Case
from packages import CARGO, ENVIRONMENT, PROGRAMS, SUITES, Package

ROOT = Path(__file__).resolve().parents[2]
NOTE = re.compile(r"^errframe: `(\w+)` is (?:built untraced|traced but).*\n", re.MULTILINE)
# A time in a log, and the id of a thread that panicked.
VARYING = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z|\(\d+\)(?= panicked)")


class Trial:
    def __init__(self, folder: Path, tool: str) -> None:
        self.folder, self.tool = folder, tool
        self.inputs = folder / "inputs"
        self.environment = ENVIRONMENT | {"CARGO_TARGET_DIR": str(folder / "target"),
                                          "CARGO_INCREMENTAL": "0",
                                          "_ZO_DATA_DIR": str(self.inputs / "zoxide")}
        self.notes: set[str] = set()
        self.faults: list[str] = []
        shutil.rmtree(self.inputs, ignore_errors=True)
        for name, data in FILES.items():
            (self.inputs / name).parent.mkdir(parents=True, exist_ok=True)
            (self.inputs / name).write_bytes(data)

    def unpacked(self, package: Package) -> Path:
        return package.unpack(self.folder / "packages")

    def options(self, package: Package) -> list[str]:
        return ["-q", f"--manifest-path={self.unpacked(package)}/Cargo.toml", *package.options]

    def run(self, command: list[str], environment: dict[str, str]) -> tuple[int, str, str]:
        done = subprocess.run(command, cwd=self.inputs, env=environment, input=FILES["text"].decode(),
                              capture_output=True, text=True, check=False)
        self.notes |= {note[0] for note in NOTE.finditer(done.stderr)}
        return done.returncode, VARYING.sub("", done.stdout), VARYING.sub("", NOTE.sub("", done.stderr))

    def dependencies(self, package: Package) -> dict[str, Path]:
        """Returns the folder of each package in the program, by its name and by its folder's."""
        command = [CARGO, "metadata", "--format-version=1", "--filter-platform=host-tuple"]
        metadata = json.loads(subprocess.check_output([*command, *self.options(package)]))
        folders = {one["name"]: Path(one["manifest_path"]).parent for one in metadata["packages"]}
        return folders | {Path(one["manifest_path"]).parent.name: Path(one["manifest_path"]).parent
                          for one in metadata["packages"]}

    def fail(self, case: Case, folders: dict[str, Path]) -> judge.Verdict:
        package, name = PROGRAMS[case.program], f"{case.program} {case.command}"
        environment = self.environment | {key: value.format(here=self.inputs)
                                          for key, value in case.environment.items()}
        words = ["run", *self.options(package), "--bin", case.program, "--", *case.arguments]
        plain = self.run([CARGO, *words], environment)
        status, stdout, stderr = self.run([self.tool, *words], environment)
        own, start, trace = stderr.partition("\nerrframe: ")
        if (status, stdout, own) != plain or status == 0:
            self.faults.append(f"{name}: {plain} under cargo, and {(status, stdout, own)} traced")
        holder, _, file = case.file.partition("/")
        program = str(self.folder / "target/debug" / case.program)
        try:
            stack = judge.native_stack([program, *case.arguments], folders[holder] / file, case.text,
                                       self.inputs, environment)
        except (LookupError, OSError) as error:
            self.faults.append(f"{name}: {error}")
            stack = []
        verdict = judge.compare(stack, trace, folders, self.unpacked(package))
        self.faults += [f"{name}: wrong frame in {one}" for one in verdict.wrong if stack]
        with open(self.folder / "traces" / case.program, "a") as log:
            print(f"$ {name}\n{own[-400:]}{start}{trace}", *(f"MISSED {one}" for one in verdict.missed),
                  *(f"WRONG {one}" for one in verdict.wrong), "", sep="\n", file=log)
        return verdict

    def programs(self, names: list[str]) -> None:
        print("| program | errors | failures | functions on the way | named | in a guess | wrong |")
        print("|---|---|--:|--:|--:|--:|--:|")
        (self.folder / "traces").mkdir(exist_ok=True)
        for name in filter(PROGRAMS.__contains__, names):
            package = PROGRAMS[name]
            (self.folder / "traces" / name).write_text("")
            folders = self.dependencies(package)
            with socket.socket() as held:
                held.bind((LOOPBACK, BORE_PORT))
                verdicts = [self.fail(case, folders) for case in CASES if case.program == name]
            counts = [map(len, (one.on_the_way, one.missed, one.guessed, one.wrong)) for one in verdicts]
            on_way, missed, guessed, wrong = map(sum, zip(*counts))
            print(f"| {package.name} {package.version} | {package.errors} | {len(counts)} | {on_way} "
                  f"| {on_way - missed} | {guessed} | {wrong} |", flush=True)

    def service(self) -> None:
        """Sends bore's server a bad message, which it handles, and waits for `--follow` to show it."""
        command = [self.tool, "run", "--follow=bore", *self.options(PROGRAMS["bore"]), "--", "server",
                   f"--bind-addr={LOOPBACK}"]
        with subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, text=True) as server:
            assert server.stdout and server.stderr and "listening" in server.stdout.readline()
            with socket.create_connection((LOOPBACK, BORE_PORT)) as client:
                client.sendall(b"not json\0")
                time.sleep(1)
                # Killed outright, the tool can write nothing more.
                server.kill()
            shown = server.stderr.read()
        print(f"Within a second, `--follow` on bore's server showed:\n{shown}")
        if "handle_connection" not in shown:
            self.faults.append("--follow did not show bore's failure")

    def suites(self, names: list[str]) -> None:
        print("| test suite | tests | results that differ |\n|---|--:|--:|")
        for package in (SUITES[name] for name in names if name in SUITES):
            results = []
            for program in [CARGO, self.tool]:
                words = ["test", "--no-fail-fast", *self.options(package), "--", "--format=pretty"]
                status, stdout, _ = self.run([program, *words], self.environment)
                results.append({str(status), *re.findall(r"^test .* \.\.\. \w+", stdout, re.MULTILINE)})
            differ = results[0] ^ results[1]
            self.faults += [f"{package.name}: {result}" for result in differ]
            print(f"| {package.name} {package.version} | {len(results[0]) - 1} | {len(differ)} |", flush=True)

    def times(self, names: list[str], rounds: int) -> None:
        costs.heading()
        for name in names:
            costs.build(PROGRAMS[name], self.folder / "timed", self.tool, rounds)
        jobs = {"total": b"name,amount\n" + b"some name,12345\n" * 12_000_000,
                "xml-analyze": b"<a>" + b'<b c="d">some text</b>\n' * 1_000_000 + b"</a>"}
        for name, data in jobs.items():
            (self.inputs / name).write_bytes(data)
            package = PROGRAMS[name]
            costs.parse_job(package, self.unpacked(package), self.inputs / name, self.tool, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where packages, builds and traces are kept")
    parser.add_argument("parts", nargs="+", choices=["programs", "service", "suites", "times", "memory"],
                        help="`times` takes about five minutes on an idle machine, once the tool is built")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="of programs or suites")
    parser.add_argument("--tool", help="a built cargo-errframe, in place of a release build of this one")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    folder = options.folder.resolve()
    if not options.tool:
        subprocess.run([CARGO, "build", "--release", "--package=cargo-errframe",
                        f"--target-dir={folder / 'tool'}"], cwd=ROOT, check=True)
    trial = Trial(folder, options.tool or str(folder / "tool/release/cargo-errframe"))
    parts = {"programs": lambda: trial.programs(options.only or list(PROGRAMS)),
             "service": trial.service,
             "suites": lambda: trial.suites(options.only or list(SUITES)),
             "times": lambda: trial.times(options.only or ["total", "hexyl"], options.rounds),
             "memory": lambda: costs.memory(folder / "handler", trial.tool)}
    for part in options.parts:
        parts[part]()
        print()
    rewritten = {path.parent.name.rpartition("-")[0] for path in folder.glob("target/errframe/**/*.errframe/mirror")}
    print(f"{len(rewritten)} crates were rewritten, and {len(trial.notes)} notes say that one was not wholly traced.")
    print(*sorted(trial.notes), *(f"{fault}\n" for fault in trial.faults), sep="", end="")
    sys.exit(1 if trial.faults else 0)


if __name__ == "__main__":
    main()
