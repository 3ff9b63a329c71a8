"""What the graph knows of the parts that have a shape, and of the containers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import mgsm
from mgsm.namespaces import MGSM, RDF
from mgsm.terms import lexical_form, part_name
from mgsm_packing import landing
from mgsm_packing.catalogue import Container
from mgsm_packing.geometry import Mesh
from mgsm_packing.materials import density_of
from mgsm_packing.namespaces import PACK, PART_TERMS, PMI, SHAPE_TERMS

# In kg/m³. CAD systems write 1, or a number in another unit, where no material is set.
_LIGHTEST, _DENSEST = 100, 25_000


@dataclass(frozen=True, eq=False)
class ShapeFile:
    """A mesh, or the top product of a STEP file."""

    part: str
    number: str
    node: str
    """The ``pack:Mesh`` or the ``mgsm:Revision``."""
    source: mgsm.Source
    is_whole: bool = True
    """Not so an assembly whose components are in other files."""
    products: int = 1
    """How many the file has at its top. They are packed as one, under the first one's number."""

    @property
    def scope(self) -> str:
        return part_name(self.part)


@dataclass(frozen=True, eq=False)
class Piece:
    """All that packing one part takes. It is read first, as the graph is not for threads."""

    file: ShapeFile
    content: bytes
    unit: str | None
    weight: float | None
    density: float | None
    annual_quantity: float | None
    inputs: dict[str, str]

    def mesh(self) -> Mesh:
        from mgsm_packing.reading.meshes import read_drawing  # trimesh takes a second to import.

        source = self.file.source
        try:
            if not self.file.is_whole:
                raise mgsm.InputError(
                    "its components are in other files",
                    remedy="Export the assembly as one STEP or STL file.",
                )
            suffix = Path(source.name).suffix if source.kind == "mesh" else ".step"
            return read_drawing(self.content, suffix).in_millimetres(self.unit)
        except mgsm.InputError as error:
            error.file = source.name
            raise


def shape_files(kb: mgsm.KnowledgeBase) -> list[ShapeFile]:
    """Oldest first."""
    meshes = {landing.mesh_node(s.name, s.sha256): s for s in kb.sources() if s.kind == "mesh"}
    found = [
        (p, m, meshes[m], True, 1) for p, _, m in kb.match(None, PACK.mesh).rows() if m in meshes
    ]
    names, components = kb.names(), _components(kb)
    in_file = defaultdict(list)
    for part, _, revision in kb.match(None, MGSM.hasRevision).rows():
        if (source := names.source_of(revision)) and source.kind == "step":
            in_file[source.name].append((part, revision, source))
    for products in in_file.values():
        used = {part for _, revision, _ in products for part in components[revision]}
        is_whole = used <= {part for part, _, _ in products}
        tops = sorted((each for each in products if each[0] not in used), key=lambda t: t[0][:-1])
        found += [(*top, is_whole, len({part for part, *_ in tops})) for top in tops[:1]]
    numbers = _values(kb, [part for part, *_ in found], MGSM.partNumber)
    files = (ShapeFile(each[0], numbers[each[0]], *each[1:]) for each in found)
    return sorted(files, key=lambda file: (file.source.added, file.part))


def shapes_in_force(kb: mgsm.KnowledgeBase) -> dict[str, ShapeFile]:
    """By scope. Of a part's meshes and its current revision, the one added last counts."""
    files = shape_files(kb)
    current = set(kb.match(None, MGSM.currentRevision)["object"])
    ranked = sorted(files, key=lambda file: file.source.kind == "mesh" or file.node in current)
    return dict(sorted({file.scope: file for file in ranked}.items()))


def piece(kb: mgsm.KnowledgeBase, file: ShapeFile) -> Piece:
    """What is said of its file counts before what is said of its part."""
    path = Path(file.source.name)
    nodes = [*map(landing.file_node, (path.name, path.stem)), file.part, file.node]
    inputs = {
        **kb.inputs(*SHAPE_TERMS, *PART_TERMS, about=nodes),
        file.source.name: file.source.digest,
    }
    known = kb.match(nodes, [PACK.unit, *PART_TERMS]).rows()
    said = {p: lexical_form(o) for s, p, o in sorted(known, key=lambda f: -nodes.index(f[0]))}
    try:
        weight, density, quantity = (float(said[t]) if t in said else None for t in PART_TERMS)
    except ValueError as error:
        raise mgsm.InputError(f"part {file.number} has a bad weight or quantity: {error}") from None
    density = density or _density_in_model(kb, file.node)
    content = kb.content(file.source)
    return Piece(file, content, said.get(PACK.unit), weight, density, quantity, inputs)


def listed_containers(kb: mgsm.KnowledgeBase) -> list[Container]:
    """The user's own."""
    nodes = kb.match(None, RDF.type, PACK.ListedContainer)["subject"].to_list()
    return sorted(containers_at(kb, nodes), key=lambda each: (each.cubic_metres, each.name))


def containers_at(kb: mgsm.KnowledgeBase, nodes: Sequence[str]) -> list[Container]:
    said: dict[str, dict[str, str]] = defaultdict(dict)
    for node, predicate, value in kb.match(nodes, landing.CONTAINER_TERMS).rows():
        said[node][predicate] = lexical_form(value)
    return [landing.container_from(said[node]) for node in nodes]


def _components(kb: mgsm.KnowledgeBase) -> dict[str, set[str]]:
    parts = {usage: part for usage, _, part in kb.match(None, MGSM.component).rows()}
    components = defaultdict(set)
    for revision, _, usage in kb.match(None, MGSM.hasUsage).rows():
        components[revision].add(parts.get(usage, ""))
    return components


def _density_in_model(kb: mgsm.KnowledgeBase, revision: str) -> float | None:
    items = kb.match(None, PMI.ofRevision, revision)["subject"].to_list()

    def stated(kind: str, predicate: str) -> Iterable[str]:
        nodes = kb.match(items, RDF.type, kind)["subject"].to_list()
        return sorted(_values(kb, nodes, predicate).values())

    densities = [
        *map(float, stated(PMI.Density, PMI.value)),
        *map(density_of, stated(PMI.Material, PMI.text)),
    ]
    return next((each for each in densities if each and _LIGHTEST < each < _DENSEST), None)


def _values(kb: mgsm.KnowledgeBase, nodes: Sequence[str], predicate: str) -> dict[str, str]:
    return {node: lexical_form(value) for node, _, value in kb.match(nodes, predicate).rows()}
