"""What commands say on standard error."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mgsm.errors import MgsmError, PartlyAddedError
from mgsm.wording import counted, some

if TYPE_CHECKING:
    from mgsm.commits.transaction import Report
    from mgsm.knowledge_base import KnowledgeBase
    from mgsm.store.manifest import Source

FAILED = "mgsm.failed"


def say(text: str) -> None:
    click.echo(text, err=True)


def warn(*notes: str) -> None:
    for note in notes:
        say(f"{click.style('note:', fg='yellow')} {note}")


def fail(error: MgsmError | None = None) -> None:
    """Report an error and go on. The exit status will be 1."""
    if error:
        say(f"{click.style('error:', fg='red')} {error}")
    click.get_current_context().meta.setdefault(FAILED, []).append(error)


def add_files(kb: KnowledgeBase, paths: Iterable[Path], **options: Any) -> list[Source]:
    """`KnowledgeBase.add`, reported. Returns the sources of the files that are now there."""
    try:
        report = kb.add(*paths, **options)
    except PartlyAddedError as error:
        report = error.report
    sources = [*report.added, *report.unchanged]
    labels = defaultdict(list)
    for source in sources:
        for note in source.notes:
            labels[note].append(source.label)
    warn(*(f"{some(labels[note])}: {note}" for note in labels))
    tell(report)
    return sources


def tell(report: Report) -> None:
    warn(*report.warnings)
    for failure in report.failures:
        fail(failure)
    changes = {
        "added": [source for source in report.added if source.name not in report.replaced],
        "replaced": [source for source in report.added if source.name in report.replaced],
        "removed": report.removed,
    }
    parts = [
        f"{verb} {counted(len(sources), 'source')}"
        + (f" with {counted(size, 'fact')}" if (size := sum(s.size for s in sources)) else "")
        for verb, sources in changes.items()
        if sources
    ]
    parts += [f"{ledger.name} has {counted(ledger.size, 'fact')}" for ledger in report.merged]
    if report.inferred > 0:
        parts.append(f"inferred {counted(report.inferred, 'fact')}")
    elif report.inferred < 0:
        parts.append(f"withdrew {counted(-report.inferred, 'inference')}")
    if report.unchanged:
        parts.append(f"{counted(len(report.unchanged), 'source')} unchanged")
    if report.failures:
        parts.append(f"{counted(len(report.failures), 'file')} not added")
    say("; ".join(parts).capitalize() + ".")
