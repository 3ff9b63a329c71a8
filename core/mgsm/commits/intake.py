"""Reads files and vocabularies into sources that are ready to commit."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from mgsm.commits import definitions
from mgsm.commits.shipping import Desk, Parcel
from mgsm.errors import InputError, MgsmError, PluginError
from mgsm.plugins.contributions import COLUMN_OPTION, Document, Reader, Vocabulary
from mgsm.plugins.registry import Contribution, Registry
from mgsm.store.dictionary import Dictionary
from mgsm.store.drafting import Draft, as_parquet, from_frames
from mgsm.store.manifest import Order, Origin, Source
from mgsm.workspace import Workspace

RECORDS = "records/"
"""What the names of a source's files begin with, if they hold records for a ledger."""

LOCK = "~$"
"""What the name of the file begins with that Excel keeps beside an open workbook."""

_PREFERENCE = 1.25
"""A little more than one column."""


class UnknownKindError(InputError):
    """Every reader of a file's suffix has declined it."""


@dataclass(frozen=True)
class Request:
    """What the user said of the files of one `KnowledgeBase.add`."""

    kind: str | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    preferred: str | None = None
    is_shared: bool = False
    """Whether it is said of several."""


@dataclass(frozen=True)
class Arrival:
    source: Source
    draft: Draft
    files: Mapping[str, bytes] = field(default_factory=dict)
    """The content of the source's files, by hash."""
    order: Order | None = None


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def files_in(
    folder: Path, registry: Registry, *, any_suffix: bool
) -> tuple[list[Path], list[Path]]:
    """The files under a folder that a reader takes, and the others. Hidden ones are left alone."""
    suffixes = tuple(suffix for reader in registry.readers() for suffix in reader.item.suffixes)
    readable: list[Path] = []
    others: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=_raise):
        is_knowledge_base = "manifest.json" in names and "segments" in folders
        folders[:] = [] if is_knowledge_base else sorted(n for n in folders if n[0] != ".")
        for name in (
            () if is_knowledge_base else sorted(n for n in names if not n.startswith((".", LOCK)))
        ):
            is_readable = any_suffix or name.lower().endswith(suffixes)
            (readable if is_readable else others).append(Path(parent, name).resolve())
    return readable, others


def reader_for(
    document: Document, kind: str | None, registry: Registry, preferred: str | None = None
) -> Contribution[Reader]:
    name, readers = document.path.name.lower(), registry.readers()
    if name.endswith(".txt") and not any(".txt" in reader.item.suffixes for reader in readers):
        name = ".tsv"  # As Excel and SAP name text with tabs. In a folder it is more likely a note.
    # A later plugin's reader takes precedence, so that a user can replace one of ours.
    candidates = [
        reader
        for reader in reversed(readers)
        if (reader.item.kind == kind if kind else name.endswith(tuple(reader.item.suffixes)))
    ]
    if candidates and (kind or not candidates[0].item.likeness):
        return candidates[0]
    likenesses = [_likeness(reader, document, preferred) for reader in candidates]
    if any(likenesses):
        return candidates[likenesses.index(max(likenesses))]
    kinds = ", ".join(sorted(reader.item.kind for reader in candidates or readers))
    if candidates:
        problem = "its headers are those of no known kind of table"
        problem = problem if document.content.strip() else "it is empty"
        remedy = f"Say what it is with --as ({kinds}), and name its columns with --column."
        raise UnknownKindError(problem, file=document.path, remedy=remedy)
    problem = f"there is no reader of the kind {kind!r}" if kind else "no reader takes this suffix"
    raise InputError(problem, file=document.path, remedy=f"Say what it is with --as: {kinds}.")


def _likeness(reader: Contribution[Reader], document: Document, preferred: str | None) -> float:
    with blaming(reader.plugin, document.path):
        likeness = reader.item.likeness(document) if reader.item.likeness else 0
    return likeness and likeness + _PREFERENCE * (reader.plugin == preferred)


def read_file(
    file: Parcel, request: Request, desk: Desk, known: Source | None = None, added: str = ""
) -> Arrival | Source:
    """A file's facts, or the ``known`` source if reading it again would give the same.

    What the user said of a file when adding it before still holds, unless it is said anew.
    """
    path, registry, kind, options = file.path, desk.plugins(), request.kind, request.options
    if known:
        kind = kind or known.kind
        options = {**known.options, **options}
    content = file.open()
    document = replace(
        _document(path, content, registry, options), is_one_of_several=request.is_shared
    )
    reader = reader_for(document, kind, registry, request.preferred)
    version = registry.versions[reader.plugin]
    reading = document.sha256, reader.item.kind, version, options
    if known and (known.sha256, known.kind, known.version, known.options) == reading:
        return known
    try:
        draft = drafted(_read(reader.item, document), str(path), reader.plugin, desk.dictionary)
    except InputError as error:
        if not kind and reader.item.likeness and "--column" in error.remedy:
            error.remedy += f" It was taken for the kind {reader.item.kind!r}; --as names another."
        raise
    kept = {path.name: content} if reader.item.keeps_file else {}
    kept |= {f"{RECORDS}{name}": as_parquet(frame) for name, frame in document.records.items()}
    kept |= _read_on_the_side(document, reader.item, registry)
    if document.definitions:
        kept[definitions.FILE] = definitions.dump(document.definitions)
    hashes = {
        name: document.sha256 if data is content else hashlib.sha256(data).hexdigest()
        for name, data in kept.items()
    }
    is_empty = not draft.summary.size and not document.records
    source = Source(
        str(path),
        Origin.FILE,
        reader.item.kind,
        draft.summary,
        document.sha256,
        reader.plugin,
        version,
        added,
        options,
        document.declared_prefixes,
        tuple(document.notes) or (("it holds no facts",) if is_empty else ()),
        files=hashes,
    )
    return Arrival(source, draft, {hashes[name]: data for name, data in kept.items()})


def _read_on_the_side(document: Document, main: Reader, registry: Registry) -> dict[str, bytes]:
    """The records of other kinds that a table holds too. A fault in those spoils only them."""
    kept: dict[str, bytes] = {}
    for reader in registry.readers() if main.likeness else ():
        if reader.item.kind == main.kind or not reader.item.shares:
            continue
        options = {k: v for k, v in document.options.items() if not k.startswith(COLUMN_OPTION)}
        copy = replace(document, options=options, notes=[], records={})
        vars(copy)["sheets"] = document.sheets
        try:
            with blaming(reader.plugin, document.path):
                if not reader.item.shares(copy):
                    continue
                list(reader.item.read(copy))
        except InputError as error:
            error.file = None
            document.notes.append(f"its columns of {reader.item.kind} are not used: {error}")
        else:
            notes = (note for note in copy.notes if note not in document.notes)
            document.notes.extend([f"it holds {reader.item.kind} too", *notes])
            start = side_records(reader.item.kind)
            kept |= {f"{start}{name}": as_parquet(frame) for name, frame in copy.records.items()}
    return kept


def side_records(kind: str) -> str:
    """As `RECORDS`, for the records of a kind that is not the source's own."""
    return f"records of {kind}/"


def read_vocabulary(
    vocabulary: Contribution[Vocabulary], workspace: Workspace, known: Source | None
) -> Arrival | Source:
    """A vocabulary's facts, or the ``known`` source if it has not changed."""
    plugin, item, registry = vocabulary.plugin, vocabulary.item, workspace.registry
    name, version = vocabulary_name(item), registry.versions[plugin]
    try:
        documents = [
            _document(Path(p).resolve(), Path(p).read_bytes(), registry, {}) for p in item.files
        ]
    except OSError as error:
        raise PluginError(f"plugin {plugin} failed: {error}", file=name) from error
    sha256 = hashlib.sha256("".join(document.sha256 for document in documents).encode()).hexdigest()
    if known and (known.sha256, known.version) == (sha256, version):
        return known

    def frames() -> Iterator[pl.DataFrame | pl.LazyFrame]:
        for number, document in enumerate(documents):
            apart = pl.all().cast(pl.String).str.replace("^_:", f"_:{number}_")
            for frame in _read(reader_for(document, None, registry).item, document):
                yield frame.select(apart)
        yield from item.generate() if item.generate else ()

    draft = drafted(frames(), name, plugin, workspace.shelf.dictionary)
    declared = {prefix: iri for d in documents for prefix, iri in d.declared_prefixes.items()}
    prefixes = {**declared, **item.prefixes}
    source = Source(
        name,
        Origin.VOCABULARY,
        "vocabulary",
        draft.summary,
        sha256,
        plugin,
        version,
        now(),
        prefixes=prefixes,
    )
    return Arrival(source, draft)


def vocabulary_name(vocabulary: Vocabulary) -> str:
    return f"vocabulary:{vocabulary.name}"


def _document(
    path: Path, content: bytes, registry: Registry, options: Mapping[str, str]
) -> Document:
    return Document(
        path, content, hashlib.sha256(content).hexdigest(), options, registry.prefixes()
    )


def _read(reader: Reader, document: Document) -> Iterator[pl.DataFrame | pl.LazyFrame]:
    try:
        yield from reader.read(document)
    except MgsmError as error:
        error.file = error.file or document.path
        raise


def drafted(
    frames: Iterable[pl.DataFrame | pl.LazyFrame],
    name: str,
    plugin: str,
    dictionary: Dictionary | None,
) -> Draft:
    with blaming(plugin, name):
        draft = from_frames(frames, dictionary or Dictionary(), scope=name)
    return draft if dictionary else draft.packed()


@contextmanager
def blaming(plugin: str, file: object) -> Iterator[None]:
    try:
        yield
    except MgsmError as error:
        error.file = error.file or file
        raise
    except MemoryError:
        raise
    except (Exception, pl.exceptions.PanicException) as error:
        problem = f"plugin {plugin} failed on it: {type(error).__name__}: {str(error)[:500]}"
        raise PluginError(
            problem, file=file, remedy="Report this to the plugin's authors."
        ) from error


def _raise(error: OSError) -> None:
    raise error
