import json
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

import mgsm
import mgsm_step
from mgsm.writers.graph_store import GraphStore
from tests.graphs import EX, column


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def store():
    """The address of a real Oxigraph server's Graph Store."""
    port, program = free_port(), Path(sys.executable).with_name("oxigraph")
    with subprocess.Popen([program, "serve", "--bind", f"127.0.0.1:{port}"]) as server:
        while server.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.02)
        yield f"http://127.0.0.1:{port}/store"
        server.kill()


def count(store, pattern):
    query = f"PREFIX : <{EX}> SELECT (COUNT(*) AS ?n) {{ SELECT DISTINCT * {{ {pattern} }} }}"
    options = urlencode({"query": query, "union-default-graph": ""})
    with urlopen(f"{store.removesuffix('store')}query?{options}") as response:
        return int(json.load(response)["results"]["bindings"][0]["n"]["value"])


def is_in_step(kb, store):
    [facts] = column(kb, "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }")
    listed = count(store, "GRAPH <urn:mgsm:pushed> { ?s ?p ?o }")
    return count(store, "?s ?p ?o") - listed == facts


def test_the_server_gets_every_fact_and_then_only_what_changed(kb, write, store, tmp_path):
    [shaft] = mgsm_step.write_shaft(tmp_path)
    kb.add(shaft, write("a.ttl", "[] :p :b ."), write("a.swrl", ":p(?x, ?y) -> :q(?x, ?y)"))
    kb.push(store)
    assert is_in_step(kb, store)
    assert count(store, "?blank :p :b ; :q :b") == 1
    assert kb.push(store).sent == []

    kb.remove("a.ttl")
    kb.add(new := write("b.trig", ":g { :c :p :d }"))
    done = kb.push(store)
    assert done.deleted == [(tmp_path / "a.ttl").as_uri()]
    ours = {"urn:mgsm:core#inferences", "urn:mgsm:core#provenance"}
    assert set(done.sent) - ours == {new.as_uri(), EX.g[1:-1]}
    assert is_in_step(kb, store)


def test_a_push_that_is_cut_short_is_made_good_by_the_next(kb, write, store, monkeypatch):
    kb.add(file := write("a.ttl", ":a :p 1 ."))
    put = GraphStore.put

    def put_and_fail(self, graph, facts):
        put(self, graph, facts)
        if file.name in graph:
            raise self.error("gone")

    with monkeypatch.context() as patched, pytest.raises(mgsm.InputError):  # noqa: PT012
        patched.setattr(GraphStore, "put", put_and_fail)
        kb.push(store)
    kb.remove(file)
    kb.push(store)
    assert is_in_step(kb, store)


def test_graphs_from_elsewhere_are_overwritten_only_when_told(kb, write, store, tmp_path):
    GraphStore(store).put(EX.g, f"{EX.theirs} {EX.p} {EX.b} .".encode())
    kb.add(write("a.trig", ":g { :a :p 1 }"))
    with pytest.raises(mgsm.InputError, match="graphs of its own"):
        kb.push(store)
    assert count(store, "?s ?p ?o") == 1
    kb.push(store, replace=True)
    with pytest.raises(mgsm.InputError, match="holds the knowledge base"):
        mgsm.KnowledgeBase(shutil.copytree(kb.path, tmp_path / "other")).push(store)


def test_a_wrong_address_is_named_without_its_password(kb, write, store):
    kb.add(write("a.ttl", ":a :p 1 ."))
    with pytest.raises(mgsm.InputError, match=r"^http://127.0.0.1:\d+/storage: "):
        kb.push(store.replace("//", "//me:secret@").replace("store", "storage"))
