"""Compiling the engine changes its speed and nothing else."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import workbench
from workbench.compiled import is_compiled

PACKAGE = Path(workbench.__file__).parent

pytestmark = pytest.mark.skipif(not is_compiled(), reason="The engine is not compiled.")


def python(*arguments, home=PACKAGE.parent, **variables):
    environment = os.environ | {"PYTHONPATH": str(home)} | variables
    done = subprocess.run(
        [sys.executable, *arguments], env=environment, cwd=home, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_mutated_models_fare_alike():
    call = Path(__file__).with_name("mutants.py"), "0", "300"
    assert python(*call) == python(*call, WORKBENCH_INTERPRETED="1")


def test_edited_source_runs_in_place_of_the_compiled_form(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "workbench")
    ask = "-c", "from workbench.compiled import is_compiled; print(is_compiled())"
    assert python(*ask, home=tmp_path) == ["True"]
    assert python(*ask, home=tmp_path, WORKBENCH_INTERPRETED="1") == ["False"]
    with (tmp_path / "workbench" / "engine" / "goal.py").open("a") as source:
        source.write("# An edit.\n")
    assert python(*ask, home=tmp_path) == ["False"]


def test_numpy_numbers_are_taken_as_arguments():
    program = workbench.open_project("hanoi").program()
    plain, twin = workbench.Simulation(program, 3), workbench.Simulation(program, np.int64(3))
    assert plain.run(2) == twin.run(np.int64(2))
    assert plain.contents() == twin.contents()
