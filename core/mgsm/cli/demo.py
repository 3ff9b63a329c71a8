"""``mgsm demo``: each plugin's generated example, added and asked about."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

import click

import mgsm
from mgsm.cli.answers import readable
from mgsm.cli.options import FOLDER, knowledge_base_option
from mgsm.cli.reporting import add_files, say
from mgsm.cli.tables import show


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
    for example in (contribution.item for contribution in kb.plugins.examples()):
        click.secho(f"{example.title} (generated)", bold=True)
        add_files(kb, example.write(folder))
        for name in example.queries:
            click.secho(f"\n$ mgsm query {name}    # {descriptions[name]}", bold=True)
            show(readable(kb.query(name)), "table", None)
        if example.explain and (facts := kb.match(predicate=example.explain)).height:
            fact = facts.sort(facts.columns).row(0)
            click.secho(f"\n$ mgsm why {' '.join(map(kb.names(), fact))}", bold=True)
            click.echo(kb.why(*fact))
    say(
        f"\nThe files are in {folder}. "
        f"Go on with: mgsm --kb {shlex.quote(os.path.relpath(kb.path))} status"
    )
