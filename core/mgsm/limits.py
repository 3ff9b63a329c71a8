"""Where mgsm stops rather than run without end or out of memory."""

import os
from dataclasses import dataclass, fields

from mgsm.errors import InputError

MAX_GROWTH = 200
"""STEP text packs 5 to 20 times, and XES about 25 times."""
_ALWAYS_ALLOWED = 20_000_000


class Allowance:
    """The bytes that may be made of an input, by unpacking it or by spelling out what it repeats.

    ``doing`` goes into the error, as in "when it is unpacked", and so does ``remedy``.
    """

    def __init__(self, size: int, doing: str, remedy: str, ceiling: int | None = None) -> None:
        self.limit = max(_ALWAYS_ALLOWED, MAX_GROWTH * size)
        self._remedy = f"The limit is {MAX_GROWTH} times its own size. {remedy}"
        if ceiling is not None and ceiling < self.limit:
            self.limit, self._remedy = ceiling, "Split it into several files."
        self._doing, self._spent = doing, 0

    def spend(self, size: int) -> None:
        self._spent += size
        if self._spent > self.limit:
            problem = f"it grows to more than {self.limit / 1e6:,.0f} MB {self._doing}"
            raise InputError(problem, remedy=self._remedy)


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
