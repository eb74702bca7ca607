"""Compares the trace in an error's report with the native stack in the same report.

It reads the sources by itself, so that a function which `cargo errframe` overlooks counts as missed.
"""

import re
from dataclasses import dataclass
from pathlib import Path

FRAME = re.compile(r"^ +at (?P<path>.+?) \((?P<file>[^()]+?):(?P<line>\d+):\d+\)", re.MULTILINE)
CALL = re.compile(r"^[ |]*\d+: (?P<path>.+) \((?P<file>[^()]+?):(?P<line>\d+)(:\d+)?\)$", re.MULTILINE)


@dataclass(frozen=True)
class Function:
    file: str
    line: int
    name: str
    can_fail: bool


def function_at(package: Path, mention: re.Match[str]) -> Function | None:
    """Finds the definition of a function of the package. A closure counts as its function."""
    file = package / mention["file"]
    if not file.is_relative_to(package / "src") or not file.is_file() or file.name == "driver.rs":
        return None
    path = re.sub(r"(^|::)\{.*", "", mention["path"])
    # Generic arguments can nest, so the innermost go first.
    while (shorter := re.sub(r"<[^<>]*>", "", path)) != path:
        path = shorter
    # Debug information may call a closure just `{closure#0}`. Then its position has to tell.
    name = re.escape(path.rstrip(":").split("::")[-1]) or r"\w+"
    text = file.read_text()
    definitions = [
        Function(str(file.relative_to(package)), text.count("\n", 0, found.start()) + 1, found[1],
                 can_fail=bool(re.search(r"->.*Result", found[0], re.DOTALL)))
        for found in re.finditer(rf"\bfn ({name})\b[^{{]*", text)
    ]
    above = [one for one in definitions if one.line <= int(mention["line"])]
    # Code from an attribute has that attribute's line, and derived code has no definition.
    return next(iter(above[-1:] or definitions), None)


def compare(package: Path, report: str) -> tuple[set[Function], set[Function]]:
    """Returns the fallible functions on the stack, and those of them that the trace names."""
    trace, _, stack = report.partition("Native backtrace:")
    assert CALL.search(stack), f"no native stack in:\n{report}"
    on_stack = [function_at(package, call) for call in CALL.finditer(stack)]
    fallible = {function for function in on_stack if function and function.can_fail}
    named = {function_at(package, frame) for frame in FRAME.finditer(trace)}
    return fallible, {function for function in fallible if function in named}
