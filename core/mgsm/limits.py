"""Where mgsm stops rather than run without end or out of memory."""

import io
import os
from contextlib import suppress
from dataclasses import dataclass, fields

from mgsm.errors import InputError

MAX_TABLE_BYTES, MAX_CAD_BYTES = 500_000_000, 1_000_000_000
MAX_GROWTH = 200
"""STEP text packs 5 to 20 times, and XES 25 to 40 times."""
_ALWAYS_ALLOWED = 20_000_000
_SPLIT = "Split it into several files."


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"it may have at most {limit / 1e6:,.0f} MB", remedy=_SPLIT)


class Allowance:
    """The bytes that may be made of an input, by unpacking it or by spelling out what it repeats.

    ``doing`` goes into the error, as in "when it is unpacked", and so does ``remedy``.
    """

    def __init__(self, size: int, doing: str, remedy: str, ceiling: int | None = None) -> None:
        self.limit = max(_ALWAYS_ALLOWED, MAX_GROWTH * size)
        self._remedy = f"The limit is {MAX_GROWTH} times its own size. {remedy}"
        if ceiling is not None and ceiling < self.limit:
            self.limit, self._remedy = ceiling, _SPLIT
        self._doing, self.spent = doing, 0

    def spend(self, size: int) -> None:
        self.spent += size
        if self.spent > self.limit:
            problem = f"it grows to more than {self.limit / 1e6:,.0f} MB {self._doing}"
            raise InputError(problem, remedy=self._remedy)


def unpacking(archive: bytes, ceiling: int) -> Allowance:
    return Allowance(len(archive), "when it is unpacked", "Unpack it, or save it anew.", ceiling)


def check_zip(content: bytes, ceiling: int = MAX_CAD_BYTES) -> None:
    """For a format that a library unpacks. A damaged archive is left for that to report."""
    import zipfile

    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacking(content, ceiling).spend(sum(member.file_size for member in archive.infolist()))


@dataclass(frozen=True)
class Limits:
    """Each can be set by an environment variable too: ``MGSM_MAX_ROUNDS`` and so on."""

    rounds: int = 10_000
    """How often, in one commit, a rule that computes new values may derive something."""
    matches: int = 50_000_000
    """The rows of one join, and the facts that one rule derives in one commit."""
    slice: int = 5_000_000
    """The facts that one query or validation may load."""
    resident: int = 2_000_000
    """The facts that stay loaded for later queries. A million take about 600 MB."""

    @classmethod
    def from_environment(cls) -> "Limits":
        values = {}
        for field in fields(cls):
            variable = f"MGSM_MAX_{field.name.upper()}"
            if text := os.environ.get(variable):
                if not text.isdecimal():
                    raise InputError(f"{variable} is {text!r}", remedy="Set it to a whole number.")
                values[field.name] = int(text)
        return cls(**values)
