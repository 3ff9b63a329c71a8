"""The peak memory of adding one large STEP file.

    python -m benchmarks.step_memory [MEGABYTES]

The file repeats the entities of the NIST files under new numbers. Much of those is tessellated
annotation, so a second file repeats a plain B-rep, which has more entities to the megabyte.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from benchmarks.step_speed import MGSM, NIST

_REFERENCE = re.compile(rb"(?<=#)(\d+)")
_MODELS = {
    "NIST parts with PMI": sorted(NIST.glob("*.stp")),
    "plain B-rep": [NIST.with_name("nist_ap203") / "nist_ctc_01_asme1_rd.stp"],
}


def _write(path, models, size):
    """Copies of the models' DATA sections, one after another, up to a size in bytes."""
    parts = [re.split(rb"\bDATA;|ENDSEC;\s*END-ISO", model.read_bytes()) for model in models]
    templates = [_REFERENCE.split(data) for _, data, _ in parts]
    offset = 0
    with path.open("wb") as file:
        file.write(parts[0][0] + b"DATA;")
        for template in cycle(templates):
            pieces, numbers = template.copy(), [int(number) for number in template[1::2]]
            pieces[1::2] = [b"%d" % (offset + number) for number in numbers]
            file.write(b"".join(pieces))
            offset += max(numbers)
            if file.tell() >= size:
                break
        file.write(b"ENDSEC;\nEND-ISO-10303-21;\n")


def _peak_bytes(command):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main(megabytes=200):
    if not NIST.is_dir():
        sys.exit("Skipped: the real files in ../shared/data are absent.")
    for name, models in _MODELS.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "large.stp"
            _write(path, models, megabytes * 10**6)
            start = time.perf_counter()
            peak = _peak_bytes([MGSM, "add", "--kb", Path(folder) / "kb", path])
            seconds, size = time.perf_counter() - start, path.stat().st_size
        print(
            f"{name:20} {size / 1e6:4.0f} MB in {seconds:5.1f} s, "
            f"peak {peak / 1e6:5.0f} MB, {peak / size:4.1f}× the file"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
