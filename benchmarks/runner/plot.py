"""Draws time against size with gnuplot, on logarithmic axes, in one panel for each family."""

import math
import subprocess
from pathlib import Path

from measure import Outcome, Result

# From Okabe and Ito's palette, which suits colour-blind readers.
COLOURS = {"gpubmc": "#0072b2", "GPUMC": "#d55e00", "GenMC": "#009e73", "Oclgrind": "#cc79a7"}
CORRECT = "linespoints pointtype 7 pointsize 0.5 linewidth 2"
BUG = "linespoints pointtype 6 pointsize 0.5 dashtype 2"
TIME_OUT = "points pointtype 2 linewidth 2"
COLUMNS, PANEL_WIDTH, PANEL_HEIGHT, KEY_HEIGHT = 5, 270, 210, 50


def _label(size: int) -> str:
    for suffix, unit in (("M", 2**20), ("K", 2**10)):
        if size % unit == 0:
            return f"{size // unit}{suffix}"
    return str(size)


def _panel(results: list[Result], limit: float) -> list[str]:
    family = results[0].case.family
    sizes = sorted({result.case.size for result in results})
    tics = ", ".join(f"'{_label(size)}' {size}" for size in sizes[:: math.ceil(len(sizes) / 6)])
    curves, data = [f"{limit} notitle linecolor '#999999'"], []
    for rank, (tool, colour) in enumerate(COLOURS.items()):
        own = [result for result in results if result.tool == tool]
        for style, chosen in (
            (CORRECT, [result for result in own if result.passed and not result.case.has_bug]),
            (BUG, [result for result in own if result.passed and result.case.has_bug]),
            # Time-outs can coincide, so each cross is smaller than those under it.
            (
                f"{TIME_OUT} pointsize {2 - rank / 2.5}",
                [result for result in own if result.outcome is Outcome.TIME_OUT],
            ),
        ):
            if chosen:
                curves.append(f"'-' notitle with {style} linecolor '{colour}'")
                data += [*(f"{result.case.size} {min(result.seconds, limit)}" for result in chosen), "e"]
    return [
        f"set title '{family.name}' offset 0,-0.7",
        f"set xlabel '{family.unit}' offset 0,0.5",
        f"set xrange [{sizes[0] / 1.3}:{sizes[-1] * 1.3}]",
        f"set xtics ({tics})",
        "plot " + ", ".join(curves),
        *data,
    ]


def _key(tools: set[str], share: float) -> list[str]:
    entries = [(tool, "lines linewidth 4", colour) for tool, colour in COLOURS.items() if tool in tools]
    entries += [("correct form", CORRECT, "black"), ("bug found", BUG, "black"), ("time-out", TIME_OUT, "black")]
    entries += [("time limit", "lines", "#999999")]
    return [
        f"reset; unset border; unset tics; set margins 1,1,0,0; set origin 0,{1 - share}; set size 1,{share}",
        "set key center center horizontal Left reverse samplen 3",
        "plot [0:1][0:1] "
        + ", ".join(f"-1 title '{title}' with {style} linecolor '{colour}'" for title, style, colour in entries),
    ]


def write_plot(path: Path, results: list[Result], limit: float) -> None:
    families = list(dict.fromkeys(result.case.family for result in results))
    columns = min(COLUMNS, max(3, len(families)))
    height = math.ceil(len(families) / columns) * PANEL_HEIGHT + KEY_HEIGHT
    floor = 10 ** math.floor(math.log10(min(limit, *(result.seconds for result in results))))
    script = [
        f"set terminal svg size {columns * PANEL_WIDTH},{height} font 'sans-serif,11' noenhanced background 'white'",
        f"set logscale xy; set yrange [{floor}:{limit * 2}]; set format y '%g s'",
        "set border 3; set tics nomirror; unset mytics; set grid linetype 1 linecolor '#e8e8e8'",
        "set multiplot",
        f"set size {1 / columns},{PANEL_HEIGHT / height}",
    ]
    for index, family in enumerate(families):
        row, column = divmod(index, columns)
        script.append(f"set origin {column / columns},{1 - (KEY_HEIGHT + (row + 1) * PANEL_HEIGHT) / height}")
        script += _panel([result for result in results if result.case.family == family], limit)
    script += [*_key({result.tool for result in results}, KEY_HEIGHT / height), "unset multiplot", ""]
    drawn = subprocess.run(["gnuplot", "-d"], input="\n".join(script).encode(), stdout=subprocess.PIPE, check=True)
    path.write_bytes(drawn.stdout)
