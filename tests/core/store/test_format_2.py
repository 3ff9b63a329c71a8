"""A knowledge base of format 2, which every later version must open. Never remake it.

Each source has a node of another kind of namespace, so cutting one otherwise would hide its facts.
Models are kept as in format 1, whose fixture has one of each kind.
"""

import shutil
from pathlib import Path

import pytest

import mgsm

NEXT = "<http://example.org/plant#next>"
NODES = [
    "<http://example.org/plant#a>",
    "<https://example.org/plant/b>",
    "<urn:isbn:123>",
    "<urn:mgsm:part:C-1>",
    "<urn:mgsm:step:0123456789abcdef#4>",
    "<urn:mgsm:step#vendor_tag>",
]


@pytest.fixture
def path(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-2.zip"), tmp_path / "kb")
    return tmp_path / "kb"


@pytest.mark.parametrize("place", range(len(NODES)))
def test_each_node_is_found_from_either_end(path, place):
    later = mgsm.KnowledgeBase(path).match(NODES[place], NEXT)["object"]
    earlier = mgsm.KnowledgeBase(path).match(None, NEXT, NODES[place])["subject"]
    assert (set(earlier), set(later)) == (set(NODES[:place]), set(NODES[place + 1 :]))


def test_its_inferences_are_proven_and_withdrawn(path):
    kb = mgsm.KnowledgeBase(path)
    assert "data:link-2" in str(kb.why(NODES[0], NEXT, NODES[-1]))
    kb.remove("data:link-2")
    assert kb.match(None, NEXT).height == 6
