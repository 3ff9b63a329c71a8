"""The manifest: the one small file that says what a knowledge base holds."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import Any

from mgsm import terms
from mgsm.errors import StoreError
from mgsm.namespaces import MGSM, numbered
from mgsm.store.segment import Summary

FORMAT = 2

_SEAL = b',"sha256":'


class Origin(StrEnum):
    FILE = "file"
    VOCABULARY = "vocabulary"
    LEDGER = "ledger"
    RUN = "run"
    REASONER = "reasoner"
    ENGINE = "engine"
    """What every commit keeps up to date: provenance, current revisions, files' definitions."""


@dataclass(frozen=True)
class Source:
    """A named graph, and where it came from."""

    name: str
    """For a file, its resolved path."""
    origin: Origin
    kind: str
    segment: Summary = field(repr=False)
    sha256: str = ""
    plugin: str = "mgsm"
    version: str = ""
    added: str = ""
    options: Mapping[str, str] = field(default_factory=dict)
    prefixes: Mapping[str, str] = field(default_factory=dict, repr=False)
    notes: tuple[str, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The files that are kept with it, each with its hash."""
    inputs: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The sources and files that a run was computed from, each with its hash."""
    reads: tuple[str, ...] = field(default=(), repr=False)
    """The signatures that it was computed from. It is withdrawn when one of them changes."""
    perishable: bool = False
    """Whether it is withdrawn when one of its inputs changes."""
    as_read: Summary | None = field(default=None, repr=False)
    """Its segment before aliases were joined, if that differs."""

    @property
    def digest(self) -> str:
        """The hash by which it is known as an input: of its content, or else of its segment."""
        return self.sha256 or hashlib.sha256("".join(self.segment.files).encode()).hexdigest()

    @property
    def graph(self) -> str:
        match self.origin:
            case Origin.FILE:
                return f"<{Path(self.name).as_uri()}>"
            case Origin.ENGINE if self.kind == "provenance":
                return MGSM.provenance
            case _:
                return terms.source(self.name)

    @property
    def namespace(self) -> str:
        """That of its numbered entities, as `segment.namespaces_of` spells it."""
        return f"<{numbered(self.kind, self.sha256)}".removesuffix("#")

    @property
    def label(self) -> str:
        return Path(self.name).name if self.origin is Origin.FILE else self.name

    @property
    def size(self) -> int:
        return self.segment.size

    def lies_in(self, paths: Set[Path]) -> bool:
        """Whether it is one of these files, or in one of these folders. They must be resolved."""
        path = Path(self.name)
        return bool(paths) and not paths.isdisjoint([path, *path.parents])

    def has_changed(self) -> bool:
        """Whether its file now holds something else. A file that is gone does not."""
        try:
            with Path(self.name).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() != self.sha256
        except OSError:
            return False


@dataclass(frozen=True)
class Yield:
    """What one rule has done since it last ran from scratch."""

    facts: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class Order:
    """What a perishable run was asked for. It outlives the run, so that the run can be renewed."""

    arguments: Mapping[str, Any] = field(default_factory=dict)
    is_partial: bool = False


@dataclass(frozen=True)
class Manifest:
    sources: Mapping[str, Source] = field(default_factory=dict)
    inferences: tuple[Summary, ...] = ()
    rules: Mapping[str, Yield] = field(default_factory=dict)
    """By rule key: every rule whose consequences the inferences hold in full."""
    step: int = 0
    """The last step of reasoning. A fact's premises all have earlier steps than it has."""
    orders: Mapping[str, Order] = field(default_factory=dict)
    """By the name of the run's source."""

    def withdrawn(self) -> set[str]:
        """The runs whose inputs have changed, and which have not been renewed."""
        return self.orders.keys() - self.sources.keys()

    def is_current(self, run: str) -> bool:
        return run in self.sources and not self.orders.get(run, Order()).is_partial

    def arguments_of(self, run: str) -> Mapping[str, Any]:
        return self.orders.get(run, Order()).arguments

    def segments(self) -> Iterator[Summary]:
        yield from (source.segment for source in self.sources.values())
        yield from self.inferences


def dump(manifest: Manifest) -> bytes:
    # A thousand CAD files name the same few hundred terms, so each is spelled out once.
    numbers: dict[str, int] = defaultdict(count().__next__)

    def listed(names: Iterable[str]) -> list[int]:
        return list(map(numbers.__getitem__, names))

    def counts(by_term: Mapping[str, int]) -> tuple[list[int], list[int]]:
        return listed(by_term), list(by_term.values())

    def summary(segment: Summary) -> dict[str, object]:
        return {
            "files": segment.files,
            "predicates": counts(segment.predicates),
            "classes": counts(segment.classes),
            "subjects": None if segment.subjects is None else listed(sorted(segment.subjects)),
            "objects": None if segment.objects is None else listed(sorted(segment.objects)),
            "has_graphs": segment.has_graphs,
            "rules": segment.rules,
            "pairs": segment.pairs,
        }

    record = {
        "format": FORMAT,
        "step": manifest.step,
        "sources": [
            vars(s) | {"segment": summary(s.segment), "as_read": s.as_read and summary(s.as_read)}
            for s in manifest.sources.values()
        ],
        "inferences": [summary(segment) for segment in manifest.inferences],
        "rules": {key: vars(rule) for key, rule in manifest.rules.items()},
        "orders": {name: vars(order) for name, order in manifest.orders.items()},
        "terms": list(numbers),
    }
    return _sealed(json.dumps(record, separators=(",", ":"), check_circular=False).encode()[:-1])


def _sealed(start: bytes) -> bytes:
    """A wrong count or namespace would hide facts, so the last member is a hash of the others."""
    return b'%b%b"%b"}' % (start, _SEAL, hashlib.sha256(start).hexdigest().encode())


def load(data: bytes, path: Path) -> Manifest:
    try:
        record = json.loads(data)
        if record["format"] > FORMAT:
            problem = (
                f"this knowledge base has format {record['format']}, and mgsm reads up to {FORMAT}"
            )
            raise StoreError(problem, file=path, remedy="Upgrade mgsm.")
        if record["format"] > 1 and data != _sealed(data.rpartition(_SEAL)[0]):
            raise ValueError("its hash does not match")
        return _manifest(record)
    except (ValueError, LookupError, TypeError) as error:
        problem = f"the manifest is damaged ({error})"
        raise StoreError(problem, file=path, remedy="Restore the folder from a backup.") from error


def _manifest(record: dict[str, Any]) -> Manifest:
    names = record["terms"]

    def counts(lists: list[list[int]]) -> dict[str, int]:
        if record["format"] == 1:
            return {names[number]: size for number, size in lists}
        return dict(zip(map(names.__getitem__, lists[0]), lists[1], strict=True))

    def namespaces(numbers: list[int] | None) -> frozenset[str] | None:
        return None if numbers is None else frozenset(map(names.__getitem__, numbers))

    def summary(entry: dict[str, Any]) -> Summary:
        terms_file, facts_file = entry["files"]
        return Summary(
            terms_file,
            facts_file,
            predicates=counts(entry["predicates"]),
            classes=counts(entry["classes"]),
            # Format 1 cut its namespaces otherwise, so its segments may hold any term.
            subjects=namespaces(entry.get("subjects")),
            objects=namespaces(entry.get("objects")),
            has_graphs=entry["has_graphs"],
            rules=tuple(entry["rules"]),
            pairs=entry.get("pairs", {}),
        )

    def source(entry: dict[str, Any]) -> Source:
        typed: dict[str, Any] = {
            "origin": Origin(entry["origin"]),
            "segment": summary(entry["segment"]),
            "as_read": summary(entry["as_read"]) if entry.get("as_read") else None,
            "notes": tuple(entry["notes"]),
            "reads": tuple(entry["reads"]),
        }
        return Source(**entry | typed)

    return Manifest(
        sources={entry["name"]: source(entry) for entry in record["sources"]},
        inferences=tuple(map(summary, record["inferences"])),
        rules={key: Yield(rule["facts"], rule["seconds"]) for key, rule in record["rules"].items()},
        step=record["step"],
        orders={name: Order(**order) for name, order in record.get("orders", {}).items()},
    )
