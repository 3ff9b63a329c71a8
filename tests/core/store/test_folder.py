import gc
import json
import os
import shutil

import pytest

import mgsm
from mgsm.store import folder
from mgsm.workspace import Workspace
from tests.graphs import column, inferences

SIZES = "SELECT ?s { ?x :size ?s }"


def test_a_commit_that_fails_at_any_write_leaves_the_old_one(kb, write, monkeypatch):
    kb.add(write("a.ttl", ":a :size 1 ."), write("r.swrl", ":size(?x, ?s) -> :Sized(?x)"))
    real, new = folder._write, write("a.ttl", ":b :size 2 .")
    for allowed in range(100):
        budget = iter(range(allowed))

        def write_until_full(path, data, budget=budget):
            if next(budget, None) is None:
                raise OSError(28, "No space left on device")
            real(path, data)

        monkeypatch.setattr(folder, "_write", write_until_full)
        try:
            kb.add(new)
            break
        except OSError:
            for opened in (kb, mgsm.KnowledgeBase(kb.path)):
                assert (column(opened, SIZES), inferences(opened)) == ([1], {":a a :Sized"})
    assert allowed > 4
    assert inferences(mgsm.KnowledgeBase(kb.path)) == {":b a :Sized"}


@pytest.mark.parametrize("harm", [lambda path: path.write_bytes(path.read_bytes()[:-9]), os.remove])
def test_a_damaged_segment_is_named_and_never_read_as_fewer_facts(kb, write, harm):
    [source] = kb.add(write("a.ttl", ":a :size 1 .")).added
    harm(kb.path / "segments" / f"{source.segment.facts_file}.parquet")
    with pytest.raises(mgsm.StoreError, match=source.segment.facts_file):
        mgsm.KnowledgeBase(kb.path).query(SIZES)


def test_a_manifest_with_one_wrong_figure_is_named_and_never_read_as_fewer_facts(kb, write):
    kb.add(write("a.ttl", ":a :size 1, 2 ."))
    text = (manifest := kb.path / "manifest.json").read_text()
    manifest.write_text(text.replace("],[2]]", "],[1]]", 1))
    with pytest.raises(mgsm.StoreError, match="manifest is damaged"):
        mgsm.KnowledgeBase(kb.path).query(SIZES)


def test_a_newer_format_is_refused_untouched(tmp_path, write):
    manifest = write("kb/manifest.json", json.dumps({"format": 99}))
    with pytest.raises(mgsm.StoreError, match="format 99"):
        mgsm.KnowledgeBase(manifest.parent).add(write("a.ttl", ":a :size 1 ."))
    assert list(manifest.parent.iterdir()) == [manifest]


def test_a_question_to_a_missing_folder_is_an_error_and_creates_nothing(kb):
    with pytest.raises(mgsm.StoreError, match="no knowledge base"):
        kb.query("ASK {}")
    assert not kb.path.exists()


def test_a_moved_folder_works_without_the_files_that_were_added(kb, write, tmp_path):
    kb.add(file := write("a.ttl", ":a :size 1 ."))
    file.unlink()
    assert column(mgsm.KnowledgeBase(shutil.move(kb.path, tmp_path / "moved")), SIZES) == [1]


def test_the_space_of_a_removed_source_comes_back_at_once(kb, write):
    [source] = kb.add(write("a.ttl", ":a :size 1 .")).added
    kb.remove("a.ttl")
    assert not (kb.path / "segments" / f"{source.segment.terms_file}.parquet").exists()


@pytest.mark.parametrize("reader_ends", [True, False])
def test_a_removed_segment_serves_a_running_reader_until_it_ends_or_the_grace_does(
    kb, write, monkeypatch, reader_ends
):
    [source] = kb.add(write("a.ttl", ":a :size 1 .")).added
    segment = kb.path / "segments" / f"{source.segment.terms_file}.parquet"
    os.utime(segment, (0, 0))
    reader = Workspace(kb.path, kb.plugins, mgsm.Limits()).snapshot()
    kb.remove("a.ttl")
    kb.add(write("b.ttl", ":b :weight 2 ."))
    assert len(reader.graph.stored(next(iter(source.segment.predicates))).all()) == 1
    if reader_ends:
        del reader
        gc.collect()
    else:
        monkeypatch.setattr(folder, "GRACE_SECONDS", 0)
    kb.add(write("c.ttl", ":c :size 2 ."))
    assert not segment.exists()


def test_adding_a_file_opens_no_segment_of_unrelated_files(kb, write, monkeypatch):
    def part(n):
        return write(
            f"{n}.ttl", f"<urn:x:{n}#a> :next <urn:x:{n}#b> . <urn:x:{n}#b> :next <urn:x:{n}#c> ."
        )

    old = kb.add(*map(part, range(12))).added
    kb.add(write("r.ttl", ":next a owl:TransitiveProperty ."))
    opened, real = [], folder.Folder.read_table
    monkeypatch.setattr(
        folder.Folder, "read_table", lambda self, name: opened.append(name) or real(self, name)
    )
    assert mgsm.KnowledgeBase(kb.path).add(part(99)).inferred == 1
    assert opened
    assert not {source.segment.terms_file for source in old} & set(opened)


def test_finding_a_part_by_its_number_opens_no_other_parts_file(kb, write, monkeypatch):
    def part(n):
        return write(f"{n}.ttl", f'<urn:mgsm:part:{n}> mgsm:partNumber "{n}" ; :size {n} .')

    _, *others = kb.add(*map(part, range(12))).added
    opened, real = [], folder.Folder.read_table
    monkeypatch.setattr(
        folder.Folder, "read_table", lambda self, name: opened.append(name) or real(self, name)
    )
    query = 'SELECT ?s { [] mgsm:partNumber "0" ; :size ?s }'
    assert column(mgsm.KnowledgeBase(kb.path), query) == [0]
    assert not {source.segment.terms_file for source in others} & set(opened)
