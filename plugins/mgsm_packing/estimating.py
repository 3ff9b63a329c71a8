"""What the plant will really pack, by its own past packagings. It stands beside the count."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import ceil
from typing import TYPE_CHECKING

import polars as pl

import mgsm
from mgsm import terms
from mgsm.namespaces import MGSM, RDF
from mgsm.terms import lexical_form, literal
from mgsm.wording import some
from mgsm_packing import ESTIMATOR, landing, loading
from mgsm_packing.catalogue import Container, find, standard_containers
from mgsm_packing.choosing import QUICK, Packaging, weight_of
from mgsm_packing.loading import Piece, ShapeFile
from mgsm_packing.namespaces import (
    ESTIMATE_TERMS,
    HISTORY_TERMS,
    PACK,
    PART_TERMS,
    PLUGIN,
    SHAPE_TERMS,
)
from mgsm_packing.packer import Shape, pack

if TYPE_CHECKING:
    from mgsm_packing.calibration import Calibration, Case

CALIBRATION = "packing-calibration"

_COLUMNS = pl.Schema(
    dict.fromkeys(["estimate", "estimate_low", "estimate_high"], pl.Int64)
    | {"estimated_cubic_metres_per_year": pl.Float64}
)
_MEASURE = "deviation of the pieces (%)"
_NEARLY = 0.85
_PLAN_TERMS = (PACK.container, PACK.shape, PACK.pieceWeight)

Row = tuple[int, int, int, float | None]


def estimates(job: mgsm.Job, packed: Sequence[tuple[ShapeFile, Packaging]]) -> pl.DataFrame:
    """A row for each packaging, which is null without a history. They land in the graph too."""
    rows: Sequence[tuple[float | None, ...]] = [(None,) * len(_COLUMNS)] * len(packed)
    if job.kb.uses(PACK.PastPackaging) and (found := _calibration(job)):
        calibration, inputs = found
        cases = mgsm.spread(_case, [(p.shape, p.container) for _, p in packed], "Estimating")
        rows = [
            _row(estimate, p.container, p.weight, p.annual_quantity)
            for estimate, (_, p) in zip(calibration.estimate(cases), packed, strict=True)
        ]
        planned = set(job.kb.match(None, PACK.shape).select("subject", "object").rows())
        runs = (
            _run(file, row, inputs | _plan_input(job.kb, file))
            for (file, _), row in zip(packed, rows, strict=True)
            if (file.part, file.node) in planned
        )
        job.kb.record(*runs)
    return pl.DataFrame(rows, _COLUMNS, orient="row")


def scopes(kb: mgsm.KnowledgeBase) -> list[str]:
    planned = set(kb.match(None, PACK.container)["subject"])
    return [scope for scope, file in loading.shapes_in_force(kb).items() if file.part in planned]


def renew(job: mgsm.Job) -> Iterator[mgsm.Run]:
    kb = job.kb
    if not (found := _calibration(job)):
        return
    (calibration, inputs), in_force = found, loading.shapes_in_force(kb)
    files = [in_force[scope] for scope in job.due]
    plan_inputs = [_plan_input(kb, file) for file in files]
    pieces = [loading.piece(kb, file) for file in files]
    plans = [{p: o for _, p, o in kb.match(file.part, _PLAN_TERMS).rows()} for file in files]
    containers = loading.containers_at(kb, [plan[PACK.container] for plan in plans])
    cases = mgsm.spread(_case_of, list(zip(pieces, containers, strict=True)), "Estimating")
    made = {number: case for number, case in enumerate(cases) if case}
    for number, estimate in zip(made, calibration.estimate(list(made.values())), strict=True):
        piece, said = pieces[number], plans[number].get(PACK.pieceWeight)
        weight = float(lexical_form(said)) if said else None
        row = _row(estimate, containers[number], weight, piece.annual_quantity)
        yield _run(piece.file, row, inputs | plan_inputs[number])


def _calibration(job: mgsm.Job) -> tuple[Calibration, dict[str, str]] | None:
    """The one in the graph, or else a new one; with the input of the results that use it."""
    from mgsm_packing.calibration import Calibration

    def current() -> mgsm.Source | None:
        runs = (source for source in job.kb.sources() if source.name == f"run:{CALIBRATION}")
        return next((run for run in runs if run.options["seed"] == str(job.seed)), None)

    if not (source := current()):
        job.kb.record(_calibration_run(job.kb, job.seed))
    if not (source := source or current()):
        return None
    job.notes.extend(source.notes)
    files = {name: job.kb.run_file(CALIBRATION, name) or b"" for name in source.files}
    return (Calibration.from_files(files), {source.name: source.digest}) if files else None


def _calibration_run(kb: mgsm.KnowledgeBase, seed: int) -> mgsm.Run:
    from mgsm_packing.calibration import calibrate

    inputs = kb.inputs(*HISTORY_TERMS, PACK.ListedContainer)
    history, notes = _history(kb, inputs)
    run = mgsm.Run(
        CALIBRATION, PLUGIN, parameters={"seed": str(seed)}, inputs=inputs, perishable=True
    )
    try:
        calibration = calibrate(history, seed)
    except ValueError as error:
        return replace(run, notes=[*notes, f"there are no estimates: {error}"])
    percent = {method: round(100 * share, 1) for method, share in calibration.deviations.items()}
    scores = [
        mgsm.Score(name, _MEASURE, percent[method], "the geometric count", percent["geometric"])
        for method, name in ({calibration.method: calibration.method} | {"cnn": "CNN"}).items()
    ]
    notes.append(
        f"estimates from the past packagings of {calibration.parts} parts. Cross-validated "
        f"{scores[0]}. The 90% interval held {calibration.coverage:.0%}."
    )
    parameters = {**run.parameters, "method": calibration.method}
    files = calibration.to_files()
    # A run is known to others by its facts, so these say which model it is.
    digest = hashlib.sha256(b"".join(files.values())).hexdigest()
    facts = terms.frame([(terms.run(CALIBRATION), MGSM.sha256, literal(digest))])
    return replace(
        run, facts=[facts], files=files, parameters=parameters, notes=notes, scores=scores
    )


def _history(kb: mgsm.KnowledgeBase, inputs: dict[str, str]) -> tuple[list[Case], list[str]]:
    """The past packagings that can teach, and why the others cannot. It adds to ``inputs``."""
    said: dict[str, dict[str, str]] = defaultdict(dict)
    nodes = kb.match(None, RDF.type, PACK.PastPackaging)["subject"].sort().to_list()
    for node, predicate, value in kb.match(nodes, HISTORY_TERMS).rows():
        said[node][predicate] = value
    rows = sorted((said[node] for node in nodes), key=lambda row: sorted(row.items()))
    named = sorted({row[PACK.part] for row in rows})
    inputs |= kb.inputs(*SHAPE_TERMS, about=named)
    files = {file.part: file for file in loading.shapes_in_force(kb).values()}
    numbers = {part: lexical_form(n) for part, _, n in kb.match(named, MGSM.partNumber).rows()}
    known = [*standard_containers(), *loading.listed_containers(kb)]
    tasks, left_out = [], defaultdict(list)
    for row in rows:
        part, name = row[PACK.part], lexical_form(row[PACK.containerName])
        if part not in files:
            left_out["the part has no shape"].append(numbers.get(part, part))
            continue
        try:
            container = find(name, known)
        except mgsm.InputError:
            left_out[f"the container {name!r} is not in the catalogue"].append(numbers[part])
            continue
        inputs |= (piece := loading.piece(kb, files[part])).inputs
        tasks.append((piece, container, int(lexical_form(row[PACK.packedPieces]))))
    history = []
    cases = mgsm.spread(_case_of, tasks, "Packing the history")
    for (piece, container, count), case in zip(tasks, cases, strict=True):
        if not case or not case.geometric:
            left_out["the packer cannot fit the part in"].append(piece.file.number)
        elif _is_by_weight(piece, case, container, count):
            left_out["the load limit set the count"].append(piece.file.number)
        else:
            history.append(case)
    notes = [f"not learned from, as {why}: {some(which)}" for why, which in left_out.items()]
    return history, notes


def _is_by_weight(piece: Piece, case: Case, container: Container, count: int) -> bool:
    """Then the count says nothing of how the shape packs."""
    most = container.most_pieces(weight_of(case.shape, piece.weight, piece.density))
    return most is not None and most < case.geometric and count >= _NEARLY * most


def _case(shape: Shape, container: Container, pieces: int | None = None) -> Case:
    """The history does not say what clearance was kept, so no case has any."""
    from mgsm_packing.calibration import Case

    return Case(shape, container.inner, pack(shape, container.inner, effort=QUICK).pieces, pieces)


def _case_of(piece: Piece, container: Container, pieces: int | None = None) -> Case | None:
    try:
        return _case(Shape(piece.mesh()), container, pieces)
    except (mgsm.InputError, ValueError):
        return None


def _row(
    estimate: Sequence[int], container: Container, weight: float | None, quantity: float | None
) -> Row:
    most = container.most_pieces(weight)
    pieces, low, high = (count if most is None else min(count, most) for count in estimate)
    is_known = pieces and quantity is not None
    return (
        pieces,
        low,
        high,
        ceil((quantity or 0) / pieces) * container.cubic_metres if is_known else None,
    )


def _plan_input(kb: mgsm.KnowledgeBase, file: ShapeFile) -> dict[str, str]:
    return kb.inputs(*_PLAN_TERMS, PACK.pieces, *PART_TERMS, about=[file.part])


def _run(file: ShapeFile, row: Sequence[float | None], inputs: Mapping[str, str]) -> mgsm.Run:
    facts = terms.frame(landing.said(file.part, dict(zip(ESTIMATE_TERMS, row, strict=True))))
    return mgsm.Run(ESTIMATOR.run_name(file.scope), PLUGIN, [facts], inputs=inputs, perishable=True)
