"""Runs one program under a time limit, and measures the whole of it."""

import contextlib
import os
import signal
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Run:
    status: int  # Negative if a signal ended it.
    output: str
    errors: str
    seconds: float
    megabytes: float  # Of the largest process, which may be a compiler that the program started.
    timed_out: bool


def run(command: list[str], folder: Path, limit: float) -> Run:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, start_new_session=True
        )

        def stop() -> None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)

        alarm = threading.Timer(limit, stop)
        alarm.start()
        try:
            # Popen's own wait would poll, and would drop the use of memory.
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
        finally:
            alarm.cancel()
            stop()
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        return Run(
            status=child.returncode,
            output=output.read().decode(errors="replace"),
            errors=errors.read().decode(errors="replace"),
            seconds=seconds,
            megabytes=usage.ru_maxrss / 1024,
            timed_out=seconds >= limit,
        )
