"""The first answer to a PMI query from a stored million triples, as whole processes.

python -m benchmarks.first_answer
"""

import sys
import tempfile
from pathlib import Path

import mgsm
from benchmarks.measuring import MGSM, SHARED_DATA, heading, medians, needs, process, python, row

QUERY = """PREFIX pmi: <urn:mgsm:pmi#> PREFIX step: <urn:mgsm:step#>
SELECT ?face (COUNT(?c) AS ?n) { ?c pmi:appliesTo ?face . ?face a step:advanced_face }
GROUP BY ?face"""

_OXIGRAPH = """
import sys, pyoxigraph as ox
store = ox.Store()
store.bulk_load(path=sys.argv[1], lenient=True)
store.query(sys.argv[2]).serialize(sys.argv[3])
"""


def main() -> None:
    folders = [
        needs(SHARED_DATA / "step" / name)
        for name in ("nist", "nist2021", "vendor", "nist_ap203", "assembly")
    ]
    with tempfile.TemporaryDirectory() as scratch:
        export, ours, theirs = (
            Path(scratch, name) for name in ("all.nt", "ours.csv", "theirs.csv")
        )
        kb = mgsm.KnowledgeBase(Path(scratch, "kb"))
        kb.add(*folders)
        kb.export(export)
        by_mgsm, by_oxigraph = medians(
            lambda: [
                process(MGSM, "query", "--kb", kb.path, "-o", ours, QUERY).seconds,
                python(_OXIGRAPH, export, QUERY, theirs).seconds,
            ],
            rounds=3,
        )
        answers = [sorted(path.read_text().splitlines()) for path in (ours, theirs)]
        if answers[0] != answers[1]:
            sys.exit("The answers differ.")
        title = (
            f"{kb.status()['facts'].sum():,} stored triples, {kb.match().height:,} "
            f"with the views; {len(answers[0]) - 1:,} equal rows"
        )
        heading(title, "mgsm query", "pyoxigraph, loading the export", "Ratio")
        row(f"{by_mgsm:.2f} s", f"{by_oxigraph:.2f} s", f"{by_oxigraph / by_mgsm:.1f}×")


if __name__ == "__main__":
    main()
