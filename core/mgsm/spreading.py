"""Work on many files at once: on every core, or on a Dask cluster."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from threading import get_ident
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click

from mgsm.errors import InputError
from mgsm.processes import Child

if TYPE_CHECKING:
    from distributed import Client

Result = TypeVar("Result")

_CLIENT: "ContextVar[Client | None]" = ContextVar("client", default=None)
_CONNECTING_SECONDS = 10
_WORTH_PROCESSES = 6
"""Seconds of work left. A process takes one or two to import what it needs."""


@contextmanager
def cluster(scheduler: str) -> Iterator[None]:
    """Within it, `spread` uses the Dask scheduler at this address."""
    try:
        from distributed import Client
    except ImportError:
        remedy = "Install mgsm with its extra: pip install '.[dask]'."
        raise InputError("a scheduler needs Dask", remedy=remedy) from None
    try:
        client = Client(scheduler, timeout=_CONNECTING_SECONDS, set_as_default=False)
        client.wait_for_workers(1, _CONNECTING_SECONDS)
    except (OSError, ValueError) as error:
        remedy = "Start `dask scheduler` and a `dask worker`, or leave out --scheduler."
        raise InputError(f"no worker answers: {error}", file=scheduler, remedy=remedy) from None
    token = _CLIENT.set(client)
    try:
        yield
    finally:
        _CLIENT.reset(token)
        client.close()


def spread(
    work: Callable[..., Result],
    tasks: Sequence[Sequence[Any]],
    title: str,
    *,
    processes: bool = True,
) -> list[Result]:
    """``work(*task)`` for each task. A terminal sees a bar with the ``title``.

    On a `cluster`, and in the ``processes`` that take over a long job, the tasks and the results
    are pickled. So a task holds bytes and not paths, and ``work`` changes nothing else.
    """
    client, cores = _CLIENT.get(), _Cores()
    pool = client.get_executor(pure=False) if client else cores
    # Only a few are handed out ahead, or a scheduler would hold every file at once.
    width = 2 * max(sum(client.nthreads().values()), 1) if client else cores.count
    waiting, results, started = enumerate(tasks), dict[int, Result](), time.monotonic()
    running: dict[Future[Result], int] = {}
    is_hidden = len(tasks) < 2 or not sys.stderr.isatty()
    bar = click.progressbar(
        length=len(tasks), label=title, hidden=is_hidden, show_pos=True, file=sys.stderr
    )
    try:
        with bar:
            while len(results) < len(tasks):
                for number, task in islice(waiting, width - len(running)):
                    running[pool.submit(work, *task)] = number
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    results[running.pop(future)] = future.result()
                    bar.update(1)
                rounds_left = (len(tasks) - len(results) - len(running)) / max(len(results), width)
                if processes and (time.monotonic() - started) * rounds_left > _WORTH_PROCESSES:
                    cores.use_processes()
    finally:
        pool.shutdown(wait=False)
    return [results[number] for number in range(len(tasks))]


class _Cores(Executor):
    """Threads, which start at once but share the GIL. Later each may drive a process."""

    def __init__(self) -> None:
        own = os.sched_getaffinity(0) if sys.platform == "linux" else range(os.cpu_count() or 1)
        self.count = len(own) + 1  # One more hides the waits for the GIL and the pipes.
        self._threads = ThreadPoolExecutor(self.count)
        self._children: dict[int, Child] = {}
        self._uses_processes = self._has_failed = False

    def use_processes(self) -> None:
        self._uses_processes = self.count > 2

    def submit(self, work: Callable[..., Result], /, *task: Any, **_: Any) -> Future[Result]:
        return self._threads.submit(self._run, work, task)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._threads.shutdown(wait, cancel_futures=cancel_futures)
        for child in list(self._children.values()):
            child.end()

    def _run(self, work: Callable[..., Result], task: Sequence[Any]) -> Result:
        if self._uses_processes and not self._has_failed:
            try:
                if (thread := get_ident()) not in self._children:
                    self._children[thread] = Child()
                return cast(Result, self._children[thread].call(work, task))
            except Exception:  # It cannot be pickled, or it raised, which it will now do here.
                self._has_failed = True
        return work(*task)
