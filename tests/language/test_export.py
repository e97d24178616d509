"""`exported/` has projects, their exports after the fixed code, and ACT-R's traces of those.

Those of `words` and `pointing` are from ACT-R 7.28, and that of `answers` from 7.27.
"""

from pathlib import Path

import pytest
from typer.testing import CliRunner

import workbench
from workbench.cli import app
from workbench.errors import FileError, ModelError
from workbench.exchange.lisp_export import exported
from workbench.project.plain_run import PlainRun

HERE = Path(__file__).parent / "exported"
CASES = Path(__file__).parents[1] / "conformance" / "cases"


def trace(project):
    lines = []
    run = PlainRun(project, 10, None, lines.append)
    while not run.done:
        run.advance(1)
    return "".join(f"{line}\n" for line in lines)


@pytest.mark.parametrize("name", ["words", "answers", "pointing"])
def test_act_r_gave_our_trace_for_this_export(name):
    project = workbench.open_project(HERE / f"{name}.actrproj")
    assert exported(project).text.endswith((HERE / f"{name}.lisp").read_text(encoding="utf-8"))
    assert trace(project) == (HERE / f"{name}.trace").read_text(encoding="utf-8")


def test_a_seed_that_act_r_cannot_take_is_pointed_out():
    project = workbench.open_project(HERE / "answers.actrproj")
    assert exported(project, 1).notes == []
    assert "Choose another seed" in exported(project, 0).notes[0]


def test_an_export_opens_again_with_its_lexicon(tmp_path):
    project = workbench.open_project(HERE / "words.actrproj")
    export = workbench.export_model(project, tmp_path / "x.lisp")
    again = workbench.open_project(tmp_path / "x.lisp")
    assert exported(again).text == export.text
    assert trace(again.replaced({("tasks",): project.settings.tasks})) == trace(project)


def test_a_plain_model_comes_out_as_it_went_in():
    for path in CASES.glob("*.lisp"):
        assert exported(workbench.open_project(path)).text == path.read_text(encoding="utf-8")


def test_rules_alone_become_a_model(tmp_path):
    text = "(clear-all) (goal-focus (isa task step 1)) (p a =goal> ==> -goal>)) (run 9) ; end"
    (tmp_path / "m.lisp").write_text(text)
    project = workbench.open_project(tmp_path / "m.lisp")
    export = workbench.export_model(project, tmp_path / "x.lisp")
    assert "(define-model model\n\n(chunk-type task" in export.text
    assert workbench.check_project(workbench.open_project(tmp_path / "x.lisp")) == []
    assert trace(workbench.open_project(tmp_path / "x.lisp")) == trace(project)
    with pytest.raises(FileError, match="Choose another name"):
        workbench.export_model(project, tmp_path / "m.lisp")


def test_the_goal_stack_is_refused_by_line(tmp_path):
    project = workbench.open_project("hanoi")
    with pytest.raises(ModelError, match="!push! belongs to the goal stack"):
        workbench.export_model(project, tmp_path / "x.lisp")
    result = CliRunner().invoke(app, ["export", "hanoi", "-o", str(tmp_path / "x.lisp")])
    lines = project.source.split("\n")
    named = [line.split(":", 3) for line in result.output.splitlines() if "goal stack" in line]
    assert (result.exit_code, list(tmp_path.glob("*.lisp"))) == (1, [])
    assert named
    assert all(rest.split()[1] in lines[int(line) - 1] for _, line, _, rest in named)


def test_the_terminal_exports_a_chosen_model_with_a_seed(tmp_path):
    output = tmp_path / "x.lisp"
    call = [str(HERE / "words.actrproj"), "--model", "unused", "--seed", "7", "-o", str(output)]
    assert CliRunner().invoke(app, ["export", *call]).exit_code == 0
    program = workbench.open_project(output).program()
    assert (program.model.name, program.params.seed) == ("UNUSED", (7, 0))
