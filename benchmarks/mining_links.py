"""Link prediction by `mgsm suggest` on Kinship, UMLS and WN18RR.

The knowledge base holds the training split. Each held-out fact is asked for from both its ends.
Other true answers are filtered out, and a tie is ranked at its mean.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import mgsm
from benchmarks.measuring import SHARED_DATA, heading, needs, row
from mgsm import terms
from mgsm_mining.suggestions.suggesting import Suggester

# The target, and AnyBURL's MRR and time on two cores.
DATA_SETS = {
    "kinship": ("0.85 in 10 s", "0.703 in 25 s"),
    "umls": ("0.954 in 9 s", "0.954 in 18 s"),
    "wn18rr": ("0.48 in 100 s", "0.405 in 16 s"),
}


def read_split(name: str, split: str) -> pl.DataFrame:
    file = needs(SHARED_DATA / "rule-mining" / name / f"{split}.txt")
    schema = dict.fromkeys(terms.POSITIONS, pl.String)
    facts = pl.read_csv(file, separator="\t", has_header=False, schema=schema)
    return facts.select(pl.format("<urn:links:{}>", column).alias(column) for column in schema)


def ranks(
    kb: mgsm.KnowledgeBase, asked: pl.DataFrame, true: pl.DataFrame, seed: int
) -> Iterator[np.ndarray]:
    """The filtered rank of each fact in ``asked``, as an object and as a subject."""
    node_count = pl.concat([true["subject"], true["object"]]).n_unique()
    stated = kb.match(predicate=true["predicate"].unique().to_list())
    present = pl.concat([stated["subject"], stated["object"]]).unique().implode()
    suggester = Suggester(kb, asked["predicate"].unique().to_list())
    for (property,), facts in asked.group_by("predicate", maintain_order=True):
        for end in "subject", "object":
            nodes = facts[end].filter(facts[end].is_in(present)).to_list()
            links = suggester.suggest(property, **{end: nodes}, top=None, seed=seed)
            yield mean_ranks(facts, true.filter(predicate=property), links, end, node_count)


def mean_ranks(
    asked: pl.DataFrame, true: pl.DataFrame, links: pl.DataFrame, end: str, node_count: int
) -> np.ndarray:
    """Ranks among the false links of the node at one ``end``. Links not suggested tie for last."""
    pair = ["subject", "object"]
    links = links.select(*pair, "score")
    false = links.join(true, pair, "anti").select(end, rival="score")
    true_counts = true.group_by(end).len("true")
    score, rival = pl.col("score"), pl.col("rival")
    suggested = (rival > score).sum() + (rival == score).sum() / 2
    not_suggested = (rival.count() + node_count - pl.col("true").first()) / 2
    return (
        asked.join(links, pair, "left")
        .join(true_counts, end)
        .join(false, end, "left")
        .group_by(pair)
        .agg(rank=1 + pl.when(score.first().is_null()).then(not_suggested).otherwise(suggested))
    )["rank"].to_numpy()


def measure(name: str, split: str, seed: int) -> None:
    splits = ["train", "valid", "test"]
    facts = {part: read_split(name, part) for part in splits[: splits.index(split) + 1]}
    with tempfile.TemporaryDirectory() as folder:
        started, cpu_started = time.perf_counter(), time.process_time()
        file = Path(folder, "train.nt")
        file.write_bytes(terms.as_ntriples(facts["train"]))
        kb = mgsm.KnowledgeBase(Path(folder, "kb"))
        kb.add(file)
        found = np.concatenate(list(ranks(kb, facts[split], pl.concat(facts.values()), seed)))
        seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    figures = (f"{figure.mean():.3f}" for figure in (1 / found, found <= 1, found <= 10))
    row(name, len(found), *figures, f"{seconds:.1f} s", f"{cpu_seconds:.1f} s", *DATA_SETS[name])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=DATA_SETS)
    parser.add_argument(
        "--validate", action="store_true", help="Ask the validation split, and never read the test."
    )
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    split = "valid" if options.validate else "test"
    heading(
        f"Missing links, {split} split. Times take in adding, learning, ranking and scoring.",
        *("Data", "Questions", "MRR", "Hits@1", "Hits@10", "Time", "CPU", "Target"),
        "AnyBURL (quoted, not measured in this run)",
    )
    for name in [options.only] if options.only else DATA_SETS:
        measure(name, split, options.seed)


if __name__ == "__main__":
    main()
