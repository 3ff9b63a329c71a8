import os
import signal
from pathlib import Path

import distributed
import psutil
import pytest

import mgsm
import mgsm_packing
import mgsm_step
from tests.packing.solids import brick


class Saboteur(distributed.WorkerPlugin):
    """Keeps a worker from the users' files, and has the first that takes a task die of it."""

    def __init__(self, files, death):
        self.files, self.death = files, death

    def setup(self, worker):
        read_bytes = Path.read_bytes

        def unshared(path):
            if path.is_relative_to(self.files):
                raise FileNotFoundError(path)
            return read_bytes(path)

        Path.read_bytes = unshared

    def transition(self, key, start, finish, **_):
        if finish == "executing":
            try:
                self.death.touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)


def graph(kb):
    """Without the provenance, whose times differ."""
    facts = kb.match()
    return set(
        facts.filter(~facts["subject"].str.contains("^<(file:|urn:mgsm:(run|source|sha))")).rows()
    )


def test_a_cluster_that_loses_a_worker_gives_the_same_graph(kb, tmp_path, write):
    files, death = tmp_path / "files", tmp_path / "death"
    mgsm_step.write_shaft(files)
    brick(files / "A.stl")
    write("files/a.ttl", ":a :p [ :q 1.50 ] .")
    write("files/weights.csv", "part,weight\nA,1")
    write("files/bad.ttl", ":a :p")

    def fill(kb):
        with pytest.raises(mgsm.PartlyAddedError, match=r"bad.ttl, line 1"):
            kb.add(files)
        mgsm_packing.plan(kb, [files / "A.stl"], mgsm_packing.Request("KLT 6280"))
        return graph(kb)

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        cluster.get_client() as client,
    ):
        client.register_plugin(Saboteur(files, death))
        with mgsm.cluster(cluster.scheduler_address):
            spread = fill(mgsm.KnowledgeBase(tmp_path / "spread"))
    assert death.exists()
    assert spread == fill(kb)


def test_results_keep_the_order_of_their_tasks():
    assert mgsm.spread(pow, [(2, n) for n in range(20)], "") == [2**n for n in range(20)]


@pytest.fixture
def every_job_is_long(monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 1}, raising=False)
    monkeypatch.setattr("mgsm.spreading._WORTH_PROCESSES", -1)


@pytest.mark.usefixtures("every_job_is_long")
def test_processes_take_over_a_long_job_and_end_with_it():
    others = set(mgsm.spread(os.getpid, [()] * 12, "")) - {os.getpid()}
    assert others
    assert not any(map(psutil.pid_exists, others))


@pytest.mark.usefixtures("every_job_is_long")
def test_what_fails_in_a_process_is_done_here():
    assert mgsm.spread(lambda n: -n, [[n] for n in range(9)], "") == [-n for n in range(9)]
    with pytest.raises(ZeroDivisionError):
        mgsm.spread(divmod, [(1, n) for n in range(9, -1, -1)], "")


@pytest.mark.usefixtures("every_job_is_long")
def test_files_read_by_processes_give_the_same_graph(kb, tmp_path, write):
    files = [write(f"{n}.ttl", f":a :p [ :q {n}.50 ] .") for n in range(8)]
    kb.add(*files)
    (by_threads := mgsm.KnowledgeBase(tmp_path / "other")).register(object(), "not installed")
    by_threads.add(*files)
    assert kb.match(None, "<http://example.org/q>").height == 8
    assert graph(kb) == graph(by_threads)
