"""A worker process. It takes calls from the server on its input, and replies on its output."""

import os
import pickle
import struct
import threading
import traceback
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO

from mgsm.errors import MgsmError
from mgsm.knowledge_base import KnowledgeBase
from mgsm.limits import Limits
from mgsm.processes import pipes_to_parent
from mgsm.web.failures import RequestError

LENGTH = struct.Struct("!Q")


def framed(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data


def main() -> None:
    """The first message says what to open, and each further one is a call."""
    requests, replies = pipes_to_parent()
    messages: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, messages), daemon=True).start()
    kb = _open(*pickle.loads(messages.get()))
    replies.write(framed(None))
    while True:
        replies.flush()
        replies.write(_reply(kb, messages.get()))


def _listen(requests: BinaryIO, messages: SimpleQueue[bytes]) -> None:
    while header := requests.read(LENGTH.size):
        messages.put(requests.read(*LENGTH.unpack(header)))
    os._exit(0)  # The server is gone, and the main thread may be in a query without end.


def _open(path: Path, plugin_files: Iterable[Path], limits: Limits) -> KnowledgeBase:
    kb = KnowledgeBase(path, limits=limits)
    for file in plugin_files:
        kb.register(file)
    with suppress(MgsmError):
        kb.query("ASK {}")  # So that no request pays for the imports.
    return kb


def _reply(kb: KnowledgeBase, message: bytes) -> bytes:
    try:
        function, arguments, keywords = pickle.loads(message)
        return framed((function(kb, *arguments, **keywords), None))
    except MgsmError as error:
        return framed((None, error))
    except Exception as error:
        traceback.print_exc()
        problem = f"the request failed on an unforeseen {type(error).__name__}"
        remedy = "The server's log has the details."
        return framed(
            (None, RequestError(problem, HTTPStatus.INTERNAL_SERVER_ERROR, remedy=remedy))
        )
