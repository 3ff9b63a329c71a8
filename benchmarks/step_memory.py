"""The peak memory of adding one large STEP file.

    python -m benchmarks.step_memory [MEGABYTES]

The file repeats the entities of the NIST files under new numbers. Much of those is tessellated
annotation, so a second file repeats a plain B-rep, which has more entities to the megabyte.
"""

import re
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from benchmarks.measuring import MGSM, SHARED_DATA, heading, needs, process, row

NIST = SHARED_DATA / "step" / "nist"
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


def main(megabytes=200):
    needs(NIST)
    heading("Adding one large STEP file", "Content", "File", "Time", "Peak memory", "Ratio")
    for name, models in _MODELS.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "large.stp"
            _write(path, models, megabytes * 10**6)
            cost = process(MGSM, "add", "--kb", Path(folder) / "kb", path)
            size, peak = path.stat().st_size, cost.peak_bytes
        row(
            name,
            f"{size / 1e6:.0f} MB",
            f"{cost.seconds:.1f} s",
            f"{peak / 1e9:.2f} GB",
            f"{peak / size:.1f}×",
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
