"""Keeps the stored inferences equal to those from scratch, at the cost of what changed."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from mgsm.limits import Limits
from mgsm.rules.engine import Engine, Progress
from mgsm.rules.program import Program, overlap
from mgsm.store.dictionary import Dictionary
from mgsm.store.drafting import Draft, from_inferences
from mgsm.store.manifest import Manifest, Yield
from mgsm.store.runs import unpack
from mgsm.store.segment import Segment
from mgsm.store.snapshot import Shelf, Snapshot
from mgsm.terms import POSITIONS


def maintain(
    snapshot: Snapshot,
    program: Program,
    new_segments: list[Segment],
    lost: Collection[str],
    shelf: Shelf,
    limits: Limits,
) -> tuple[Manifest, list[Draft]]:
    """Inferences for a snapshot that has new sources, and the inferences of the old ones.

    ``lost`` has the signatures of the facts that the old sources stated and the new do not.
    """
    manifest = snapshot.manifest
    void, doubtful = _fallout(manifest.rules, program, set(lost))
    kept = [segment for segment in snapshot.inferences if void.isdisjoint(segment.summary.rules)]
    mixed = (
        s for s in snapshot.inferences if s not in kept and not void.issuperset(s.summary.rules)
    )
    drafts = [_without_rules(segment, void) for segment in mixed]
    kept += map(shelf.admit, drafts)

    yields = {key: past for key, past in manifest.rules.items() if key not in void}
    # A fact is stored once, so a rule that could also have given a lost fact must be asked again.
    from_scratch = {
        r.key for r in program.rules if r.key not in yields or overlap(r.writes, doubtful)
    }
    graph = snapshot.graph_of([*(segment for _, segment in snapshot.sources), *kept])
    engine = Engine(program, graph, new_segments, from_scratch, manifest.step, limits)
    progress = engine.run()

    for rule in progress:
        past = yields.get(rule.rule.key, Yield())
        signatures = tuple(sorted(rule.signatures.union(past.signatures)))
        yields[rule.rule.key] = Yield(
            past.facts + rule.facts, round(past.seconds + rule.seconds, 6), signatures
        )
    # A closure gets its own segment, so that a later commit can tell it from the edges.
    productive = [rule for rule in progress if rule.derived]
    groups = [[r for r in productive if not r.edges], *([r] for r in productive if r.edges)]
    derived = [_segment_of(group, snapshot.dictionary) for group in groups if group]
    inferences = tuple(segment.summary for segment in [*kept, *map(shelf.admit, derived)])
    return replace(
        manifest, inferences=inferences, rules=yields, step=engine.step
    ), drafts + derived


def _fallout(
    yields: Mapping[str, Yield], program: Program, doubtful: set[str]
) -> tuple[set[str], set[str]]:
    """The rules whose facts may no longer hold, and the signatures that may have lost facts."""
    void: set[str] = set()
    newly = yields.keys() - program.by_key.keys()
    while True:
        void |= newly
        doubtful.update(signature for key in newly for signature in yields[key].signatures)
        newly = {
            key for key in yields.keys() - void if overlap(program.by_key[key].reads, doubtful)
        }
        if not newly:
            return void, doubtful


def _without_rules(segment: Segment, void: set[str]) -> Draft:
    keys = tuple(key for key in segment.summary.rules if key not in void)
    numbers = {segment.summary.rules.index(key): number for number, key in enumerate(keys)}
    rows = pl.concat(segment.rows(predicate) for predicate in segment.summary.predicates)
    rows = rows.filter(pl.col("rule").is_in(list(numbers)))
    ids = (pl.Series(name, segment.ids(rows[name])) for name in POSITIONS)
    renumbered = rows.with_columns(*ids, pl.col("rule").replace(numbers))
    return from_inferences(renumbered, segment.dictionary, keys)


def _segment_of(rules: list[Progress], dictionary: Dictionary) -> Draft:
    parts = [(number, derived) for number, rule in enumerate(rules) for derived in rule.derived]
    parts.sort(key=lambda part: dictionary.id(part[1].predicate))
    sizes = [len(derived.run) for _, derived in parts]
    subjects, objects = unpack(np.concatenate([derived.run.pairs for _, derived in parts]))
    facts = pl.DataFrame(
        {
            "subject": subjects,
            "predicate": np.array([dictionary.id(d.predicate) for _, d in parts], np.uint32).repeat(
                sizes
            ),
            "object": objects,
            "rule": np.array([number for number, _ in parts], np.uint32).repeat(sizes),
            "step": np.array([derived.step for _, derived in parts], np.uint32).repeat(sizes),
        }
    )
    return from_inferences(facts, dictionary, tuple(rule.rule.key for rule in rules))
