"""The native rule engine beside Nemo and Pellet, on simulated workloads, with results compared.

python -m benchmarks.reasoning [nemo] [pellet] [incremental] [why] [scale]
"""

import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

import mgsm
from benchmarks import peers
from benchmarks.measuring import MGSM, heading, medians, process, python, row, seconds
from benchmarks.workloads import EX, WORKLOADS, Workload
from mgsm import terms
from mgsm.namespaces import OWL, RDF, RDFS

MILLION = 1_000_000
ROUNDS = 5
PELLET_SECONDS = int(os.environ.get("PELLET_SECONDS", 60))

_FILE_TO_FILE = """
import sys, mgsm
kb = mgsm.KnowledgeBase(sys.argv[1])
kb.add(*sys.argv[3:])
kb.export(sys.argv[2], inferred=True)
"""


class Bench:
    """A workload's files in a scratch folder."""

    def __init__(self, workload: Workload, triples: int, folder: Path) -> None:
        self.workload, self.folder = workload, folder
        self.facts = workload.facts(triples)
        self.data = self.write("data.nt", self.facts)
        self.rules = workload.write_rules(folder)
        self.output = folder / "inferred.nt"

    def write(self, name: str, facts: pl.DataFrame) -> Path:
        with (self.folder / name).open("wb") as file:
            terms.write_ntriples(facts, file)
        return self.folder / name

    def fresh(self, name: str = "kb") -> Path:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        self.output.unlink(missing_ok=True)
        return self.folder / name

    def file_to_file(self):
        return python(_FILE_TO_FILE, self.fresh(), self.output, self.data, self.rules)

    def nemo(self):
        program = self.folder / "program.rls"
        program.write_text(self.workload.nemo_program(self.data))
        return python(peers.NEMO, program, self.fresh("nemo"), *self.workload.derives.split())

    def inferred(self, kb: mgsm.KnowledgeBase | None = None) -> pl.DataFrame:
        if kb:
            kb.export(self.output, inferred=True)
        return self.unstated(peers.read_facts(self.output))

    def unstated(self, facts: pl.DataFrame) -> pl.DataFrame:
        """Those about the workload's own nodes and in its own terms, that its file lacks."""
        own = [pl.col(name).str.starts_with(f"<{EX}") for name in terms.POSITIONS]
        is_typing = pl.col("predicate") == RDF.type
        stated = peers.read_facts(self.data)
        return facts.filter(own[0], own[1] | (is_typing & own[2])).join(
            stated, on=terms.POSITIONS, how="anti"
        )


def benches(triples: int) -> Iterator[Bench]:
    for workload in WORKLOADS:
        with tempfile.TemporaryDirectory() as folder:
            yield Bench(workload, triples, Path(folder))


def nemo() -> None:
    for triples in (10_000, 100_000, MILLION):
        columns = "Workload", "Inferred", "Nemo", "mgsm, Python", "Ratio", "mgsm, two commands"
        heading(f"{triples:,} triples, from file to inferences in a file, whole process", *columns)
        ratios = []
        for bench in benches(triples):

            def one_round(bench: Bench = bench) -> list[float]:
                kb = ("--kb", bench.fresh())
                commands = (
                    ("add", bench.data, bench.rules),
                    ("export", "--inferred", "-o", bench.output),
                )
                by_command = sum(process(MGSM, *kb, *command).seconds for command in commands)
                return [by_command, bench.nemo().seconds, bench.file_to_file().seconds]

            by_command, theirs, ours = medians(one_round, ROUNDS)
            inferred = bench.inferred()
            peers.require_equal(
                inferred, bench.unstated(peers.nemo_facts(bench.folder / "nemo", EX)), "Nemo"
            )
            ratios.append(theirs / ours)
            times = (
                f"{theirs:.2f} s",
                f"{ours:.2f} s",
                f"{theirs / ours:.1f}×",
                f"{by_command:.2f} s",
            )
            row(bench.workload.name, f"{inferred.height:,}", *times)
        row("Geometric mean", "", "", "", f"{statistics.geometric_mean(ratios):.2f}×", "")


def pellet() -> None:
    heading(
        "Reasoning over 100,000 stored triples, in process",
        "Workload",
        "owlready2 with Pellet",
        "mgsm",
        "Ratio",
        "Results",
    )
    for bench in benches(100_000):
        kb = mgsm.KnowledgeBase(bench.fresh(), plugins=[])
        kb.add(bench.data, bench.rules)
        [ours] = medians(
            lambda kb=kb: [
                seconds(lambda: mgsm.KnowledgeBase(kb.path, plugins=[]).reason("native"))
            ],
            ROUNDS,
        )
        theirs, verdict = _owlready2(bench, kb)
        over = "" if theirs else "over "
        theirs = theirs or PELLET_SECONDS
        row(
            bench.workload.name,
            f"{over}{theirs:.1f} s",
            f"{ours:.3f} s",
            f"{over}{theirs / ours:,.0f}×",
            verdict,
        )


def _owlready2(bench: Bench, kb: mgsm.KnowledgeBase) -> tuple[float | None, str]:
    from mgsm.pellet import declarations

    graphs = [source.graph for source in kb.sources() if source.origin == "file"]
    stated = kb.query("CONSTRUCT WHERE { ?s ?p ?o }", default_graphs=graphs).terms
    given = bench.write("given.nt", pl.concat([stated, declarations(stated)]))
    command = [sys.executable, "-c", peers.OWLREADY2, given, bench.folder / "world.nt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as child:
        child.stdout.readline()
        try:
            child.wait(PELLET_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            return None, "Pellet was stopped"
        took = float(child.stdout.read())
    # owlready2 stores only the most specific types and one direction of an inverse pair, and
    # gives the others on demand. So its results are read through those two kinds of axiom.
    world = peers.read_facts(bench.folder / "world.nt")
    kept = pl.concat(
        [
            bench.unstated(world),
            bench.facts,
            stated.filter(
                pl.col("predicate").is_in([RDFS.subClassOf, OWL.inverseOf]),
                pl.col("subject").str.starts_with("<"),
            ),
        ]
    )
    theirs = mgsm.KnowledgeBase(bench.fresh("theirs"), plugins=[])
    theirs.add(bench.write("theirs.nt", kept))
    peers.require_equal(bench.inferred(kb), bench.unstated(theirs.match()), "Pellet")
    return took, "equal"


def incremental() -> None:
    columns = "Workload", "From scratch", "1% more", "Ratio", "1% more, nothing loaded yet"
    heading("Adding the last 1% of a million triples, inference included, in process", *columns)
    for bench in benches(MILLION):
        # Every hundredth subject, so that the new facts join with the old ones everywhere.
        is_late = pl.col("subject").rle_id() % 100 == 50
        early, late = (
            bench.write(n, bench.facts.filter(f))
            for n, f in (("early.nt", ~is_late), ("late.nt", is_late))
        )
        if bench.workload.name == "Deep closure":
            # Cutting every routing would leave 99% of the inferences to the last 1% of the facts.
            more = bench.workload.facts(MILLION // 100).select(
                pl.all().str.replace("#step", "#new")
            )
            early, late = (
                bench.data,
                bench.write("late.nt", more.filter(pl.col("predicate") != EX.feeds)),
            )

        def one_round(bench: Bench = bench, early: Path = early, late: Path = late) -> list[float]:
            whole, grown = (mgsm.KnowledgeBase(bench.fresh(name)) for name in ("whole", "grown"))
            from_scratch = seconds(lambda: whole.add(early, late, bench.rules))
            grown.add(early, bench.rules)
            shutil.copytree(grown.path, cold := bench.fresh("cold"))
            return [
                from_scratch,
                seconds(lambda: grown.add(late)),
                seconds(lambda: mgsm.KnowledgeBase(cold).add(late)),
            ]

        from_scratch, warm, cold = medians(one_round, ROUNDS)
        whole, grown = (
            bench.inferred(mgsm.KnowledgeBase(bench.folder / name)) for name in ("whole", "grown")
        )
        peers.require_equal(grown, whole, "the run from scratch")
        row(
            bench.workload.name,
            f"{from_scratch:.2f} s",
            f"{warm:.3f} s",
            f"{from_scratch / warm:.1f}×",
            f"{cold:.3f} s",
        )


def why() -> None:
    columns = "Workload", "Median", "Slowest", "Most steps", "First, nothing loaded yet"
    heading("Proofs of 30 random inferences from a million triples, in process", *columns)
    for bench in benches(MILLION):
        kb = mgsm.KnowledgeBase(bench.fresh())
        kb.add(bench.data, bench.rules)
        facts = bench.inferred(kb).sort(terms.POSITIONS).sample(30, seed=0).rows()
        times = [seconds(lambda fact=fact, kb=kb: kb.why(*fact)) for fact in facts]
        steps = max(len(kb.why(*fact).steps) for fact in facts)
        cold = seconds(lambda fact=facts[0], kb=kb: mgsm.KnowledgeBase(kb.path).why(*fact))
        row(
            bench.workload.name,
            f"{statistics.median(times):.3f} s",
            f"{max(times):.3f} s",
            steps,
            f"{cold:.3f} s",
        )


def scale() -> None:
    heading(
        "From file to inferences in a file, whole process",
        "Workload",
        "A million",
        "Ten million",
        "Ratio",
        "Peak memory",
    )
    for small, large in zip(benches(MILLION), benches(10 * MILLION), strict=True):
        del large.facts
        [one] = medians(lambda small=small: [small.file_to_file().seconds], 3)
        ten = large.file_to_file()
        row(
            small.workload.name,
            f"{one:.2f} s",
            f"{ten.seconds:.1f} s",
            f"{ten.seconds / one:.1f}×",
            f"{ten.peak_bytes / 1e9:.1f} GB",
        )


SECTIONS = {section.__name__: section for section in (nemo, pellet, incremental, why, scale)}

if __name__ == "__main__":
    for name in sys.argv[1:] or SECTIONS:
        SECTIONS[name]()
