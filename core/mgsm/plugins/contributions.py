"""The records that hooks return. Importing this module costs nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl

    from mgsm.errors import MgsmError
    from mgsm.knowledge_base import KnowledgeBase
    from mgsm.store.manifest import Source
    from mgsm.tables import Sheet

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
COLUMN_OPTION = "column:"
MAPPING_OPTION, MAPPING_FILE_OPTION = "mapping", "mapping file"


@dataclass(frozen=True)
class Vocabulary:
    """A plugin's terms, rules and shapes.

    ``files`` are RDF and ``.swrl`` files, and ``generate`` yields further frames of facts. Together
    they are one source of the knowledge base, which is replaced when a file, or the plugin's
    version, changes. ``shapes`` are SHACL files for `KnowledgeBase.validate`. A vocabulary that
    is ``on_demand`` stays out of a knowledge base until a file uses one of its ``prefixes``.
    ``aspects`` are columns of ``mgsm status``, each with a predicate: a part that is at either
    end of one of its facts has that aspect.
    """

    name: str
    prefixes: Mapping[str, str] = field(default_factory=dict)
    files: Sequence[Path] = ()
    shapes: Sequence[Path] = ()
    generate: Callable[[], Iterable[pl.DataFrame]] | None = None
    on_demand: bool = False
    aspects: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Document:
    """A file on its way into the knowledge base.

    ``options`` holds what the user said about it, such as ``part`` and ``scope``. A reader appends
    to ``notes`` what the user should know: what it assumed, and what it did not find. It puts
    into ``records`` the frames that its `Ledger` will merge, and into ``definitions`` the facts
    about any class or property that it makes up, which are stored once for all files.
    """

    path: Path
    content: bytes
    sha256: str
    options: Mapping[str, str] = field(default_factory=dict)
    prefixes: Mapping[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    declared_prefixes: dict[str, str] = field(default_factory=dict)
    records: dict[str, pl.DataFrame] = field(default_factory=dict)
    definitions: set[tuple[str, str, str]] = field(default_factory=set)
    is_one_of_several: bool = False
    """If so, an option may be meant for another file."""

    @cached_property
    def sheets(self) -> Sequence[Sheet]:
        """Its cells, if it is a table: read once, however many readers look at them."""
        from mgsm.tables.sheets import read_sheets

        return read_sheets(self.content, self.options.get("sheet"))


@dataclass(frozen=True)
class Export:
    """One file of a ledger, with the records that were read from it."""

    source: Source
    records: Mapping[str, pl.DataFrame]
    aliases: Mapping[str, tuple[str, str]] = field(default_factory=dict, repr=False)

    def part(self, number: str) -> tuple[str, str]:
        """The term and the number of the part that this file calls so, by scope and aliases."""
        from mgsm.terms import part

        term = part(number, self.source.options.get("scope"))
        return self.aliases.get(term, (term, number))


@dataclass(frozen=True)
class Ledger:
    """Files that overlap or complete one another, as daily exports do, and so are one source.

    In the commit that adds or removes one, ``merge`` makes facts of them all. It is given them in
    the order in which they were added, and a list to append notes to.
    """

    name: str
    merge: Callable[[Sequence[Export], list[str]], Iterable[pl.DataFrame | pl.LazyFrame]]

    @property
    def source(self) -> str:
        return f"ledger:{self.name}"


@dataclass(frozen=True)
class Reader:
    """Turns a document into frames of facts (see `mgsm.terms`), or raises `InputError`.

    ``kind`` is the name that ``mgsm add --as`` takes. ``suffixes`` are lower-case, with the dot.
    The knowledge base keeps a copy of each file, unless ``keeps_file`` says that the facts are one.
    Several documents may be read at once, on threads.

    Readers that share a suffix, as those of tables do, each give a document's ``likeness`` to
    their kind. The highest wins, and 0 declines. A reader that has a ledger also gets a table that
    went to another, if it ``shares`` it: a parts list may hold both stock and weights.
    """

    kind: str
    suffixes: Sequence[str]
    read: Callable[[Document], Iterable[pl.DataFrame | pl.LazyFrame]]
    keeps_file: bool = True
    likeness: Callable[[Document], float] | None = None
    ledger: Ledger | None = None
    shares: Callable[[Document], bool] | None = None


@dataclass(frozen=True)
class Example:
    """Input files for ``mgsm demo``, and the named queries that show what they hold.

    ``write`` generates the files in the folder that it is given, and returns their paths. Once
    all examples' files are added, ``commands`` gives the arguments of ``mgsm`` commands, and may
    write files for them. These run beside the other examples'. The ``queries`` come after them all.
    ``explain`` is a predicate, one of whose facts the demo proves at its end.
    """

    title: str
    write: Callable[[Path], Sequence[Path]] | None = None
    queries: Sequence[str] = ()
    explain: str | None = None
    commands: Callable[[KnowledgeBase, Path], Sequence[Sequence[str]]] | None = None


@dataclass(frozen=True)
class Rule:
    """One rule as ``.swrl`` text. ``node`` is its IRI, as a term, so that facts can be about it."""

    node: str
    text: str
    enabled: bool = True


@dataclass(frozen=True)
class Score:
    """How a model did on data that it had not learned from, beside a baseline. Less is better."""

    model: str
    measure: str
    error: float
    baseline: str
    baseline_error: float

    def __str__(self) -> str:
        return (
            f"{self.measure}: {self.error:,.6g} by {self.model}, "
            f"{self.baseline_error:,.6g} by {self.baseline}"
        )


@dataclass(frozen=True)
class Run:
    """What a plugin computed, for `KnowledgeBase.record`. It replaces the run of the same name.

    ``files`` are kept with it, such as a model in safetensors. ``inputs`` are the sources or the
    files that it was computed from, whose hashes go into its provenance with the ``parameters``.
    To record a run again, give its source's ``inputs``, which have their hashes already.
    `KnowledgeBase.inputs` gives inputs that are facts.

    A ``perishable`` run, such as a forecast, is withdrawn when one of its inputs changes. Its
    `Predictor` then gets its ``arguments`` back, which must be JSON. If it ``is_partial``, it
    covers less than its predictor would, and `KnowledgeBase.run` renews it.
    """

    name: str
    plugin: str
    facts: Sequence[pl.DataFrame | pl.LazyFrame] = ()
    rules: Sequence[Rule] = ()
    parameters: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)
    inputs: Sequence[str | Path] | Mapping[str, str] = ()
    perishable: bool = False
    notes: Sequence[str] = ()
    arguments: Mapping[str, Any] = field(default_factory=dict)
    is_partial: bool = False
    scores: Sequence[Score] = ()


@dataclass(frozen=True)
class Job:
    """What a `Predictor` is asked for: the scopes that are ``due``, with their last arguments.

    It appends to ``notes`` what the user should know, and to ``failures`` why it left out a scope.
    """

    kb: KnowledgeBase
    due: Mapping[str, Mapping[str, Any]] = field(default_factory=lambda: {"": {}})
    notes: list[str] = field(default_factory=list)
    failures: list[MgsmError] = field(default_factory=list)
    seed: int = 0


@dataclass(frozen=True)
class Predictor:
    """Computes facts from the graph, when `KnowledgeBase.run` finds its last ones stale.

    ``reads`` and ``writes`` are predicates and classes, as terms. They decide the order of the
    predictors. ``predict`` yields frames of facts, which stay until a fact that it reads changes.

    One that keeps files, or has a result for each of several ``scopes`` such as parts, yields a
    `Run` for each that is due, under its `run_name`. The scope ``""`` is the whole graph.
    ``command`` is the plugin's own, if it has one whose options become the runs' arguments.
    """

    name: str
    predict: Callable[[Job], Iterable[pl.DataFrame | pl.LazyFrame | Run]]
    reads: Sequence[str]
    writes: Sequence[str]
    scopes: Callable[[KnowledgeBase], Iterable[str]] | None = None
    command: str = ""

    def run_name(self, scope: str = "") -> str:
        return f"{self.name}:{scope}" if scope else self.name
