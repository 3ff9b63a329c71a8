"""From the bytes of a mesh or a STEP file to triangles in millimetres."""

import codecs
import io
import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import trimesh

from mgsm import InputError, check_zip
from mgsm.cad import tessellate
from mgsm_packing.geometry import Mesh, Numbers
from mgsm_packing.settings import MESH_SUFFIXES, UNITS

LEAST_PLAUSIBLE_LENGTH = 10
"""A mesh that is shorter, in its own numbers, is more likely in inches or metres than in mm."""
MAX_TRIANGLES = 20_000_000
"""As placed: a small file may use one body many times."""

_FLAT = 1e-5
"""Of the thickness to the length. Single precision cannot tell anything thinner from a plane."""
_EXPORT_AGAIN = "Export it again from the CAD system."


@dataclass(frozen=True, eq=False)
class Drawing:
    """A mesh in its file's own numbers."""

    mesh: Mesh
    declared_unit: float | None
    """In millimetres, if the format has units."""

    @property
    def extents(self) -> Numbers:
        return np.asarray(np.ptp(self.mesh.vertices, axis=0))

    @property
    def needs_unit(self) -> bool:
        return not self.declared_unit and self.extents.max() < LEAST_PLAUSIBLE_LENGTH

    def in_millimetres(self, unit: str | None) -> Mesh:
        """``unit`` counts only where the file declares none."""
        if self.needs_unit and not unit:
            raise InputError(
                f"it has no unit, and is only {self.extents.max():.3g} long",
                remedy="State it with --unit mm, in or m, "
                "or in a table with the columns file and unit.",
            )
        scale = self.declared_unit or UNITS[unit or "mm"]
        return Mesh(self.mesh.vertices * scale, self.mesh.faces)


def load_mesh(path: str | os.PathLike[str], unit: str | None = None) -> Mesh:
    """A mesh or a STEP file, in millimetres."""
    try:
        return read_drawing(Path(path).read_bytes(), Path(path).suffix).in_millimetres(unit)
    except InputError as error:
        error.file = path
        raise


def read_drawing(content: bytes, suffix: str) -> Drawing:
    """A file with no mesh's suffix is taken for STEP."""
    if not content.strip():
        raise InputError("it is empty", remedy=_EXPORT_AGAIN)
    format = suffix.lower()[1:]
    if suffix.lower() not in MESH_SUFFIXES:
        content, format = tessellate(content), "glb"
    try:
        corners, unit = _triangles(content, format)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # trimesh's parsers fail in whatever way the damage leads to.
        problem = (
            f"it is not a valid {format.upper()} file ({type(error).__name__}: {error!s:.200})"
        )
        raise InputError(problem, remedy=_EXPORT_AGAIN) from error
    if not len(corners):
        raise InputError("it holds no triangles, or is cut short", remedy=_EXPORT_AGAIN)
    if not np.isfinite(corners).all():
        raise InputError("some of its coordinates are not numbers", remedy=_EXPORT_AGAIN)
    mesh = _welded(corners)
    centred = mesh.vertices - mesh.vertices.mean(axis=0)
    spans = np.ptp(centred @ np.linalg.eigh(centred.T @ centred)[1], axis=0)
    if spans.min() <= _FLAT * spans.max():
        raise InputError("it is flat, and has no thickness", remedy="Export the solid.")
    return Drawing(mesh, unit)


def _triangles(content: bytes, format: str) -> tuple[Numbers, float | None]:
    """The corners of every body's triangles, three rows each, and the declared unit."""
    if format == "3mf":
        check_zip(content)
    if format in ("obj", "ply"):
        content = content.removeprefix(codecs.BOM_UTF8)
    if format == "ply":
        # A comment may name the part in any code page, and trimesh takes only UTF-8.
        header, end, rest = content.partition(b"end_header")
        content = re.sub(rb"(?m)^(comment|obj_info)\b.*\n", b"", header) + end + rest
    # Bytes have no folder and no address, so no texture or other file that they name is fetched.
    scene = trimesh.load_scene(io.BytesIO(content), format, process=False, skip_materials=True)
    placed = [
        (matrix, body)
        for matrix, name in map(scene.graph.get, scene.graph.nodes_geometry)
        if isinstance(body := scene.geometry[name], trimesh.Trimesh) and len(body.faces)
    ]
    if sum(len(body.faces) for _, body in placed) > MAX_TRIANGLES:
        problem = f"it places more than {MAX_TRIANGLES:,} triangles"
        raise InputError(problem, remedy="Export it with coarser triangles.")
    corners = [np.empty((0, 3))]
    corners += ((body.vertices @ m[:3, :3].T + m[:3, 3])[body.faces.ravel()] for m, body in placed)
    unit = next((body.units for _, body in placed if body.units), None)
    return np.concatenate(corners), trimesh.units.unit_conversion(unit, "mm") if unit else None


def _welded(corners: Numbers) -> Mesh:
    """STL repeats a vertex for each of its triangles, about six times."""
    points = pl.DataFrame(corners + 0.0, ["x", "y", "z"], orient="row").with_row_index()
    first = points.select(pl.col("index").first().over("x", "y", "z")).to_numpy().ravel()
    is_first = first == np.arange(len(first))
    return Mesh(corners[is_first], (is_first.cumsum() - 1)[first].reshape(-1, 3))
