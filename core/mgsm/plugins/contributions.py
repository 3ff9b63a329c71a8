"""The records that hooks return. Importing this module costs nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

    from mgsm.knowledge_base import KnowledgeBase


@dataclass(frozen=True)
class Vocabulary:
    """A plugin's terms, rules and shapes.

    ``files`` are RDF and ``.swrl`` files, and ``generate`` yields further frames of facts. Together
    they are one source of the knowledge base, which is replaced when a file, or the plugin's
    version, changes. ``shapes`` are SHACL files for `KnowledgeBase.validate`. A vocabulary that
    is ``on_demand`` stays out of a knowledge base until a file uses one of its ``prefixes``.
    """

    name: str
    prefixes: Mapping[str, str] = field(default_factory=dict)
    files: Sequence[Path] = ()
    shapes: Sequence[Path] = ()
    generate: Callable[[], Iterable[pl.DataFrame]] | None = None
    on_demand: bool = False


@dataclass(frozen=True)
class Document:
    """A file on its way into the knowledge base.

    ``options`` holds what the user said about it, such as ``part`` and ``scope``. A reader appends
    to ``notes`` what the user should know: what it assumed, and what it did not find.
    """

    path: Path
    content: bytes
    sha256: str
    options: Mapping[str, str] = field(default_factory=dict)
    prefixes: Mapping[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    declared_prefixes: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Reader:
    """Turns a document into frames of facts (see `mgsm.terms`), or raises `InputError`.

    ``kind`` is the name that ``mgsm add --as`` takes. ``suffixes`` are lower-case, with the dot.
    The knowledge base keeps a copy of each file, unless ``keeps_file`` says that the facts are one.
    Several documents may be read at once, on threads.
    """

    kind: str
    suffixes: Sequence[str]
    read: Callable[[Document], Iterable[pl.DataFrame | pl.LazyFrame]]
    keeps_file: bool = True


@dataclass(frozen=True)
class Example:
    """Input files for ``mgsm demo``, and the named queries that show what they hold.

    ``write`` generates the files in the folder that it is given, and returns their paths.
    ``commands`` then gives the arguments of ``mgsm`` commands to run, and may write files for them.
    Examples that write no files come last, so that they can use the others'.
    ``explain`` is a predicate, one of whose facts the demo proves.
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
class Run:
    """What a plugin computed, for `KnowledgeBase.record`. It replaces the run of the same name.

    ``files`` are kept with it, such as a model in safetensors. ``inputs`` are the sources or the
    files that it was computed from, whose hashes go into its provenance with the ``parameters``.
    To record a run again, give its source's ``inputs``, which have their hashes already.
    """

    name: str
    plugin: str
    facts: Sequence[pl.DataFrame] = ()
    rules: Sequence[Rule] = ()
    parameters: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)
    inputs: Sequence[str | Path] | Mapping[str, str] = ()
