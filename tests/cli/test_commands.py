import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import workbench
from workbench.jobs import Progress

CASES = Path(__file__).parents[1] / "conformance" / "cases"
COMMAND = [sys.executable, "-m", "workbench"]


@pytest.fixture
def call(tmp_path):
    def call(*arguments, status=0, python=()):
        command = [sys.executable, *python, *COMMAND[1:], *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return done

    return call


def test_new_check_train_and_runs(call, tmp_path):
    assert "lexical-decision" in call("examples").stdout
    call("new", "mine", "--from", "lexical-decision")
    assert "exists already" in call("new", "mine.actrproj", status=1).stderr
    assert call("check", "mine.actrproj").stdout == ""
    assert "10 steps" in call("train", "mine.actrproj", "--episodes", 20).stdout
    (listed,) = json.loads(call("runs", "mine.actrproj", "--json").stdout)["runs"]
    assert Path(listed["file"]).parent.samefile(tmp_path / "mine.runs")


def test_check_gives_the_line_in_the_project_file(call, tmp_path):
    text = workbench.open_project("lexical-decision").source.replace("+retrieval>", "+retreival>")
    (tmp_path / "p.actrproj").write_text(text, encoding="utf-8")
    line = text.split("\n").index("   +retreival>") + 1
    expected = f"p.actrproj:{line}:4: error: There is no buffer called retreival."
    assert call("check", "p.actrproj", status=1).stdout.startswith(expected)
    assert call("run", "p.actrproj", status=1).stderr.startswith(expected)


def test_run_prints_actrs_trace_and_nothing_else(call):
    model, screens = CASES / "rule-ordering.lisp", CASES / "rule-ordering.task.json"
    expected = (CASES / "rule-ordering.trace").read_text()
    assert call("run", model, "--screens", screens, "--time", 10).stdout == expected
    assert call("run", "lexical-decision", "--task", "4-stim").stdout == expected
    assert call("run", model, "--quiet").stdout == ""


def test_seeds_in_a_pool_give_the_runs_that_python_gives(call):
    options = "--task 2-stim --episodes 150 --seed 7 --seeds 2 --set alpha=.1 --set :lf=0.2 --json"
    runs = json.loads(call("train", "lexical-decision", *options.split()).stdout)["runs"]
    assert [run["seed"] for run in runs] == [7, 8]
    for run in runs:
        settings = {"task": "2-stim", "episodes": 150, "alpha": 0.1, "lf": 0.2}
        ours = workbench.train("lexical-decision", seed=run["seed"], **settings).as_json()
        for key in ("episodes", "steps", "learned_at", "greedy", "reference"):
            assert run[key] == ours[key]
    assert runs[0]["steps"] != runs[1]["steps"]


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        ("trian lexical-decision", 2, "trian"),
        ("train lexical-decision --task 9", 2, "The tasks are 1-stim"),
        ("train lexical-decision --set alpha=9", 2, "agents.q.alpha"),
        ("train lexical-decision --set :epl=t", 1, "production compilation"),
        ("train lexical-decison", 1, "Did you mean lexical-decision?"),
    ],
)
def test_mistakes_are_explained(call, arguments, status, complaint):
    assert complaint in call(*arguments.split(), status=status).stderr


def test_the_terminal_loads_neither_qt_nor_torch(call):
    log = call("train", "lexical-decision", "--episodes", 2, python=["-X", "importtime"]).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "workbench.cli" in loaded
    assert not loaded & {"PySide6", "pyqtgraph", "torch"}


@pytest.mark.skipif(os.name == "nt", reason="Ctrl+C cannot be sent to one process on Windows")
def test_ctrl_c_stops_an_endless_model_and_names_its_rule(tmp_path):
    model = tmp_path / "endless.lisp"
    model.write_text("(define-model m (p spin ?goal> buffer empty ==> !output! (again)))")
    command = [*COMMAND, "run", model, "--time", "1e9"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert "The rule spin" in process.communicate()[1]
    assert process.returncode == 130


def test_a_project_stands_for_its_stopped_run(call, tmp_path):
    project = workbench.open_project("lexical-decision").changed(episodes=9)
    project = workbench.save_project(project, tmp_path / "p.actrproj")
    assert "no stopped run" in call("resume", "p.actrproj", status=1).stderr
    workbench.finish(workbench.Training(project.changed(goal=2)), Progress(Progress.cancel))
    assert "differs from the project in: goal reward 2" in call("runs", "p.actrproj").stdout
    (run,) = json.loads(call("resume", "p.actrproj", "--json").stdout)["runs"]
    assert (run["status"], run["episodes"]) == ("finished", 9)
