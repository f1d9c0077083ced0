"""Writes the results as Markdown to read, and as CSV to work on."""

import csv
import shlex
from pathlib import Path

from measure import Outcome, Result


def cell(result: Result) -> str:
    if not result.passed:
        return result.outcome.value
    seconds = f"{result.seconds:.3g}" if result.seconds < 100 else f"{result.seconds:.0f}"
    return f"{seconds} s, {result.megabytes:.0f} MB"


def _table(head: list[str], rows: list[list[str]]) -> list[str]:
    lines = ["| " + " | ".join(row) + " |" for row in [head, *rows]]
    return [lines[0], "|" + "---|" * len(head), *lines[1:], ""]


def _largest(series: list[Result]) -> str:
    passes = [result for result in series if result.passed]
    parts = [f"{result.case.size:,} ({cell(result)})" for result in passes[-1:]]
    parts += [f"{result.outcome.value} at {result.case.size:,}" for result in series if not result.passed]
    return "; ".join(parts)


def write_markdown(path: Path, results: list[Result], method: str) -> None:
    tools = list(dict.fromkeys(result.tool for result in results))
    correct = [result for result in results if not result.case.has_bug]
    lines = ["# Benchmarks", "", method, ""]
    if correct:
        rows = []
        for family in dict.fromkeys(result.case.family for result in correct):
            own = [result for result in correct if result.case.family == family]
            cells = [_largest([result for result in own if result.tool == tool]) for tool in tools]
            rows.append([family.name, family.unit, *cells])
        lines += ["## Largest size verified, of those tried", "", *_table(["family", "size in", *tools], rows)]
    cell_of = {(result.case, result.tool): cell(result) for result in results}
    rows = [
        [case.family.name, f"{case.size:,}", case.expected, *(cell_of.get((case, tool), "") for tool in tools)]
        for case in dict.fromkeys(result.case for result in results)
    ]
    lines += ["## Every case", "", *_table(["family", "size", "expected", *tools], rows)]
    path.write_text("\n".join(lines), encoding="utf-8")


def _record(result: Result) -> dict[str, object]:
    has_time = result.outcome is not Outcome.TIME_OUT
    return {
        "family": result.case.family.name,
        "size": result.case.size,
        "form": result.case.form,
        "tool": result.tool,
        "outcome": result.outcome.value,
        "verdict": result.answer.verdict,
        "runs": len(result.times),
        "median_seconds": f"{result.seconds:.4f}" if has_time else "",
        "least_seconds": f"{min(result.times):.4f}" if has_time else "",
        "most_seconds": f"{max(result.times):.4f}" if has_time else "",
        "peak_megabytes": f"{result.megabytes:.0f}",
        "own_peak_megabytes": result.answer.own_megabytes,
        "remark": result.remark,
        "command": shlex.join(result.command),
    }


def write_csv(path: Path, results: list[Result]) -> None:
    records = [_record(result) for result in results]
    with path.open("w", newline="", encoding="utf-8", errors="replace") as file:
        writer = csv.DictWriter(file, list(records[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(records)
