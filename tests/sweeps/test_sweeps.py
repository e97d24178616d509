import json
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

import workbench
from workbench.cli import app
from workbench.errors import FileError, SettingError
from workbench.experiments.simulating import simulate_participants
from workbench.experiments.sweeps import running
from workbench.experiments.sweeps.view import view_of

sweep = partial(workbench.sweep, "lexical-decision", workers=0, episodes=40)


@pytest.fixture
def computed(monkeypatch):
    """The settings of each cell that is worked out."""
    calls, measure = [], running.measure_cell

    def spy(project, of, settings, progress):
        calls.append(tuple(settings.values()))
        return measure(project, of, settings, progress)

    monkeypatch.setattr(running, "measure_cell", spy)
    return calls


def test_a_cell_is_the_run_that_train_gives():
    vary = {"agent": "q, sarsa", "alpha": np.array([0.1, 0.5]), ":lf": [0.2]}
    results = sweep(vary, seeds=2, workers=2, task="2-stim", curriculum="1-stim")
    assert results.complete
    for cell in results.as_json()["cells"]:
        settings = cell["settings"] | {"task": "2-stim", "curriculum": "1-stim", "episodes": 40}
        run = workbench.train("lexical-decision", store=False, seed=cell["seed"], **settings)
        assert cell["measures"]["return"] == run.summary.greedy.total_reward
        assert cell["measures"]["learned_at"] == run.summary.learned_at
        assert cell["measures"]["training_return"] == pytest.approx(run.curves["return"].mean())


def test_an_agent_without_the_setting_is_a_baseline():
    returns = sweep({"agent": ["q", "planner"], "alpha": [0.1, 0.9]}).values("training_return")
    assert returns[0, 0] != returns[0, 1]
    assert returns[1, 0] == returns[1, 1]


def test_participants_are_compared_with_people():
    trials = [
        {"text": text, "key": key, "condition": text}
        for text, key in (("elephant", "j"), ("blicket", "f"), ("dog", "j"))
    ]
    human = [{"at": t["text"], "mean": 0.4 + 0.1 * at} for at, t in enumerate(trials)]
    project = workbench.open_project("lexical-decision").changed(
        {"trials": trials, "measures": [{"name": "rt", "human": human}], ":ans": 0.3},
        participants=4,
    )
    results = workbench.sweep(project, {":lf": [0.05, 0.3]}, seeds=2, workers=0)
    (alone,) = simulate_participants(project.changed({":lf": 0.3}, seed=2)).comparisons
    measures = results.cells[(1,), 2].measures
    assert (measures["rt.r"], measures["rt.rmse"]) == (alone.r, alone.rmse)
    assert [measures[f"rt[{c.at[0]}]"] for c in alone.conditions] == [
        condition.mean for condition in alone.conditions
    ]
    view = view_of(results, "rt[*]")
    dog = view.across.labels.index("dog")
    assert view.mean[1, dog] == results.values("rt[dog]")[1].mean()
    assert view.people[dog] == pytest.approx(0.6)
    trained = workbench.sweep(
        project, {"agent": ["planner"]}, of="trained-participants", workers=0, episodes=20
    )
    assert {"learned_at", "rt.rmse"} <= set(trained.measures)


def test_intervals_are_students():
    results = sweep({"alpha": [0.01, 0.5]}, seeds=4)
    values = results.values("training_return")[1]
    low, high = stats.t.interval(0.95, 3, values.mean(), stats.sem(values))
    figures = results.as_json()["means"][1]["measures"]["training_return"]
    assert figures == pytest.approx({"mean": values.mean(), "low": low, "high": high, "n": 4})


def test_a_failing_cell_stops_no_other_and_is_tried_again(computed):
    results = sweep({"alpha": [0.1, -1, 0.2]})
    assert len(results.cells) == 2
    assert "greater than 0" in workbench.load_sweep(results.path).failures[(1,), 1].error
    sweep({"alpha": [0.1, -1, 0.2]})
    assert computed[3:] == [(-1, 1)]


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({"alfa": [1, 2]}, "Did you mean alpha"),
        ({"alpha": [-1, -2]}, "greater than 0"),
        ({"alpha": [0.1, 0.1]}, "listed twice"),
        ({"alpha": []}, "Give from 1"),
        ({"alpha": [float("nan")]}, "finite"),
        ({"agents.sarsa.alpha": [0.1, 0.2]}, "change nothing"),
        ({"seed": [-1]}, "whole number"),
        ({"alpha": "1 to 1000", "gamma": "1 to 1000"}, "at most"),
    ],
)
def test_a_sweep_that_cannot_tell_anything_is_refused(vary, message, data_folder):
    with pytest.raises(SettingError, match=message):
        sweep(vary)
    assert not data_folder.exists()


def test_a_larger_sweep_reuses_cells_but_a_changed_project_or_program_none(computed, monkeypatch):
    sweep({"alpha": [0.1, 0.2]})
    larger = sweep({"alpha": [0.3, 0.2]}, seeds=2)
    assert computed[2:] == [(0.3, 1), (0.3, 2), (0.2, 2)]
    assert workbench.load_sweep(larger.path).as_json() == larger.as_json()
    for change in ({"gamma": 0.5}, {":lf": 0.3}, {"fresh": True}, {}):
        if not change:
            monkeypatch.setattr("workbench.project.results.installation", lambda: {"a": "2"})
        computed.clear()
        sweep({"alpha": [0.1, 0.2]}, **change)
        assert len(computed) == 2


def test_a_file_cut_short_anywhere_resumes_to_the_same_results(computed):
    whole = sweep({"alpha": [0.1, 0.2, 0.3]})
    data = whole.path.read_bytes()
    for end in range(data.index(b"\n"), len(data), 150):
        whole.path.write_bytes(data[:end])
        computed.clear()
        assert workbench.resume_sweep(whole.path, workers=0).as_json() == whole.as_json()
        assert len(computed) == 3 - data[:end].count(b'"error": null}')
        assert workbench.load_sweep(whole.path).complete


@pytest.mark.parametrize("data", [b"", b"[]", b'{"format": 1}', b"\xff\x00", b"[" * 10**5])
def test_a_damaged_file_is_named(data, tmp_path):
    (path := tmp_path / "x.actrsweep").write_bytes(data)
    with pytest.raises(FileError, match="damaged"):
        workbench.load_sweep(path)


def test_a_view_holds_the_other_settings():
    results = sweep({"agent": ["q", "sarsa"], "gamma": [0.5, 1], "alpha": [0.01, 0.1, 1]})
    view = view_of(results, "training_return", held={"gamma": 1})
    assert (view.across.key, view.by.key, view.held) == ("alpha", "agent", "gamma 1")
    assert view.mean.tolist() == results.values("training_return")[:, 1, :, 0].tolist()
    assert view.ticks() == [(-2, "0.01"), (-1, "0.1"), (0, "1")]


def test_the_command_is_killed_and_resumes(tmp_path, wait_for, data_folder):
    command = [sys.executable, "-m", "workbench", "sweep", "lexical-decision", "--episodes", "60"]
    command += ["--vary", "alpha=0.1 to 0.5 by 0.1", "--vary", "agent=q,nobody", "--seeds", "6"]

    def finished():
        return sum(p.read_bytes().count(b"null}") for p in data_folder.rglob("*.actrsweep"))

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as first:
        wait_for(finished)
        first.kill()
    kept = finished()
    files = [tmp_path / name for name in ("cells.csv", "lines.svg", "heat.svg")]
    command += ["--json", "--csv", files[0], "--figure", files[1], "--heat-map", files[2]]
    second = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert second.returncode == 1
    assert f"{kept} of 60 cells finished before" in second.stderr
    assert second.stderr.count("There is no agent called nobody") == 1
    assert finished() == 30
    vary = {"alpha": "0.1 to 0.5 by 0.1", "agent": "q,nobody"}
    assert json.loads(second.stdout) == sweep(vary, seeds=6, episodes=60, fresh=True).as_json()
    assert len(files[0].read_text("utf-8-sig").splitlines()) == 61
    assert all("Greedy return" in path.read_text("utf-8") for path in files[1:])


def test_peoples_mean_is_found_however_its_condition_is_spelt():
    measure = {"name": "m", "by": "trial", "human": [{"at": "1.0", "mean": 0.7}]}
    results = workbench.sweep("fan-effect", {}, workers=0, participants=1, measures=[measure])
    assert view_of(results, "m[*]").people[0] == 0.7


def test_a_project_does_not_list_the_sweeps_of_its_namesake(tmp_path):
    sweep({"alpha": [0.1]})
    example = workbench.open_project("lexical-decision")
    own = workbench.save_project(example, tmp_path / "lexical-decision.actrproj")
    assert workbench.stored_sweeps(example) and not workbench.stored_sweeps(own)


def test_the_table_cannot_take_the_projects_place(tmp_path):
    example = workbench.open_project("lexical-decision").changed(episodes=1)
    path = str(workbench.save_project(example, tmp_path / "mine.actrproj").path)
    done = CliRunner().invoke(app, ["sweep", path, "--seeds", "2", "--csv", path])
    assert "must end in .csv" in done.stderr and workbench.open_project(path) == example
