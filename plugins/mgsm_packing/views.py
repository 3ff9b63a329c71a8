"""A part's packed container in the workbench."""

import hashlib
from collections.abc import Iterator
from functools import partial

import mgsm
from mgsm import terms, views
from mgsm_packing import PACKER
from mgsm_packing.namespaces import PACK
from mgsm_packing.settings import LAYOUT_FILE

_UNITS = {
    **{PACK[name]: "" for name in ("container", "pieces", "limitedBy", "method", "density")},
    PACK.volumePerPiece: "m³",
    PACK.pieceWeight: "kg",
    **{PACK[name]: "mm" for name in ("length", "width", "height")},
    **{PACK[f"estimatedPieces{end}"]: "" for end in ("", "Low", "High")},
    **{PACK[name]: "" for name in ("annualQuantity", "containersPerYear", "cubicMetresPerYear")},
    PACK.mesh: "",
}


def _of_part(kb: mgsm.KnowledgeBase, part: str) -> Iterator[views.Block]:
    scope = terms.part_name(part)
    [said] = views.about(kb, [part], container=PACK.container, pieces=PACK.pieces, mesh=PACK.mesh)
    layout = kb.run_file(PACKER.run_name(scope), LAYOUT_FILE) if said["pieces"] else None
    if layout:
        shape = kb.match(part, [PACK.shape, PACK.container])["object"].sort().to_list()
        version = hashlib.sha256(layout + str(shape).encode()).hexdigest()[:16]
        yield views.Model(partial(_packed, kb, scope, said["container"].node, layout), version)
    elif said["mesh"]:
        yield views.Model(partial(_single, kb, scope))
    yield views.Facts(part, list(_UNITS), _UNITS)
    if said["pieces"] and not layout:
        yield "A layout of so many pieces is not kept. `mgsm pack` can write it to a file."


def _packed(kb: mgsm.KnowledgeBase, scope: str, container: str, layout: bytes) -> views.Mesh:
    from safetensors.numpy import load

    from mgsm_packing import loading

    piece, [box] = _single(kb, scope), loading.containers_at(kb, [container])
    placements = load(layout)["placements"]
    return views.Mesh(piece.vertices, piece.triangles, placements=placements, box=box.inner)


def _single(kb: mgsm.KnowledgeBase, scope: str) -> views.Mesh:
    from mgsm_packing import loading

    mesh = loading.piece(kb, loading.shapes_in_force(kb)[scope]).mesh()
    return views.Mesh(mesh.vertices, mesh.faces)


def _attention(kb: mgsm.KnowledgeBase) -> Iterator[views.Block]:
    parts = kb.match(None, PACK.pieces, terms.literal(0))["subject"].sort()
    rows = views.about(kb, parts, container=PACK.container, **{"limited by": PACK.limitedBy})
    yield views.Table(({"part": row.pop("node"), **row} for row in rows), "Parts that do not fit")


VIEW = views.View("Packaging", part=_of_part, attention=_attention, position=50)
