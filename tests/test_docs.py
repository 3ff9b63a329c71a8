import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from mgsm.cli.application import application

ROOT = Path(__file__).parents[1]


def test_the_python_examples_run_after_the_demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(application, ["demo"], env={"MGSM_KB": None}).exit_code == 0
    for page in "README.md", *(f"docs/{n}.md" for n in ("queries", "plugins", "delay", "stock")):
        examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
        assert examples
        for example in examples:
            exec(example, {"__name__": "example"})


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#?]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
