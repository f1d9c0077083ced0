"""Repeats a case, holds every answer against the expected one, and keeps the median time."""

import enum
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

import process
from families import Case
from tools import Answer, Tool


class Outcome(enum.StrEnum):
    PASS = "pass"
    TIME_OUT = "time-out"
    INCONCLUSIVE = "inconclusive"
    WRONG = "WRONG"
    ERROR = "ERROR"


@dataclass(frozen=True)
class Result:
    case: Case
    tool: str
    command: list[str]
    outcome: Outcome
    answer: Answer
    times: list[float]  # Of every run if it passed, else of the one that did not.
    megabytes: float

    @property
    def passed(self) -> bool:
        return self.outcome is Outcome.PASS

    @property
    def failed(self) -> bool:
        return self.outcome in (Outcome.WRONG, Outcome.ERROR)

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)

    @property
    def remark(self) -> str:
        if self.outcome is Outcome.WRONG:
            return f"expected {self.case.expected}, got {self.answer.verdict}"
        return "" if self.passed else self.answer.reason


def _judge(answer: Answer, case: Case) -> Outcome:
    if answer.verdict == "error":
        return Outcome.ERROR
    if answer.verdict == "inconclusive":
        return Outcome.INCONCLUSIVE
    return Outcome.PASS if answer.verdict == case.expected else Outcome.WRONG


def measure(tool: Tool, case: Case, repeats: int, limit: float) -> Result:
    """Stops at the first run that does not pass, which then stands for the case."""
    runs: list[process.Run] = []
    answers: list[Answer] = []
    with tempfile.TemporaryDirectory(prefix="gpubmc-benchmark-") as scratch:
        command = tool.prepare(case, Path(scratch))
        for _ in range(repeats):
            run = process.run(command, Path(scratch), limit)
            answer = Answer("") if run.timed_out else tool.answer(run)
            outcome = Outcome.TIME_OUT if run.timed_out else _judge(answer, case)
            if outcome is not Outcome.PASS:
                return Result(case, tool.name, command, outcome, answer, [run.seconds], run.megabytes)
            runs.append(run)
            answers.append(answer)
    largest = max(answers, key=lambda answer: answer.own_megabytes or 0)
    times = [run.seconds for run in runs]
    return Result(case, tool.name, command, Outcome.PASS, largest, times, max(run.megabytes for run in runs))
