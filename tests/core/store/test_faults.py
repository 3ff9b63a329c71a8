"""Real processes, which die or race. They are forked from one that has only imported mgsm."""

import multiprocessing
import os
import shutil
from itertools import count

import pytest

import mgsm
from tests.graphs import column, inferences

SIZES = "SELECT ?s { ?x :size ?s }"


@pytest.fixture(scope="module")
def processes():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["mgsm.commits.operations", "mgsm.knowledge_base", __name__])
    return context


def add_and_die(path, file, at):
    """It dies before its so-manyth call that syncs, renames, touches or deletes a file."""
    calls = count()

    def mortal(call):
        return lambda *a, **k: os._exit(9) if next(calls) == at else call(*a, **k)

    for name in "fsync", "replace", "utime", "unlink":
        setattr(os, name, mortal(getattr(os, name)))
    mgsm.KnowledgeBase(path, plugins=[]).add(file)


def add_each(path, files):
    kb = mgsm.KnowledgeBase(path, plugins=[])
    for file in files:
        kb.add(file)


def test_a_death_at_any_step_of_a_commit_leaves_it_as_before_or_as_after(
    processes, tmp_path, write
):
    rule = write("r.swrl", ":size(?x, ?s) -> :Sized(?x)")
    add_each(base := tmp_path / "base", [write("a.ttl", ":a :size 1 ."), rule])
    file, seen = write("a.ttl", ":b :size 2 ."), []
    for step in count():
        copy = shutil.copytree(base, tmp_path / str(step))
        (process := processes.Process(target=add_and_die, args=(copy, file, step))).start()
        process.join()
        kb = mgsm.KnowledgeBase(copy, plugins=[])
        seen.append((*column(kb, SIZES), *inferences(kb)))
        if process.exitcode == 0:
            break
        assert process.exitcode == 9
    assert list(dict.fromkeys(seen)) == [(1, ":a a :Sized"), (2, ":b a :Sized")]
    assert min(map(seen.count, seen)) > 3


def test_eight_writers_at_once_lose_nothing(processes, tmp_path, write):
    files = [write(f"{n}.ttl", f":n{n} :size {n} .") for n in range(24)]
    files[0] = write("0.swrl", ":size(?x, ?s) -> :Sized(?x)")
    writers = [
        processes.Process(target=add_each, args=(tmp_path / "kb", files[n::8])) for n in range(8)
    ]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    kb = mgsm.KnowledgeBase(tmp_path / "kb", plugins=[])
    assert (column(kb, SIZES), len(inferences(kb))) == ([*range(1, 24)], 23)
