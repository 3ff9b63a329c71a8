"""pytest fixtures for the authors of plugins. pytest finds them wherever mgsm is installed."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import pytest

import mgsm


@pytest.fixture
def mgsm_kb(tmp_path: Path) -> mgsm.KnowledgeBase:
    """An empty knowledge base with all the installed plugins."""
    return mgsm.KnowledgeBase(tmp_path / "mgsm-kb")


@pytest.fixture
def mgsm_check() -> Callable[[object], None]:
    """Fails the test if a plugin breaks the contract, as ``mgsm plugins check`` would say."""
    from mgsm.plugins.contract import check_plugin

    def check(plugin: object) -> None:
        if breaches := check_plugin(plugin):
            pytest.fail("\n".join(f"{each.check}: {each.problem}" for each in breaches), False)

    return check
