"""Adding and removing files."""

import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mgsm.commits import imports, runs
from mgsm.commits.intake import Arrival, files_in, read_file
from mgsm.commits.transaction import Report, Transaction
from mgsm.errors import InputError, MgsmError, StoreError
from mgsm.naming import matching_files
from mgsm.plugins.contributions import Run
from mgsm.store.manifest import Manifest, Origin, Source
from mgsm.workspace import Workspace

# One more than the cores hides the waits for the GIL. Each file in flight costs memory.
_FILES_AT_ONCE = min((os.cpu_count() or 1) + 1, 4)


def add(
    workspace: Workspace, paths: Iterable[Path], kind: str | None, options: Mapping[str, str]
) -> Report:
    """Commit the files that can be read and whose rules can run. The others are the failures."""
    report = Report()
    arrivals = _read(workspace, _expand(workspace, paths, kind, report), kind, options, report)
    unchecked = list(arrivals)
    while unchecked:
        unchecked = _read(
            workspace, _imports(workspace, unchecked, arrivals, report), None, {}, report
        )
        arrivals += unchecked
    if arrivals or (report.unchanged and not report.failures):
        commit(workspace, report, arrivals)
    return report


def record(workspace: Workspace, results: Iterable[Run]) -> Report:
    """Commit all the runs, or none."""
    report = Report()
    commit(workspace, report, [runs.arrival(run, workspace) for run in results])
    return report


def remove(workspace: Workspace, names: Iterable[str]) -> Report:
    sources = list(workspace.existing().manifest.sources.values())
    found = {source.name: source for name in names for source in _named(name, sources, workspace)}
    report = Report(removed=list(found.values()))
    commit(workspace, report, [])
    return report


def commit(
    workspace: Workspace,
    report: Report,
    arrivals: Sequence[Arrival],
    *,
    from_scratch: bool = False,
    expecting: Manifest | None = None,
) -> None:
    """Commit the arrivals and the report's removals, leaving out any newcomer with a bad rule.

    Arrivals that were computed from a snapshot are ``expecting`` it to be the latest still.
    """
    candidates = {arrival.source.name: arrival for arrival in arrivals}
    vocabularies: dict[str, MgsmError] = {}
    with workspace.folder.locked():
        if expecting and workspace.folder.manifest() is not expecting:
            raise StoreError(
                "another process changed the knowledge base meanwhile", remedy="Run this again."
            )
        while True:
            transaction = Transaction(workspace, leave_out=vocabularies)
            for source in report.removed:
                transaction.drop(source.name)
            for arrival in candidates.values():
                transaction.put(arrival)
            try:
                report.inferred = transaction.commit(from_scratch=from_scratch)
                break
            except MgsmError as error:
                culprit = str(error.file)
                if culprit in candidates and candidates[culprit].source.origin is Origin.FILE:
                    report.failures.append(error)
                    del candidates[culprit]
                    if not candidates:
                        return
                elif (
                    isinstance(error, InputError)
                    and culprit.startswith("vocabulary:")
                    and culprit not in vocabularies
                ):
                    vocabularies[culprit] = error
                else:
                    raise
    report.added = [arrival.source for arrival in candidates.values()]
    report.warnings += [
        f"a plugin's vocabulary was not loaded: {error}" for error in vocabularies.values()
    ]
    report.warnings += transaction.warnings


def _expand(
    workspace: Workspace, paths: Iterable[Path], kind: str | None, report: Report
) -> list[Path]:
    files: list[Path] = []
    for path in paths:
        if not path.is_dir():
            files.append(path.resolve())
            continue
        readable, others = files_in(path, workspace.registry, any_suffix=kind is not None)
        files += readable
        skipped = [other.name for other in others if other.name != imports.CATALOG]
        if not readable:
            remedy = "Name a file, and say what it is with --as."
            report.failures.append(
                InputError(
                    "no file in this folder has a suffix that a reader takes",
                    file=path,
                    remedy=remedy,
                )
            )
        elif skipped:
            listed = ", ".join(skipped[:5]) + (
                f" and {len(skipped) - 5:,} more" if len(skipped) > 5 else ""
            )
            report.warnings.append(f"{path}: no reader takes {listed}")
    return list(dict.fromkeys(files))


def _read(
    workspace: Workspace,
    files: list[Path],
    kind: str | None,
    options: Mapping[str, str],
    report: Report,
) -> list[Arrival]:
    known = workspace.folder.manifest().sources
    workspace.registry.readers(), workspace.registry.prefixes()  # Ask the hooks before threads do.

    def read(path: Path) -> Arrival | Source | MgsmError:
        try:
            return read_file(path, kind, options, workspace, known.get(str(path)))
        except MgsmError as error:
            return error

    with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
        results = list(pool.map(read, files))
    report.failures += [result for result in results if isinstance(result, MgsmError)]
    report.unchanged += [result for result in results if isinstance(result, Source)]
    return [result for result in results if isinstance(result, Arrival)]


def _imports(
    workspace: Workspace, importers: list[Arrival], arrivals: list[Arrival], report: Report
) -> list[Path]:
    """The files that catalogs give for the ontologies which are imported and not yet there."""
    wanted = [
        (Path(a.source.name), imports.imported_by(workspace.shelf.admit(a.draft)))
        for a in importers
    ]
    if not any(iris for _, iris in wanted):
        return []
    present = [
        *workspace.snapshot().sources,
        *((a.source, workspace.shelf.admit(a.draft)) for a in arrivals),
    ]
    tried = {source.name for source, _ in present} | {str(error.file) for error in report.failures}
    located = (
        imports.locate(iri, path) for path, iris in wanted for iri in imports.missing(iris, present)
    )
    return [path for path in dict.fromkeys(located) if path and str(path) not in tried]


def _named(name: str, sources: list[Source], workspace: Workspace) -> list[Source]:
    """The source of this name, or all those under this folder."""
    for source in sources:
        if source.origin is not Origin.FILE and source.name == name:
            if source.origin is Origin.ENGINE or (
                source.origin is Origin.VOCABULARY and source.plugin in workspace.registry.versions
            ):
                raise InputError(
                    f"{name} is kept up to date by {source.plugin}, and cannot be removed"
                )
            return [source]
    files = [source for source in sources if source.origin is Origin.FILE]
    found = matching_files(name, files)
    if len(found) > 1:
        raise InputError(
            f"{name} may be {' or '.join(s.name for s in found)}", remedy="Give its whole path."
        )
    if name and (
        found := found or [s for s in files if Path(s.name).is_relative_to(Path(name).resolve())]
    ):
        return found
    raise InputError(f"no source is named {name!r}", remedy="`mgsm status` lists the sources.")
