"""``mgsm plugins``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mgsm.cli.options import with_knowledge_base
from mgsm.cli.reporting import fail, say
from mgsm.cli.tables import prints_table

if TYPE_CHECKING:
    import polars as pl

    from mgsm.knowledge_base import KnowledgeBase


@click.group(invoke_without_command=True)
@prints_table
@with_knowledge_base
def plugins(kb: KnowledgeBase) -> pl.DataFrame | list[pl.DataFrame]:
    """List the plugins and what each brings; or start or check one."""
    import polars as pl

    is_listing = not click.get_current_context().invoked_subcommand
    return pl.DataFrame(kb.plugins.overview()) if is_listing else []


@plugins.command()
@click.argument("name", type=click.Path(path_type=Path))
def new(name: Path) -> None:
    """Write the package NAME into the folder NAME: a small, whole plugin with its tests."""
    from mgsm.plugins.scaffold import write_package

    write_package(name)
    say(f"Go on with: pip install -e {name} pytest && pytest {name}")


@plugins.command()
@click.argument("name")
@prints_table
def check(name: str) -> pl.DataFrame:
    """Hold an installed plugin, or a .py file, to the contract. It runs on its own examples."""
    import polars as pl

    from mgsm.plugins.contract import CHECKS, check_plugin

    if breaches := check_plugin(name):
        fail()
    problems = {
        check: "; ".join(b.problem for b in breaches if b.check == check) for check in CHECKS
    }
    has_stopped = any(breach.has_stopped for breach in breaches)
    rows = [
        (check, "failed" if problem else "not reached" if has_stopped else "ok", problem)
        for check, problem in problems.items()
    ]
    return pl.DataFrame(rows, ["check", "result", "problem"], orient="row")
