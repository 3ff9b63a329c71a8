"""Keeps the stored inferences equal to those from scratch, at the cost of what changed."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from mgsm.limits import Limits
from mgsm.namespaces import RDF
from mgsm.rules.engine import Engine, Progress
from mgsm.rules.program import Program, overlap
from mgsm.rules.retraction import Facts, Fallout, fallout
from mgsm.store.dictionary import Dictionary
from mgsm.store.drafting import Draft, from_inferences
from mgsm.store.manifest import Manifest, Yield
from mgsm.store.runs import NO_IDS, distinct, factorize, pack, unpack
from mgsm.store.segment import Segment, class_signature, namespace, namespaces_of
from mgsm.store.snapshot import Shelf, Snapshot
from mgsm.terms import POSITIONS

# Inferences about many files are split, so that one file's removal rewrites few of them.
_SOURCES_PER_SEGMENT, _FACTS_PER_SEGMENT = 32, 20_000


def maintain(
    before: Snapshot, after: Snapshot, program: Program, shelf: Shelf, limits: Limits
) -> tuple[Manifest, list[Draft]]:
    """The inferences of ``after``, from those of ``before``. The program is that of ``after``."""
    old, new = ({source.name: segment for source, segment in s.sources} for s in (before, after))
    dropped = fallout(before, program, _difference(old, new, program), limits)
    kept, drafts, losses = _survivors(before.inferences, dropped, shelf)
    yields = {
        key: replace(past, facts=past.facts - losses[key])
        for key, past in before.manifest.rules.items()
        if key not in dropped.void
    }

    graph = after.graph_of([*new.values(), *kept])
    engine = Engine(program, graph, before.manifest.step, limits)
    progress = engine.run(
        from_scratch=program.by_key.keys() - yields.keys(),
        new=_difference(new, old, program).like(graph),
        gone=dropped.gone.like(graph),
    )
    for rule in progress:
        past = yields.get(rule.rule.key, Yield())
        yields[rule.rule.key] = Yield(
            past.facts + rule.facts, round(past.seconds + rule.seconds, 6)
        )

    # A closure gets its own segments, so that a later commit can tell it from the edges.
    productive = [rule for rule in progress if rule.derived]
    groups = [[r for r in productive if not r.edges], *([r] for r in productive if r.edges)]
    derived = [d for group in groups if group for d in _drafts(group, after.dictionary, len(new))]
    inferences = tuple(segment.summary for segment in [*kept, *map(shelf.admit, derived)])
    manifest = replace(after.manifest, inferences=inferences, rules=yields, step=engine.step)
    return manifest, drafts + derived


def _difference(these: dict[str, Segment], those: dict[str, Segment], program: Program) -> Facts:
    """What these sources state and their namesakes do not, as far as it matters to a rule."""
    used, facts = frozenset[str]().union(*(r.reads | r.writes for r in program.rules)), Facts()
    for name, this in these.items():
        if (that := those.get(name)) is None:
            facts.segments.append(this)
            continue
        for predicate in (
            () if this.summary.files == that.summary.files else this.summary.predicates
        ):
            classes = map(class_signature, this.summary.classes)
            if overlap(used, list(classes) if predicate == RDF.type else [predicate]):
                run, is_shared = this.run(predicate), predicate in that.summary.predicates
                facts.runs.append(
                    (predicate, run.without(that.run(predicate)) if is_shared else run)
                )
    return facts


def _survivors(
    segments: Iterable[Segment], dropped: Fallout, shelf: Shelf
) -> tuple[list[Segment], list[Draft], Counter[str]]:
    """The inferences that stay, the drafts of those that are rewritten, and each rule's losses."""
    doomed = dict(dropped.doomed.scan(views=False))
    subjects = distinct(np.concatenate([NO_IDS, *(unpack(r.pairs)[0] for r in doomed.values())]))
    namespaces = namespaces_of(shelf.dictionary.decode(subjects))
    kept, drafts, losses = [], [], Counter[str]()
    for segment in segments:
        summary = segment.summary
        if dropped.void.issuperset(summary.rules):
            continue
        at_risk = [
            p for p in doomed if p in summary.predicates and summary.may_hold(namespaces, "subject")
        ]
        if not at_risk and dropped.void.isdisjoint(summary.rules):
            kept.append(segment)
            continue
        rows = pl.concat(map(segment.rows, summary.predicates))
        is_dropped = np.isin(summary.rules, list(dropped.void))[rows["rule"].to_numpy()]
        for predicate in at_risk:
            ends = map(segment.ids, segment.rows(predicate).select("subject", "object"))
            is_dropped[segment.span(predicate)] |= doomed[predicate].contains(pack(*ends))
        losses.update({summary.rules[n]: k for n, k in _counts(rows["rule"].filter(is_dropped))})
        if not is_dropped.any() and dropped.void.isdisjoint(summary.rules):
            kept.append(segment)
        elif not is_dropped.all():
            rest = rows.filter(~is_dropped)
            rest = rest.with_columns(pl.Series(p, segment.ids(rest[p])) for p in POSITIONS)
            drafts.append(from_inferences(rest, shelf.dictionary, summary.rules))
            kept.append(shelf.admit(drafts[-1]))
    return kept, drafts, losses


def _counts(column: pl.Series) -> list[tuple[int, int]]:
    return column.value_counts().rows()


def _drafts(rules: list[Progress], dictionary: Dictionary, sources: int) -> list[Draft]:
    parts = [(number, derived) for number, rule in enumerate(rules) for derived in rule.derived]
    parts.sort(key=lambda part: dictionary.id(part[1].predicate))
    sizes = [len(derived.run) for _, derived in parts]
    subjects, objects = unpack(np.concatenate([derived.run.pairs for _, derived in parts]))

    def repeated(values: Iterable[int]) -> pl.Series:
        return pl.Series(np.fromiter(values, np.uint32).repeat(sizes))

    facts = pl.DataFrame(
        {
            "subject": subjects,
            "predicate": repeated(dictionary.id(derived.predicate) for _, derived in parts),
            "object": objects,
            "rule": repeated(number for number, _ in parts),
            "step": repeated(derived.step for _, derived in parts),
        }
    )
    count = min(sources // _SOURCES_PER_SEGMENT, facts.height // _FACTS_PER_SEGMENT)
    keys = tuple(rule.rule.key for rule in rules)
    return [from_inferences(some, dictionary, keys) for some in _split(facts, dictionary, count)]


def _split(facts: pl.DataFrame, dictionary: Dictionary, count: int) -> list[pl.DataFrame]:
    """A file's namespaces all end in its hash, so the facts about its nodes stay together."""
    if count < 2:
        return [facts]
    subjects, places = factorize(facts["subject"].to_numpy())
    endings = namespace(pl.lit(dictionary.decode(subjects))).str.tail(16)
    shares = pl.select(share=endings.hash() % count).to_series().gather(places)
    return facts.with_columns(shares).partition_by("share", include_key=False)
