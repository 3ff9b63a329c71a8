"""Ledgers: the records of several files, merged into one source whenever one of them changes."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping

import polars as pl

from mgsm.commits.aliases import Aliases
from mgsm.commits.intake import RECORDS, Arrival, drafted, now, side_records
from mgsm.plugins.contributions import Export, Ledger
from mgsm.store.manifest import Origin, Source
from mgsm.workspace import Workspace

Members = list[tuple[Source, dict[str, str]]]
"""Files, each with the hashes of its records for one ledger."""


def renewed(
    sources: Mapping[str, Source],
    read: Callable[[str], bytes],
    aliases: Aliases,
    workspace: Workspace,
) -> Iterator[Arrival]:
    """Each ledger whose files are not those that it was last merged from."""
    readers = workspace.registry.readers()
    for ledger, plugin in {r.item.ledger: r.plugin for r in readers if r.item.ledger}.items():
        name, version = ledger.source, workspace.registry.versions[plugin]
        files = members(ledger, sources.values(), workspace)
        contents = [
            version,
            *((f.name, f.digest, f.files, f.options) for f, _ in files),
            *aliases.items(),
        ]
        sha256 = hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()
        if not files or (name in sources and sources[name].sha256 == sha256):
            continue
        notes: list[str] = []
        draft = drafted(
            _merged(ledger, exports(files, read, aliases), notes),
            name,
            plugin,
            workspace.shelf.dictionary,
        )
        source = Source(
            name,
            Origin.LEDGER,
            "ledger",
            draft.summary,
            sha256,
            plugin,
            version,
            now(),
            notes=tuple(notes),
            inputs={file.name: file.digest for file, _ in files},
            perishable=True,
        )
        yield Arrival(source, draft)


def members(ledger: Ledger, sources: Iterable[Source], workspace: Workspace) -> Members:
    """The files of a ledger, in the order in which they were added."""
    kinds = {r.item.kind for r in workspace.registry.readers() if r.item.ledger == ledger}
    found = []
    for file in (source for source in sources if source.origin is Origin.FILE):
        starts = (*map(side_records, kinds), *([RECORDS] if file.kind in kinds else []))
        records = {
            n.partition("/")[2]: sha for n, sha in file.files.items() if n.startswith(starts)
        }
        if records or file.kind in kinds:
            found.append((file, records))
    return sorted(found, key=lambda member: (member[0].added, member[0].name))


def exports(files: Members, read: Callable[[str], bytes], aliases: Aliases) -> list[Export]:
    return [
        Export(file, {n: pl.read_parquet(read(sha256)) for n, sha256 in records.items()}, aliases)
        for file, records in files
    ]


def emptied(sources: Mapping[str, Source], workspace: Workspace) -> list[str]:
    """The ledgers that have lost their last file, be it to another kind."""
    ledgers = {r.item.ledger for r in workspace.registry.readers() if r.item.ledger}
    present = (ledger for ledger in ledgers if ledger.source in sources)
    return [each.source for each in present if not members(each, sources.values(), workspace)]


def _merged(
    ledger: Ledger, exports: list[Export], notes: list[str]
) -> Iterator[pl.DataFrame | pl.LazyFrame]:
    # Called only once it is drafted, so that a failure is laid at the plugin's door.
    yield from ledger.merge(exports, notes)
