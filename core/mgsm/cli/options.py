"""``--kb``, which may stand before or after a command's name."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

import mgsm
from mgsm.cli.reporting import warn

Returned = TypeVar("Returned")

FOLDER = "mgsm.folder"


def _remember(context: click.Context, _: click.Parameter, folder: Path | None) -> None:
    if folder:
        context.meta[FOLDER] = folder


knowledge_base_option = click.option(
    "--kb",
    type=click.Path(file_okay=False, path_type=Path),
    expose_value=False,
    callback=_remember,
    help="The knowledge base's folder.  [default: $MGSM_KB, or ./mgsm-kb]",
)


def with_knowledge_base(command: Callable[..., Returned]) -> Callable[..., Returned]:
    """Gives a command ``--kb``, and the `KnowledgeBase` as its first argument."""

    @knowledge_base_option
    @wraps(command)
    def run(**options: Any) -> Returned:
        kb = mgsm.KnowledgeBase(click.get_current_context().meta.get(FOLDER))
        try:
            return command(kb, **options)
        finally:
            for plugin, reason in kb.plugins.failures.items():
                warn(f"plugin {plugin} failed, and is left out: {reason}")

    return run
