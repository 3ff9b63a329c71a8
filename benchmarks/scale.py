"""A knowledge base of many STEP parts: its memory, one more part, and a question about one.

python -m benchmarks.scale [PARTS]

The parts are the real NIST models in turn, each under a number and at a scale of its own, so that
no two share an entity or a coordinate.
"""

import sys
import tempfile
from pathlib import Path

import mgsm
from benchmarks.cad_parts import write_parts
from benchmarks.measuring import MGSM, SHARED_DATA, heading, medians, needs, process, row

FEW = 20
QUESTION = """SELECT ?type ?value ?face {
  [] mgsm:partNumber "P-3" ; mgsm:currentRevision ?revision .
  ?item pmi:ofRevision ?revision ; pmi:type ?type ; pmi:value ?value ; pmi:appliesTo ?face }"""


def main(count):
    files = sorted(needs(SHARED_DATA / "step/nist").glob("*.stp"), key=lambda f: f.stat().st_size)
    # The smaller two thirds average the 50,000 facts of a usual part.
    models = [file.read_bytes() for file in files[: 2 * len(files) // 3]]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        extras = iter(write_parts(folder / "extra", models[3:4], range(count, count + 9)).iterdir())

        def cost(kb, *arguments):
            return process(MGSM, "--kb", folder / kb, *arguments)

        def one_more(kb=None):
            file = next(extras)
            return cost(kb or file.stem, "add", file).seconds

        columns = "Facts", "Add all", "Its peak memory", "Add one more", "Ask about one"
        heading("Whole processes; the last two are medians of three", "Parts", *columns)
        row(0, "", "", "", f"{medians(lambda: [one_more()], 3)[0]:.2f} s", "")
        for size in FEW, count:
            kb = f"kb{size}"
            added = cost(kb, "add", write_parts(folder / str(size), models, range(size)))
            facts = sum(source.size for source in mgsm.KnowledgeBase(folder / kb).sources())
            times = medians(lambda kb=kb: [one_more(kb), cost(kb, "query", QUESTION).seconds], 3)
            peak = f"{added.peak_bytes / 1e9:.1f} GB"
            row(size, f"{facts:,}", f"{added.seconds:.0f} s", peak, *(f"{t:.2f} s" for t in times))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000)
