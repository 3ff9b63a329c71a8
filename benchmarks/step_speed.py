"""From the NIST files to their PMI list, as whole processes, beside two peers.

python -m benchmarks.step_speed [ROUNDS]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NIST = Path(__file__).resolve().parents[2] / "shared" / "data" / "step" / "nist"
MGSM = Path(sys.executable).with_name("mgsm")
_PARSE = "import sys; from steputils import p21\nfor path in sys.argv[1:]: p21.readfile(path)"


def _seconds(command):
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def _round(files):
    with tempfile.TemporaryDirectory() as folder:
        commands = {
            "mgsm pmi list, every entity stored": [
                *(MGSM, "pmi", "list", "--kb", Path(folder) / "kb", "--format", "csv")
            ],
            "OpenCASCADE, read with GD&T": [sys.executable, "-m", "benchmarks.step_opencascade"],
            "steputils, parse alone": [sys.executable, "-c", _PARSE],
        }
        return {name: _seconds([*command, *files]) for name, command in commands.items()}


def main(rounds=3):
    if not NIST.is_dir():
        sys.exit("Skipped: the real files in ../shared/data are absent.")
    files = sorted(NIST.glob("*.stp"))
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    print(f"{len(files)} files, {megabytes:.1f} MB; the median of {rounds} rounds")
    timings = [_round(files) for _ in range(rounds)]
    medians = {name: statistics.median(timing[name] for timing in timings) for name in timings[0]}
    ours = next(iter(medians.values()))
    for name, seconds in medians.items():
        print(f"{name:36} {seconds:6.2f} s  {seconds / ours:5.1f}×")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
