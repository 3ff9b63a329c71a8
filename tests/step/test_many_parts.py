"""What is done to one part among many opens no other part's file."""

import pytest

import mgsm
import mgsm_step
from mgsm.store.folder import Folder
from tests.graphs import column, inferences

VENDOR_TERMS = "SELECT ?label { step:vendor_tag rdfs:label ?label }"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Shafts under numbers of their own, from a system that has an entity of its own."""
    folder = tmp_path_factory.mktemp("shafts")
    start, end, rest = mgsm_step.write_shaft(folder)[0].read_text().rpartition("ENDSEC;")
    for number in range(12):
        text = f"{start}#99999=VENDOR_TAG('x');\n{end}{rest}".replace("SHAFT-001", f"S-{number}")
        (folder / f"{number}.stp").write_text(text)
    return [folder / f"{number}.stp" for number in range(12)]


def test_adding_listing_and_removing_a_part_open_no_other(kb, files, monkeypatch):
    own, *others = files
    untouched = {source.segment.terms_file for source in kb.add(*others).added}
    before, opened, read = inferences(kb), set(), Folder.read_table
    monkeypatch.setattr(Folder, "read_table", lambda at, name: opened.add(name) or read(at, name))

    assert mgsm.KnowledgeBase(kb.path).add(own).inferred > 0
    assert mgsm_step.list_pmi(mgsm.KnowledgeBase(kb.path), [own]).height > 0
    assert mgsm_step.report(mgsm.KnowledgeBase(kb.path), [own]).forms
    assert column(mgsm.KnowledgeBase(kb.path), VENDOR_TERMS) == ["vendor tag"]
    mgsm.KnowledgeBase(kb.path).remove(own)
    assert opened
    assert not opened & untouched
    assert inferences(kb) == before


def test_a_vendors_terms_go_with_the_last_file_that_uses_them(kb, files):
    kb.add(*files[:2])
    kb.remove(files[0])
    assert column(kb, VENDOR_TERMS) == ["vendor tag"]
    kb.remove(files[1])
    assert column(kb, VENDOR_TERMS) == []
