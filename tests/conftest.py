from pathlib import Path

import pytest
from hypothesis import settings

import mgsm

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real files, which is not part of the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real files in ../shared/data are absent")
    return SHARED_DATA


@pytest.fixture
def kb(tmp_path):
    return mgsm.KnowledgeBase(tmp_path / "kb")
