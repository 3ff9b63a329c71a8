"""Python processes of our own, which are called through their standard input and output.

The pickles pass only between a parent and its child, and are never stored.
"""

import ctypes
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, BinaryIO

_PR_SET_PDEATHSIG = 1


def running_main_of(module: str) -> tuple[str, ...]:
    """-P keeps the current folder, which may be anyone's, out of the import path."""
    return sys.executable, "-P", "-c", f"from {module} import main; main()"


def pipes_to_parent() -> tuple[BinaryIO, BinaryIO]:
    """A child's requests and its replies. On Linux it also ends when its parent does."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a plugin prints must not pass for a reply.
    return requests, replies


class Child:
    """Runs functions on one core.

    Unlike multiprocessing's, it does not import the user's script again, and leaves no semaphores
    or tracebacks behind when Ctrl-C ends its parent.
    """

    def __init__(self) -> None:
        settings = dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS"), "1")
        self._process = subprocess.Popen(
            running_main_of(__name__),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | settings | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,
        )

    def call(self, function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
        """If the function raises, the child ends, and this raises `EOFError`."""
        assert self._process.stdin
        assert self._process.stdout
        pickle.dump((function, arguments), self._process.stdin, pickle.HIGHEST_PROTOCOL)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)

    def end(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


def main() -> None:
    requests, replies = pipes_to_parent()
    while True:
        function, arguments = pickle.load(requests)
        pickle.dump(function(*arguments), replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()
