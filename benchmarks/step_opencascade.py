"""The peer of the STEP benchmarks: OpenCASCADE's XDE reader, with GD&T.

python -m benchmarks.step_opencascade FILE…    reads the files and counts their PMI
"""

import re
import sys
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from OCP.collections import Sequence_TDF_Label
from OCP.Message import Message
from OCP.STEPCAFControl import STEPCAFControl_Reader
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDocStd import TDocStd_Document
from OCP.TopAbs import TopAbs_FACE
from OCP.XCAFDoc import (
    XCAFDoc_Datum,
    XCAFDoc_Dimension,
    XCAFDoc_DimTolTool,
    XCAFDoc_DocumentTool,
    XCAFDoc_GeomTolerance,
    XCAFDoc_ShapeTool,
)

_TYPES = {
    "CircularityOrRoundness": "roundness",
    "CircularRunout": "circular_runout",
    "ProfileOfLine": "line_profile",
    "ProfileOfSurface": "surface_profile",
    "TotalRunout": "total_runout",
}


class Document:
    def __init__(self, path):
        Message.DefaultMessenger_s().ChangePrinters().Clear()
        self._path = Path(path)
        self._document = TDocStd_Document(TCollection_ExtendedString("XCAF"))
        self._reader = STEPCAFControl_Reader()
        self._reader.SetGDTMode(True)
        self._reader.ReadFile(str(path))
        self._reader.Transfer(self._document)
        tool = XCAFDoc_DocumentTool.DimTolTool_s(self._document.Main())
        self.dimensions = _labels(tool.GetDimensionLabels)
        self.tolerances = _labels(tool.GetGeomToleranceLabels)
        self.datums = _labels(tool.GetDatumLabels)

    def items(self):
        """The PMI as rows like those of ``mgsm pmi list``, but without entity numbers."""
        datum_faces = defaultdict(set)
        for label in self.datums:
            datum_faces[_datum(label).GetName().ToCString()].update(self._faces(label))
        return [
            *({**_dimension(label), "faces": self._faces(label)} for label in self.dimensions),
            *({**_tolerance(label), "faces": self._faces(label)} for label in self.tolerances),
            *(
                {"kind": "datum", "label": name, "faces": sorted(faces)}
                for name, faces in datum_faces.items()
            ),
        ]

    def _faces(self, label):
        first, second = Sequence_TDF_Label(), Sequence_TDF_Label()
        XCAFDoc_DimTolTool.GetRefShapeLabel_s(label, first, second)
        shapes = map(XCAFDoc_ShapeTool.GetShape_s, [*first, *second])
        transfer = self._reader.Reader().WS().TransferReader()
        faces = (shape for shape in shapes if shape.ShapeType() == TopAbs_FACE)
        entities = (transfer.EntityFromShapeResult(face, 1) for face in faces)
        return sorted({self._numbers[entity] for entity in entities if entity})

    @cached_property
    def _numbers(self):
        """The bindings' IdentLabel always gives 0, but the model keeps the order of the file."""
        model = self._reader.Reader().StepModel()
        numbers = re.findall(rb"(?m)^\s*#(\d+)\s*=", self._path.read_bytes())
        entities = map(model.Value, range(1, model.NbEntities() + 1))
        return dict(zip(entities, map(int, numbers), strict=True))


def _labels(fill):
    labels = Sequence_TDF_Label()
    fill(labels)
    return list(labels)


def _datum(label):
    return XCAFDoc_Datum.Set_s(label).GetObject()


def _dimension(label):
    dimension = XCAFDoc_Dimension.Set_s(label).GetObject()
    value, low, high = dimension.GetValue(), None, None
    if dimension.IsDimWithRange():
        low, high = dimension.GetLowerBound(), dimension.GetUpperBound()
    elif dimension.IsDimWithPlusMinusTolerance():
        low, high = value - dimension.GetLowerTolValue(), value + dimension.GetUpperTolValue()
    return {"kind": "dimension", "value": value, "min": low, "max": high}


def _tolerance(label):
    tolerance = XCAFDoc_GeomTolerance.Set_s(label).GetObject()
    compartments = defaultdict(dict)
    for datum in map(
        _datum, _labels(lambda labels: XCAFDoc_DimTolTool.GetDatumOfTolerLabels_s(label, labels))
    ):
        compartments[datum.GetPosition()][datum.GetName().ToCString()] = None
    name = tolerance.GetType().name.rpartition("_")[2]
    return {
        "kind": "tolerance",
        "type": _TYPES.get(name, name.lower()),
        "value": tolerance.GetValue(),
        "datums": ["-".join(compartments[place]) for place in sorted(compartments)],
    }


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        document = Document(argument)
        print(argument, len(document.dimensions), len(document.tolerances), len(document.datums))
