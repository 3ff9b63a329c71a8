import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DEMO = "import mgsm.cli; print(mgsm.__file__); mgsm.cli.main()"


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_outside_the_checkout_it_runs_the_demo(origin, tmp_path):
    if origin == "git" and not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    package = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        subprocess.run(
            [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
            cwd=ROOT,
            check=True,
        )
        [package] = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    offline = "--no-deps", "--no-index", "--no-build-isolation"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", site, package], check=True
    )
    environment = os.environ | {"PYTHONPATH": str(site), "MGSM_KB": ""}
    output = subprocess.check_output(
        [sys.executable, "-c", DEMO, "demo"], cwd=tmp_path, env=environment, encoding="utf-8"
    )
    assert output.startswith(str(site))
    assert "cylindricity" in output
