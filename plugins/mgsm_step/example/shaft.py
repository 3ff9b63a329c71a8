"""The drive shaft of a reducer: two bearing journals make the axis A-B that the rest runs true to.

The paper's figure of its shaft is not in its text, so the sizes here are typical ones.
"""

from pathlib import Path

from mgsm_step.example.annotating import Annotator
from mgsm_step.example.turning import revolve
from mgsm_step.example.writer import PartWriter

# Each face, and the corner (z, radius) of the profile at which it ends.
_PROFILE = {
    "near end": (0, 13),
    "near chamfer": (1, 14),
    "coupling seat": (50, 14),
    "coupling shoulder": (50, 16),
    "seal land": (90, 16),
    "seal shoulder": (90, 17.5),
    "journal A": (125, 17.5),
    "gear lead": (125, 20),
    "gear seat": (180, 20),
    "gear shoulder": (180, 24),
    "collar": (190, 24),
    "bearing shoulder": (190, 17.5),
    "journal B": (209, 17.5),
    "far chamfer": (210, 16.5),
}


def write(folder: Path) -> Path:
    writer = PartWriter("SHAFT-001", "Reducer drive shaft", version="A")
    representation, faces = revolve(writer, list(_PROFILE.values()))
    face = dict(zip([*_PROFILE, "far end"], faces, strict=True))
    pmi = Annotator(writer, representation)

    near_end, far_end, coupling_seat, gear_seat, gear_shoulder, bearing_shoulder = (
        pmi.feature(name, face[name])
        for name in (
            *("near end", "far end", "coupling seat"),
            *("gear seat", "gear shoulder", "bearing shoulder"),
        )
    )
    a, b = (pmi.feature(name, face[name], "DATUM_FEATURE") for name in ("journal A", "journal B"))
    journals = pmi.group("journals", a, b)
    axis = pmi.common_datum_system(pmi.datum("A", a), pmi.datum("B", b))

    pmi.diameter(journals, 35, +0.002, +0.018)
    pmi.diameter(gear_seat, 40, +0.034, +0.050)
    pmi.diameter(coupling_seat, 28, +0.008, +0.021)
    pmi.distance(near_end, far_end, 210, within=0.3)
    pmi.distance(gear_shoulder, bearing_shoulder, 10, within=0.05)

    pmi.tolerance("cylindricity", journals, 0.004)
    pmi.tolerance("circular_runout", gear_seat, 0.012, axis)
    pmi.tolerance("circular_runout", coupling_seat, 0.015, axis)
    pmi.tolerance("total_runout", gear_shoulder, 0.02, axis)

    pmi.roughness(journals, ra_micrometres=0.8)
    pmi.material("C45 steel", 7850)
    pmi.note("Quench and temper to 220-250 HBW")

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "drive-shaft.stp"
    writer.save(path, time_stamp="2025-01-06T09:00:00+00:00")
    return path
