"""python -m benchmarks.features [--keep FOLDER] [--only WORD]

``--keep`` holds on to the files and knowledge bases, and ``--only`` then times some features again.
"""

import argparse
import os
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, suppress
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch
from urllib.request import Request, urlopen

from benchmarks.features import plant
from benchmarks.features.calling import timed_call
from benchmarks.features.catalogue import CHANGES, QUESTIONS
from benchmarks.measuring import MGSM, heading, process, row, seconds
from benchmarks.serving import OXIGRAPH, free_address, running

SIZES = 1, 10


def cell(value):
    return "" if value is None else f"{value:.{3 if value < 0.1 else 2 if value < 10 else 0}f}"


def copy_of(base, name):
    """Its files never change, so links will do."""
    shutil.rmtree(copy := base.with_name(name), ignore_errors=True)
    with suppress(FileNotFoundError):
        shutil.copytree(base, copy, copy_function=os.link)
    return copy


def empty_the_store():
    urlopen(Request(os.environ["STORE"], method="DELETE")).close()


def by_command(feature, kb, *, is_cold=False):
    empty_the_store()
    with (
        chdir(kb.parent),
        tempfile.TemporaryDirectory() as cache,
        patch.dict(os.environ, {"NUMBA_CACHE_DIR": cache} if is_cold else {}),
    ):
        # Both find violations in some real files.
        statuses = (0, 1) if feature.command in ("validate", "pmi check") else (0,)
        return process(MGSM, "--kb", kb, *feature.arguments, statuses=statuses)


def by_python(feature, bases):
    """The seconds of a call on each of the knowledge bases in turn, in one new process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        times = []
        for base in bases:
            empty_the_store()
            times.append(pool.submit(timed_call, feature.name, base).result())
        return times


def by_request(feature, base):
    """A new server's first answer and its second."""
    with running(MGSM, "serve", "--kb", base, "--port", 0) as port:
        url = f"http://127.0.0.1:{port}{feature.request}"
        return [seconds(lambda: urlopen(url).read()) for _ in range(2)]


def time_changes(folders, is_wanted):
    columns = "Cold", "Command", "×10", "Python, first", "Again", "×10", "Peak GB", "×10"
    heading("Seconds to change a knowledge base", "Feature", *columns)
    latest = {}
    for number, feature in enumerate(CHANGES):
        before = [folder / latest.get(feature.base, "none") for folder in folders]
        after = f"after-{number}"
        if feature.is_kept:
            latest[feature.base] = after
        if not is_wanted(feature):
            continue
        cold = feature.compiles and by_command(feature, copy_of(before[0], after), is_cold=True)
        small, large = before
        calls = by_python(feature, [copy_of(b, f"py-{n}") for n, b in enumerate([small, *before])])
        costs = [by_command(feature, copy_of(base, after)) for base in (small, large)]
        times = [cold.seconds if cold else None, *(cost.seconds for cost in costs), *calls]
        row(feature.name, *map(cell, times), *(f"{cost.peak_bytes / 1e9:.1f}" for cost in costs))
    return [folder / latest["plant"] for folder in folders]


def time_questions(bases, is_wanted):
    ways = "Python, first", "Again", "×10, first", "Again", "HTTP, first", "Again"
    columns = "Command", "×10", *ways, "×10, first", "Again", "Peak GB", "×10"
    heading("Seconds to answer", "Feature", *columns)
    for feature in filter(is_wanted, QUESTIONS):
        costs = [by_command(feature, base) for base in bases] if feature.command else []
        calls = (
            [t for base in bases for t in by_python(feature, [base] * 2)] if feature.call else []
        )
        requests = (
            [t for base in bases for t in by_request(feature, base)] if feature.request else []
        )
        times = [
            *([cost.seconds for cost in costs] or [None] * 2),
            *(calls or [None] * 4),
            *(requests or [None] * 4),
        ]
        peaks = [f"{cost.peak_bytes / 1e9:.1f}" for cost in costs] or [""] * 2
        row(feature.name, *map(cell, times), *peaks)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--only", action="append", default=[])
    options = parser.parse_args()
    if options.only and not options.keep:
        sys.exit("--only needs the --keep folder of a whole run.")

    def is_wanted(feature):
        return not options.only or any(word in feature.name for word in options.only)

    with (
        tempfile.TemporaryDirectory() as scratch,
        running(OXIGRAPH, "serve", "--bind", free_address()) as port,
    ):
        (root := (options.keep or Path(scratch)).resolve()).mkdir(exist_ok=True)
        folders = [root / f"times-{times}" for times in SIZES]
        for folder, times in zip(folders, SIZES, strict=True):
            if not folder.exists():
                plant.write(folder, times)
        os.environ["STORE"] = f"http://127.0.0.1:{port}/store"
        time_questions(time_changes(folders, is_wanted), is_wanted)


if __name__ == "__main__":
    main()
