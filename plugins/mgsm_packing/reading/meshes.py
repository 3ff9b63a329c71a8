"""From the bytes of a mesh or a STEP file to triangles in millimetres."""

import codecs
import io
import os
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import trimesh

from mgsm import InputError
from mgsm.cad import MAX_BYTES, tessellate
from mgsm_packing.geometry import Mesh, Numbers
from mgsm_packing.settings import MESH_SUFFIXES, UNITS

LEAST_PLAUSIBLE_LENGTH = 10
"""A mesh that is shorter, in its own numbers, is more likely in inches or metres than in mm."""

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
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                problem = f"it unpacks to more than {MAX_BYTES // 2**20} MB"
                raise InputError(problem, remedy="Export it with coarser triangles.")
    if format in ("obj", "ply"):
        content = content.removeprefix(codecs.BOM_UTF8)
    if format == "ply":
        # A comment may name the part in any code page, and trimesh takes only UTF-8.
        header, end, rest = content.partition(b"end_header")
        content = re.sub(rb"(?m)^(comment|obj_info)\b.*\n", b"", header) + end + rest
    # Bytes have no folder and no address, so no texture or other file that they name is fetched.
    scene = trimesh.load_scene(io.BytesIO(content), format, process=False, skip_materials=True)
    corners, units = [np.empty((0, 3))], set()
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        if isinstance(body := scene.geometry[name], trimesh.Trimesh) and len(body.faces):
            corners.append((body.vertices @ matrix[:3, :3].T + matrix[:3, 3])[body.faces.ravel()])
            units.add(body.units)
    unit = next(filter(None, units), None)
    return np.concatenate(corners), trimesh.units.unit_conversion(unit, "mm") if unit else None


def _welded(corners: Numbers) -> Mesh:
    """STL repeats a vertex for each of its triangles, about six times."""
    points = pl.DataFrame(corners + 0.0, ["x", "y", "z"], orient="row").with_row_index()
    first = points.select(pl.col("index").first().over("x", "y", "z")).to_numpy().ravel()
    is_first = first == np.arange(len(first))
    return Mesh(corners[is_first], (is_first.cumsum() - 1)[first].reshape(-1, 3))
