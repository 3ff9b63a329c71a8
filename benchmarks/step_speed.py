"""From the NIST files to their PMI list, as whole processes, beside two peers.

python -m benchmarks.step_speed [ROUNDS]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import MGSM, SHARED_DATA, heading, medians, needs, process, python, row

_PARSE = "import sys; from steputils import p21\nfor path in sys.argv[1:]: p21.readfile(path)"


def _one_round(files: list[Path]) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        return [
            process(MGSM, "pmi", "list", "--kb", folder, "--format", "csv", *files).seconds,
            process(sys.executable, "-m", "benchmarks.step_opencascade", *files).seconds,
            python(_PARSE, *files).seconds,
        ]


def main(rounds: int = 5) -> None:
    files = sorted(needs(SHARED_DATA / "step" / "nist").glob("*.stp"))
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    times = medians(lambda: _one_round(files), rounds)
    heading(
        f"{len(files)} NIST files, {megabytes:.1f} MB, whole process", "Program", "Time", "Ratio"
    )
    names = (
        "mgsm pmi list, every entity stored",
        "OpenCASCADE, read with GD&T",
        "steputils, parse alone",
    )
    for name, seconds in zip(names, times, strict=True):
        row(name, f"{seconds:.2f} s", f"{seconds / times[0]:.1f}×")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
