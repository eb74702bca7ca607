"""Compares a trace with the native stack at the failure's origin.

The stack comes from gdb, on cargo's own build. Functions are found in the sources by a reader of our
own, so that one which the tool overlooks counts as missed.
"""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cases import ERROR_MAKERS

FRAME = re.compile(r"^ +at .+? \((?P<file>[^()]+?):(?P<line>\d+):\d+\)", re.MULTILINE)
NOT_CODE = re.compile(r'''//[^\n]*|/\*.*?\*/|\bb?r(#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^\\'])\'''', re.DOTALL)
SIGNATURE = re.compile(r"\bfn\s+(\$?\w+)((?:\[[^\]]*\]|[^{;])*)\{")
# The executor's own results say nothing of the task that it polls.
EXECUTOR = re.compile(r"/tokio-[^/]*/src/(runtime|task|loom|future)/")


@dataclass(frozen=True)
class Function:
    file: Path
    first_line: int
    last_line: int
    name: str
    can_fail: bool

    def __str__(self) -> str:
        return f"{self.name} ({'/'.join(self.file.parts[-3:])}:{self.first_line})"


@cache
def functions_in(file: Path) -> list[Function]:
    text = NOT_CODE.sub(lambda found: "\n" * found[0].count("\n"), file.read_text())
    functions = []
    for signature in SIGNATURE.finditer(text):
        depth, end = 1, len(text)
        for brace in re.compile("[{}]").finditer(text, signature.end()):
            depth += 1 if brace[0] == "{" else -1
            if depth == 0:
                end = brace.end()
                break
        # Without its arguments and bounds, in which a closure's type may have a `Result`.
        output = re.split(r"\bwhere\b", signature[2])[0]
        while (shorter := re.sub(r"\([^()]*\)", "", output)) != output:
            output = shorter
        can_fail = "->" in output and "Result" in output.rpartition("->")[2]
        lines = (text.count("\n", 0, place) + 1 for place in (signature.start(), end))
        functions.append(Function(file, next(lines), next(lines), signature[1], can_fail))
    return functions


def function_at(file: Path, line: int) -> Function | None:
    """A closure counts as its function. Derived code has none."""
    around = [one for one in functions_in(file) if one.first_line <= line <= one.last_line]
    return around[-1] if around else None


def native_stack(command: list[str], origin: Path, text: str, folder: Path,
                 environment: dict[str, str]) -> list[Function]:
    """Returns the functions outside the standard library, innermost first."""
    lines = [f"{origin}:{number}" for number, line in enumerate(origin.read_text().splitlines(), 1)
             if text in line and not line.lstrip().startswith("//")]
    output = folder.parent / "stack.json"
    output.unlink(missing_ok=True)
    settings = {"ORIGIN_LINES": json.dumps(lines), "STACK_FILE": str(output)}
    script = Path(__file__).parent / "last_stack.py"
    with open(folder / "text") as stdin:
        subprocess.run(["gdb", "-nx", "-batch", "-x", script, "--args", *command], cwd=folder,
                       env=environment | settings, stdin=stdin, capture_output=True, check=False)
    if not output.exists():
        raise LookupError(f"the program never reached `{text}` in {origin}")
    places = [(Path(os.path.normpath(file)), line) for file, line in json.loads(output.read_text())]
    found = [function_at(file, line) for file, line in places
             if file.suffix == ".rs" and file.is_file() and "rustlib" not in file.parts]
    return [function for function in found if function]


def named_in(trace: str, packages: dict[str, Path], workspace: Path) -> set[Function]:
    places = []
    for frame in FRAME.finditer(trace):
        first, _, rest = frame["file"].partition("/")
        file = packages[first] / rest if first in packages else workspace / frame["file"]
        places.append(function_at(Path(os.path.normpath(file)), int(frame["line"])))
    return {function for function in places if function}


@dataclass(frozen=True)
class Verdict:
    # The functions on the stack that can fail.
    on_the_way: set[Function]
    # Those of them that the path lacks, and those of these that the guess below it has.
    missed: set[Function]
    guessed: set[Function]
    # Those in the path that are not on the stack.
    wrong: set[Function]


def compare(stack: list[Function], trace: str, packages: dict[str, Path], workspace: Path) -> Verdict:
    """Of several candidates, only the first counts."""
    path, _, guess = trace.partition("\n[2/")[0].partition("\n  a guess")
    named = named_in(path, packages, workspace)
    on_the_way = {one for one in stack if one.can_fail and not EXECUTOR.search(one.file.as_posix())}
    missed = on_the_way - named
    wrong = {one for one in named if one not in stack and (one.file.name, one.name) not in ERROR_MAKERS}
    return Verdict(on_the_way, missed, missed & named_in(guess, packages, workspace), wrong)
