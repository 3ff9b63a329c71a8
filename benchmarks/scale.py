"""A knowledge base of many STEP parts: its memory, one more part, and a question about one.

python -m benchmarks.scale [PARTS]

The parts are the real NIST models in turn, each under a number and at a scale of its own, so that
no two share an entity or a coordinate.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import mgsm
from benchmarks.cad_parts import write_parts
from benchmarks.features.catalogue import ONE_PART
from benchmarks.measuring import MGSM, SHARED_DATA, heading, medians, needs, process, row

FEW, ROUNDS = 20, 5


def main(count):
    files = sorted(needs(SHARED_DATA / "step/nist").glob("*.stp"), key=lambda f: f.stat().st_size)
    # The smaller two thirds average the 50,000 facts of a usual part.
    models = [file.read_bytes() for file in files[: 2 * len(files) // 3]]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        extras = iter(
            write_parts(folder / "extra", models[3:4], range(count, count + 3 * ROUNDS)).iterdir()
        )

        def cost(kb, *arguments):
            return process(MGSM, "--kb", folder / kb, *arguments)

        def one_round(kb):
            """Where there is no such knowledge base, it times the first part."""
            file = next(extras)
            if not (folder / kb).exists():
                return [cost(file.stem, "add", file).seconds]
            commands = ("add", file), ("query", ONE_PART), ("pmi", "list", file), ("remove", file)
            return [cost(kb, *command).seconds for command in commands]

        columns = "Add one more", "Query one part", "`pmi list` one", "Remove one"
        heading("Whole processes", "Parts", "Facts", "Add all", "Its peak memory", *columns)
        for size in 0, FEW, count:
            kb, cells = f"kb{size}", [""] * 3
            if size:
                added = cost(kb, "add", write_parts(folder / str(size), models, range(size)))
                facts = sum(source.size for source in mgsm.KnowledgeBase(folder / kb).sources())
                cells = f"{facts:,}", f"{added.seconds:.0f} s", f"{added.peak_bytes / 1e9:.1f} GB"
            row(size, *cells, *(f"{t:.2f} s" for t in medians(partial(one_round, kb), ROUNDS)))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000)
