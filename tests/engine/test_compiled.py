"""Compiling the engine changes its speed and nothing else."""

import os
import shutil
import subprocess
import sys
import time
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import numpy as np
import pytest

import workbench
from workbench.compiled import is_compiled

PACKAGE = Path(workbench.__file__).parent
WHICH = "-c", "from workbench.engine import clock; print(clock.__file__[-3:])"

pytestmark = pytest.mark.skipif(not is_compiled(), reason="The engine is not compiled.")


def python(*arguments, home=PACKAGE.parent):
    environment = os.environ | {"PYTHONPATH": str(home)}
    done = subprocess.run(
        [sys.executable, *arguments], env=environment, cwd=home, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_mutated_models_fare_alike(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "workbench", ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    assert python(*WHICH, home=tmp_path) == [".py"] != python(*WHICH)
    call = Path(__file__).with_name("mutants.py"), "900", "300"
    assert python(*call) == python(*call, home=tmp_path)


@pytest.mark.parametrize("edited", ["engine/goal.py", "language/values.py"])
def test_an_edit_in_a_clone_runs_in_place_of_the_compiled_form(tmp_path, edited):
    package = shutil.copytree(PACKAGE, tmp_path / "workbench")
    (tmp_path / "pyproject.toml").touch()
    time.sleep(0.05)  # A file's dates are coarse.
    for module in package.rglob(f"*{EXTENSION_SUFFIXES[0]}"):
        module.touch()
    assert python(*WHICH, home=tmp_path) != [".py"]
    assert python("-m", "workbench", "--version", home=tmp_path)[1] == "The engine is compiled."
    with (package / edited).open("a") as source:
        source.write("# An edit.\n")
    assert python(*WHICH, home=tmp_path) == [".py"]
    assert "not compiled" in python("-m", "workbench", "--version", home=tmp_path)[1]


def test_numpy_numbers_are_taken_as_arguments():
    program = workbench.open_project("hanoi").program()
    plain, twin = workbench.Simulation(program, 3), workbench.Simulation(program, np.int64(3))
    assert plain.run(2) == twin.run(np.int64(2))
    assert plain.contents() == twin.contents()
