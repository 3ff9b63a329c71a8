"""What a knowledge base holds, and whether it needs attention."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import polars as pl

from mgsm.errors import InputError
from mgsm.files import decode
from mgsm.namespaces import MGSM
from mgsm.plugins.contributions import MAPPING_FILE_OPTION, MAPPING_OPTION
from mgsm.store.manifest import Origin, Source
from mgsm.workspace import Workspace

_COLUMNS = {
    "source": pl.String,
    "kind": pl.String,
    "facts": pl.Int64,
    "added": pl.String,
    "graph": pl.String,
    "notes": pl.String,
}


def status_table(workspace: Workspace) -> pl.DataFrame:
    manifest = workspace.existing().manifest
    sources = sorted(
        manifest.sources.values(), key=lambda s: (list(Origin).index(s.origin), s.name)
    )
    ledgers = [source for source in sources if source.origin is Origin.LEDGER]
    rows = [_row(source, ledgers) for source in sources]
    stale = "withdrawn, as its inputs changed: `mgsm run` renews it"
    rows += [(name, "stale", 0, None, None, stale) for name in sorted(manifest.withdrawn())]
    derived = sum(segment.size for segment in manifest.inferences)
    rows.append(
        ("inferences", "derived", derived, None, MGSM.inferences[1:-1], _trouble(workspace))
    )
    return pl.DataFrame(rows, _COLUMNS, orient="row")


def changed_files(workspace: Workspace) -> list[Path]:
    sources = workspace.folder.manifest().sources.values()
    files = [Path(source.name) for source in sources if _is_outdated(source)]
    return [*files, *dict.fromkeys(filter(None, map(changed_mapping, sources)))]


def changed_mapping(table: Source) -> Path | None:
    """The file of a table's mapping, if it now holds another."""
    if table.origin is not Origin.FILE or MAPPING_FILE_OPTION not in table.options:
        return None
    file = Path(table.options[MAPPING_FILE_OPTION])
    try:
        return file if decode(file.read_bytes()) != table.options[MAPPING_OPTION] else None
    except OSError:
        return None


def _row(source: Source, ledgers: Sequence[Source]) -> tuple[object, ...]:
    notes = []
    if _is_outdated(source):
        notes.append("changed on the disk: `mgsm run` reads it again")
    elif mapping := changed_mapping(source):
        notes.append(f"{mapping.name} has changed: `mgsm run` reads it again")
    if merged_into := [ledger.name for ledger in ledgers if source.name in ledger.inputs]:
        notes.append(f"merged into {' and '.join(merged_into)}")
    size = None if merged_into and not source.size else source.size
    told = "; ".join([*notes, *source.notes]) or None
    return source.name, source.kind, size, source.added, source.graph[1:-1], told


def _is_outdated(source: Source) -> bool:
    return source.origin is Origin.FILE and _was_touched(source) and source.has_changed()


def _was_touched(file: Source) -> bool:
    """It spares hashing a thousand CAD files. A file system's clock lags by a tick."""
    try:
        times = Path(file.name).stat()
    except OSError:
        return False
    added = datetime.fromisoformat(file.added).timestamp()
    return max(times.st_mtime, times.st_ctime) > added - 0.02


def _trouble(workspace: Workspace) -> str | None:
    snapshot = workspace.snapshot()
    if snapshot.graph.size(MGSM.violates):
        return "inconsistent: `mgsm reason` shows why"
    if any(source.origin is Origin.REASONER for source, _ in snapshot.sources):
        return None
    try:
        incomplete = workspace.program(snapshot).incomplete
    except InputError as error:  # A rule's built-in has gone with its plugin.
        return str(error)
    return f"{incomplete:,} rules or axioms wait for `mgsm reason`" if incomplete else None
