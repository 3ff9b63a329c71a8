"""Meshes, containers and packagings as facts."""

from __future__ import annotations

import hashlib
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import polars as pl

import mgsm
from mgsm import terms
from mgsm.namespaces import RDF, RDFS
from mgsm.terms import Triple, literal
from mgsm_packing.catalogue import AXES, Container, key, spelled
from mgsm_packing.geometry import Sides
from mgsm_packing.namespaces import INNER_TERMS, OUTER_TERMS, PACK
from mgsm_packing.settings import UNITS

if TYPE_CHECKING:
    from mgsm_packing.choosing import Packaging

CONTAINER_TERMS = (RDFS.label, RDFS.comment, PACK.maxLoad, *INNER_TERMS, *OUTER_TERMS)


def mesh_node(path: str, sha256: str) -> str:
    return f"<urn:mgsm:mesh:{_hashed(path + sha256)}>"


def file_node(name: str) -> str:
    """What a table says of a file goes by the file's name, in any folder and any case."""
    plain = unicodedata.normalize("NFC", PureWindowsPath(name).name).casefold()
    return f"<urn:mgsm:file:{quote(plain, safe='')}>"


def container_node(container: Container) -> str:
    """By all its values, so that a plan never points at a container that has been edited since."""
    return f"<urn:mgsm:container:{quote(key(container.name))}:{_hashed(repr(container))[:8]}>"


def mesh_facts(document: mgsm.Document) -> pl.DataFrame:
    from mgsm_packing.reading.meshes import read_drawing

    drawing = read_drawing(document.content, document.path.suffix)
    unit = document.options.get("unit")
    if unit is not None:
        mgsm.require_one_of(UNITS, unit, "unit")
    number = document.options.get("part") or document.path.stem
    if drawing.declared_unit or unit:
        size = f"{spelled(drawing.extents * (drawing.declared_unit or UNITS[unit or 'mm']))} mm"
    elif drawing.needs_unit:
        size = f"only {drawing.extents.max():.3g} long, so its unit must be stated"
    else:
        size = f"{spelled(drawing.extents)}, taken as millimetres unless a table says otherwise"
    document.notes.append(f"part {number}, {size}")
    part = terms.part(number, document.options.get("scope"))
    mesh = mesh_node(str(document.path), document.sha256)
    about = {
        RDFS.label: document.path.name,
        PACK.triangles: len(drawing.mesh.faces),
        PACK.unit: None if drawing.declared_unit else unit,
    }
    links = [(part, PACK.mesh, mesh), (mesh, RDF.type, PACK.Mesh)]
    return terms.frame([*terms.about_part(part, number), *links, *said(mesh, about)])


def packaging_facts(subject: str, shape: str, packaging: Packaging, run: str) -> pl.DataFrame:
    about = {
        PACK.pieces: packaging.pieces,
        PACK.volumePerPiece: packaging.volume_per_piece,
        PACK.density: packaging.density,
        PACK.limitedBy: packaging.limited_by,
        PACK.method: packaging.layout.method if packaging.pieces else None,
        PACK.pieceWeight: packaging.weight,
        PACK.containersPerYear: packaging.containers_per_year,
        PACK.cubicMetresPerYear: packaging.cubic_metres_per_year,
        **{
            PACK[axis]: round(side, 2)
            for axis, side in zip(AXES, packaging.shape.size, strict=True)
        },
    }
    links = {
        PACK.container: container_node(packaging.container),
        PACK.shape: shape,
        PACK.packedBy: terms.run(run),
    }
    return terms.frame(
        [
            *said(subject, about),
            *((subject, predicate, node) for predicate, node in links.items()),
            *container_facts(packaging.container),
        ]
    )


def container_from(values: Mapping[str, str]) -> Container:
    def sides(predicates: Sequence[str]) -> Sides:
        length, width, height = (float(values[predicate]) for predicate in predicates)
        return length, width, height

    load = float(values[PACK.maxLoad]) if PACK.maxLoad in values else None
    outer = sides(OUTER_TERMS) if OUTER_TERMS[0] in values else None
    return Container(values[RDFS.label], sides(INNER_TERMS), outer, load, values.get(RDFS.comment))


def container_facts(container: Container) -> Iterator[Triple]:
    node = container_node(container)
    values = container.name, container.note, container.max_load, *container.inner
    about = dict(zip(CONTAINER_TERMS, (*values, *(container.outer or ())), strict=False))
    yield node, RDF.type, PACK.Container
    yield from said(node, about | {PACK.cubicMetres: container.cubic_metres})


def said(subject: str, values: Mapping[str, Any]) -> Iterator[Triple]:
    return ((subject, p, literal(value)) for p, value in values.items() if value is not None)


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
