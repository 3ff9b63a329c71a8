"""Any number of distinct STEP parts, made of a few real ones."""

import re
from itertools import cycle

_WITH_LENGTHS = re.compile(
    rb"(=\s*(?:CARTESIAN_POINT|CIRCLE|ELLIPSE|VECTOR|(?:CYLINDRICAL|SPHERICAL|TOROIDAL)_SURFACE)"
    rb"\s*\(\s*'[^']*')([^;]*)"
)
_REAL = re.compile(rb"(?<![#\d])\d+\.\d*(?:E[-+]?\d+)?")
_PRODUCT_ID = re.compile(rb"(=\s*PRODUCT\s*\(\s*')[^']*")


def write_parts(folder, models, numbers):
    """Part ``P-n`` is the next of the models (as bytes), enlarged by n + 1 parts in 100,000."""
    folder.mkdir()
    for number, (template, lengths) in zip(numbers, cycle(map(_taken_apart, models))):
        text = template % tuple(length * (1 + (number + 1) / 100_000) for length in lengths)
        text = _PRODUCT_ID.sub(rb"\1P-%d" % number, text, count=1)
        (folder / f"{number}.stp").write_bytes(text)
    return folder


def _taken_apart(model):
    """A model as a template, and the lengths that fill it."""
    lengths = []

    def hole(real):
        lengths.append(float(real[0]))
        return b"%.10f"

    escaped = model.replace(b"%", b"%%")
    return _WITH_LENGTHS.sub(lambda found: found[1] + _REAL.sub(hole, found[2]), escaped), lengths
