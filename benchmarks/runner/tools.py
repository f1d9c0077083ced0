"""How gpubmc and each of its peers is called, and how its answer is read."""

import json
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from families import Case, Family
from process import Run


@dataclass(frozen=True)
class Answer:
    verdict: str  # "verified", a kind of finding, "inconclusive" or "error".
    reason: str = ""
    own_megabytes: int | None = None  # The tool's own account of its peak, without its compiler.


def _failure(run: Run) -> Answer:
    ending = f"signal {-run.status}" if run.status < 0 else f"exit status {run.status}"
    lines = f"{run.errors}\n{run.output}".strip().splitlines()
    complaints = [line for line in lines if re.search("error|warning", line, re.IGNORECASE)]
    return Answer("error", ": ".join([ending, *(complaints or lines)[:1]]))


@dataclass(frozen=True)
class Tool(ABC):
    name: str
    path: str
    jobs: int

    @abstractmethod
    def accepts(self, family: Family) -> bool: ...

    @abstractmethod
    def prepare(self, case: Case, scratch: Path) -> list[str]:
        """Writes any files that the run needs, and returns its command."""

    @abstractmethod
    def answer(self, run: Run) -> Answer: ...


@dataclass(frozen=True)
class Gpubmc(Tool):
    engine: str
    limit: float

    def accepts(self, family: Family) -> bool:
        return True

    def prepare(self, case: Case, scratch: Path) -> list[str]:
        # Its own limit comes later, so that every tool is stopped in the same way.
        limits = ["--jobs", str(self.jobs), "--timeout", str(self.limit + 10)]
        choices = ["--engine", self.engine, "--format", "json"]
        return [self.path, "check", str(case.family.file), *case.options(), *choices, *limits]

    def answer(self, run: Run) -> Answer:
        try:
            report = json.loads(run.output)
            verdict = report["verdict"]
            if verdict == "error":
                return Answer(verdict, report["reason"])
            if run.status != {"verified": 0, "violation": 1, "inconclusive": 3}[verdict]:
                return _failure(run)
            if verdict == "violation":
                verdict = report["findings"][0]["kind"]
            return Answer(verdict, report["reason"], report["stats"]["counts"].get("peak megabytes"))
        except (ValueError, LookupError, TypeError):
            return _failure(run)


class Genmc(Tool):
    def accepts(self, family: Family) -> bool:
        return family.is_harness

    def prepare(self, case: Case, scratch: Path) -> list[str]:
        flags = ["--rc11", "--disable-estimation", "--disable-sr", "--disable-mm-detector", f"--nthreads={self.jobs}"]
        flags += case.family.genmc_flags
        return [self.path, *flags, "--", "-DNO_SCOPES", *case.options(), str(case.family.file)]

    def answer(self, run: Run) -> Answer:
        text = run.output + run.errors
        if run.status < 0:
            return _failure(run)
        # The first wording is GenMC's, and the second GPUMC's.
        if "Non-atomic race" in text or "Error detected: Race Detected" in text:
            return Answer("data-race")
        if "Safety violation" in text:
            return Answer("assertion")
        return Answer("verified") if run.status == 0 and "No errors were detected" in text else _failure(run)


class Gpumc(Genmc):
    def prepare(self, case: Case, scratch: Path) -> list[str]:
        model = ["--wb", "--check-consistency-point=step", "--check-consistency-type=full"]
        flags = ["--stop-on-race", "--disable-barrier-divergence", f"--nthreads={self.jobs}"]
        return [self.path, *model, *flags, "--", *case.options(), str(case.family.file)]


class Oclgrind(Tool):
    """It tests one run on one input, so its "verified" says only that this run had no race."""

    def accepts(self, family: Family) -> bool:
        return bool(family.simulation)

    def prepare(self, case: Case, scratch: Path) -> list[str]:
        # A .sim file cannot name a path with spaces.
        (scratch / "kernel.cl").write_bytes(case.family.file.read_bytes())
        lines = ["kernel.cl", *map(case.expand, case.family.simulation), ""]
        (scratch / "kernel.sim").write_text("\n".join(lines), encoding="utf-8")
        bug = ["--build-options", "-DBUG"] if case.has_bug else []
        return [self.path, "--data-races", "--num-threads", str(self.jobs), *bug, "kernel.sim"]

    def answer(self, run: Run) -> Answer:
        if run.status == 0 and "data race" in run.errors:
            return Answer("data-race")
        return Answer("verified") if run.status == 0 and not run.errors.strip() else _failure(run)
