import os
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Python refuses to import a module that is None here. Workers are not affected.
WITHOUT = (
    "import sys; sys.modules.update(python_calamine=None, torch=None);"
    "from workbench.self_test import checks; checks.sweep = lambda: 'left out';"
    "from workbench.__main__ import main; main()"
)


def test_it_names_what_is_missing_and_leaves_the_users_files_alone(tmp_path):
    environment = os.environ | {
        "PYTHONPATH": str(ROOT),
        "QT_QPA_PLATFORM": "offscreen",
        "WORKBENCH_DATA": str(tmp_path),
    }
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT, "self-test"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
    )
    lines = done.stdout.decode(errors="replace").splitlines()
    assert done.returncode == 1
    verdicts = {line[7:23].strip(): line.split()[0] for line in lines[:-1]}
    failed = {name for name, verdict in verdicts.items() if verdict != "ok"}
    assert failed == {"neural agent", "people's trials", "each person", "modules"}
    assert "PyTorch" in next(line for line in lines if "neural agent" in line)
    assert not list(tmp_path.iterdir())


def test_the_citation_names_this_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
