"""The errors that mgsm raises on purpose. Each is worded for the person who has to fix it."""

from collections.abc import Collection
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mgsm.commits.transaction import Report
    from mgsm.running import Stage


class MgsmError(Exception):
    """A problem, with the place where it lies and what to do about it."""

    def __init__(
        self, problem: str, *, file: object = None, line: int | None = None, remedy: str = ""
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.file = file
        self.line = line
        self.remedy = remedy

    def __str__(self) -> str:
        place = ", ".join(
            str(part) for part in (self.file, self.line and f"line {self.line}") if part
        )
        text = f"{place}: {self.problem}" if place else self.problem
        return f"{text}\n  {self.remedy}" if self.remedy else text


class InputError(MgsmError):
    """A file, rule or argument cannot be read."""


class PartlyAddedError(InputError):
    """Some of several files are bad. The others have landed, as ``report`` tells."""

    def __init__(self, report: "Report") -> None:
        super().__init__("\n".join(map(str, report.failures)))
        self.report = report


class PartlyRunError(MgsmError):
    """Some of a run's ``stages`` have failures. All else is up to date."""

    def __init__(self, stages: "list[Stage]") -> None:
        super().__init__("\n".join(str(error) for stage in stages for error in stage.failures))
        self.stages = stages


class QueryError(MgsmError):
    """A query is invalid or refused."""


class ReasoningError(MgsmError):
    """A rule or a reasoner passed its limit, or failed."""


class InconsistencyError(ReasoningError):
    """The facts contradict the axioms."""


class StoreError(MgsmError):
    """The knowledge base's folder is missing, damaged or of a newer format."""


class PluginError(MgsmError):
    """A plugin broke its contract."""


def require_one_of(choices: Collection[str], name: str, kind: str) -> None:
    """Raises `InputError`, with the choices as its remedy, unless the name is among them."""
    if name not in choices:
        raise InputError(
            f"there is no {kind} {name!r}", remedy=f"Choose from {', '.join(choices)}."
        )
