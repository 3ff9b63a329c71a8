"""What is known of each part, and which part numbers look like one another."""

import polars as pl

from mgsm.namespaces import MGSM
from mgsm.store.runs import distinct, unpack
from mgsm.terms import lexical_forms
from mgsm.workspace import Workspace


def parts_table(workspace: Workspace) -> pl.DataFrame:
    graph = workspace.existing().graph

    def values(predicate: str, name: str) -> pl.DataFrame:
        facts = graph.frame(graph.scan(predicates=[predicate]))
        return facts.select("subject", lexical_forms(pl.col("object")).alias(name))

    aspects: dict[str, pl.Expr] = {}
    for vocabulary in workspace.registry.vocabularies():
        for aspect, predicate in vocabulary.item.aspects.items():
            ends = (distinct(end) for end in unpack(graph.stored(predicate).all().pairs))
            nodes = pl.concat(map(graph.dictionary.decode, ends))
            aspects[aspect] = aspects.get(aspect, False) | pl.col("subject").is_in(nodes.implode())
    aliases = values(MGSM.alias, "aliases").sort("aliases").group_by("subject").agg("aliases")
    scope = pl.col("subject").str.extract("^<urn:mgsm:part:([^:]*):")
    parts = values(MGSM.partNumber, "part").sort("part", "subject")
    alike = pl.col("part").implode().over(scope, _plain(pl.col("part")))
    return parts.join(aliases, "subject", "left", maintain_order="left").select(
        "part",
        scope=scope,
        **dict(sorted(aspects.items())),
        aliases=pl.col("aliases").fill_null([]),
        near_misses=alike.list.set_difference(pl.concat_list("part")).list.sort(),
    )


def _plain(number: pl.Expr) -> pl.Expr:
    """Without what people and spreadsheets vary: case, punctuation, leading zeros, a final .0."""
    return (
        number.str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace(r"^(\d+)\.0$", "${1}")
        .str.replace_all(r"(^|\D)0+(\d)", "${1}${2}")
        .str.replace_all(r"[\W_]", "")
    )
