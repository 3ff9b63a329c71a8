"""``mgsm demo``: each plugin's generated example, added and asked about."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

import click

import mgsm
from mgsm.cli.options import FOLDER, knowledge_base_option
from mgsm.cli.reporting import add_files, say


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="mgsm-demo")
@knowledge_base_option
@click.pass_context
def demo(context: click.Context, folder: Path) -> None:
    """Generate example files, add them and show some answers.

    The files go into FOLDER (default: mgsm-demo), and the knowledge base into FOLDER/kb unless
    --kb or MGSM_KB names one.
    """
    kb = mgsm.KnowledgeBase(context.meta.get(FOLDER) or os.environ.get("MGSM_KB") or folder / "kb")
    folder.mkdir(parents=True, exist_ok=True)
    descriptions = dict(kb.named_queries().iter_rows())
    context.meta[FOLDER] = kb.path
    examples = (contribution.item for contribution in kb.plugins.examples())
    for example in sorted(examples, key=lambda example: example.write is None):
        click.secho(f"\n{example.title} (generated)", bold=True, underline=True)
        if example.write:
            add_files(kb, example.write(folder))
        for arguments in example.commands(kb, folder) if example.commands else ():
            _run(context, arguments)
        for name in example.queries:
            _run(context, ["query", name], descriptions[name])
        if example.explain and (facts := kb.match(predicate=example.explain)).height:
            _run(context, ["why", *map(kb.names(), facts.sort(facts.columns).row(0))])
    say(
        f"\nThe files are in {folder}. "
        f"Go on with: mgsm --kb {shlex.quote(os.path.relpath(kb.path))} status"
    )


def _run(context: click.Context, arguments: Sequence[str], comment: str = "") -> None:
    """Show a command as a user would type it, and run it."""
    typed = " ".join(a if re.fullmatch(r"[\w.-]+#\d+", a) else shlex.quote(a) for a in arguments)
    click.secho(f"\n$ mgsm {typed}{comment and '    # '}{comment}", bold=True)
    root = context.find_root()
    assert isinstance(root.command, click.Group)
    name, command, rest = root.command.resolve_command(root, list(arguments))
    assert command
    with command.make_context(name, rest, parent=root) as inner:
        command.invoke(inner)
