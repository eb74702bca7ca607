#!/usr/bin/env python3
"""Reads what the vector_vs_list benchmark prints, and writes a chart of its growth rows as SVG."""

import math
import re
import sys

ROW = re.compile(r"^\| after (\d+) rethrows \| (.+?) \| ([\d.]+) \| \S+ \| (\d+) B live \|$", re.MULTILINE)
COLOURS = {"errframe": "#0b6bcb", "shared vector": "#c2410c"}
WIDTH, HEIGHT, TOP = 290, 200, 44
DECADES = 6

# For each design, its points: a number of rethrows and a measure.
Series = dict[str, list[tuple[int, float]]]


def text(x: float, y: float, words: str, anchor: str, colour: str = "#333") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def power_label(power: int, units: list[str]) -> str:
    return f"{10 ** (power % 3)}{units[power // 3]}"


def panel(left: int, title: str, units: list[str], series: Series) -> list[str]:
    """Draws one plot with two logarithmic axes. `units` name each factor of a thousand."""
    powers = [math.log10(value) for points in series.values() for _, value in points]
    low, high = math.floor(min(powers)), math.ceil(max(powers))

    def x(power: float) -> float:
        return left + WIDTH * power / DECADES

    def y(power: float) -> float:
        return TOP + HEIGHT * (high - power) / (high - low)

    parts = [text(x(DECADES / 2), TOP - 20, title, "middle")]
    for power in range(low, high + 1):
        parts.append(f'<path d="M{left} {y(power):.0f}h{WIDTH}" stroke="#e2e2e2"/>')
        parts.append(text(left - 8, y(power) + 4, power_label(power, units), "end"))
    for power in range(DECADES + 1):
        parts.append(text(x(power), TOP + HEIGHT + 18, power_label(power, ["", "k", "M"]), "middle"))
    parts.append(text(x(DECADES / 2), TOP + HEIGHT + 38, "rethrows of one stored failure", "middle"))

    for design, points in series.items():
        places = [(x(math.log10(rethrows)), y(math.log10(value))) for rethrows, value in points]
        line = " ".join(f"{across:.0f},{down:.0f}" for across, down in places)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{COLOURS[design]}" stroke-width="2.5"/>')
        parts.append(text(places[-1][0] - 20, places[-1][1] - 8, design, "end", COLOURS[design]))
    return parts


def main() -> None:
    times: Series = {}
    sizes: Series = {}
    for rethrows, design, nanoseconds, live_bytes in ROW.findall(sys.stdin.read()):
        times.setdefault(design, []).append((int(rethrows), float(nanoseconds)))
        sizes.setdefault(design, []).append((int(rethrows), float(live_bytes)))
    if not times:
        raise SystemExit("expected the output of `cargo bench --bench vector_vs_list`")

    print('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 296" font-family="sans-serif" font-size="13">')
    print('<rect width="760" height="296" fill="#fff"/>')
    print(*panel(66, "Time to rethrow once and read the frames", [" ns", " µs", " ms"], times), sep="\n")
    print(*panel(446, "Live heap", [" B", " kB", " MB"], sizes), sep="\n")
    print("</svg>")


if __name__ == "__main__":
    main()
