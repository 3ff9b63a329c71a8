"""The ``mgsm`` command: the core's commands, the plugins', and what happens on an error."""

import errno
import gc
import signal
import sys

import click

from mgsm.cli import answers, demo, plugins, serve, sources, status
from mgsm.cli.options import PLUGINS, knowledge_base_option, plugin_option, scheduler_option
from mgsm.cli.reporting import FAILED, fail
from mgsm.errors import MgsmError
from mgsm.plugins.registry import Registry

_COMMANDS = "mgsm.commands"


class _Application(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self.commands, *self._of_plugins(ctx)})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if command := self.commands.get(cmd_name) or self._of_plugins(ctx).get(cmd_name):
            _keep_summaries_whole(command)
        return command

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except MgsmError as error:
            fail(error)
        except OSError as error:
            if "Broken pipe" in str(error):  # polars gives no errno, and click goes by that.
                raise BrokenPipeError(errno.EPIPE, str(error)) from None
            fail(MgsmError(error.strerror or str(error), file=error.filename))
        except MemoryError:
            fail(MgsmError("there is not enough memory", remedy="The knowledge base is as it was."))
        if ctx.meta.get(FAILED):
            ctx.exit(1)

    def _of_plugins(self, context: click.Context) -> dict[str, click.Command]:
        if _COMMANDS not in context.meta:
            registry = Registry()
            for file in dict.fromkeys(context.meta.get(PLUGINS, ())):
                registry.register(file)
            context.meta[_COMMANDS] = {str(c.item.name): c.item for c in registry.commands()}
        return dict(context.meta[_COMMANDS])


def _keep_summaries_whole(command: click.Command) -> None:
    """In a list of commands, click cuts a first sentence short, but wraps a stated summary."""
    command.short_help = command.get_short_help_str(limit=sys.maxsize)
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            _keep_summaries_whole(subcommand)


@click.group(
    cls=_Application,
    commands=[
        *sources.COMMANDS,
        *answers.COMMANDS,
        status.status,
        plugins.plugins,
        demo.demo,
        serve.serve,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="mgsm")
@knowledge_base_option
@plugin_option
@scheduler_option
def application() -> None:
    """One graph of what a plant knows about its parts, with rules, SPARQL and proofs."""


def main() -> None:
    # Oxigraph and polars cannot be interrupted, and a commit is atomic, so Ctrl-C just ends it all.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A command makes many objects and little garbage, and the last collection would free nothing.
    gc.set_threshold(200_000)
    try:
        application(prog_name="mgsm")
    finally:
        gc.freeze()
