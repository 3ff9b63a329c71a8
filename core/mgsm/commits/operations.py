"""Adding and removing files."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from mgsm.commits import imports, runs
from mgsm.commits.intake import LOCK, Arrival, Request, UnknownKindError, files_in, read_file
from mgsm.commits.shipping import Desk, Parcel
from mgsm.commits.transaction import Report, Transaction
from mgsm.errors import InputError, MgsmError, ReasoningError, StoreError
from mgsm.naming import matching_files
from mgsm.plugins.contributions import Run
from mgsm.spreading import spread
from mgsm.store.manifest import Manifest, Origin, Source
from mgsm.wording import some
from mgsm.workspace import Workspace

_FEW = 16
"""Up to so many files keep all their terms numbered for the rules. More would fill the memory."""


def add(
    workspace: Workspace, paths: Iterable[Path], request: Request, report: Report | None = None
) -> Report:
    """Commit the files that can be read and whose rules can run. The others are the failures."""
    report, paths = report or Report(), list(paths)
    files = _expand(workspace, paths, request.kind, report)
    # A folder may hold the whole plant's tables, so only a named file is likely the command's own.
    preferred = None if any(path.is_dir() for path in paths) else request.preferred
    request = replace(request, preferred=preferred, is_shared=len(files) > 1)
    arrivals = _read(workspace, files, request, report)
    if arrivals or report.unchanged:
        _pass_over_strangers(report, {path.resolve() for path in paths})
    arrivals += _imported(workspace, arrivals, report)
    if arrivals or (report.unchanged and not report.failures):
        _commit_what_can_be(workspace, report, arrivals)
    return report


def _pass_over_strangers(report: Report, named: set[Path]) -> None:
    """In a folder, a table of no known kind is like a file with a suffix that no reader takes."""
    strangers = [
        error
        for error in report.failures
        if isinstance(error, UnknownKindError) and error.file not in named
    ]
    if strangers:
        report.failures = [error for error in report.failures if error not in strangers]
        names = [Path(str(error.file)).name for error in strangers]
        report.warnings.append(f"no reader takes {some(names)}")


def _commit_what_can_be(workspace: Workspace, report: Report, arrivals: list[Arrival]) -> None:
    """If a rule that is there already is stopped, halving finds the files that stop it."""
    try:
        commit(workspace, report, arrivals)
    except ReasoningError as error:
        failed = {str(failure.file) for failure in report.failures}
        suspects = [arrival for arrival in arrivals if arrival.source.name not in failed]
        if not suspects:
            raise
        if len(suspects) == 1:
            problem = f"with its facts, {error.problem}"
            report.failures.append(
                ReasoningError(problem, file=suspects[0].source.name, remedy=error.remedy)
            )
            return
        for half in (suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]):
            _commit_what_can_be(workspace, report, half)


def record(
    workspace: Workspace, results: Iterable[Run], forgetting: Collection[str] = ()
) -> Report:
    """Commit all the runs, or none. ``forgetting`` names withdrawn ones that will not return."""
    report = Report()
    arrivals = [runs.arrival(run, workspace) for run in results]
    commit(workspace, report, arrivals, forgetting=forgetting)
    return report


def remove(workspace: Workspace, names: Iterable[str]) -> Report:
    manifest, names = workspace.existing().manifest, list(names)
    sources, withdrawn = list(manifest.sources.values()), manifest.withdrawn()
    present = (name for name in names if name not in withdrawn)
    found = {source.name: source for name in present for source in _named(name, sources, workspace)}
    report = Report(removed=list(found.values()))
    commit(workspace, report, [], forgetting=names)
    return report


def commit(
    workspace: Workspace,
    report: Report,
    arrivals: Sequence[Arrival],
    *,
    from_scratch: bool = False,
    expecting: Manifest | None = None,
    forgetting: Collection[str] = (),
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
            replaced = candidates.keys() & workspace.folder.manifest().sources.keys()
            for name in (*(source.name for source in report.removed), *forgetting):
                transaction.remove(name)
            for arrival in candidates.values():
                transaction.put(arrival)
            try:
                report.inferred += transaction.commit(from_scratch=from_scratch)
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
    report.added += [arrival.source for arrival in candidates.values()]
    report.warnings += [
        f"a plugin's vocabulary was not loaded: {error}" for error in vocabularies.values()
    ]
    report.warnings += transaction.warnings
    report.replaced |= replaced
    report.merged += transaction.merged


def _expand(
    workspace: Workspace, paths: Iterable[Path], kind: str | None, report: Report
) -> dict[Path, tuple[int, float]]:
    """Each file with its rank: its place among the paths and, in a folder, its age."""
    files: dict[Path, tuple[int, float]] = {}
    for place, path in enumerate(paths):
        if path.name.startswith(LOCK):
            report.warnings.append(f"passed over {path.name}, Excel's lock on an open workbook")
            continue
        if not path.is_dir():
            files[path.resolve()] = place, 0
            continue
        readable, others = files_in(path, workspace.registry, any_suffix=kind is not None)
        files |= {f: (place, f.stat().st_mtime if f.exists() else 0) for f in readable}
        skipped = [other.name for other in others if other.name != imports.CATALOG]
        sources, folder = workspace.folder.manifest().sources.values(), {path.resolve()}
        inside = (Path(s.name) for s in sources if s.origin is Origin.FILE and s.lies_in(folder))
        if gone := [file.name for file in inside if not file.exists()]:
            report.warnings.append(
                f"{path} no longer has {some(gone)}. Their facts stay until `mgsm remove`."
            )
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
            report.warnings.append(f"{path}: no reader takes {some(skipped)}")
    return files


def _read(
    workspace: Workspace, files: Mapping[Path, tuple[int, float]], request: Request, report: Report
) -> list[Arrival]:
    """Each file has its rank, by which it counts as added a microsecond after the one before."""
    known, started = workspace.folder.manifest().sources, datetime.now(UTC)
    turns = {path: turn for turn, path in enumerate(sorted(files, key=files.__getitem__))}
    workspace.registry.readers(), workspace.registry.prefixes()  # Ask the hooks before threads do.

    def added(path: Path) -> str:
        return (started + timedelta(microseconds=turns[path])).isoformat(timespec="microseconds")

    desk = Desk(workspace.registry, workspace.shelf.dictionary if len(files) <= _FEW else None)
    tasks = [(Parcel(path), request, desk, known.get(str(path)), added(path)) for path in files]
    results = spread(_read_or_fail, tasks, "Reading", processes=workspace.registry.is_as_installed)
    report.failures += [result for result in results if isinstance(result, MgsmError)]
    report.unchanged += [result for result in results if isinstance(result, Source)]
    return [result for result in results if isinstance(result, Arrival)]


def _read_or_fail(*task: Any) -> Arrival | Source | MgsmError:
    try:
        return read_file(*task)
    except MgsmError as error:
        return error


def _imported(workspace: Workspace, arrivals: list[Arrival], report: Report) -> list[Arrival]:
    """The ontologies that catalogs give for these files' imports, if they are new or changed."""
    shelf, found = workspace.shelf, []
    present = {source.name: (source, segment) for source, segment in workspace.snapshot().sources}
    present |= {a.source.name: (a.source, shelf.admit(a.draft)) for a in arrivals}
    importers = [source.name for source in (*(a.source for a in arrivals), *report.unchanged)]
    tried = {*importers, *(str(error.file) for error in report.failures)}
    for importer in importers:
        for iri in imports.imported_by(present[importer][1]):
            try:
                path = imports.locate(iri, Path(importer))
            except InputError as error:
                report.warnings += {str(error)}.difference(report.warnings)
                continue
            if (
                path
                and str(path) not in tried
                and (str(path) in present or imports.missing([iri], present.values()))
            ):
                tried.add(str(path))
                for arrival in _read(workspace, {path: (0, 0)}, Request(), report):
                    present[str(path)] = arrival.source, shelf.admit(arrival.draft)
                    found.append(arrival)
                importers += present.keys() & {str(path)}
    return found


def _named(name: str, sources: list[Source], workspace: Workspace) -> list[Source]:
    """The source of this name, or all those under this folder."""
    for source in sources:
        if source.origin is not Origin.FILE and source.name == name:
            if source.origin is Origin.ENGINE or (
                source.origin in (Origin.VOCABULARY, Origin.LEDGER)
                and source.plugin in workspace.registry.versions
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
    if name and (found := found or [s for s in files if s.lies_in({Path(name).resolve()})]):
        return found
    raise InputError(f"no source is named {name!r}", remedy="`mgsm status` lists the sources.")
