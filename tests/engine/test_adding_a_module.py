"""Follows "Adding a module" in the manual, on a copy of the source."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROJECT = """format = 2
model = '''(define-model game (sgp :throw-time 0.25) (chunk-type job step) (goal-focus (step throw))
(p throw =goal> step throw ==> =goal> step look +dice>)
(p look =goal> step look =dice> pips =n ==> =goal> step =n !output! =n)
(p never =goal> step look =dice> step 1 ==> -goal>))'''
[learning]
observe = ["dice.pips"]
[rewards]
goal_condition = "goal.step = 6"
"""
USE = """
import workbench
from workbench.project.assistance import Assistant
from workbench.project.assistance import review

project = workbench.open_project("game.actrproj")
print(*(remark.message for remark in review(project).diagnostics), sep="|")
for each in (project, project.changed(throw_time=1)):
    simulation = workbench.Simulation(each.program(), seed=1)
    simulation.run(5)
    print(simulation.time, simulation.contents()["GOAL"]["STEP"] in range(1, 7))
print(project.environment().interface.dimensions[0].size > 6)
for word in (":throw-time", "+dice>"):
    print(Assistant(project).explain(project.model.index(word) + 1))
"""


def test_the_manuals_module_works_everywhere(tmp_path):
    section = (ROOT / "docs/development.md").read_text("utf-8").partition("## Adding a module")[2]
    unneeded = shutil.ignore_patterns("*.so", "*.pyd", "gui")
    engine = shutil.copytree(ROOT / "workbench", tmp_path / "workbench", ignore=unneeded) / "engine"
    (engine / "dice.py").write_text(re.search("```python(.*?)```", section, re.DOTALL)[1])
    listed = "from workbench.engine.dice import Dice\n\\g<0>Dice, "
    architecture = engine / "architecture.py"
    architecture.write_text(re.sub(r"MODULES: .* = \(", listed, architecture.read_text()))
    (tmp_path / "game.actrproj").write_text(PROJECT)

    done = subprocess.run([sys.executable, "-c", USE], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    remarks, usual, slower, is_observed, parameter_help, buffer_help = done.stdout.splitlines()
    assert remarks.startswith("The dice buffer never has step 1") and "|" not in remarks
    assert (usual, slower, is_observed) == ("0.35 True", "1.1 True", "True")
    assert "How long a die rolls" in parameter_help
    assert "The last throw" in buffer_help
