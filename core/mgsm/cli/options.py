"""The options that commands share. ``--kb`` and ``--plugin`` may stand before a command's name."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import nullcontext
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

import mgsm
from mgsm.cli.reporting import FAILED, add_files, warn
from mgsm.wording import some

Returned = TypeVar("Returned")

FOLDER, PLUGINS, SCHEDULER = "mgsm.folder", "mgsm.plugins", "mgsm.scheduler"
_READING = ("kind", "unit", "columns", "sheet", "decimal_mark", "date_order")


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


def _remember_plugins(context: click.Context, _: click.Parameter, files: tuple[Path, ...]) -> None:
    context.meta[PLUGINS] = [*context.meta.get(PLUGINS, ()), *files]


plugin_option = click.option(
    "--plugin",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    expose_value=False,
    is_eager=True,
    callback=_remember_plugins,
    help="Run this .py file as a plugin. Repeatable.",
)


def _remember_scheduler(context: click.Context, _: click.Parameter, address: str | None) -> None:
    context.meta[SCHEDULER] = address or context.meta.get(SCHEDULER)


scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    expose_value=False,
    callback=_remember_scheduler,
    help="Read and pack files on this Dask cluster.",
)


def _roles(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in text for text in given):
        raise click.BadParameter("write ROLE=HEADER, such as part=Material")
    return dict(text.split("=", 1) for text in given)


column_option = click.option(
    "--column",
    "columns",
    metavar="ROLE=HEADER",
    multiple=True,
    callback=_roles,
    help="The header of a table's column, if it is not a usual one. Repeatable.",
)
unit_option = click.option(
    "--unit",
    type=click.Choice(["mm", "cm", "m", "in"]),
    help="Of the meshes that declare none. It is remembered.  [default: mm]",
)
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    show_default=True,
    help="For all that is drawn at random.",
)
sheet_option = click.option("--sheet", help="The workbook's sheet to read.")


def table_options(command: Callable[..., Returned]) -> Callable[..., Returned]:
    """Gives a command the options of `KnowledgeBase.add` that settle what a table does not say."""
    options = (
        click.option(
            "--as", "kind", metavar="KIND", help="What the files are, if they do not say."
        ),
        column_option,
        sheet_option,
        click.option(
            "--decimal-mark",
            type=click.Choice(["point", "comma"]),
            help="Where a table's numbers, such as 1.234, leave it open.",
        ),
        click.option(
            "--date-order",
            type=click.Choice(["dmy", "mdy", "ymd"]),
            help="Where a table's dates, such as 03/04/2026, leave it open.",
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


def adds_its_files(
    plugin: str, independent: Collection[str] = ()
) -> Callable[[Callable[..., Returned]], Callable[..., Returned]]:
    """Gives a command FILES, `table_options` and `with_knowledge_base`, and adds the files first.

    If one is bad the command does not run, since an answer from the rest would look right. But
    files of the ``independent`` kinds have an answer each, so it goes on without the bad ones.
    """

    def decorate(command: Callable[..., Returned]) -> Callable[..., Returned]:
        @click.argument("files", nargs=-1, type=click.Path(path_type=Path))
        @table_options
        @with_knowledge_base
        @wraps(command)
        def run(kb: mgsm.KnowledgeBase, files: tuple[Path, ...], **options: Any) -> Returned:
            reading = {name: options.pop(name, None) for name in _READING}
            if reading["unit"] and not files:
                raise click.UsageError("--unit is said of files: name them.")
            sources = add_files(kb, files, prefer=plugin, **reading) if files else []
            for source in sources:
                if source.plugin != plugin and source.kind not in independent:
                    warn(
                        f"{source.label} was read as {source.kind}. If it is not, say so with --as."
                    )
            if failures := (context := click.get_current_context()).meta.get(FAILED):
                readers = (r.item for r in kb.plugins.readers() if r.item.kind in independent)
                suffixes = tuple(suffix for reader in readers for suffix in reader.suffixes)
                files = tuple(Path(s.name) for s in sources if s.kind in independent)
                if not files or not all(str(f.file).lower().endswith(suffixes) for f in failures):
                    context.exit(1)
            return command(kb, files, **options)

        return run

    return decorate


def with_knowledge_base(command: Callable[..., Returned]) -> Callable[..., Returned]:
    """Gives a command ``--kb``, and the `KnowledgeBase` as its first argument."""

    @knowledge_base_option
    @plugin_option
    @scheduler_option
    @wraps(command)
    def run(**options: Any) -> Returned:
        meta = click.get_current_context().meta
        kb = mgsm.KnowledgeBase(meta.get(FOLDER))
        for file in dict.fromkeys(meta.get(PLUGINS, ())):
            kb.register(file)
        try:
            with mgsm.cluster(address) if (address := meta.get(SCHEDULER)) else nullcontext():
                result = command(kb, **options)
            if changed := [file.name for file in kb.changed_files()]:
                warn(f"changed on the disk, and not read again until `mgsm run`: {some(changed)}")
            return result
        finally:
            for plugin, reason in kb.plugins.failures.items():
                warn(f"plugin {plugin} failed, and is left out: {reason}")

    return run
