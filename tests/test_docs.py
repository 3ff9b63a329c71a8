import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LINK = r"\]\((?!https?:|\?)([^)#]*)#?([^)]*)"


def blocks(page):
    return re.findall(r"```(\w*)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def run_python_examples(page):
    examples = [code for language, code in blocks(page) if language == "python"]
    assert examples
    for example in examples:
        exec(example, {"__name__": "example"})


@pytest.mark.parametrize(
    "page", ["tutorial", "python", "plugins", "packing", "packing-calibration"]
)
def test_a_page_does_what_it_says(page, tmp_path, monkeypatch):
    """The tutorial's commands are run too, and must print the text that follows them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MGSM_KB", raising=False)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for language, code in blocks(f"docs/{page}.md") if page == "tutorial" else ():
        if language == "sh":
            printed = subprocess.check_output(["bash", "-ec", code], encoding="utf-8")
        elif language == "text":
            assert printed == code
    run_python_examples(f"docs/{page}.md")


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_between_pages_lead_somewhere(page):
    for name, anchor in re.findall(LINK, page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    listed = re.findall(r"\]\(docs/([\w-]+\.md)\)", (ROOT / "README.md").read_text("utf-8"))
    assert {page.name for page in ROOT.glob("docs/*.md")} == set(listed)
