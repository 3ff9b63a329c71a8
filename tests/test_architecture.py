import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/architecture.md").read_text("utf-8")
NAMED = set(re.findall(r"`([\w/]+(?:/|\.py|\.swrl|\.ttl))`", PAGE))
SOURCES = ("core", "ontology", "plugins")


def test_every_file_and_folder_that_the_page_names_exists():
    tops = [ROOT / name for name in (*SOURCES, "tests", "benchmarks")]
    paths = [*tops, *(path for top in tops for path in top.rglob("*"))]
    assert [name for name in NAMED if not any(path.match(name) for path in paths)] == []


def test_the_page_names_every_package():
    packages = {file.parent.name for top in SOURCES for file in (ROOT / top).rglob("__init__.py")}
    assert packages - {Path(name).name for name in NAMED} == set()
