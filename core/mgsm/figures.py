"""Pictures, drawn alike for every plugin."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from mgsm.errors import InputError
from mgsm.files import replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FORMATS = ("png", "svg", "pdf")


@contextmanager
def drawing(path: Path, width: float, height: float) -> Iterator[Axes]:
    """Axes of a size in inches, which are saved in the format of the file's suffix."""
    if (format := path.suffix.lower()[1:]) not in _FORMATS:
        raise InputError("no picture has this suffix", file=path, remedy="Use .png, .svg or .pdf.")
    import matplotlib as mpl
    from matplotlib.figure import Figure

    with mpl.rc_context({"font.size": 9, "svg.fonttype": "none", "date.converter": "concise"}):
        figure = Figure(figsize=(width, height), layout="constrained")
        axes = figure.subplots()
        axes.grid(color="#e6e6e6")
        axes.set_axisbelow(True)
        yield axes
        with replacing(path) as file:
            figure.savefig(file, format=format, dpi=130)
