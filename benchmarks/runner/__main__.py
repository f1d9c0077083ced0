"""Times gpubmc, and any peers that are named, on families of kernels at growing sizes, and checks every verdict."""

import argparse
import fnmatch
import os
import platform
import re
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from families import Case, Family, UsageError, read_families
from measure import Outcome, Result, measure
from plot import write_plot
from tables import cell, write_csv, write_markdown
from tools import Genmc, Gpubmc, Gpumc, Oclgrind, Tool

ROOT = Path(__file__).resolve().parents[2]
MOST_STEPS = 20
STATUS = "Exit status: 0, or 1 after a wrong verdict or a crash, 2 for bad usage, 3 if no case got a verdict."


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a positive number, not {text}")
    return int(text)


def sizes(text: str) -> list[int]:
    return sorted({count(word) for word in text.split(",")})


def seconds(text: str) -> float:
    if not 0 < float(text) <= 1e6:
        raise argparse.ArgumentTypeError(f"expected more than 0 and at most 1000000 seconds, not {text}")
    return float(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__, epilog=STATUS)
    add = parser.add_argument
    add("patterns", nargs="*", metavar="FAMILY", help="only these families; * and ? are wildcards")
    add("--list", action="store_true", help="print the families, and run none")
    add("--gpubmc", metavar="PATH", default=str(ROOT / "build/gpubmc"), help="default: build/gpubmc")
    add("--gpumc", metavar="PATH", help="also run GPUMC, on the pthread harnesses")
    add("--genmc", metavar="PATH", help="also run GenMC, on the pthread harnesses without their scopes")
    add("--oclgrind", metavar="PATH", help="also run this oclgrind-kernel, on the OpenCL kernels")
    growth = parser.add_mutually_exclusive_group().add_argument
    growth("--steps", type=count, default=3, metavar="N", help="run N sizes, each twice the last (default: 3)")
    growth("--largest", dest="steps", action="store_const", const=MOST_STEPS, help="double until the first time-out")
    growth("--sizes", type=sizes, metavar="N,...", help="run these sizes")
    add("--form", choices=["correct", "bug", "both"], default="both", help="default: both")
    add("--engine", choices=["auto", "smt", "dpor", "both"], default="auto", help="gpubmc's engine (default: auto)")
    add("--repeat", type=count, default=3, metavar="N", help="runs of each case (default: 3)")
    add("--timeout", type=seconds, default=60, metavar="SECONDS", help="for each run (default: 60)")
    cores = len(os.sched_getaffinity(0))
    add("-j", "--jobs", type=count, default=cores, metavar="N", help="threads of each tool (default: every core)")
    add("--families", type=Path, default=ROOT / "benchmarks/families.toml", metavar="FILE", help="another list")
    add("--output", type=Path, default=ROOT / "build/benchmark", metavar="FOLDER", help="default: build/benchmark")
    return parser.parse_intermixed_args()


def choose_families(arguments: argparse.Namespace) -> list[Family]:
    families = read_families(arguments.families)
    chosen = set()
    for pattern in arguments.patterns or ["*"]:
        names = fnmatch.filter([family.name for family in families], pattern)
        if not names:
            raise UsageError(f"no family matches {pattern!r}; --list names them")
        chosen.update(names)
    return [family for family in families if family.name in chosen]


def program(option: str, path: str) -> str:
    found = shutil.which(path)
    if found is None:
        raise UsageError(f"{option}: there is no program {path!r}")
    return str(Path(found).absolute())


def choose_tools(arguments: argparse.Namespace) -> list[Tool]:
    path = program("--gpubmc", arguments.gpubmc)
    tools: list[Tool] = [Gpubmc("gpubmc", path, arguments.jobs, arguments.engine, arguments.timeout)]
    if arguments.gpumc is not None:
        tools.append(Gpumc("GPUMC", program("--gpumc", arguments.gpumc), arguments.jobs))
    if arguments.genmc is not None:
        tools.append(Genmc("GenMC", program("--genmc", arguments.genmc), arguments.jobs))
    if arguments.oclgrind is not None:
        tools.append(Oclgrind("Oclgrind", program("--oclgrind", arguments.oclgrind), arguments.jobs))
    return tools


def cases_of(family: Family, arguments: argparse.Namespace) -> list[Case]:
    forms = {"correct": [False], "bug": [True], "both": [False, True]}[arguments.form]
    chosen = arguments.sizes or [family.first << step for step in range(arguments.steps)]
    cases = [Case(family, size, has_bug) for size in chosen for has_bug in forms]
    for case in cases:
        # A size that a family cannot take is refused before the first run.
        case.expand(" ".join(family.options + family.simulation))
    return cases


def climb(cases: list[Case], tools: list[Tool], arguments: argparse.Namespace) -> Iterator[Result]:
    """A tool leaves a form at the first size that it does not pass. Bugs grow only as far as the correct form."""
    stopped: set[tuple[str, bool]] = set()
    last_size: dict[str, int] = {}
    for case in cases:
        for tool in tools:
            outgrown = case.has_bug and case.size > last_size.get(tool.name, case.size)
            if not tool.accepts(case.family) or (tool.name, case.has_bug) in stopped or outgrown:
                continue
            result = measure(tool, case, arguments.repeat, arguments.timeout)
            if not case.has_bug:
                last_size[tool.name] = case.size
            if not result.passed:
                stopped.add((tool.name, case.has_bug))
            yield result


def describe_method(arguments: argparse.Namespace) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(encoding="utf-8"), re.MULTILINE)
    return (
        f"Processor: {model[1] if model else platform.machine()}. Threads for each tool: {arguments.jobs}. "
        f"Engine: {arguments.engine}. Runs of each case: {arguments.repeat}. Time limit: {arguments.timeout:g} s.\n\n"
        "Times are medians of wall time. Memory is the peak of the largest process. Both include the compiler."
        + (" Oclgrind tests one run on one input." if arguments.oclgrind else "")
    )


def show(result: Result) -> None:
    case = result.case
    line = f"{case.family.name:<24} {case.size:>8} {case.form:<8} {result.tool:<9} {cell(result)}"
    print(f"{line}: {result.remark}" if result.remark else line, flush=True)
    if result.failed:
        print(f"  {shlex.join(result.command)}", flush=True)


def benchmark(arguments: argparse.Namespace) -> int:
    families = choose_families(arguments)
    if arguments.list:
        for family in families:
            print(f"{family.name:<24} {family.file.name:<18} from {family.first} {family.unit}")
        return 0
    tools = choose_tools(arguments)
    if shutil.which("gnuplot") is None:
        raise UsageError("the plot needs gnuplot; run scripts/install-packages benchmark")
    ladders = [cases_of(family, arguments) for family in families]
    method = describe_method(arguments)
    arguments.output.mkdir(parents=True, exist_ok=True)
    results: list[Result] = []
    try:
        for cases in ladders:
            for result in climb(cases, tools, arguments):
                results.append(result)
                show(result)
    finally:
        # An interrupted run keeps what it has measured.
        if results:
            write_csv(arguments.output / "results.csv", results)
            write_markdown(arguments.output / "results.md", results, method)
            write_plot(arguments.output / "scaling.svg", results, arguments.timeout)
    outcomes = [result.outcome for result in results]
    print(", ".join(f"{outcomes.count(outcome)} {outcome.value.lower()}" for outcome in Outcome))
    print(f"Wrote results.md, results.csv and scaling.svg in {arguments.output}")
    if any(result.failed for result in results):
        return 1
    return 0 if Outcome.PASS in outcomes else 3


def main() -> int:
    # The tools run in sessions of their own, so they must be stopped on the way out.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        return benchmark(parse_arguments())
    except (UsageError, OSError, subprocess.CalledProcessError) as error:
        print(f"scripts/benchmark: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
