"""`plan`: from the parts in a knowledge base to a packaging plan, and back into the graph."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

import polars as pl
from safetensors.numpy import save

import mgsm
from mgsm.wording import some
from mgsm_packing import PACKER, estimating, landing, loading
from mgsm_packing.catalogue import AXES, Container, spelled, standard_containers
from mgsm_packing.choosing import Packaging, Request, choose, special
from mgsm_packing.loading import Piece, ShapeFile
from mgsm_packing.namespaces import PACK, PLUGIN
from mgsm_packing.settings import LAYOUT_FILE

MOST_PLACEMENTS = 1_000_000
"""More are counted, but not listed or drawn."""
_KEPT_PLACEMENTS = 2_000

_COLUMNS = pl.Schema(
    {"part": pl.String, "container": pl.String, "pieces": pl.Int64}
    | {"volume_per_piece": pl.Float64, "limited_by": pl.String, "density": pl.Float64}
    | {"size": pl.String, "weight": pl.Float64}
    | {"containers_per_year": pl.Int64, "cubic_metres_per_year": pl.Float64}
    | {"method": pl.String, "loading": pl.String, "file": pl.String}
)


@dataclass(frozen=True)
class Plan:
    table: pl.DataFrame
    packagings: list[Packaging]
    """One for each row."""
    notes: list[str]
    failures: list[mgsm.MgsmError]
    """Of the files that have no row."""

    def with_placements(self) -> pl.DataFrame:
        """The table, with the 4 × 4 matrices that take each mesh, in mm, into its box."""
        matrices = pl.Array(pl.Float64, (4, 4))
        cells = [
            pl.Series(each.layout.placements.round(9) + 0.0, dtype=matrices).implode()
            if each.pieces <= MOST_PLACEMENTS
            else pl.Series([None], dtype=pl.List(matrices))
            for each in self.packagings
        ]
        return self.table.with_columns(placements=pl.concat(cells) if cells else None)

    def write_layouts(self, folder: str | os.PathLike[str]) -> None:
        """A picture and a GLB for each row, named after its part, or its file if that repeats."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        part, turn = pl.col("part"), pl.int_range(1, pl.len() + 1)
        is_repeat = ~part.str.to_lowercase().is_first_distinct()
        names = self.table.select(
            pl.when(is_repeat).then(pl.format("{}-{}", part, turn)).otherwise(part)
        )
        for name, packaging in zip(names.to_series(), self.packagings, strict=True):
            if 0 < packaging.pieces <= MOST_PLACEMENTS:
                stem = Path(
                    folder, re.sub(r'[\x00-\x1f<>:"/\\|?*%]', lambda c: quote(c[0], ""), name)
                )
                packaging.draw(f"{stem}.png", name)
                with mgsm.replacing(Path(f"{stem}.glb")) as file:
                    file.write(packaging.to_glb())


def plan(
    kb: mgsm.KnowledgeBase,
    files: Iterable[str | os.PathLike[str]] = (),
    request: Request = Request(),  # noqa: B008
    *,
    seed: int = 0,
) -> Plan:
    """Pack every part that has a shape, and put the results into the graph in place of the last.

    ``files`` are in ``kb`` already, and narrow the plan to the shapes among them. ``seed`` is for
    the estimates from past packagings. A part that cannot be packed is among the ``failures``.
    """
    in_force = loading.shapes_in_force(kb)
    # A wrong name is one error, and not one a part.
    request.candidates(loading.listed_containers(kb))
    asked = _asked(kb, {Path(file).expanduser().resolve() for file in files}, in_force)
    job = mgsm.Job(kb, seed=seed)
    results = _packed(job, [(file, request) for file in asked])
    forced = {file.node for file in in_force.values()}
    runs = [_run(piece, request, result, piece.file.node in forced) for piece, result in results]
    job.notes.extend(kb.record(*runs).warnings)

    done = [(piece, result) for piece, result in results if isinstance(result, Packaging)]
    if aside := [piece.file.source.label for piece, _ in done if piece.file.node not in forced]:
        job.notes.append(f"{some(aside)}: its part has a newer shape, which the graph goes by")
    table = pl.DataFrame([_row(piece.file, packaging) for piece, packaging in done], _COLUMNS)
    estimates = estimating.estimates(job, [(piece.file, packaging) for piece, packaging in done])
    packagings = [packaging for _, packaging in done]
    return Plan(table.hstack(estimates), packagings, job.notes, job.failures)


def renew(job: mgsm.Job) -> Iterator[mgsm.Run]:
    in_force = loading.shapes_in_force(job.kb)
    asked = [(in_force[scope], Request(**arguments)) for scope, arguments in job.due.items()]
    for (_, request), (piece, result) in zip(asked, _packed(job, asked), strict=True):
        yield _run(piece, request, result, is_in_force=True)


def list_containers(kb: mgsm.KnowledgeBase) -> pl.DataFrame:
    """The catalogue, as a table that can be edited and added in its place."""

    def row(container: Container) -> dict[str, object]:
        sides = {"outer": container.outer or (None,) * len(AXES), "inner": container.inner}
        return {
            "container": container.name,
            **{
                f"{s} {axis} (mm)": n for s in sides for axis, n in zip(AXES, sides[s], strict=True)
            },
            "max load (kg)": container.max_load,
            "note": container.note,
        }

    own = loading.listed_containers(kb) if kb.sources() else []
    return pl.DataFrame(map(row, own or standard_containers()), infer_schema_length=None)


def _asked(
    kb: mgsm.KnowledgeBase, paths: set[Path], in_force: Mapping[str, ShapeFile]
) -> list[ShapeFile]:
    """Tables alone narrow nothing."""
    named = [source for source in kb.sources() if source.lies_in(paths)]
    if paths and not named:
        raise mgsm.InputError("it is not in the knowledge base", file=min(paths), remedy="Add it.")
    if any(source.kind in ("mesh", "step") for source in named):
        files = [file for file in loading.shape_files(kb) if file.source.lies_in(paths)]
    else:
        files = list(in_force.values())
    if not files:
        remedy = "Give meshes (STL, OBJ, 3MF, PLY, DAE) or STEP files."
        raise mgsm.InputError("there is no part with a shape", remedy=remedy)
    return sorted(files, key=lambda file: (file.number, file.source.name))


def _packed(
    job: mgsm.Job, asked: Sequence[tuple[ShapeFile, Request]]
) -> list[tuple[Piece, Packaging | mgsm.InputError]]:
    catalogue_input = job.kb.inputs(PACK.ListedContainer)
    own = loading.listed_containers(job.kb)
    work = [
        (replace(piece, inputs=piece.inputs | catalogue_input), request, own)
        for file, request in asked
        for piece in [loading.piece(job.kb, file)]
    ]
    results = mgsm.spread(_pack, work, "Packing")
    for (piece, request, _), result in zip(work, results, strict=True):
        if isinstance(result, mgsm.InputError):
            job.failures.append(result)
        else:
            job.notes.extend(_notes(piece, request, result))
    done = [(p, r) for (p, _, _), r in zip(work, results, strict=True) if isinstance(r, Packaging)]
    if unweighed := [p.file.number for p, r in done if r.container.max_load and not r.weight]:
        job.notes.append(f"no weight is known, so no load limit applies, for {some(unweighed)}")
    remarks = {r.container.name: r.container.note for _, r in done if r.container.note}
    for note in dict.fromkeys(remarks.values()):
        job.notes.append(f"{some([name for name in remarks if remarks[name] == note])}: {note}")
    return [(piece, result) for (piece, _, _), result in zip(work, results, strict=True)]


def _pack(piece: Piece, request: Request, own: list[Container]) -> Packaging | mgsm.InputError:
    try:
        return choose(
            piece.mesh(),
            request.candidates(own),
            request.rules,
            weight=piece.weight,
            density=piece.density,
            annual_quantity=piece.annual_quantity,
            or_special=not (request.container or request.inner),
        )
    except mgsm.InputError as error:
        error.file = error.file or f"part {piece.file.number}"
        return error
    except ValueError as error:
        return mgsm.InputError(str(error), file=piece.file.source.name)


def _notes(piece: Piece, request: Request, packaging: Packaging) -> Iterator[str]:
    number = piece.file.number
    if piece.file.products > 1:
        yield f"{number}: the {piece.file.products} products of its file are packed as one piece"
    if packaging.limited_by == "weight" and not packaging.pieces:
        yield f"{number}: one piece of {packaging.weight:.3g} kg is over the load limit"
    if packaging.limited_by == "size":
        inner = special(packaging.shape, request.rules).inner
        yield f"{number} does not fit. A special container for it: {spelled(inner)} mm inside."
    if piece.density and not packaging.weight:
        yield f"{number}: its mesh is too open to weigh, so give its weight"
    if packaging.pieces > MOST_PLACEMENTS:
        yield f"{number}: so many pieces are counted, but not placed. Is its unit right?"


def _run(
    piece: Piece, request: Request, result: Packaging | mgsm.InputError, is_in_force: bool
) -> mgsm.Run:
    """A failure lands too, so that `mgsm status` shows it and `mgsm run` does not try again."""
    file = piece.file
    name = PACKER.run_name(file.scope if is_in_force else f"{file.scope}@{file.source.sha256[:16]}")
    arguments = {name: value for name, value in asdict(request).items() if value}
    run = mgsm.Run(
        name,
        PLUGIN,
        parameters=arguments,
        inputs=piece.inputs,
        perishable=True,
        arguments=arguments,
    )
    if isinstance(result, mgsm.InputError):
        return replace(run, notes=[f"not packed: {result.problem}"])
    subject = file.part if is_in_force else file.node
    facts = landing.packaging_facts(subject, file.node, result, name)
    is_small = result.pieces <= _KEPT_PLACEMENTS
    files = {LAYOUT_FILE: save({"placements": result.layout.placements})} if is_small else {}
    return replace(run, facts=[facts], files=files)


def _row(file: ShapeFile, packaging: Packaging) -> dict[str, Any]:
    return {
        "part": file.number,
        "container": packaging.container.name,
        "size": spelled(packaging.shape.size),
        "method": packaging.layout.method if packaging.pieces else None,
        "loading": packaging.layout.loading if packaging.pieces else None,
        "file": file.source.label,
        "pieces": packaging.pieces,
        "volume_per_piece": packaging.volume_per_piece,
        "limited_by": packaging.limited_by,
        "density": packaging.density,
        "weight": packaging.weight,
        "containers_per_year": packaging.containers_per_year,
        "cubic_metres_per_year": packaging.cubic_metres_per_year,
    }
