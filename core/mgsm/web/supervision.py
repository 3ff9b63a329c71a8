"""The server's side of one worker. Oxigraph cannot be interrupted, so a limit is a kill."""

import asyncio
import pickle
import time
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
from typing import Any

import psutil

from mgsm.knowledge_base import KnowledgeBase
from mgsm.limits import Limits
from mgsm.processes import running_main_of
from mgsm.web.failures import RequestError
from mgsm.web.settings import Settings
from mgsm.web.worker import LENGTH, framed

_WATCH_SECONDS = 0.05
_FACTS_PER_MEGABYTE = 1700
_CROWDED = 0.75
"""The share of its memory over which a worker is renewed, lest a modest query pass the limit."""


class Worker:
    _process: asyncio.subprocess.Process
    _usage: psutil.Process

    def __init__(self, kb: KnowledgeBase, settings: Settings) -> None:
        self._settings = settings
        self._opening = framed((kb.path, kb.plugins.files, _limits(settings)))
        self.is_running = self._has_opened = False

    async def start(self) -> None:
        self._process = await asyncio.create_subprocess_exec(
            *running_main_of("mgsm.web.worker"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            limit=1 << 24,
            start_new_session=True,  # Ctrl-C is the server's to act on.
        )
        self._usage = psutil.Process(self._process.pid)
        self.is_running, self._has_opened = True, False
        self._send(self._opening)

    async def stop(self) -> None:
        if self.is_running:
            self.is_running = False
            with suppress(ProcessLookupError):
                self._process.kill()
            await self._process.communicate()

    async def run(self, call: object) -> Any:
        """What the call returns or raises. A worker that has ended is started first."""
        message = framed(call)
        try:
            if not self.is_running or self._process.returncode is not None:
                await self.start()
            if not self._has_opened:
                await self._receive()
                self._has_opened = True
            self._send(message)
            result, error = await self._watched(asyncio.create_task(self._receive()))
        except BaseException:
            await self.stop()
            raise
        if self._megabytes() > _CROWDED * self._settings.memory_limit:
            await self.stop()
        if error:
            raise error
        return result

    async def _watched(self, reply: asyncio.Task[Any]) -> Any:
        seconds, megabytes = self._settings.time_limit, self._settings.memory_limit
        deadline = time.monotonic() + seconds
        try:
            while not (await asyncio.wait([reply], timeout=_WATCH_SECONDS))[0]:
                if time.monotonic() > deadline:
                    raise _stopped(f"time limit of {seconds:g} s", "--time-limit")
                if self._megabytes() > megabytes:
                    raise _stopped(f"memory limit of {megabytes:,} MB", "--memory-limit")
            return reply.result()
        finally:
            if reply.cancel():
                await asyncio.wait([reply])

    def _send(self, message: bytes) -> None:
        assert self._process.stdin
        self._process.stdin.write(message)

    async def _receive(self) -> Any:
        assert self._process.stdout
        try:
            header = await self._process.stdout.readexactly(LENGTH.size)
            return pickle.loads(await self._process.stdout.readexactly(*LENGTH.unpack(header)))
        except asyncio.IncompleteReadError:
            raise RequestError(
                "the worker ended before it had answered",
                HTTPStatus.INTERNAL_SERVER_ERROR,
                remedy="Another takes its place. The server's log may say why.",
            ) from None

    def _megabytes(self) -> float:
        try:
            return self._usage.memory_info().rss / 2**20
        except psutil.NoSuchProcess:
            return 0


def _limits(settings: Settings) -> Limits:
    """What a worker keeps loaded may fill a third of its memory. The rest is for the query."""
    limits = Limits.from_environment()
    fitting = settings.memory_limit * _FACTS_PER_MEGABYTE // 3
    return replace(limits, resident=min(limits.resident, fitting))


def _stopped(limit: str, option: str) -> RequestError:
    return RequestError(
        f"the request was stopped at the {limit}",
        HTTPStatus.SERVICE_UNAVAILABLE,
        remedy=f"Ask for less, or start the server with a higher {option}.",
    )
