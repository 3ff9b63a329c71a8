"""Timing of whole processes and of calls, and the tables that the benchmarks print."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
MGSM = Path(sys.executable).with_name("mgsm")

# A process inherits its parent's peak memory, so a small process in between starts it.
_METER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, status)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


def needs(path: Path) -> Path:
    if not path.exists():
        sys.exit("Skipped: the real files in ../shared/data are absent.")
    return path


def process(*command: object, statuses: Sequence[int] = (0,)) -> Cost:
    """What a command costs, from its start to its exit. The memory is its largest process's."""
    meter = [sys.executable, "-S", "-c", _METER, *map(str, command)]
    done = subprocess.run(meter, capture_output=True, check=True, text=True)
    if int((report := done.stdout.split())[2]) not in statuses:
        sys.exit(f"{' '.join(meter[4:])} failed:\n{done.stderr}")
    return Cost(float(report[0]), int(report[1]) * (1 if sys.platform == "darwin" else 1024))


def python(program: str, *arguments: object) -> Cost:
    return process(sys.executable, "-c", program, *arguments)


def seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def medians(one_round: Callable[[], Sequence[float]], rounds: int) -> list[float]:
    """The median of each figure. The contestants take turns, so that they share the noise."""
    return [statistics.median(f) for f in zip(*(one_round() for _ in range(rounds)), strict=True)]


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    row(*("---" for _ in columns))


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
